"""Columns between numpy and Arrow, with NONE for null."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from solver.studies.store.rows import LABELS, NONE

_LONG_NUMBER = pa.decimal128(20, 0)


def to_arrow(values: np.ndarray) -> pa.Array:
    return pa.array(values, _LONG_NUMBER if values.dtype == object else None, mask=values == NONE)


def to_labels(codes: np.ndarray, labels: Sequence[str]) -> pa.Array:
    """A column of text, in which each code is a place in `labels`."""
    indices = to_arrow(codes.astype(np.int32))
    return pa.DictionaryArray.from_arrays(indices, pa.array(labels, pa.string()))


def row_columns(rows: np.ndarray, settings: Sequence[str]) -> dict[str, pa.Array]:
    """The fields of rows that are stored. `settings` has the text for each setting."""
    return {
        **{name: to_labels(rows[name], settings) for name in ("setting", "inferred_from")},
        **{name: to_labels(rows[name], labels) for name, labels in LABELS.items()},
        **{name: to_arrow(rows[name]) for name in ("score", "nodes", "seconds")},
        **{name: to_arrow(rows[name]).cast(pa.bool_()) for name in ("optimal", "confirmed")},
    }


def from_arrow(column: pa.Array, dtype: Any) -> np.ndarray:
    if column.type == _LONG_NUMBER:
        return np.array([int(seed) for seed in column.to_pylist()], dtype=object)
    return np.asarray(column.cast(pa.from_numpy_dtype(dtype)).fill_null(NONE))


def from_labels(column: pa.Array, code: Callable[[str], int]) -> np.ndarray:
    """The code of each text in a dictionary column."""
    # NONE indexes the last entry.
    codes = np.array([*map(code, column.dictionary.to_pylist()), NONE])
    looked_up: np.ndarray = codes[from_arrow(column.indices, np.int32)]
    return looked_up
