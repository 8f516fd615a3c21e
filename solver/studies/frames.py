"""A study's rows as a user hands them back: the DataFrame, any part of it, or its CSV."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from solver.errors import InputError
from solver.formats.rule_text import rules_from
from solver.game.deals import DEFAULT_DEALER
from solver.game.rules import DEFAULT_RULES, LAYOUT, OPTIONS
from solver.game.seeds import parse_seed
from solver.studies.features import FEATURES, features_of
from solver.studies.reports.summary import Summary, summarise
from solver.studies.settings import LATER_FIELDS, Setting, told_apart
from solver.studies.store.rows import ENGINES, LOST, NONE, VERDICTS, Block, missing_rows, seed_type
from solver.studies.store.stale import may_be_stale

_NUMBERS = ["score", "optimal", "nodes", "seconds", "confirmed", "cross_checked", "in_doubt"]


def summarise_frame(frame: pd.DataFrame, baseline: str | None = None) -> Summary:
    # Rows from 0.1.0 lack the options that came later.
    _require(frame, ["seed", "setting", *DEFAULT_RULES.to_stored(), "verdict"])
    if frame.empty:
        raise InputError("there are no rows to report on.")
    frame = frame.assign(seed=_seed_numbers(frame["seed"])).reset_index(drop=True)
    identity = frame.columns.intersection(["setting", "dealer", "task", *LATER_FIELDS]).tolist()
    settings: dict[Setting, int] = {}
    places = np.zeros(len(frame), int)
    for _, part in frame.groupby(identity, observed=True, sort=False, dropna=False):
        setting = _setting(part.head(1).to_dict("records")[0])
        if setting.task != "verdict" and ("score" not in part or part["score"].isna().any()):
            raise InputError(f"every row for {setting.name} needs a score.")
        places[part.index] = settings.setdefault(setting, len(settings))
    if (twice := frame[["seed"]].assign(place=places).duplicated()).any():
        row = frame[twice].iloc[0]
        raise InputError(f"seed {row['seed']} has two rows for {row['setting']}.")
    seeds, columns = np.unique(frame["seed"], return_inverse=True)
    rows, cells = missing_rows(len(settings), len(seeds)), (places, columns)
    known = range(len(VERDICTS)) if pd.api.types.is_integer_dtype(frame["verdict"]) else VERDICTS
    rows["verdict"][cells] = verdicts = pd.Index(known).get_indexer(pd.Index(frame["verdict"]))
    if (verdicts == NONE).any():
        raise InputError(f"unknown verdict {frame['verdict'][verdicts == NONE].iloc[0]!r}.")
    for name in frame.columns.intersection(_NUMBERS):
        rows[name][cells] = frame[name].astype("Float64").fillna(NONE)
    if "engine" in frame:
        rows["engine"][cells] = pd.Index(ENGINES).get_indexer(pd.Index(frame["engine"].astype(str)))
    if "inferred_from" in frame:
        rows["inferred_from"][cells] = np.where(frame["inferred_from"].isna(), NONE, 0)
    # Only the rows of 0.1.0 have neither column.
    early = frame.reindex(columns=["from_foundations", "in_doubt"]).isna().all(axis=1)
    at_risk = np.array([*map(may_be_stale, settings)])[places] & early & (verdicts == LOST)
    rows["in_doubt"][places[at_risk], columns[at_risk]] = 1
    counted = np.zeros(rows.shape, bool)
    counted[cells] = frame.get("counted", True)
    asked = dict(zip(told_apart(list(settings)), np.bincount(places).tolist(), strict=True))
    return summarise(asked, [Block(seeds, rows, counted, counted, counted)], baseline)


def with_features(frame: pd.DataFrame) -> pd.DataFrame:
    identity = ["dealer", *LAYOUT]
    _require(frame, ["seed", *identity])
    seeds = _seed_numbers(frame["seed"])
    columns = {name: np.zeros(len(frame), np.int64) for name in FEATURES}
    for places in frame.groupby(identity, observed=True).indices.values():
        layout: dict[Any, Any] = frame[identity].iloc[places[:1]].to_dict("records")[0]
        dealer = layout.pop("dealer")
        distinct, back = np.unique(seeds[places], return_inverse=True)
        for name, values in features_of(distinct.tolist(), rules_from(layout), dealer).items():
            columns[name][places] = values[back]
    return frame.assign(**columns)


def _require(frame: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in frame:
            raise InputError(f"the rows have no column {name!r}.")
        if frame[name].isna().any():
            raise InputError(f"a row has no value for {name!r}.")


def _seed_numbers(seeds: "pd.Series[Any]") -> np.ndarray:
    """Seeds as they are stored. Text may hold PySolFC's games, such as ms100000."""
    if pd.api.types.is_numeric_dtype(seeds):
        numbers = [int(seed) for seed in seeds.tolist()]
    else:
        numbers = [parse_seed(str(seed), "pysol") if str(seed) != "0" else 0 for seed in seeds]
    return np.array(numbers, seed_type(max(numbers, default=0)))


def _setting(row: dict[Any, Any]) -> Setting:
    given = {name: value for name, value in row.items() if not pd.isna(value)}
    options = {name: given.get(name, row.default) for name, row in OPTIONS.items()}
    seed, effort = (int(given[k]) if k in given else None for k in ("player_seed", "effort"))
    rules = rules_from({"preset": str(row["setting"]).split()[0], **options})
    dealer, task = given.get("dealer", DEFAULT_DEALER), given.get("task", "verdict")
    words = {name: _word(given[name]) for name in ("player", *LATER_FIELDS) if name in given}
    return Setting(rules, dealer, task, player_seed=seed, effort=effort, **words)


def _word(value: Any) -> str:
    """A reader of CSV takes a hash that happens to be all digits for a number."""
    return value if isinstance(value, str) else f"{value:012.0f}"
