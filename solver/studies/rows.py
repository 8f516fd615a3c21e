"""Rows and seeds in memory, as numpy arrays, so that no step pays for a Python object a row."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from solver.game.deals import Seeds
from solver.limits import Limits
from solver.result import EngineChoice

# Any field of a row that has no value.
NONE = -1

# Names are stored. Their places here are the codes used in memory.
VERDICTS = ("won", "lost", "unknown", "stuck")
WON, LOST, UNKNOWN, STUCK = range(4)
ENGINES = ("search", "sat")
LIMITS = ("max_nodes", "timeout", "memory")
LABELS = {"verdict": VERDICTS, "ran_out": LIMITS, "engine": ENGINES}
VERSIONS = ("python_version", "numpy_version", "numba_version")


class Row(NamedTuple):
    """`setting` and `inferred_from` are places in the study's list of settings.

    `in_doubt`, which marks a stale row, and `cross_checked` are worked out on reading.
    """

    setting: int
    verdict: int
    score: int = NONE
    optimal: int = NONE
    nodes: int = NONE
    seconds: float = NONE
    ran_out: int = NONE
    inferred_from: int = NONE
    engine: int = NONE
    confirmed: int = NONE
    in_doubt: int = 0
    cross_checked: int = 0


_WIDE = {"setting": "i2", "inferred_from": "i2", "nodes": "i8", "seconds": "f8"}
ROW = np.dtype([(name, _WIDE.get(name, "i1")) for name in Row._fields])


@dataclass(frozen=True)
class Run:
    """What made some rows. Format 1 knew only the search, and no cross-check.

    `versions` are those that `VERSIONS` names. Releases up to 0.4.0 kept none.
    """

    solver_version: str
    budget: Limits
    engine: EngineChoice = "search"
    cross_check: bool = False
    precision: float | None = None
    versions: tuple[str | None, ...] = (None,) * len(VERSIONS)

    def to_dict(self) -> dict[str, object]:
        options = {name: getattr(self, name) for name in ("engine", "cross_check", "precision")}
        versions = dict(zip(VERSIONS, self.versions, strict=True))
        return {"solver_version": self.solver_version, **asdict(self.budget), **options, **versions}


@dataclass(frozen=True)
class Block:
    """The rows of some ascending seeds. Each other array is indexed by setting, then by seed.

    A missing row has NONE in every field. `counted` marks the rows that estimates may use, and
    `searched` those that have had a search of their own which the budget in hand cannot better.
    `checked` marks those that have had such a cross-check.
    """

    seeds: np.ndarray
    rows: np.ndarray
    counted: np.ndarray
    searched: np.ndarray
    checked: np.ndarray


def missing_rows(*shape: int) -> np.ndarray:
    return np.full(shape, NONE, dtype=ROW)


def is_final(rows: np.ndarray) -> np.ndarray:
    """Which rows no larger budget could change."""
    return np.asarray((rows["verdict"] != UNKNOWN) & (rows["optimal"] != 0))


def best_first(rows: np.ndarray) -> np.ndarray:
    """An order that puts the most telling row of any seed and setting first, else the oldest."""
    final = is_final(rows)
    # A player's game is never bettered: taking the better of two would raise its rate.
    keys = (
        rows["inferred_from"] != NONE,
        np.where(final, 0, -rows["nodes"]),
        np.where(final, 0, -rows["score"]),
        ~final,
        rows["verdict"] == UNKNOWN,
        (rows["verdict"] != WON) | (rows["confirmed"] != 0),
    )
    return np.asarray(np.lexsort(keys))


def seed_type(largest: int) -> type:
    """PySolFC's longest game numbers overflow int64, so numpy holds those as Python's ints."""
    return np.int64 if largest < 2**63 - 1 else object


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
