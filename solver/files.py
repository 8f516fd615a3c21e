"""Writing files: whole or not at all, and never over one of the user's."""

import itertools
import os
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from solver.errors import InputError

# The leading dot makes Parquet readers pass over a file that is still being written.
DRAFTS = ".draft-*"
STANDARD_OUTPUT = "-"
_SEAL = b"canfield-solve checksum"
# A seal goes before these bytes, near the end of each format.
_ENDS = {"html": b"</html>", "svg": b"</svg>", "pdf": b"startxref", "png": b"\0\0\0\0IEND"}


@contextmanager
def atomic_write(path: Path, aside: Path | None = None, draft_id: str = "") -> Iterator[BinaryIO]:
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


@dataclass(frozen=True)
class OutputFile:
    """A file that a user asks for. It replaces only one that we wrote and nobody has changed.

    The place is checked at once, before any work, and again before it is written.
    """

    target: str | os.PathLike[str]
    kind: str
    is_ours: Callable[[BinaryIO], bool]

    def __post_init__(self) -> None:
        self._check()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        self._check()
        path = Path(self.target)
        if self.target == STANDARD_OUTPUT:
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif _is_stream(path):
            with path.open("ab") as file:
                yield file
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as file:
                yield file

    def write(self, data: bytes, file_format: str) -> None:
        with self.open() as file:
            file.write(sealed(data, file_format))

    def _check(self) -> None:
        if self.target == STANDARD_OUTPUT:
            return
        check_place(self.target)
        path = Path(self.target)
        if path.exists() and not _is_stream(path) and path.stat().st_size:
            with path.open("rb") as file:
                if not self.is_ours(file):
                    raise InputError(
                        f"cannot write {path}: it is there already, and is not {self.kind} as we "
                        "wrote it. Move it, or give another name."
                    )


def check_place(target: str | os.PathLike[str], is_folder: bool = False) -> None:
    if not os.fspath(target):
        raise InputError("an output needs a name; this one is empty.")
    path = Path(target)
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest.is_dir() != (is_folder or nearest != path):
        kind = "a folder, not a file" if nearest.is_dir() else "a file, not a folder"
        raise InputError(f"cannot write {path}: {nearest} is {kind}.")
    # A file is replaced by a draft in its own folder.
    folder = nearest if nearest.is_dir() or _is_stream(nearest) else nearest.resolve().parent
    if not (os.access(nearest, os.W_OK) and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write {path}: permission denied.")
    if path.name == "study.json" or path.suffix == ".parquet":
        raise InputError(f"cannot write {path}: that is a name for a study's own files.")


def sealed(data: bytes, file_format: str) -> bytes:
    """With a checksum in a comment, which shows later whether somebody has changed the file."""
    head, end, tail = data.rpartition(_ENDS[file_format])
    return head + _seal(data, file_format) + end + tail


def is_sealed(data: bytes, file_format: str) -> bool:
    head, end, tail = data.rpartition(_ENDS[file_format])
    return data == sealed(head[: -len(_seal(b"", file_format))] + end + tail, file_format)


def is_page(file: BinaryIO, sign: str) -> bool:
    """A page with `sign` near its start. Those of releases before 0.4.0 have no seal."""
    if sign.encode() not in (start := file.read(512)):
        return False
    data = start + file.read()
    return _SEAL not in data or is_sealed(data, "html")


def _seal(data: bytes, file_format: str) -> bytes:
    text = b"%s %08x" % (_SEAL, zlib.crc32(data))
    if file_format == "png":
        chunk = b"tEXtComment\0" + text
        return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return (b"%% %s\n" if file_format == "pdf" else b"<!-- %s -->\n") % text


def _is_stream(path: Path) -> bool:
    """A pipe, a device or an open descriptor is written through, never replaced."""
    return str(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())
