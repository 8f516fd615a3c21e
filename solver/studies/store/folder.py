"""A study's folder: reading one or several as one, and adding rows to one under a lock."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from solver.errors import InputError
from solver.formats.whole_files import DRAFTS, locked
from solver.game.seeds import Seeds
from solver.player import own
from solver.studies.settings import Setting
from solver.studies.store import chunks
from solver.studies.store.blocks import read_blocks
from solver.studies.store.manifest import FILE_NAME, Manifest, Run
from solver.studies.store.rows import NONE, Block

Folder = str | os.PathLike[str]

LOCK_NAME = ".lock"
# The most finished work that a crash can cost.
FLUSH_SECONDS = 2.0
_LEFT_BY_A_DESKTOP = (".DS_Store", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Snapshot:
    """The rows that some studies held at one moment, even if a run is adding to them."""

    manifest: Manifest
    groups: tuple[chunks.Group, ...]

    @staticmethod
    def of(folders: Iterable[Folder]) -> "Snapshot":
        merged, groups = Manifest(), list[chunks.Group]()
        for folder in {Path(name).resolve(): Path(name) for name in folders}.values():
            merged.absorb(Manifest.read(folder))
            groups += chunks.list_groups(folder)
        if not merged.requests:
            raise InputError("no study is named; give the folder of one.")
        return Snapshot(merged, tuple(groups))

    def around(self, first: int, last: int) -> "Snapshot":
        """Every row of the seeds from `first` to `last`, and only some of the others."""
        near = (group for group in self.groups if group.first <= last and group.last >= first)
        return Snapshot(self.manifest, tuple(near))

    def blocks(self, run: Run | None = None) -> Iterator[Block]:
        return read_blocks(self.manifest, self.groups, run)


class Writer:
    """Gathers the rows of one run, and stores them as a chunk every few seconds."""

    def __init__(self, folder: Path, manifest: Manifest, run: Run) -> None:
        self._folder, self._manifest, self._run = folder, manifest, run
        self._seed_type = manifest.seed_type()
        self._parts: list[tuple[np.ndarray, np.ndarray]] = []
        self._due = time.monotonic() + FLUSH_SECONDS

    def add(self, seeds: Sequence[int], rows: np.ndarray) -> None:
        """Take rows, each with its seed. A seed's rows come at once, so they share a chunk."""
        if len(rows):
            self._parts.append((np.array(seeds, self._seed_type), rows))

    def flush_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        parts, self._parts = self._parts, []
        if not parts:
            return
        try:
            (self._folder / FILE_NAME).stat()
            if self._run not in self._manifest.runs:
                self._manifest.runs.append(self._run)
                self._manifest.write(self._folder)
            seeds, rows = map(np.concatenate, zip(*parts, strict=True))
            chunks.write_chunk(self._folder, seeds, rows, self._manifest.settings, self._run)
        except FileNotFoundError:
            raise InputError(
                f"the study in {self._folder} was deleted or moved during the run, and with it "
                "the rows stored so far."
            ) from None
        except OSError as error:
            advice = "The rows stored so far are safe, and the same command carries on from them"
            raise OSError(error.errno, f"{error.strerror}. {advice}", str(self._folder)) from None
        self._due = time.monotonic() + FLUSH_SECONDS


@contextmanager
def folder_or_scratch(out: Folder | None) -> Iterator[Path]:
    """The folder that was named, or else one that lasts as long as the context."""
    if out is None:
        with tempfile.TemporaryDirectory(prefix="canfield-study-") as scratch:
            yield Path(scratch)
    elif not os.fspath(out):
        raise InputError("a study's folder needs a name; this one is empty.")
    else:
        yield Path(out)


@contextmanager
def opened(folder: Path, settings: Sequence[Setting], seeds: Seeds) -> Iterator[Snapshot]:
    """Lock the study, making it if it is new, and record the request. Gives the rows it has."""
    # Whatever would be refused is refused before the lock file is made.
    _manifest_for(folder, settings).ask(settings, seeds)
    folder.mkdir(parents=True, exist_ok=True)
    refusal = f"{folder} is in use by another run; wait for it, or give this one its own folder."
    with locked(folder / LOCK_NAME, refusal):
        manifest = _manifest_for(folder, settings)
        groups = tuple(chunks.list_groups(folder))
        for draft in (*folder.glob(DRAFTS), *(folder / chunks.FOLDER_NAME).glob(DRAFTS)):
            draft.unlink()
        before = list(manifest.requests.items())
        manifest.ask(settings, seeds)
        if list(manifest.requests.items()) != before:
            manifest.write(folder)
        yield Snapshot(manifest, groups)


def _manifest_for(folder: Path, settings: Sequence[Setting]) -> Manifest:
    """A user's player may have changed only if it has no rows, as when its first game failed."""
    manifest = manifest_or_new(folder)
    hashes = {setting.player: setting.player_hash for setting in settings}
    changed = {
        place: setting
        for place, setting in enumerate(manifest.settings)
        if hashes.get(setting.player, setting.player_hash) != setting.player_hash
    }
    for block in read_blocks(manifest, list(chunks.list_groups(folder))) if changed else ():
        for place, setting in changed.items():
            if (block.rows["verdict"][place] != NONE).any():
                raise own.changed(setting.player, folder)
    for setting in changed.values():
        del manifest.requests[setting]
    return manifest


def manifest_or_new(folder: Path) -> Manifest:
    if (folder / FILE_NAME).exists():
        return Manifest.read(folder)
    if folder.exists():
        if not folder.is_dir():
            raise InputError(f"{folder} is a file; a study needs a folder.")
        for entry in folder.iterdir():
            if not (entry.name in (LOCK_NAME, *_LEFT_BY_A_DESKTOP) or entry.match(DRAFTS)):
                raise InputError(
                    f"{folder} is not a study and is not empty; name a new or empty folder."
                )
    return Manifest()
