"""Annotated classes as numpy records, which a kernel receives as one pointer."""

from typing import Any, get_args, get_type_hints

import numpy as np


def record_type(fields: type) -> "np.dtype[Any]":
    """An int64 for each annotation of the class, or an array for `Annotated[Words, shape]`."""
    kinds = get_type_hints(fields, include_extras=True)  # those of a base class come first
    return np.dtype(
        [(name, np.int64, *get_args(kind)[1:]) for name, kind in kinds.items()],
        align=True,
    )
