"""A study's folder: reading it a block at a time, and adding rows under a lock."""

import heapq
import os
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from solver.errors import InputError
from solver.files import DRAFTS, locked
from solver.game.deals import Seeds, seed_name
from solver.players.custom import changed_error
from solver.studies import chunks
from solver.studies.chunks import Group, Stored, read_group, weigh_stale
from solver.studies.manifest import FILE_NAME, Manifest, Run
from solver.studies.rows import LOST, NONE, UNKNOWN, WON, Block, is_final, missing_rows, seed_type
from solver.studies.settings import Setting

# Reading stored rows a block of seeds at a time, so that memory does not grow with a study.

BLOCK_ROWS = 2**18


class SeedIndex:
    """Seeds by their places in a set, from 0, with no list of the set."""

    def __init__(self, seeds: Seeds) -> None:
        self.count = seeds.count
        self.first, self.last = seeds.ranges[0][0], seeds.ranges[-1][-1]
        ends = [(span.start, span.stop) for span in seeds.ranges]
        self._starts, self._stops = np.array(ends, seed_type(self.last)).T.copy()
        sizes = self._stops - self._starts
        self._before = np.cumsum(sizes) - sizes

    def places(self, seeds: np.ndarray) -> np.ndarray:
        """The place of each seed, or NONE for one that is not in the set."""
        span = np.searchsorted(self._starts, seeds, "right") - 1
        inside = (span >= 0) & (seeds < self._stops[span])
        return np.where(inside, self._before[span] + seeds - self._starts[span], NONE)

    def below(self, seed: int) -> int:
        """How many seeds of the set are less than this one."""
        if seed <= self.first or seed > self.last:
            return self.count * (seed > self.last)
        span = np.searchsorted(self._starts, seed, "right") - 1
        return int(self._before[span] + min(seed, self._stops[span]) - self._starts[span])

    def at(self, place: int) -> int:
        span = np.searchsorted(self._before, place, "right") - 1
        return int(self._starts[span] + (place - self._before[span]))


class _Prefix(SeedIndex):
    """Picks out the seeds of one request that come before its first missing row.

    Seeds are handed out in order, so beyond that gap lie just the deals that finished fast.
    """

    _length = 0

    def extend(self, seeds: np.ndarray) -> np.ndarray:
        """Which of these ascending seeds, the next to have rows, carry the prefix on."""
        if not len(seeds) or seeds[0] > self.last or seeds[-1] < self.first:
            return np.empty(0, int)
        places = self.places(seeds)
        members = np.flatnonzero(places != NONE)
        unbroken: np.ndarray = members[places[members] == self._length + np.arange(len(members))]
        self._length += len(unbroken)
        return unbroken


def read_blocks(
    manifest: Manifest, groups: Sequence[Group], run: Run | None = None
) -> Iterator[Block]:
    """The best row for each seed and setting, in ascending order of seed."""
    settings = manifest.settings
    places = {setting: place for place, setting in enumerate(settings)}
    prefixes = [list(map(_Prefix, requests)) for requests in manifest.requests.values()]
    asked = [SeedIndex(seeds) for seeds in manifest.seeds_by_dealer().values()]
    width = max(BLOCK_ROWS // len(settings), 1)
    # Each group waits at the least seed that it has not yet given.
    waiting = sorted((group.first, age) for age, group in enumerate(groups))
    while waiting:
        span = _span(waiting[0][0], width, asked)
        due = []
        while waiting and waiting[0][0] < span.stop:
            due.append(heapq.heappop(waiting)[1])
        parts: list[Stored] = []
        for age in sorted(due):
            read, later = read_group(groups[age], span, places, run)
            parts += read
            if later is not None:
                heapq.heappush(waiting, (later, age))
        stored = Stored(*map(np.concatenate, zip(*parts, strict=True)))
        if len(stored.seeds):
            yield _block(stored, settings, prefixes, solving=run is not None)


def _span(start: int, width: int, asked: list[SeedIndex]) -> range:
    """The numbers from `start` that take in `width` of the seeds asked for, however sparse."""
    ends = [(seed_index, seed_index.below(start) + width) for seed_index in asked]
    stops = [seed_index.at(end) for seed_index, end in ends if end < seed_index.count]
    beyond_all = max(start + width, *(seed_index.last + 1 for seed_index in asked))
    return range(start, min(stops, default=beyond_all))


def _block(
    stored: Stored, settings: list[Setting], prefixes: list[list[_Prefix]], solving: bool
) -> Block:
    seeds, columns = np.unique(stored.seeds, return_inverse=True)
    shape = (len(settings), len(seeds))
    cells = np.ravel_multi_index((stored.rows["setting"], columns), shape)
    kept = weigh_stale(stored, cells, settings, solving)
    stored, cells = Stored(*(part[kept] for part in stored)), cells[kept]
    rows, (searched, checked, counted) = missing_rows(*shape), np.zeros((3, *shape), bool)
    best = _best_first(stored.rows)
    filled, firsts = np.unique(cells[best], return_index=True)
    rows.ravel()[filled] = stored.rows[best[firsts]]
    searched.ravel()[cells[stored.searched]] = True
    checked.ravel()[cells[stored.checked]] = True
    verdicts, confirmed = stored.rows["verdict"], stored.rows["confirmed"]
    for outcome in (1, 0):
        rows.ravel()["confirmed"][cells[confirmed == outcome]] = outcome
    rows.ravel()["cross_checked"][cells[stored.rows["cross_checked"] == 1]] = 1
    # A cross-check that found the win has its own way to be reported.
    unexplained = (verdicts == LOST) & (rows.ravel()["confirmed"][cells] != 0)
    if (clash := unexplained & np.isin(cells, cells[verdicts == WON])).any():
        seed, place = stored.seeds[clash][0], stored.rows["setting"][clash][0]
        raise InputError(
            f"seed {seed_name(seed)} is stored as both won and lost under {settings[place].name}."
        )
    for place, requests in enumerate(prefixes):
        present = np.flatnonzero(rows["verdict"][place] != NONE)
        present_seeds = seeds[present]
        for prefix in requests:
            counted[place, present[prefix.extend(present_seeds)]] = True
    return Block(seeds, rows, counted, searched, checked)


def _best_first(rows: np.ndarray) -> np.ndarray:
    """An order that puts the most telling row of any seed and setting first, else the oldest."""
    final = is_final(rows)
    # A player's game is never bettered: taking the better of two would raise its rate.
    order: np.ndarray = np.lexsort(
        (
            rows["inferred_from"] != NONE,
            np.where(final, 0, -rows["nodes"]),
            np.where(final, 0, -rows["score"]),
            ~final,
            rows["verdict"] == UNKNOWN,
            (rows["verdict"] != WON) | (rows["confirmed"] != 0),
        )
    )
    return order


# A study's folder: reading one or several as one, and adding rows to one under a lock.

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
                raise changed_error(setting.player, folder)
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
