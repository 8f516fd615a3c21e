"""Writing a file so that it is either whole or absent, even after a crash."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# The leading dot makes Parquet readers pass over a file that is still being written.
DRAFTS = ".draft-*"


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """A draft to write to, which takes the path's place once all of it is on the disk.

    A link stays a link, and the file keeps its permissions.
    """
    real = Path(os.path.realpath(path))
    draft = real.with_name(DRAFTS.replace("*", uuid.uuid4().hex))
    try:
        with draft.open("wb") as file:
            with suppress(OSError):  # there may be no file yet, or no permissions on this disk
                shutil.copymode(real, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(real)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
    # The new name must reach the disk too. Windows cannot open a folder, and has no need to.
    with suppress(OSError):
        folder = os.open(real.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def claim_name(path: Path) -> Path:
    """Make an empty file there or, if that name is taken, as NAME.1.EXT, NAME.2.EXT and so on."""
    name, number = path, 0
    while True:
        with suppress(FileExistsError):
            name.touch(exist_ok=False)
            return name
        number += 1
        name = path.with_stem(f"{path.stem}.{number}")
