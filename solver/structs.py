"""Annotated classes as numpy records, which a kernel receives as one pointer."""

import functools
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import KERNEL_OPTIONS
from solver.jit import IS_COMPILED

# numba widens small integers before any arithmetic, but in plain Python they would overflow.
_INT8, _INT16 = (np.int8, np.int16) if IS_COMPILED else (np.int64, np.int64)

Int8 = Annotated[int, _INT8]
Int16 = Annotated[int, _INT16]
Int32 = Annotated[int, np.int32]
Float32 = Annotated[float, np.float32]
# Each repeats its element type for `struct_type`: how NDArray holds it is numpy's own affair.
Int8s = Annotated[NDArray[np.int8], _INT8]
Int16s = Annotated[NDArray[np.int16], _INT16]
Int32s = Annotated[NDArray[np.int32], np.int32]
Int64s = Annotated[NDArray[np.int64], np.int64]
Float32s = Annotated[NDArray[np.float32], np.float32]
Floats = Annotated[NDArray[np.float64], np.float64]
# Unsigned, so that numba need not ask whether an index counts from the end.
Indexes = Annotated[NDArray[np.uint32], np.uint32]
# Python hands a kernel an array of structs, even if there is only one.
Records = NDArray[np.void]


class RuleCodes:
    """A struct that begins with a number for each rule option, as `rule_codes` gives them."""

    if TYPE_CHECKING:

        def __getattr__(self, option: str) -> int: ...


@functools.cache
def struct_type(fields: type) -> "np.dtype[Any]":
    """A field for each annotation of the class: a number, or `Annotated[Int64s, shape]`."""
    options = KERNEL_OPTIONS if issubclass(fields, RuleCodes) else ()
    layout: list[Any] = [(name, np.int64) for name in options]
    # Those of a base class come first.
    for name, kind in get_type_hints(fields, include_extras=True).items():
        assert not hasattr(np.record, name), f"without the compiler, numpy's {name} would hide it"
        layout.append((name, *(get_args(kind)[1:] or [{int: np.int64, float: np.float64}[kind]])))
    # A record's fields are attributes in plain Python too, so kernels run without the compiler.
    return np.dtype((np.record, np.dtype(layout, align=True)))


def zeroed(fields: type, count: int = 1) -> Records:
    return np.zeros(count, struct_type(fields))


def fill(structs: Any, **values: int) -> None:
    """Set all the single numbers of the first struct, by name. They come before its arrays."""
    names = structs.dtype.names[: len(values)]
    structs.view(np.int64)[: len(names)] = [values[name] for name in names]
