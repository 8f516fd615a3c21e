"""The one loop that hands out seeds and takes in rows, for any concurrent.futures.Executor.

Most deals take under a millisecond and a few take minutes. So seeds go out in batches, and a
worker returns after a slice of time, handing back the seeds it did not reach. Seeds that wait
behind a hard deal go to any worker that would otherwise be idle.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np

from solver.errors import InputError
from solver.studies.rows import ROW
from solver.studies.work import Finished, Job, Plan, run_batch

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
    jobs: list[Job]
    started: float
    # Whether its jobs have also been offered to other workers.
    shared: bool = False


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
        self._alone: deque[Job] = deque()
        self._running: dict[Future[Finished], _Batch] = {}
        self._open_seeds: set[int] = set()
        self._crashes: Counter[int] = Counter()
        self._batch_size = 1

    def run(self) -> None:
        while self._left:
            self._hand_out()
            if not self._running:
                time.sleep(SLICE_SECONDS)
            self._take_in(wait(self._running, SLICE_SECONDS, FIRST_COMPLETED).done)

    def _hand_out(self) -> None:
        workers = self._workers.count()
        while len(self._running) < workers and (jobs := self._next_jobs(workers)):
            try:
                future = self._workers.executor.submit(run_batch, self._plan, jobs, SLICE_SECONDS)
            except self._workers.crashes:
                self._recover([_Batch(jobs, time.monotonic())])
            else:
                self._running[future] = _Batch(jobs, time.monotonic())

    def _next_jobs(self, workers: int) -> list[Job]:
        if job := self._next_alone():
            return [job]
        # Batches shrink towards the end, so that the workers finish together.
        size = max(1, min(self._batch_size, self._left // (2 * workers)))
        jobs = [self._handed_back.popleft() for _ in range(min(size, len(self._handed_back)))]
        jobs += islice(self._new_jobs, size - len(jobs))
        self._open_seeds.update(seed for seed, _ in jobs)
        if jobs:
            return jobs
        for batch in self._running.values():
            if not batch.shared and time.monotonic() - batch.started > 2 * SLICE_SECONDS:
                # Last first, so that the hard deal itself is met only after all behind it.
                self._alone.extend(batch.jobs[:0:-1])
                batch.shared = True
        return [job] if (job := self._next_alone()) else []

    def _next_alone(self) -> Job | None:
        while self._alone:
            if (job := self._alone.popleft())[0] in self._open_seeds:
                return job
        return None

    def _take_in(self, done: set[Future[Finished]]) -> None:
        results, crashed = [], []
        for future in done:
            batch = self._running.pop(future)
            try:
                results.append((batch, future.result()))
            except self._workers.crashes:
                crashed.append(batch)
        for batch, finished in results:
            self._accept(batch, finished)
        if crashed:
            self._recover(crashed)
        if not results:
            self._receive([], np.empty(0, ROW), 0)

    def _accept(self, batch: _Batch, finished: Finished) -> None:
        reached = len(finished.sizes)
        seeds = np.array([seed for seed, _ in batch.jobs[:reached]], object)
        news = np.array([seed in self._open_seeds for seed in seeds])
        self._open_seeds.difference_update(seeds)
        self._left -= int(news.sum())
        if not batch.shared:
            self._handed_back.extendleft(reversed(batch.jobs[reached:]))
        fit = int(reached * SLICE_SECONDS / max(finished.seconds, 1e-6))
        most = min(2 * self._batch_size, MAX_BATCH_ROWS // len(self._plan.settings))
        self._batch_size = max(1, self._batch_size // 2, min(fit, most))
        kept = news.repeat(finished.sizes)
        row_seeds = seeds.repeat(finished.sizes)[kept].tolist()
        self._receive(row_seeds, finished.rows[kept], int(news.sum()))

    def _recover(self, crashed: list[_Batch]) -> None:
        """Run the lost jobs again, each alone, so that one that kills every worker is found."""
        for batch in crashed:
            self._alone.extend(batch.jobs[:1] if batch.shared else batch.jobs)
            if len(batch.jobs) == 1:
                self._crashes[seed := batch.jobs[0][0]] += 1
                if self._crashes[seed] >= MAX_CRASHES:
                    raise InputError(
                        f"a worker died {MAX_CRASHES} times on seed {seed}, most likely for "
                        "lack of memory; lower --memory or --workers and run the study again."
                    )
        self._workers.recover()
