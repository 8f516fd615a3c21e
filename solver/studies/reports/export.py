"""A study's rows for people: a row for each seed and setting, as a DataFrame or as CSV."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from solver.game.deals import seed_name
from solver.game.rules import DEFAULT_RULES
from solver.studies.settings import LATER_FIELDS, Setting, distinct_names
from solver.studies.store.arrow import row_columns, to_arrow
from solver.studies.store.folder import Snapshot
from solver.studies.store.rows import NONE, missing_rows

_ROWS_AT_ONCE = 2**15
# The columns around a setting's own. A program may read them by place, so new ones go last.
_FIRST = ["seed", "setting", "verdict", "nodes", "seconds", "score", "optimal"]
_ORIGIN = ["inferred_from", "ran_out", "counted"]
_SETTING = ["dealer", "task", "player", "player_seed", "effort"]
_LAST = ["engine", "confirmed", "in_doubt", "cross_checked", *LATER_FIELDS]
_MAY_BE_EMPTY = ["score", "optimal", "nodes", "player_seed", "effort", "confirmed"]
_NULLABLE = {pa.int8(): pd.Int8Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


class _Redeals(pd.Categorical):
    """Numbers and "unlimited" in one column. Arrow has no such type, so it gets them as text."""

    def __arrow_array__(self, type: Any = None) -> pa.Array:
        return pa.array(pd.Categorical(self).rename_categories(str), type)

    @classmethod
    def _concat_same_type(cls, to_concat: Any, axis: int = 0) -> "_Redeals":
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
    frame["redeals"] = _Redeals(ordered.cat.rename_categories(list(redeals.values())))
    return frame


def write_csv(stored: Snapshot, file: BinaryIO) -> None:
    from pyarrow import csv

    # A Setting admits only plain words, so no text needs quotes or reads as a formula.
    options = csv.WriteOptions(include_header=False, quoting_style="none")
    for number, table in enumerate(_tables(stored)):
        if number == 0:
            file.write(",".join(table.column_names).encode() + b"\n")
        text = pa.BufferOutputStream()
        csv.write_csv(table, text, options)
        file.write(text.getvalue())


def is_our_csv(file: BinaryIO) -> bool:
    """Whether it has only the columns that some release wrote, and nothing added below them."""
    names = file.readline(10_000).decode(errors="replace").rstrip("\r\n").split(",")
    known = {*_FIRST, *_ORIGIN, *DEFAULT_RULES.to_dict(), *_SETTING, *_LAST}
    if names[:5] != _FIRST[:5] or not known.issuperset(names):
        return False
    return all(line.count(b",") == len(names) - 1 for line in file)


def _tables(stored: Snapshot) -> Iterator[pa.Table]:
    """The rows by seed and then by setting. The first table is empty, so that there is one."""
    settings, dtype = stored.manifest.settings, stored.manifest.seed_type()
    names, described = distinct_names(settings), _described(settings)
    # Seeds are text wherever one of them is a PySolFC game such as ms100000.
    by_name = any(seeds.ranges[0].start < 0 for seeds in stored.manifest.seeds_by_dealer().values())

    def table(seeds: np.ndarray, rows: np.ndarray, counted: np.ndarray) -> pa.Table:
        columns = row_columns(rows, names) | {"seed": to_arrow(seeds.astype(dtype))}
        columns["counted"] = pa.array(counted)
        if by_name:
            columns["seed"] = pa.array(map(str, map(seed_name, seeds.tolist())), pa.string())
        columns |= {name: pa.array(rows[name] == 1) for name in ("in_doubt", "cross_checked")}
        columns |= {name: values.take(rows["setting"]) for name, values in described.items()}
        own = [name for name in described if name not in _LAST]
        return pa.table(columns).select([*_FIRST, *_ORIGIN, *own, *_LAST])

    yield table(np.empty(0, dtype), missing_rows(0), np.empty(0, bool))
    for block in stored.blocks():
        columns, places = np.nonzero(block.rows["verdict"].T != NONE)
        for start in range(0, len(places), _ROWS_AT_ONCE):
            cells = places[start : start + _ROWS_AT_ONCE], columns[start : start + _ROWS_AT_ONCE]
            yield table(block.seeds[cells[1]], block.rows[cells], block.counted[cells])


def _described(settings: Sequence[Setting]) -> dict[str, pa.Array]:
    """The columns that describe a setting, with an entry for each."""
    columns = {}
    for name in (*settings[0].rules.to_dict(), *_SETTING, *LATER_FIELDS):
        values = [s.rules.to_dict().get(name, getattr(s, name, None)) for s in settings]
        if name in ("redeals", "player", *LATER_FIELDS) or isinstance(values[0], str):
            texts = [None if value is None else str(value) for value in values]
            columns[name] = pa.array(texts, pa.string()).dictionary_encode()
        else:
            columns[name] = pa.array(values, None if type(values[0]) is bool else pa.int64())
    return columns
