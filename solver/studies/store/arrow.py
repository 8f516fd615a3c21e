"""Columns between numpy and Arrow, with NONE for null.

These go through buffers because pyarrow's own converters import pandas, which would add half a
second to every study.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from solver.studies.store.rows import NONE

_LONG_NUMBER = pa.decimal128(20, 0)


def to_arrow(values: np.ndarray) -> pa.Array:
    if values.dtype == object:
        return pa.array(values.tolist(), _LONG_NUMBER)
    present = np.packbits(values != NONE, bitorder="little")
    buffers = [pa.py_buffer(present), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_labels(codes: np.ndarray, labels: Sequence[str]) -> pa.Array:
    """A column of text, in which each code is a place in `labels`."""
    texts = [label.encode() for label in labels]
    ends = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(texts))]
    dictionary = pa.Array.from_buffers(pa.string(), len(texts), buffers)
    return pa.DictionaryArray.from_arrays(to_arrow(codes.astype(np.int32)), dictionary)


def from_arrow(column: pa.Array, dtype: Any) -> np.ndarray:
    column = column.cast(pa.from_numpy_dtype(dtype))
    present, data = column.buffers()
    span = slice(column.offset, column.offset + len(column))
    values = np.frombuffer(data, dtype, span.stop)[span]
    if not column.null_count:
        return values
    return np.where(
        np.unpackbits(np.frombuffer(present, np.uint8), bitorder="little")[span], values, NONE
    )


def from_labels(column: pa.Array, code: Callable[[str], int]) -> np.ndarray:
    """The code of each text in a dictionary column."""
    # NONE indexes the last entry.
    codes = np.array([*map(code, column.dictionary.to_pylist()), NONE])
    looked_up: np.ndarray = codes[from_arrow(column.indices, np.int32)]
    return looked_up


def seeds_from_arrow(column: pa.Array) -> np.ndarray:
    if column.type == _LONG_NUMBER:
        return np.array([int(seed) for seed in column.to_pylist()], dtype=object)
    return from_arrow(column, np.int64)
