"""The one loop that hands out seeds and takes in rows, for any concurrent.futures.Executor.

Most deals take under a millisecond and a few take minutes. So seeds go out in batches, and a
worker returns after a slice of time, handing back the seeds it did not reach.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice
from typing import Protocol

import numpy as np

from solver.errors import InputError
from solver.game.deals import seed_name
from solver.studies.running.work import Finished, Job, Plan, run_batch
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

    def cause(self, crash: BaseException) -> str:
        """What is known of how a worker died, to end a sentence with."""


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
        self._running: dict[Future[Finished | None], list[Job]] = {}
        self._batch_size = 1
        self._failure: InputError | None = None

    def run(self) -> None:
        while self._left:
            self._hand_out()
            if not self._running:
                time.sleep(SLICE_SECONDS)
            self._take_in(wait(self._running, SLICE_SECONDS, FIRST_COMPLETED).done)
            if self._failure:
                raise self._failure

    def _hand_out(self) -> None:
        workers = self._workers.count()
        while len(self._running) < workers and (batch := self._next_batch(workers)):
            self._submit(self._plan.without_supplies(), batch)

    def _submit(self, plan: Plan, batch: list[Job]) -> None:
        try:
            future = self._workers.executor.submit(run_batch, plan, batch, SLICE_SECONDS)
        except self._workers.crashes as crash:
            self._recover([(batch, crash)])
        else:
            self._running[future] = batch

    def _next_batch(self, workers: int) -> list[Job]:
        if self._suspects:
            return [self._suspects.popleft()]
        # Batches shrink towards the end, so that the workers finish together.
        size = max(1, min(self._batch_size, self._left // (2 * workers)))
        jobs = [self._handed_back.popleft() for _ in range(min(size, len(self._handed_back)))]
        return [*jobs, *islice(self._new_jobs, size - len(jobs))]

    def _take_in(self, done: set[Future[Finished | None]]) -> None:
        crashed, unsupplied = [], []
        for future in done:
            batch = self._running.pop(future)
            if isinstance(crash := future.exception(), self._workers.crashes):
                crashed.append((batch, crash))
            elif (finished := future.result()) is None:
                unsupplied.append(batch)
            else:
                self._accept(batch, finished)
        if crashed:
            self._recover(crashed)
        for batch in unsupplied:
            self._submit(self._plan, batch)
        if len(crashed) == len(done):
            self._receive([], np.empty(0, ROW), 0)

    def _accept(self, batch: list[Job], finished: Finished) -> None:
        reached = len(finished.sizes)
        self._handed_back.extendleft(reversed(batch[reached:]))
        fit = int(reached * SLICE_SECONDS / max(finished.seconds, 1e-6))
        most = min(2 * self._batch_size, MAX_BATCH_ROWS // len(self._plan.settings))
        self._batch_size = max(1, self._batch_size // 2, min(fit, most))
        self._left -= reached
        self._failure = self._failure or finished.failure
        seeds = np.array([seed for seed, _ in batch[:reached]], object)
        self._receive(seeds.repeat(finished.sizes).tolist(), finished.rows, reached)

    def _recover(self, crashed: list[tuple[list[Job], BaseException]]) -> None:
        for batch, crash in crashed:
            self._suspects.extend(batch)
            if len(batch) == 1:
                self._crashes[seed := batch[0][0]] += 1
                if self._crashes[seed] >= MAX_CRASHES:
                    raise InputError(
                        f"a worker died {MAX_CRASHES} times on seed {seed_name(seed)}, "
                        f"{self._workers.cause(crash)}."
                    )
        self._workers.recover()
