"""Writing a file so that it is either whole or absent, even after a crash."""

import itertools
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from solver.errors import InputError

# The leading dot makes Parquet readers pass over a file that is still being written.
DRAFTS = ".draft-*"


@contextmanager
def written_whole(path: Path, aside: Path | None = None, draft_id: str = "") -> Iterator[BinaryIO]:
    """A draft to write to, which takes the path's place once all of it is on the disk.

    A link stays a link, and the file keeps its permissions. Only then does an old file move to
    `aside`. Under a lock, a fixed `draft_id` lets each write clear up after one that was killed.
    """
    real = Path(os.path.realpath(path))
    draft = real.with_name(DRAFTS.replace("*", draft_id or uuid.uuid4().hex))
    try:
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            with suppress(OSError):  # there may be no file yet, or no permissions on this disk
                shutil.copymode(real, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        if aside:
            real.rename(aside)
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


@contextmanager
def locked(lock: Path, refusal: str, patience: float = 1.0) -> Iterator[None]:
    """The system frees it however a run ends. The patience lets one that was just killed let go."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock, mode=0o666).acquire(timeout=patience)
    except Timeout:
        raise InputError(refusal) from None
    with held:
        yield


def numbered_names(path: Path) -> Iterator[Path]:
    """The path, and then NAME.1.EXT, NAME.2.EXT and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}.{number}") for number in itertools.count(1))


def claim_name(path: Path) -> Path:
    """Make an empty file under the first of the numbered names that is free."""
    names = numbered_names(path)
    while True:
        with suppress(FileExistsError):
            (name := next(names)).touch(exist_ok=False)
            return name
