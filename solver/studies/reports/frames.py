"""A study's rows as a DataFrame or as CSV, with the features of their deals, and back again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from solver.errors import InputError
from solver.formats.rule_files import rules_from, rules_text
from solver.game.deals import DEFAULT_DEALER, deal, parse_seed, seed_name
from solver.game.rules import DEFAULT_RULES, LAYOUT, OPTIONS, Rules, option_text
from solver.studies.chunks import row_columns, to_arrow
from solver.studies.reports.summary import Summary
from solver.studies.rows import ENGINES, LOST, NONE, VERDICTS, Block, missing_rows, seed_type
from solver.studies.settings import LATER_FIELDS, Setting, distinct_names, with_name
from solver.studies.store import Snapshot

_ROWS_AT_ONCE = 2**15
_FIRST = ["seed", "setting", "verdict", "nodes", "seconds", "score", "optimal", "inferred_from"]
_SETTING = [*OPTIONS, "dealer", "task", "player", "player_seed", "effort"]
# A program may read the columns by place, so new ones go last.
_LAST = ["engine", "confirmed", "in_doubt", "cross_checked", *LATER_FIELDS, "rule_set"]
_COLUMNS = [*_FIRST, "ran_out", "counted", *_SETTING, *_LAST]
_QUOTED = re.compile(b'"[^"]*"')
_MAY_BE_EMPTY = ["score", "optimal", "nodes", "player_seed", "effort", "confirmed"]
_NUMBERS = ["score", "optimal", "nodes", "seconds", "confirmed"]
_MARKS = ["counted", "in_doubt", "cross_checked"]
_NULLABLE = {pa.int8(): pd.Int8Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
# Each feature, with its name on a figure.
FEATURES = {
    "base_cards_in_reserve": "base cards in the reserve",
    "deepest_base_card": "depth of the deepest base card",
    "low_cards_in_reserve": "low cards in the reserve",
    "last_rank_in_reserve": "last-rank cards in the reserve",
    "blocking_pairs": "blocking pairs in the reserve",
    "base_cards_in_columns": "base cards in the columns",
}


class _Mixed(pd.Categorical):
    """Numbers and words in one column. Arrow has no such type, so it gets them as text."""

    def __arrow_array__(self, type: Any = None) -> pa.Array:
        return pa.array(pd.Categorical(self).rename_categories(str), type)

    @classmethod
    def _concat_same_type(cls, to_concat: Any, axis: int = 0) -> "_Mixed":
        return cls(pd.api.types.union_categoricals(list(to_concat)))


def to_frame(stored: Snapshot) -> pd.DataFrame:
    table = pa.concat_tables(_tables(stored))
    frame: pd.DataFrame = table.to_pandas()
    for name in _MAY_BE_EMPTY:
        frame[name] = table[name].to_pandas(types_mapper=_NULLABLE.get)
    if pa.types.is_decimal(table["seed"].type):
        frame["seed"] = frame["seed"].map(int).astype(object)
    if not any(setting.player for setting in stored.manifest.settings):
        frame["verdict"] = frame["verdict"].cat.remove_categories("stuck")
    # Redeals read as in Rules, a number or "unlimited", and sort from the fewest.
    by_passes = sorted(stored.manifest.settings, key=lambda setting: setting.passes)
    redeals = {str(setting.rules.redeals): setting.rules.redeals for setting in by_passes}
    ordered = frame["redeals"].cat.set_categories(list(redeals), ordered=True)
    frame["redeals"] = _Mixed(ordered.cat.rename_categories(list(redeals.values())))
    # Beside a list of draws, which is text such as "3/2/1", a plain draw is still a number.
    if pa.types.is_dictionary(table["draw"].type):
        numbers = {text: int(text) for text in frame["draw"].cat.categories if text.isdecimal()}
        frame["draw"] = _Mixed(frame["draw"].cat.rename_categories(numbers))
    frame.attrs = {"command": stored.command, "rows": len(frame)}
    return frame


def write_csv(stored: Snapshot, file: BinaryIO) -> None:
    # No name reads as a formula, and only one from a rules file can need quotes.
    quotes = any(set(setting.name) & set(',"') for setting in stored.manifest.settings)
    options = csv.WriteOptions(include_header=False, quoting_style="needed" if quotes else "none")
    file.write(",".join(_COLUMNS).encode() + b"\n")
    for table in _tables(stored):
        csv.write_csv(table, text := pa.BufferOutputStream(), options)
        file.write(text.getvalue())


def is_our_csv(file: BinaryIO) -> bool:
    """Whether it has only the columns that some release wrote, and nothing added below them."""
    names = file.readline(10_000).decode(errors="replace").rstrip("\r\n").split(",")
    if names[:5] != _COLUMNS[:5] or not set(_COLUMNS).issuperset(names):
        return False
    return all(_QUOTED.sub(b"", line).count(b",") == len(names) - 1 for line in file)


def _tables(stored: Snapshot) -> Iterator[pa.Table]:
    """The rows by seed and then by setting. The first table is empty, so that there is one."""
    settings, dtype = stored.manifest.settings, stored.manifest.seed_type()
    names, described = distinct_names(settings), _described(settings)
    # Seeds are text wherever one of them is a PySolFC game such as ms100000.
    by_name = any(seeds.ranges[0].start < 0 for seeds in stored.manifest.seeds_by_dealer().values())

    def table(seeds: np.ndarray, rows: np.ndarray) -> pa.Table:
        columns = row_columns(rows, names) | {"seed": to_arrow(seeds.astype(dtype))}
        if by_name:
            columns["seed"] = pa.array(map(str, map(seed_name, seeds.tolist())), pa.string())
        columns |= {name: pa.array(rows[name]) for name in _MARKS}
        columns |= {name: values.take(rows["setting"]) for name, values in described.items()}
        return pa.table(columns).select(_COLUMNS)

    yield table(np.empty(0, dtype), missing_rows(0))
    for seeds, rows in stored.blocks():
        columns, places = np.nonzero(rows["verdict"].T != NONE)
        for start in range(0, len(places), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            yield table(seeds[columns[part]], rows[places[part], columns[part]])


def _described(settings: Sequence[Setting]) -> dict[str, pa.Array]:
    """The columns that describe a setting, with an entry for each."""
    columns = {}
    for name in (*_SETTING, *LATER_FIELDS):
        values = [getattr(s.rules if name in OPTIONS else s, name) for s in settings]
        is_text = any(isinstance(value, str | tuple) for value in values)
        if is_text or name in ("redeals", "player", *LATER_FIELDS):
            texts = [None if value is None else option_text(value) for value in values]
            columns[name] = pa.array(texts, pa.string()).dictionary_encode()
        else:
            columns[name] = pa.array(values, None if type(values[0]) is bool else pa.int64())
    named = [s.rules.named and rules_text(s.rules) for s in settings]
    return columns | {"rule_set": pa.array(named, pa.string()).dictionary_encode()}


def summarise_frame(frame: pd.DataFrame, baseline: str | None = None) -> Summary:
    """For rows as a user hands them back: the DataFrame, any part of it, or its CSV."""
    # Rows from 0.1.0 lack the options that came later.
    _require(frame, ["seed", "setting", *DEFAULT_RULES.to_stored(), "verdict"])
    if frame.empty:
        raise InputError("there are no rows to report on.")
    # A part of a DataFrame keeps the attributes of the whole.
    command = frame.attrs.get("command", "") if frame.attrs.get("rows") == len(frame) else ""
    frame = frame.assign(seed=_seed_numbers(frame["seed"])).reset_index(drop=True)
    telling = ["setting", "dealer", "task", *LATER_FIELDS, "rule_set"]
    identity = frame.columns.intersection(telling).tolist()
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
    rows["verdict"][cells] = verdicts = pd.Index(VERDICTS).get_indexer(pd.Index(frame["verdict"]))
    if (verdicts == NONE).any():
        raise InputError(f"unknown verdict {frame['verdict'][verdicts == NONE].iloc[0]!r}.")
    for name in frame.columns.intersection(_NUMBERS):
        rows[name][cells] = frame[name].astype("Float64").fillna(NONE)
    rows["counted"][cells] = True
    for name in frame.columns.intersection(_MARKS):
        rows[name][cells] = frame[name].astype("boolean").fillna(name == "counted")
    if "engine" in frame:
        rows["engine"][cells] = pd.Index(ENGINES).get_indexer(pd.Index(frame["engine"].astype(str)))
    if "inferred_from" in frame:
        rows["inferred_from"][cells] = np.where(frame["inferred_from"].isna(), NONE, 0)
    # Only the rows of 0.1.0 have neither column.
    early = frame.reindex(columns=["from_foundations", "in_doubt"]).isna().all(axis=1)
    at_risk = np.array([s.may_be_stale for s in settings])[places] & early & (verdicts == LOST)
    rows["in_doubt"][places[at_risk], columns[at_risk]] = True
    summary = Summary(dict(zip(settings, np.bincount(places).tolist(), strict=True)), baseline)
    summary.command = command
    return summary.add([Block(seeds, rows)])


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


def features_of(seeds: Iterable[int], rules: Rules, dealer: str) -> dict[str, np.ndarray]:
    """Each feature's value for each seed. docs/study-reference.md defines them."""
    size = rules.reserve_size
    dealt = (deal(seed, rules, dealer=dealer) for seed in seeds)
    listed = ((p.base, *p.reserve[::-1], *(column[0] for column in p.columns)) for p in dealt)
    cards: np.ndarray = np.fromiter(listed, np.dtype((np.int8, 1 + size + rules.columns)))
    # A card's height is its place on its foundation, from 0. The reserve is listed top first.
    heights, suits = (cards[:, 1:] // 4 - cards[:, :1]) % 13, cards[:, 1:] % 4
    reserve = heights[:, :size]
    blocking = np.zeros(len(cards), np.int64)
    for depth in range(size):
        same_suit = suits[:, :depth] == suits[:, [depth]]
        blocking += (same_suit & (reserve[:, :depth] > reserve[:, [depth]])).sum(axis=1)
    values = (
        (reserve == 0).sum(axis=1),
        ((reserve == 0) * np.arange(1, size + 1)).max(axis=1, initial=0),
        (reserve < 4).sum(axis=1),
        (reserve == 12).sum(axis=1),
        blocking,
        (heights[:, size:] == 0).sum(axis=1),
    )
    return dict(zip(FEATURES, values, strict=True))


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
    preset = str(given.get("rule_set", row["setting"])).split()[0]
    rules = with_name(rules_from({"preset": preset, **options}), given.get("rule_set"))
    dealer, task = given.get("dealer", DEFAULT_DEALER), given.get("task", "verdict")
    words = {name: given[name] for name in ("player", *LATER_FIELDS) if name in given}
    # A reader of CSV takes a hash that happens to be all digits for a number.
    words |= {name: f"{word:012.0f}" for name, word in words.items() if not isinstance(word, str)}
    return Setting(rules, dealer, task, player_seed=seed, effort=effort, **words)
