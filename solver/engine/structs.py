"""Annotated classes as numpy records, which a kernel receives as one pointer."""

from typing import Any, get_args, get_type_hints

import numpy as np


def struct_type(fields: type) -> "np.dtype[Any]":
    """An int64 for each annotation of the class, or an array for `Annotated[NDArray, shape]`."""
    layout: list[Any] = []
    # Those of a base class come first.
    for name, kind in get_type_hints(fields, include_extras=True).items():
        assert not hasattr(np.record, name), f"without the compiler, numpy's {name} would hide it"
        if kind is int:
            layout.append((name, np.int64))
        else:
            array, shape = get_args(kind)
            layout.append((name, get_args(get_args(array)[1])[0], shape))
    # A record's fields are attributes in plain Python too, so kernels run without the compiler.
    return np.dtype((np.record, np.dtype(layout, align=True)))


def fill(structs: Any, **values: int) -> None:
    """Set all the single numbers of the first struct, by name. They come before its arrays."""
    names = structs.dtype.names[: len(values)]
    structs.view(np.int64)[: len(names)] = [values[name] for name in names]
