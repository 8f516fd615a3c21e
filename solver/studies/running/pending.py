"""Which seeds of a request still need work, given the rows that are stored."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from solver.studies.running.request import Request
from solver.studies.running.work import TO_CHECK, TO_SOLVE, UNWANTED, WANTED, Job
from solver.studies.store.blocks import Ruler
from solver.studies.store.folder import Snapshot
from solver.studies.store.rows import LOST, NONE, UNKNOWN, WON, Block, is_final

_FRESH_AT_ONCE = 4096


@dataclass
class Standing:
    """How many seeds need no more work, and each setting's rows and wins so far."""

    done: int
    rows: np.ndarray
    won: np.ndarray


class Pending:
    def __init__(self, stored: Snapshot, request: Request) -> None:
        self._stored, self._request = stored, request
        self._ruler = Ruler(request.seeds)
        asked = set(request.settings)
        self._asked = np.array([setting in asked for setting in stored.manifest.settings])

    def standing(self) -> Standing:
        standing = Standing(0, *np.zeros((2, len(self._asked)), int))
        for block in self._stored.blocks(self._request.run):
            asked = self._ruler.places(block.seeds) != NONE
            states = self._states(block)[:, asked]
            standing.done += int((~np.isin(states, TO_SOLVE)).all(axis=0).sum())
            standing.rows += (states < TO_CHECK).sum(axis=1)
            standing.won += (states == WON).sum(axis=1)
        return standing

    def jobs(self) -> Iterator[Job]:
        """Each seed that needs work, in ascending order, with its state."""
        reached = 0
        for block in self._stored.blocks(self._request.run):
            places = self._ruler.places(block.seeds)
            if not (asked := places != NONE).any():
                continue
            places = places[asked]
            start, stop = int(places[0]), int(places[-1]) + 1
            yield from self._fresh_jobs(reached, start)
            states = np.tile(self._fresh_state(), (stop - start, 1))
            states[(places - start).astype(int)] = self._states(block)[:, asked].T
            wanted = np.isin(states, TO_SOLVE).any(axis=1)
            seeds = self._ruler.at(start, stop)[wanted].tolist()
            yield from zip(seeds, map(np.ndarray.tobytes, states[wanted]), strict=True)
            reached = stop
        yield from self._fresh_jobs(reached, self._ruler.count)

    def _fresh_state(self) -> np.ndarray:
        return np.where(self._asked, WANTED, UNWANTED).astype(np.uint8)

    def _fresh_jobs(self, start: int, stop: int) -> Iterator[Job]:
        state = self._fresh_state().tobytes()
        for place in range(start, stop, _FRESH_AT_ONCE):
            for seed in self._ruler.at(place, min(place + _FRESH_AT_ONCE, stop)).tolist():
                yield seed, state

    def _states(self, block: Block) -> np.ndarray:
        missing = block.rows["verdict"] == NONE
        doubted = block.rows["in_doubt"] == 1
        settled = is_final(block.rows) & self._request.infer
        enough = (block.searched | (settled & ~missing)) & ~doubted
        states = np.where(missing, UNWANTED, block.rows["verdict"].astype(np.uint8))
        # Nothing may be inferred from a loss that is in doubt or contradicted.
        states[doubted | ((states == LOST) & (block.rows["confirmed"] == 0))] = UNKNOWN
        if self._request.cross_check:
            unchecked = self._asked[:, None] & (states == LOST) & ~block.checked
            states[unchecked] = TO_CHECK
            enough |= unchecked
        return np.where(self._asked[:, None] & ~enough, WANTED, states).astype(np.uint8)
