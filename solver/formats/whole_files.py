"""Writing a file so that it is either whole or absent, even after a crash."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# The leading dot makes Parquet readers pass over a file that is still being written.
DRAFTS = ".draft-*"


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A draft to write to, which takes the path's place once all of it is on the disk."""
    draft = path.with_name(DRAFTS.replace("*", uuid.uuid4().hex))
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
    # The new name must reach the disk too. Windows cannot open a folder, and has no need to.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
