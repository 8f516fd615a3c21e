"""Rows in memory, as numpy records, so that no step pays for a Python object a row."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# Any field of a row that has no value.
NONE = -1

# Names are stored. Their places here are the codes used in memory.
VERDICTS = ("won", "lost", "unknown", "stuck")
WON, LOST, UNKNOWN, STUCK = range(4)
ENGINES = ("search", "sat")
LIMITS = ("max_nodes", "timeout", "memory")
LABELS = {"verdict": VERDICTS, "ran_out": LIMITS, "engine": ENGINES}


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
    final: np.ndarray = (rows["verdict"] != UNKNOWN) & (rows["optimal"] != 0)
    return final


def seed_type(largest: int) -> type:
    """PySolFC's longest game numbers overflow int64, so numpy holds those as Python's ints."""
    return np.int64 if largest < 2**63 - 1 else object
