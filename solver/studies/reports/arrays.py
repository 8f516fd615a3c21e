"""Summaries of rows that are not in a store: plain arrays, or a DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from solver.errors import InputError
from solver.formats.rule_text import rules_from
from solver.game.deals import DEFAULT_DEALER
from solver.game.rules import DEFAULT_RULES, LAYOUT, OPTIONS, Rules
from solver.game.seeds import parse_seed
from solver.studies.reports.summary import Summary, summarise
from solver.studies.settings import Setting
from solver.studies.store.rows import NONE, VERDICTS, Block, missing_rows, seed_type


def summarise_arrays(columns: Mapping[Any, Any], baseline: str | None = None) -> Summary:
    """Summarise a DataFrame or a dict of arrays for each Setting (or Rules), in that order.

    Each has `seed` and `verdict` (a name, or its place in VERDICTS), and may have `score`,
    `optimal`, `nodes`, `seconds`, `inferred_from`, `confirmed`, `cross_checked`, `in_doubt` and
    `counted`.
    """
    settings = [Setting(key) if isinstance(key, Rules) else key for key in columns]
    frames = [pd.DataFrame(arrays) for arrays in columns.values()]
    dtype = seed_type(max(int(max(frame["seed"].to_numpy().max(), 0)) for frame in frames))
    seeds = np.unique(np.concatenate([frame["seed"].to_numpy(dtype) for frame in frames]))
    rows = missing_rows(len(settings), len(seeds))
    counted = np.zeros(rows.shape, bool)
    for place, (setting, frame) in enumerate(zip(settings, frames, strict=True)):
        if (twice := frame["seed"].duplicated()).any():
            raise InputError(
                f"seed {frame['seed'][twice].iloc[0]} has two rows for {setting.name}."
            )
        if setting.task != "verdict" and ("score" not in frame or frame["score"].isna().any()):
            raise InputError(f"every row for {setting.name} needs a score.")
        at = np.searchsorted(seeds, frame["seed"].to_numpy(dtype))
        rows["verdict"][place, at] = _verdict_codes(frame["verdict"])
        counted[place, at] = frame.get("counted", True)
        for name in frame.columns.intersection(
            ["score", "optimal", "nodes", "seconds", "confirmed", "cross_checked", "in_doubt"]
        ):
            rows[name][place, at] = frame[name].astype("Float64").fillna(NONE)
        if "inferred_from" in frame:
            rows["inferred_from"][place, at] = np.where(frame["inferred_from"].isna(), NONE, 0)
    asked = {setting: len(frame) for setting, frame in zip(settings, frames, strict=True)}
    return summarise(settings, [Block(seeds, rows, counted, counted, counted)], asked, baseline)


def summarise_frame(frame: pd.DataFrame, baseline: str | None = None) -> Summary:
    """Summarise rows with the columns that `study` gives, or that its CSV has."""
    # Rows from 0.1.0 lack the options that came later.
    for name in ("seed", "setting", *DEFAULT_RULES.to_stored(), "verdict"):
        if name not in frame:
            raise InputError(f"the rows have no column {name!r}.")
    if frame.empty:
        raise InputError("there are no rows to report on.")
    if not pd.api.types.is_numeric_dtype(frame["seed"]):
        numbers = [
            parse_seed(str(seed), "pysol") if str(seed) != "0" else 0 for seed in frame["seed"]
        ]
        frame = frame.assign(seed=np.array(numbers, seed_type(max(numbers))))
    identity = frame.columns.intersection(["setting", "dealer", "task"]).tolist()
    parts: dict[Setting, list[pd.DataFrame]] = {}
    for _, rows in frame.groupby(identity, observed=True, sort=False):
        parts.setdefault(_setting(rows.head(1).to_dict("records")[0]), []).append(rows)
    return summarise_arrays({setting: pd.concat(rows) for setting, rows in parts.items()}, baseline)


def _setting(row: dict[Any, Any]) -> Setting:
    given = {name: value for name, value in row.items() if not pd.isna(value)}
    options = {option: given.get(option, False) for option in OPTIONS + LAYOUT}
    seed, effort = (int(given[k]) if k in given else None for k in ("player_seed", "effort"))
    return Setting(
        rules_from({"preset": str(row["setting"]).split()[0], **options}),
        given.get("dealer", DEFAULT_DEALER),
        given.get("task", "verdict"),
        given.get("player"),
        seed,
        effort,
    )


def _verdict_codes(verdicts: "pd.Series[Any]") -> np.ndarray:
    known = range(len(VERDICTS)) if pd.api.types.is_integer_dtype(verdicts) else VERDICTS
    codes: np.ndarray = pd.Index(known).get_indexer(pd.Index(verdicts))
    if (codes == NONE).any():
        raise InputError(f"unknown verdict {verdicts[codes == NONE].iloc[0]!r}.")
    return codes
