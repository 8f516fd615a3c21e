"""Rows and seeds in memory, as numpy arrays, so that no step pays for a Python object a row."""

from typing import NamedTuple

import numpy as np

from solver.game.deals import Seeds

# Any field of a row that has no value.
NONE = -1

# Names are stored. Their places here are the codes used in memory.
VERDICTS = ("won", "lost", "unknown", "stuck")
WON, LOST, UNKNOWN, STUCK = range(4)
ENGINES = ("search", "sat")
LIMITS = ("max_nodes", "timeout", "memory")
LABELS = {"verdict": VERDICTS, "ran_out": LIMITS, "engine": ENGINES}


class Row(NamedTuple):
    """`setting` and `inferred_from` are places in the study's list of settings."""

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


_WIDE = {"setting": "i2", "inferred_from": "i2", "nodes": "i8", "seconds": "f8"}
ROW = np.dtype([(name, _WIDE.get(name, "i1")) for name in Row._fields])
# What is worked out about a row as it is read.
_MARKS = (
    "counted",  # estimates may use it
    "in_format_1",  # release 0.1.0 stored it
    "in_doubt",  # it is stale: a loss of that release, whose search could miss a win
    "cross_checked",  # the other engine has tried the loss
    "searched",  # it has had a search of its own, which the method in hand cannot better
    "checked",  # it has had such a cross-check
)
_MARKED_ROW = np.dtype([*ROW.descr, *((mark, bool) for mark in _MARKS)])


class Block(NamedTuple):
    """Some ascending seeds, and their marked rows, by setting and then by seed."""

    seeds: np.ndarray
    rows: np.ndarray


def missing_rows(*shape: int) -> np.ndarray:
    """With NONE in every field, and no mark."""
    missing = np.array([(*Row(NONE, NONE), *[False] * len(_MARKS))], _MARKED_ROW)
    return missing.repeat(np.prod(shape)).reshape(shape)


def is_final(rows: np.ndarray) -> np.ndarray:
    """Which rows no larger budget could change."""
    return np.asarray((rows["verdict"] != UNKNOWN) & (rows["optimal"] != 0))


def best_rows(tries: np.ndarray, cells: np.ndarray, count: int) -> np.ndarray:
    """For each of so many cells, the most telling of its tries, else the oldest."""
    final = is_final(tries)
    # A player's game is never bettered: taking the better of two would raise its rate.
    keys = (
        tries["inferred_from"] != NONE,
        np.where(final, 0, -tries["nodes"]),
        np.where(final, 0, -tries["score"]),
        ~final,
        tries["verdict"] == UNKNOWN,
        (tries["verdict"] != WON) | (tries["confirmed"] != 0),
    )
    rows, best = missing_rows(count), np.lexsort(keys)
    filled, firsts = np.unique(cells[best], return_index=True)
    rows.put(filled, tries.take(best[firsts]))
    # What any try has shown holds for the cell, and a contradiction above all.
    for name in ("searched", "checked", "cross_checked", "confirmed"):
        rows[name][cells[tries[name] == 1]] = 1
    rows["confirmed"][cells[tries["confirmed"] == 0]] = 0
    return rows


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
        seed = min(max(seed, self.first), self.last + 1)
        span = np.searchsorted(self._starts, seed, "right") - 1
        return int(self._before[span] + min(seed, self._stops[span]) - self._starts[span])

    def at(self, place: int) -> int:
        span = np.searchsorted(self._before, place, "right") - 1
        return int(self._starts[span] + (place - self._before[span]))
