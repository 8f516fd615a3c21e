"""What commands share about a user's own player."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress


@contextmanager
def printing_aside() -> Iterator[None]:
    """Whatever is printed meanwhile, even by another program, goes to standard error."""
    results, kept = sys.stdout, None
    with suppress(OSError, AttributeError):
        results.flush()
        kept = os.dup(1)
        os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if kept is not None:
            with suppress(OSError):
                results.flush()
            os.dup2(kept, 1)
            os.close(kept)
