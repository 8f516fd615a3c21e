"""The one loop that hands out seeds and takes in rows, for any concurrent.futures.Executor.

Most deals take under a millisecond and a few take minutes. So seeds go out in batches, and a
worker returns after a slice of time, handing back the seeds it did not reach.

No search is cut short for this, so a hard deal holds up the rest of its batch. That costs
nothing until other work runs out. Then an idle worker scouts the batch: it redoes the deals up
to the hard one and gives that up, which frees the seeds behind it for everyone.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass, field
from itertools import islice
from typing import Protocol

import numpy as np

from solver.errors import InputError
from solver.studies.running.work import Finished, Job, Plan, run_batch, scout_batch
from solver.studies.store.rows import ROW

SLICE_SECONDS = 0.25
# A batch's rows then cross a pipe in one write, which a killed worker cannot leave half done.
MAX_BATCH_ROWS = 512
MAX_CRASHES = 5


class Workers(Protocol):
    """An executor, with what the Executor interface leaves out."""

    executor: Executor
    # What a future raises when its worker has died.
    crashes: tuple[type[BaseException], ...]

    def count(self) -> int:
        """How many batches can run at once just now."""

    def recover(self) -> None:
        """Make `executor` fit to use again after a crash."""


@dataclass
class _Batch:
    """`owed` is how many of the jobs, from the first, are this batch's to do or to hand back."""

    jobs: list[Job]
    owed: int
    scouting: "_Batch | None" = None
    scouted: bool = False
    started: float = field(default_factory=time.monotonic)

    def release(self, kept: int) -> list[Job]:
        """Give up all but the first few jobs."""
        released, self.owed = self.jobs[kept : self.owed], min(kept, self.owed)
        return released


class Runner:
    """`receive(seeds, rows, finished)` gets each row once, with its seed, and a count of the jobs
    just finished. It is called at least once a slice, with no rows if there are none.
    """

    def __init__(
        self,
        workers: Workers,
        plan: Plan,
        jobs: Iterator[Job],
        count: int,
        receive: Callable[[list[int], np.ndarray, int], None],
    ) -> None:
        self._workers, self._plan, self._receive = workers, plan, receive
        self._new_jobs, self._left = jobs, count
        self._handed_back: deque[Job] = deque()
        # Jobs that were lost with a worker. Each runs alone, to find one that kills them all.
        self._suspects: deque[Job] = deque()
        self._crashes: Counter[int] = Counter()
        self._running: dict[Future[Finished], _Batch] = {}
        self._open_seeds: set[int] = set()
        self._batch_size = 1

    def run(self) -> None:
        while self._left:
            self._hand_out()
            if not self._running:
                time.sleep(SLICE_SECONDS)
            self._take_in(wait(self._running, SLICE_SECONDS, FIRST_COMPLETED).done)

    def _hand_out(self) -> None:
        workers = self._workers.count()
        while len(self._running) < workers and (batch := self._next_batch(workers)):
            work = scout_batch if batch.scouting else run_batch
            try:
                future = self._workers.executor.submit(work, self._plan, batch.jobs, SLICE_SECONDS)
            except self._workers.crashes:
                self._recover([batch])
            else:
                self._running[future] = batch

    def _next_batch(self, workers: int) -> _Batch | None:
        if jobs := self._take_open(self._suspects, 1):
            return _Batch(jobs, 1)
        # Batches shrink towards the end, so that the workers finish together.
        size = max(1, min(self._batch_size, self._left // (2 * workers)))
        jobs = self._take_open(self._handed_back, size)
        new = list(islice(self._new_jobs, size - len(jobs)))
        self._open_seeds.update(seed for seed, _ in new)
        if jobs := jobs + new:
            return _Batch(jobs, len(jobs))
        for batch in self._running.values():
            overdue = time.monotonic() - batch.started > 2 * SLICE_SECONDS
            if overdue and batch.owed > 1 and not batch.scouted:
                batch.scouted = True
                return _Batch(batch.jobs, 0, scouting=batch)
        return None

    def _take_open(self, queue: deque[Job], most: int) -> list[Job]:
        jobs: list[Job] = []
        while queue and len(jobs) < most:
            if (job := queue.popleft())[0] in self._open_seeds:
                jobs.append(job)
        return jobs

    def _take_in(self, done: set[Future[Finished]]) -> None:
        crashed = []
        for future in done:
            batch = self._running.pop(future)
            if isinstance(future.exception(), self._workers.crashes):
                crashed.append(batch)
            else:
                self._accept(batch, future.result())
        if crashed:
            self._recover(crashed)
        if len(crashed) == len(done):
            self._receive([], np.empty(0, ROW), 0)

    def _accept(self, batch: _Batch, finished: Finished) -> None:
        reached = len(finished.sizes)
        if batch.scouting:
            self._handed_back.extendleft(reversed(batch.scouting.release(reached + 1)))
        else:
            self._handed_back.extendleft(reversed(batch.release(reached)))
            fit = int(reached * SLICE_SECONDS / max(finished.seconds, 1e-6))
            most = min(2 * self._batch_size, MAX_BATCH_ROWS // len(self._plan.settings))
            self._batch_size = max(1, self._batch_size // 2, min(fit, most))
        seeds = np.array([seed for seed, _ in batch.jobs[:reached]], object)
        first_time = np.array([seed in self._open_seeds for seed in seeds], bool)
        self._open_seeds.difference_update(seeds)
        self._left -= int(first_time.sum())
        kept = first_time.repeat(finished.sizes)
        row_seeds = seeds.repeat(finished.sizes)[kept].tolist()
        self._receive(row_seeds, finished.rows[kept], int(first_time.sum()))

    def _recover(self, crashed: list[_Batch]) -> None:
        for batch in crashed:
            self._suspects.extend(batch.release(0))
            if len(batch.jobs) == 1:
                self._crashes[seed := batch.jobs[0][0]] += 1
                if self._crashes[seed] >= MAX_CRASHES:
                    raise InputError(
                        f"a worker died {MAX_CRASHES} times on seed {seed}, most likely for "
                        "lack of memory; lower --memory or --workers and run the study again."
                    )
        self._workers.recover()
