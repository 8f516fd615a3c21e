"""Annotated classes as numpy records, which a kernel receives as one pointer."""

from typing import TYPE_CHECKING, Annotated, Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import KERNEL_OPTIONS

# Each repeats its element type for `struct_type`: how NDArray holds it is numpy's own affair.
Int32s = Annotated[NDArray[np.int32], np.int32]
Int64s = Annotated[NDArray[np.int64], np.int64]
Floats = Annotated[NDArray[np.float64], np.float64]
# Unsigned, so that numba need not ask whether an index counts from the end.
Indexes = Annotated[NDArray[np.uint32], np.uint32]


class RuleCodes:
    """A struct that begins with a number for each rule option, as `rule_codes` gives them."""

    if TYPE_CHECKING:

        def __getattr__(self, option: str) -> int: ...


def struct_type(fields: type) -> "np.dtype[Any]":
    """An int64 for each annotation of the class, or an array for `Annotated[Int64s, shape]`."""
    options = KERNEL_OPTIONS if issubclass(fields, RuleCodes) else ()
    layout: list[Any] = [(name, np.int64) for name in options]
    # Those of a base class come first.
    for name, kind in get_type_hints(fields, include_extras=True).items():
        assert not hasattr(np.record, name), f"without the compiler, numpy's {name} would hide it"
        if kind is int:
            layout.append((name, np.int64))
        else:
            _, element, shape = get_args(kind)
            layout.append((name, element, shape))
    # A record's fields are attributes in plain Python too, so kernels run without the compiler.
    return np.dtype((np.record, np.dtype(layout, align=True)))


def fill(structs: Any, **values: int) -> None:
    """Set all the single numbers of the first struct, by name. They come before its arrays."""
    names = structs.dtype.names[: len(values)]
    structs.view(np.int64)[: len(names)] = [values[name] for name in names]
