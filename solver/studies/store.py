"""A study's folder: its study.json, reading its rows, and adding rows under a lock."""

import json
import os
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import solver
from solver.errors import InputError
from solver.files import DRAFTS, atomic_write, locked
from solver.game.deals import Seeds, seed_name
from solver.players.custom import changed_error, spread
from solver.studies import chunks
from solver.studies.provenance import Methods, command, union, with_method
from solver.studies.request import Method, Run
from solver.studies.rows import LOST, NONE, WON, Block, SeedIndex, best_rows, seed_type
from solver.studies.settings import MAX_SETTINGS, Setting, families

FILE_NAME = "study.json"
LOCK_NAME = ".lock"
FORMAT = "canfield-solve study"
FORMAT_VERSION = 3
# Rows are read so many at a time, so that memory does not grow with a study.
BLOCK_ROWS = 2**18
# The most finished work that a crash can cost.
FLUSH_SECONDS = 2.0
_LOCK_AND_DESKTOP_FILES = (LOCK_NAME, ".DS_Store", "Thumbs.db", "desktop.ini")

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
        """How many seeds have been asked for under each setting."""
        return {s: union(asked, s.dealer).count for s, asked in self.requests.items()}

    def seeds_by_dealer(self) -> dict[str, Seeds]:
        parts: dict[str, list[Seeds]] = {}
        for setting, requests in self.requests.items():
            parts.setdefault(setting.dealer, []).extend(requests)
        return {dealer: union(parts[dealer], dealer) for dealer in parts}

    def seed_type(self) -> type:
        return seed_type(max(one.ranges[-1][-1] for v in self.requests.values() for one in v))

    def absorb(self, other: "Manifest") -> None:
        for setting, requests in other.requests.items():
            self.add(setting, requests, other.methods.get(setting, {}))
        self.runs = list(dict.fromkeys(self.runs + other.runs))

    def add(self, setting: Setting, requests: Iterable[Seeds], methods: Methods) -> None:
        self.requests[setting] = list(dict.fromkeys([*self.requests.get(setting, ()), *requests]))
        for method, seeds in () if setting.player else methods.items():
            known = self.methods.get(setting, {})
            self.methods[setting] = with_method(known, method, seeds, setting.dealer)

    def recall_methods(self, groups: Iterable[chunks.Group]) -> None:
        """Releases before 0.4.0 kept them only in the rows. A chunk lies within one request."""
        lacking = {s: v for s, v in self.requests.items() if not (s.player or s in self.methods)}
        if not lacking:
            return
        searches = [search for group in groups for search in chunks.searches_in(group)]
        infer = any(method.infer for _, method, *_ in searches)
        infer |= len(families([*lacking], "redeals")) == len(lacking)
        latest = Method()
        for setting, method, first, last in (s for s in searches if s[0] in lacking):
            latest = method._replace(infer=infer)
            holding = [seeds for seeds in lacking[setting] if first in seeds and last in seeds]
            for seeds in sorted(holding, key=lambda seeds: seeds.count)[:1] or lacking[setting]:
                self.add(setting, (), {latest: seeds})
        # Whatever is left has no rows yet.
        for setting, seeds in ((s, seeds) for s in lacking for seeds in lacking[s]):
            known = self.methods.get(setting, {}).values()
            if not known or union(known, setting.dealer) != union([*known, seeds], setting.dealer):
                self.add(setting, (), {latest: seeds})

    def to_dict(self) -> dict[str, Any]:
        entries = []
        for setting, requests in self.requests.items():
            known = self.methods.get(setting, {})
            methods = [method.to_dict() | {"seeds": str(known[method])} for method in known]
            asked = {"seeds": [*map(str, requests)], "methods": methods}
            entries.append(setting.to_entry() | asked)
        return {"settings": entries, "runs": [run.to_dict() for run in self.runs]}

    def write(self, folder: Path) -> None:
        record = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            # These two are for people, and are never read.
            "command": command(self.requests, self.methods),
            "version": solver.__version__,
            **self.to_dict(),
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
    manifest = Manifest(runs=[*map(Run.from_dict, runs)])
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
    return manifest


class Snapshot:
    """The rows that some studies held at one moment, even if a run is adding to them."""

    def __init__(self, folders: Iterable[Folder]) -> None:
        paths = {Path(name).resolve(): Path(name) for name in folders}.values()
        if not paths:
            raise InputError("no study is named; give the folder of one.")
        self._studies = [(Manifest.read(path), [*chunks.list_groups(path)]) for path in paths]
        self.manifest, self.groups = Manifest(), list[chunks.Group]()
        for manifest, groups in self._studies:
            self.manifest.absorb(manifest)
            self.groups += groups

    @cached_property
    def command(self) -> str:
        """Worked out only if it is wanted, since that reads the rows of an older study."""
        merged = Manifest()
        for manifest, groups in self._studies:
            manifest.recall_methods(groups)
            merged.absorb(manifest)
        return command(merged.requests, merged.methods)

    def blocks(self, only: Seeds | None = None, method: Method | None = None) -> Iterator[Block]:
        """The best row for each setting and seed, as if `only` these had been asked, if given."""
        manifest, settings = self.manifest, self.manifest.settings
        places = {setting: place for place, setting in enumerate(settings)}
        prefixes = [[*map(_Prefix, [only] if only else manifest.requests[s])] for s in settings]
        asked = [*map(SeedIndex, [only] if only else manifest.seeds_by_dealer().values())]
        first, last = (asked[0].first, asked[0].last) if only else (-np.inf, np.inf)
        # Each group waits at the least seed that it has not yet given.
        waiting = {g: g.first for g in self.groups if g.first <= last and g.last >= first}
        while waiting:
            start = min(waiting.values())
            stop, parts = _stop(start, max(BLOCK_ROWS // len(settings), 1), asked), []
            for group in [group for group, seed in waiting.items() if seed < stop]:
                seeds, rows = chunks.read_group(group, places, method)
                wanted = (seeds >= start) & (seeds < stop) & (rows["setting"] != NONE)
                if only:
                    wanted &= asked[0].places(seeds) != NONE
                parts.append((seeds[wanted], rows.compress(wanted)))
                if group.last < stop:
                    del waiting[group]
                else:
                    waiting[group] = int(seeds[seeds >= stop].min())
            seeds, rows = map(np.concatenate, zip(*parts, strict=True))
            if len(seeds):
                yield _block(seeds, rows, settings, prefixes)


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


def _stop(start: int, width: int, asked: list[SeedIndex]) -> int:
    """Where a block from `start` ends, to take in `width` of the seeds asked, however sparse."""
    ends = [(seed_index, seed_index.below(start) + width) for seed_index in asked]
    stops = [seed_index.at(end) for seed_index, end in ends if end < seed_index.count]
    return min(stops, default=max(start + width, *(seed_index.last + 1 for seed_index in asked)))


def _block(
    tried: np.ndarray, tries: np.ndarray, settings: list[Setting], prefixes: list[list[_Prefix]]
) -> Block:
    """From rows as they were stored: in no order, and perhaps several for one seed and setting."""
    seeds, columns = np.unique(tried, return_inverse=True)
    cells = np.ravel_multi_index((tries["setting"], columns), (len(settings), len(seeds)))
    early, won, lost = tries["in_format_1"], tries["verdict"] == WON, tries["verdict"] == LOST
    at_risk = np.array([setting.may_be_stale for setting in settings])[tries["setting"]]
    tries["in_doubt"] = stale = early & at_risk & lost
    # A stale loss gives way to a win, which was replayed, and to whatever a later release found.
    kept = ~(stale & np.isin(cells, cells[won | ~early]))
    tries, cells, won, lost = (part.compress(kept) for part in (tries, cells, won, lost))
    rows = best_rows(tries, cells, len(settings) * len(seeds))
    # A cross-check that found the win has its own way to be reported.
    if (clash := lost & (rows["confirmed"][cells] != 0) & np.isin(cells, cells[won])).any():
        place, column = divmod(cells[clash][0], len(seeds))
        seed, name = seed_name(seeds[column]), settings[place].name
        raise InputError(f"seed {seed} is stored as both won and lost under {name}.")
    rows = rows.reshape(len(settings), len(seeds))
    for of_setting, requests in zip(rows, prefixes, strict=True):
        present = np.flatnonzero(of_setting["verdict"] != NONE)
        present_seeds = seeds[present]
        for prefix in requests:
            of_setting["counted"][present[prefix.extend(present_seeds)]] = True
    return Block(seeds, rows)


class Writer:
    """Records what one run is asked, and stores its rows as a chunk every few seconds."""

    def __init__(self, folder: Path, manifest: Manifest, run: Run) -> None:
        self._folder, self.manifest, self._run = folder, manifest, run
        self._parts: list[tuple[np.ndarray, np.ndarray]] = []
        self._due = time.monotonic() + FLUSH_SECONDS

    def ask(self, settings: Sequence[Setting], seeds: Seeds) -> None:
        """Add a request. Its settings take the order it gives; the others keep their places."""
        manifest, given, asked = self.manifest, iter(settings), set(settings)
        manifest.recall_methods(chunks.list_groups(self._folder))
        before = manifest.to_dict()
        for setting in settings:
            manifest.add(setting, [seeds], {self._run.method: seeds})
        order = [next(given) if setting in asked else setting for setting in manifest.requests]
        manifest.requests = {setting: manifest.requests[setting] for setting in order}
        if manifest.to_dict() != before:
            manifest.write(self._folder)
        self._seed_type = manifest.seed_type()

    def add(self, seeds: Sequence[int], rows: np.ndarray) -> None:
        """Take rows, each with its seed. A seed's rows come at once, so they share a chunk."""
        if len(rows):
            self._parts.append((np.array(seeds, self._seed_type), rows))
        if time.monotonic() >= self._due:
            self.flush()

    def flush(self) -> None:
        parts, self._parts = self._parts, []
        if not parts:
            return
        try:
            (self._folder / FILE_NAME).stat()
            if self._run.to_dict() not in map(Run.to_dict, self.manifest.runs):
                self.manifest.runs.append(self._run)
                self.manifest.write(self._folder)
            seeds, rows = map(np.concatenate, zip(*parts, strict=True))
            chunks.write_chunk(self._folder, seeds, rows, self.manifest.settings, self._run)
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
def opened(folder: Path, settings: Sequence[Setting], run: Run) -> Iterator[Writer]:
    """Lock the study, making it if it is new."""
    # Whatever would be refused is refused before the lock file is made.
    _manifest_for(folder, settings)
    folder.mkdir(parents=True, exist_ok=True)
    refusal = f"{folder} is in use by another run; wait for it, or give this one its own folder."
    with locked(folder / LOCK_NAME, refusal):
        for draft in (*folder.glob(DRAFTS), *(folder / chunks.FOLDER_NAME).glob(DRAFTS)):
            draft.unlink()
        yield Writer(folder, _manifest_for(folder, settings), run)


def _manifest_for(folder: Path, settings: Sequence[Setting]) -> Manifest:
    """A user's player may have changed only if it has no rows, as when its first game failed."""
    manifest = manifest_or_new(folder)
    hashes = {setting.player: setting.player_hash for setting in settings}
    for setting in manifest.settings:
        if hashes.get(setting.player, setting.player_hash) != setting.player_hash:
            if stored_games(folder, setting.player):
                raise changed_error(setting.player, folder)
            del manifest.requests[setting]
    if (count := len({*manifest.settings, *settings})) > MAX_SETTINGS:
        raise InputError(f"a study holds at most {MAX_SETTINGS} settings, not {count}.")
    return manifest


def stored_games(folder: Path, player: str | None) -> Outcomes:
    """A spread of the games that the player has in the study."""
    settings, games = manifest_or_new(folder).settings, []
    is_its = np.array([setting.player == player for setting in settings])
    for block in Snapshot([folder]).blocks() if is_its.any() else ():
        for place, at in spread(np.argwhere(is_its[:, None] & (block.rows["verdict"] != NONE))):
            outcome = block.rows[["score", "nodes"]][place, at].item()
            games.append(((settings[place], int(block.seeds[at])), outcome))
    return dict(spread(games))


def manifest_or_new(folder: Path) -> Manifest:
    if (folder / FILE_NAME).exists():
        return Manifest.read(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; a study needs a folder.")
    entries = folder.iterdir() if folder.exists() else ()
    if not all(path.name in _LOCK_AND_DESKTOP_FILES or path.match(DRAFTS) for path in entries):
        raise InputError(f"{folder} is not a study and is not empty; name a new or empty folder.")
    return Manifest()
