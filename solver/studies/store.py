"""A study's folder: its study.json, reading its rows, and adding rows under a lock."""

import heapq
import json
import os
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

import solver
from solver.errors import InputError
from solver.files import DRAFTS, atomic_write, locked
from solver.game.deals import Seeds, seed_name
from solver.players.custom import changed_error, spread
from solver.studies import chunks
from solver.studies.provenance import Method, Methods, command, union, with_method
from solver.studies.rows import (
    LOST,
    NONE,
    UNKNOWN,
    VERSIONS,
    WON,
    Block,
    Run,
    SeedIndex,
    best_first,
    missing_rows,
    seed_type,
)
from solver.studies.settings import MAX_SETTINGS, Setting, families, told_apart

FILE_NAME = "study.json"
LOCK_NAME = ".lock"
FORMAT = "canfield-solve study"
FORMAT_VERSION = 3
# Rows are read so many at a time, so that memory does not grow with a study.
BLOCK_ROWS = 2**18
# The most finished work that a crash can cost.
FLUSH_SECONDS = 2.0
_LEFT_BY_A_DESKTOP = (".DS_Store", "Thumbs.db", "desktop.ini")

Folder = str | os.PathLike[str]
# For each setting and seed: the score, and how often the player was asked.
Outcomes = dict[tuple[Setting, int], tuple[int, int]]


@dataclass
class Manifest:
    """What study.json says. `requests` has the settings in order, each with its sets of seeds.

    `methods` says how the solver was to search them. No player's game depends on that.
    """

    requests: dict[Setting, list[Seeds]] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    methods: dict[Setting, Methods] = field(default_factory=dict)

    @property
    def settings(self) -> list[Setting]:
        return list(self.requests)

    def deals(self) -> dict[Setting, int]:
        """How many seeds have been asked for under each setting, as a report names it."""
        return {s: union(self.requests[s], s.dealer).count for s in told_apart(self.settings)}

    def seeds_by_dealer(self) -> dict[str, Seeds]:
        parts: dict[str, list[Seeds]] = {}
        for setting, requests in self.requests.items():
            parts.setdefault(setting.dealer, []).extend(requests)
        return {dealer: union(parts[dealer], dealer) for dealer in parts}

    def seed_type(self) -> type:
        return seed_type(max(seeds.ranges[-1][-1] for seeds in self.seeds_by_dealer().values()))

    def ask(self, settings: Sequence[Setting], seeds: Seeds, method: Method | None = None) -> None:
        """Add a request. Its settings take the order it gives; the others keep their places."""
        for setting in settings:
            self._add(setting, [seeds], {method: seeds} if method else {})
        if (count := len(self.requests)) > MAX_SETTINGS:
            raise InputError(f"a study holds at most {MAX_SETTINGS} settings, not {count}.")
        given, asked = iter(settings), set(settings)
        order = [next(given) if setting in asked else setting for setting in self.requests]
        self.requests = {setting: self.requests[setting] for setting in order}

    def absorb(self, other: "Manifest") -> None:
        for setting, requests in other.requests.items():
            self._add(setting, requests, other.methods.get(setting, {}))
        self.runs = list(dict.fromkeys(self.runs + other.runs))

    def _add(self, setting: Setting, requests: Iterable[Seeds], methods: Methods) -> None:
        self.requests[setting] = list(dict.fromkeys([*self.requests.get(setting, ()), *requests]))
        for method, seeds in () if setting.player else methods.items():
            known = self.methods.get(setting, {})
            self.methods[setting] = with_method(known, method, seeds, setting.dealer)

    def recall_methods(self, groups: Iterable[chunks.Group]) -> None:
        """Releases up to 0.4.0 kept them only in the rows. A chunk lies within one request."""
        lacking = {s: asked for s, asked in self.requests.items() if s not in self.methods}
        if not (lacking := {s: asked for s, asked in lacking.items() if not s.player}):
            return
        searches = [search for group in groups for search in chunks.searches_in(group)]
        infer = any(method.infer for _, method, *_ in searches)
        infer |= len(families([*lacking])) == len(lacking)
        latest = Method()
        for setting, method, first, last in (s for s in searches if s[0] in lacking):
            latest = method._replace(infer=infer)
            holding = [seeds for seeds in lacking[setting] if first in seeds and last in seeds]
            for seeds in sorted(holding, key=lambda seeds: seeds.count)[:1] or lacking[setting]:
                self._add(setting, (), {latest: seeds})
        # Whatever is left has no rows yet.
        for setting, seeds in ((s, seeds) for s in lacking for seeds in lacking[s]):
            known = self.methods.get(setting, {}).values()
            if not known or union(known, setting.dealer) != union([*known, seeds], setting.dealer):
                self._add(setting, (), {latest: seeds})

    def command(self) -> str:
        return command(self.requests, self.methods)

    def entries(self) -> list[dict[str, Any]]:
        """The settings as the file has them."""
        entries = []
        for setting, requests in self.requests.items():
            known = self.methods.get(setting, {})
            methods = [method.to_dict() | {"seeds": str(known[method])} for method in known]
            entries.append(
                setting.to_entry() | {"seeds": [*map(str, requests)], "methods": methods}
            )
        return entries

    def write(self, folder: Path) -> None:
        record = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            # These two are for people, and are never read.
            "command": self.command(),
            "version": solver.__version__,
            "settings": self.entries(),
            "runs": [run.to_dict() for run in self.runs],
        }
        record["checksum"] = _checksum(record)
        with atomic_write(folder / FILE_NAME) as file:
            file.write(json.dumps(record, indent=2).encode() + b"\n")

    @staticmethod
    def read(folder: Path) -> "Manifest":
        path = folder / FILE_NAME
        if not path.is_file():
            why = f"it has no {FILE_NAME}" if folder.is_dir() else "there is no such folder"
            raise InputError(f"{folder} is not a study: {why}.")
        try:
            record = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            raise InputError(f"{folder} is not a study: its {FILE_NAME} is not JSON.") from None
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            raise InputError(f"{folder} is not a study: another program wrote its {FILE_NAME}.")
        try:
            if (version := record["format_version"]) <= FORMAT_VERSION:
                if "checksum" in record and record["checksum"] != _checksum(record):
                    raise InputError("it does not match its checksum.")
                return _parsed(record["settings"], record["runs"])
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            why = f"{error} is missing." if isinstance(error, KeyError) else str(error)
            raise InputError(f"{path} is damaged: {why}") from None
        raise InputError(
            f"{folder} is a study in a newer format (version {version}; this release reads "
            f"{FORMAT_VERSION}). Upgrade canfield-solve to use it."
        )


def _checksum(record: dict[str, Any]) -> str:
    """Of what the file says, however an editor has laid it out."""
    said = json.dumps([record["settings"], record["runs"]], sort_keys=True)
    return f"{zlib.crc32(said.encode()):08x}"


def _parsed(settings: list[dict[str, Any]], runs: list[dict[str, Any]]) -> Manifest:
    manifest = Manifest()
    for entry in settings:
        setting = Setting.from_dict(entry)
        if not isinstance(entry["seeds"], list) or not entry["seeds"]:
            raise InputError(f"{setting.name} has no list of seeds.")
        manifest.requests[setting] = [Seeds(text, setting.dealer) for text in entry["seeds"]]
        for step in entry.get("methods", ()):
            seeds = Seeds(step["seeds"], setting.dealer)
            manifest.methods.setdefault(setting, {})[Method.from_dict(step)] = seeds
    if not manifest.requests:
        raise InputError("it has no settings.")
    for entry in runs:
        budget, engine, checked, _ = Method.from_dict(entry)
        precision = float(entry.get("precision") or 0) or None
        versions = tuple(str(entry[name]) if entry.get(name) else None for name in VERSIONS)
        made_by = str(entry["solver_version"])
        manifest.runs.append(Run(made_by, budget, engine, checked, precision, versions))
    return manifest


@dataclass(frozen=True)
class Snapshot:
    """The rows that some studies held at one moment, even if a run is adding to them."""

    manifest: Manifest
    groups: list[chunks.Group]

    @staticmethod
    def of(folders: Iterable[Folder]) -> "Snapshot":
        merged, groups = Manifest(), list[chunks.Group]()
        for folder in {Path(name).resolve(): Path(name) for name in folders}.values():
            manifest, own = Manifest.read(folder), list(chunks.list_groups(folder))
            manifest.recall_methods(own)
            merged.absorb(manifest)
            groups += own
        if not merged.requests:
            raise InputError("no study is named; give the folder of one.")
        return Snapshot(merged, groups)

    def around(self, first: int, last: int) -> "Snapshot":
        """Every row of the seeds from `first` to `last`, and only some of the others."""
        return replace(self, groups=[g for g in self.groups if g.first <= last and g.last >= first])

    def blocks(self, run: Run | None = None) -> Iterator[Block]:
        """The best row for each seed and setting, by ascending seed. `run` is about to start."""
        manifest, settings = self.manifest, self.manifest.settings
        places = {setting: place for place, setting in enumerate(settings)}
        prefixes = [list(map(_Prefix, requests)) for requests in manifest.requests.values()]
        asked = [SeedIndex(seeds) for seeds in manifest.seeds_by_dealer().values()]
        width = max(BLOCK_ROWS // len(settings), 1)
        # Each group waits at the least seed that it has not yet given.
        waiting = sorted((group.first, age) for age, group in enumerate(self.groups))
        while waiting:
            span, due = _span(waiting[0][0], width, asked), []
            while waiting and waiting[0][0] < span.stop:
                due.append(heapq.heappop(waiting)[1])
            parts: list[chunks.Stored] = []
            for age in sorted(due):
                read, later = chunks.read_group(self.groups[age], span, places, run)
                parts += read
                if later is not None:
                    heapq.heappush(waiting, (later, age))
            stored = chunks.Stored(*map(np.concatenate, zip(*parts, strict=True)))
            if len(stored.seeds):
                yield _block(stored, settings, prefixes, solving=run is not None)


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


def _span(start: int, width: int, asked: list[SeedIndex]) -> range:
    """The numbers from `start` that take in `width` of the seeds asked for, however sparse."""
    ends = [(seed_index, seed_index.below(start) + width) for seed_index in asked]
    stops = [seed_index.at(end) for seed_index, end in ends if end < seed_index.count]
    beyond_all = max(start + width, *(seed_index.last + 1 for seed_index in asked))
    return range(start, min(stops, default=beyond_all))


def _block(
    stored: chunks.Stored, settings: list[Setting], prefixes: list[list[_Prefix]], solving: bool
) -> Block:
    seeds, columns = np.unique(stored.seeds, return_inverse=True)
    shape = (len(settings), len(seeds))
    cells = np.ravel_multi_index((stored.rows["setting"], columns), shape)
    kept = _weigh_stale(stored, cells, settings, solving)
    stored, cells = chunks.Stored(*(part[kept] for part in stored)), cells[kept]
    rows, (searched, checked, counted) = missing_rows(*shape), np.zeros((3, *shape), bool)
    best = best_first(stored.rows)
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


def _weigh_stale(
    stored: chunks.Stored, cells: np.ndarray, settings: Sequence[Setting], solving: bool
) -> np.ndarray:
    """Mark the stale rows, and say which rows to keep. `cells` is each row's seed and setting.

    They are the losses of release 0.1.0, whose search could miss a win. Its wins were replayed.
    """
    rows, early = stored.rows, stored.in_format_1
    at_risk = np.array([setting.may_be_stale for setting in settings])[rows["setting"]]
    rows["in_doubt"] = stale = early & at_risk & (rows["verdict"] == LOST)
    if solving:
        # To a run the deal is undecided and untried, so it is solved and nothing rests on it.
        rows["verdict"][stale] = UNKNOWN
        stored.searched[early & np.isin(cells, cells[stale])] = False
    # It gives way to a win, and to whatever a later release found.
    return np.asarray(~stale | ~np.isin(cells, cells[~early | (rows["verdict"] == WON)]))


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
def opened(
    folder: Path, settings: Sequence[Setting], seeds: Seeds, method: Method | None = None
) -> Iterator[Snapshot]:
    """Lock the study, making it if it is new, and record the request. Gives the rows it has."""
    # Whatever would be refused is refused before the lock file is made.
    _manifest_for(folder, settings).ask(settings, seeds)
    folder.mkdir(parents=True, exist_ok=True)
    refusal = f"{folder} is in use by another run; wait for it, or give this one its own folder."
    with locked(folder / LOCK_NAME, refusal):
        stored = extended(folder, settings, seeds, method)
        for draft in (*folder.glob(DRAFTS), *(folder / chunks.FOLDER_NAME).glob(DRAFTS)):
            draft.unlink()
        yield stored


def extended(
    folder: Path, settings: Sequence[Setting], seeds: Seeds, method: Method | None
) -> Snapshot:
    """Record a request in a study that is opened. Gives the rows it has."""
    manifest, groups = _manifest_for(folder, settings), list(chunks.list_groups(folder))
    if method:
        manifest.recall_methods(groups)
    before = manifest.entries()
    manifest.ask(settings, seeds, method)
    if manifest.entries() != before:
        manifest.write(folder)
    return Snapshot(manifest, groups)


def _manifest_for(folder: Path, settings: Sequence[Setting]) -> Manifest:
    """A user's player may have changed only if it has no rows, as when its first game failed."""
    manifest = manifest_or_new(folder)
    hashes = {setting.player: setting.player_hash for setting in settings}
    changed = [s for s in manifest.settings if hashes.get(s.player, s.player_hash) != s.player_hash]
    for player in {setting.player for setting in changed}:
        if stored_games(folder, player):
            raise changed_error(player, folder)
    for setting in changed:
        del manifest.requests[setting]
    return manifest


def stored_games(folder: Path, player: str | None) -> Outcomes:
    """A spread of the games that the player has in the study."""
    settings, games = manifest_or_new(folder).settings, []
    is_its = np.array([setting.player == player for setting in settings])
    for block in Snapshot.of([folder]).blocks() if is_its.any() else ():
        for place, at in spread(np.argwhere(is_its[:, None] & (block.rows["verdict"] != NONE))):
            outcome = block.rows[["score", "nodes"]][place, at].item()
            games.append(((settings[place], int(block.seeds[at])), outcome))
    return dict(spread(games))


def manifest_or_new(folder: Path) -> Manifest:
    if (folder / FILE_NAME).exists():
        return Manifest.read(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; a study needs a folder.")
    for entry in folder.iterdir() if folder.exists() else ():
        if not (entry.name in (LOCK_NAME, *_LEFT_BY_A_DESKTOP) or entry.match(DRAFTS)):
            advice = "name a new or empty folder"
            raise InputError(f"{folder} is not a study and is not empty; {advice}.")
    return Manifest()
