"""Annotated classes as numpy records, which a kernel receives as one pointer."""

from typing import Any, get_args

import numpy as np


def record_type(fields: type) -> "np.dtype[Any]":
    """An int64 for each annotation of the class, or an array for `Annotated[Words, shape]`."""
    return np.dtype(
        [(name, np.int64, *get_args(kind)[1:]) for name, kind in fields.__annotations__.items()],
        align=True,
    )
