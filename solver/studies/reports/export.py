"""A study's rows for people: a row for each seed and setting, as a DataFrame or as CSV."""

from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from solver.game.deals import seed_name
from solver.studies.settings import Setting, distinct_names
from solver.studies.store.arrow import to_arrow, to_labels
from solver.studies.store.folder import Snapshot
from solver.studies.store.rows import ENGINES, LIMITS, NONE, VERDICTS, Block, missing_rows

_ROWS_AT_ONCE = 2**15
_MAY_BE_EMPTY = ["score", "optimal", "nodes", "player_seed", "effort", "confirmed"]


class _Redeals(pd.Categorical):
    """Numbers and "unlimited" in one column. Arrow has no such type, so it gets them as text."""

    def __arrow_array__(self, type: Any = None) -> pa.Array:
        return pa.array(pd.Categorical(self).rename_categories(str), type)

    @classmethod
    def _concat_same_type(cls, to_concat: Any, axis: int = 0) -> "_Redeals":
        return cls(pd.api.types.union_categoricals(list(to_concat)))


def to_frame(stored: Snapshot) -> pd.DataFrame:
    nullable = {
        pa.int8(): pd.Int8Dtype(),
        pa.int64(): pd.Int64Dtype(),
        pa.bool_(): pd.BooleanDtype(),
    }
    table = pa.concat_tables(_tables(stored))
    frame: pd.DataFrame = table.to_pandas(types_mapper=nullable.get)
    for name in frame.columns.difference(_MAY_BE_EMPTY):
        if frame[name].dtype in nullable.values():
            frame[name] = frame[name].astype(bool if frame[name].dtype == "boolean" else "int64")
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

    # Every text is one of the solver's own words, so none needs quotes or reads as a formula.
    options = csv.WriteOptions(include_header=False, quoting_style="none")
    for number, table in enumerate(_tables(stored)):
        if number == 0:
            file.write(",".join(table.column_names).encode() + b"\n")
        text = pa.BufferOutputStream()
        csv.write_csv(table, text, options)
        file.write(text.getvalue())


def seed_column(seeds: np.ndarray, by_name: bool) -> pa.Array:
    """Seeds are text wherever one of them is a PySolFC game such as ms100000."""
    if by_name:
        return pa.array([str(seed_name(seed)) for seed in seeds.tolist()], pa.string())
    return to_arrow(seeds)


def _tables(stored: Snapshot) -> Iterator[pa.Table]:
    """The rows by seed and then by setting. The first table is empty, so that there is one."""
    settings = stored.manifest.settings
    dtype = stored.manifest.seed_type()
    by_name = any(seeds.ranges[0].start < 0 for seeds in stored.manifest.seeds_by_dealer().values())
    yield _table(
        settings, seed_column(np.empty(0, dtype), by_name), missing_rows(0), np.empty(0, bool)
    )
    for block in stored.blocks():
        for seeds, rows, counted in _slices(block):
            yield _table(settings, seed_column(seeds.astype(dtype), by_name), rows, counted)


def _slices(block: Block) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    columns, places = np.nonzero(block.rows["verdict"].T != NONE)
    for start in range(0, len(places), _ROWS_AT_ONCE):
        cells = places[start : start + _ROWS_AT_ONCE], columns[start : start + _ROWS_AT_ONCE]
        yield block.seeds[cells[1]], block.rows[cells], block.counted[cells]


def _table(
    settings: Sequence[Setting], seeds: pa.Array, rows: np.ndarray, counted: np.ndarray
) -> pa.Table:
    names, places = distinct_names(settings), rows["setting"]
    records = [_description(setting) for setting in settings]
    columns = {
        "seed": seeds,
        "setting": to_labels(places, names),
        "verdict": to_labels(rows["verdict"], VERDICTS),
        "nodes": to_arrow(rows["nodes"]),
        "seconds": to_arrow(rows["seconds"]),
        "score": to_arrow(rows["score"]),
        "optimal": to_arrow(rows["optimal"]).cast(pa.bool_()),
        "inferred_from": to_labels(rows["inferred_from"], names),
        "ran_out": to_labels(rows["ran_out"], LIMITS),
        "counted": to_arrow(counted.astype(np.int8)).cast(pa.bool_()),
    }
    for name in records[0]:
        columns[name] = _by_setting(name, [record[name] for record in records], places)
    columns["engine"] = to_labels(rows["engine"], ENGINES)
    for name in ("confirmed", "in_doubt", "cross_checked"):
        columns[name] = to_arrow(rows[name]).cast(pa.bool_())
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def _description(setting: Setting) -> dict[str, Any]:
    fields = ("dealer", "task", "player", "player_seed", "effort")
    rules = setting.rules.to_dict() | {"redeals": str(setting.rules.redeals)}
    return rules | {name: getattr(setting, name) for name in fields}


def _by_setting(name: str, values: list[Any], places: np.ndarray) -> pa.Array:
    """A column that holds, in each row, the value for that row's setting."""
    if name == "player" or isinstance(values[0], str):
        labels = list(dict.fromkeys(filter(None, values)))
        codes = np.array([labels.index(value) if value else NONE for value in values])
        return to_labels(codes[places], labels)
    numbers = np.array([NONE if value is None else value for value in values], np.int64)
    column = to_arrow(numbers[places])
    return column.cast(pa.bool_()) if isinstance(values[0], bool) else column
