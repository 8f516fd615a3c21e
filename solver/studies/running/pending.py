"""Which seeds of a request still need work, given the rows that are stored."""

from collections.abc import Iterator

import numpy as np

from solver.studies.running.request import Request
from solver.studies.running.work import TO_SOLVE, Job, Status
from solver.studies.store.blocks import Ruler
from solver.studies.store.folder import Snapshot
from solver.studies.store.rows import LOST, NONE, UNKNOWN, WON, Block, is_final


class Pending:
    """`done` counts the seeds that need no work, and `rows` and `won` each setting's so far."""

    def __init__(self, stored: Snapshot, request: Request) -> None:
        self._request, self._ruler = request, Ruler(request.seeds)
        self._stored = stored.around(self._ruler.first, self._ruler.last)
        asked = set(request.settings)
        self._asked = np.array([setting in asked for setting in stored.manifest.settings])
        self.done = 0
        self.rows, self.won = np.zeros((2, len(self._asked)), int)
        for block in self._stored.blocks(request.run):
            statuses = self._statuses(block)[:, self._ruler.places(block.seeds) != NONE]
            self.done += int((~np.isin(statuses, TO_SOLVE)).all(axis=0).sum())
            self.rows += (statuses < Status.LOSS_TO_CHECK).sum(axis=1)
            self.won += (statuses == WON).sum(axis=1)

    def jobs(self) -> Iterator[Job]:
        """Each seed that needs work, in ascending order, with its statuses."""
        fresh = np.where(self._asked, Status.WANTED, Status.UNWANTED).astype(np.uint8).tobytes()
        seeds, reached = iter(self._request.seeds), 0
        for block in self._stored.blocks(self._request.run):
            statuses = self._statuses(block).T
            wanted = np.isin(statuses, TO_SOLVE).any(axis=1)
            done = set(block.seeds[~wanted].tolist())
            begun = dict(
                zip(block.seeds[wanted].tolist(), map(bytes, statuses[wanted]), strict=True)
            )
            start, reached = reached, self._ruler.below(int(block.seeds[-1]) + 1)
            for _, seed in zip(range(start, reached), seeds, strict=False):
                if seed not in done:
                    yield seed, begun.get(seed, fresh)
        yield from ((seed, fresh) for seed in seeds)

    def _statuses(self, block: Block) -> np.ndarray:
        missing = block.rows["verdict"] == NONE
        settled = is_final(block.rows) & self._request.infer
        enough = block.searched | (settled & ~missing)
        statuses = np.where(missing, Status.UNWANTED, block.rows["verdict"].astype(np.uint8))
        # Nothing may be inferred from a loss that is contradicted.
        statuses[(statuses == LOST) & (block.rows["confirmed"] == 0)] = UNKNOWN
        if self._request.cross_check:
            unchecked = self._asked[:, None] & (statuses == LOST) & ~block.checked
            statuses[unchecked] = Status.LOSS_TO_CHECK
            enough |= unchecked
        return np.where(self._asked[:, None] & ~enough, Status.WANTED, statuses).astype(np.uint8)
