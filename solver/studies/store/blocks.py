"""Reading stored rows a block of seeds at a time, so that memory does not grow with a study."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from solver.errors import InputError
from solver.game.deals import seed_name
from solver.game.seeds import Seeds
from solver.studies.settings import Setting
from solver.studies.store.chunks import Group, Stored, read_group
from solver.studies.store.manifest import Manifest, Run
from solver.studies.store.rows import (
    LOST,
    NONE,
    UNKNOWN,
    WON,
    Block,
    is_final,
    missing_rows,
    seed_type,
)
from solver.studies.store.stale import weigh_stale

BLOCK_ROWS = 2**18


class Ruler:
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


class _Prefix(Ruler):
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
    asked = [Ruler(seeds) for seeds in manifest.seeds_by_dealer().values()]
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


def _span(start: int, width: int, asked: list[Ruler]) -> range:
    """The numbers from `start` that take in `width` of the seeds asked for, however sparse."""
    ends = [(ruler, ruler.below(start) + width) for ruler in asked]
    stops = [ruler.at(end) for ruler, end in ends if end < ruler.count]
    beyond_all = max(start + width, *(ruler.last + 1 for ruler in asked))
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
