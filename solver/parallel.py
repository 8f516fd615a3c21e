"""The one loop over many jobs: it hands them to workers, and survives a worker's crash.

Most deals take under a millisecond and a few take minutes. So jobs go out in batches, and a
worker returns after a slice of time, handing back the jobs that it did not reach.
"""

import pickle
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar

import solver
from solver.errors import InputError
from solver.workers import Workers

Job = TypeVar("Job")
Output = TypeVar("Output")
Numbered = tuple[int, Job]

SLICE_SECONDS = 0.25
MAX_CRASHES = 5
SAME_RELEASE = "install the same release everywhere."
# While results wait for an earlier job, no more than this many are gathered.
MAX_WAITING = 10_000
# A worker keeps the work of its latest few loops by their tickets, since it may be large.
_work: dict[str, Callable[[Any], Any]] = {}
_LOOPS_KEPT = 4


class _Finished(NamedTuple):
    """The outputs of a batch's first few jobs, and the error of the next one if it had any."""

    outputs: list[Any]
    seconds: float
    failure: InputError | None


class JobLoop(Generic[Job, Output]):
    """Gives lists of finished jobs, each once with its output, and at least one list a slice.

    `work` must pickle. `count` is the number of jobs, and `name` describes one in an error.
    """

    def __init__(
        self,
        workers: Workers,
        work: Callable[[Job], Output],
        jobs: Iterable[Job],
        count: int,
        name: Callable[[Job], str],
        max_batch: int = 512,
    ) -> None:
        self._workers, self._name, self._max_batch = workers, name, max_batch
        self._ticket, self._payload = uuid.uuid4().hex, pickle.dumps(work)
        self._new_jobs, self._left = enumerate(jobs), count
        self._handed_back: deque[Numbered[Job]] = deque()
        # Jobs that were lost with a worker. Each gets a batch to itself.
        self._suspects: deque[Numbered[Job]] = deque()
        self._crashes: Counter[int] = Counter()
        self._running: dict[Future[_Finished | None], list[Numbered[Job]]] = {}
        self._waiting: dict[int, tuple[Job, Output]] = {}
        self._batch_size = 1
        self._failure: InputError | None = None

    def __iter__(self) -> Iterator[list[tuple[Job, Output]]]:
        for _ in self._slices():
            yield list(self._waiting.values())
            self._waiting.clear()

    def in_order(self) -> Iterator[Output]:
        """Each job's output, in the order of the jobs."""
        due = 0
        for _ in self._slices():
            while due in self._waiting:
                yield self._waiting.pop(due)[1]
                due += 1

    def _slices(self) -> Iterator[None]:
        """Pauses whenever more jobs may have finished."""
        while self._left:
            workers = self._workers.count
            # A crash may take down every running job, so the last try of one is made alone.
            if MAX_CRASHES - 1 in self._crashes.values():
                workers = min(workers, 1)
            while len(self._running) < workers and (batch := self._next_batch(workers)):
                self._submit(batch, with_payload=False)
            if not self._running:
                time.sleep(SLICE_SECONDS)
            for future in wait(self._running, SLICE_SECONDS, FIRST_COMPLETED).done:
                batch = self._running.pop(future)
                if isinstance(crash := future.exception(), self._workers.crash):
                    self._retry(batch, crash)
                elif finished := future.result():
                    self._accept(batch, finished)
                else:
                    self._submit(batch, with_payload=True)
            yield
            if self._failure:
                raise self._failure

    def _next_batch(self, workers: int) -> list[Numbered[Job]]:
        if self._suspects:
            return [self._suspects.popleft()]
        # Batches shrink towards the end, so that the workers finish together.
        size = max(1, min(self._batch_size, self._left // (2 * workers)))
        batch = [self._handed_back.popleft() for _ in range(min(size, len(self._handed_back)))]
        room = size - len(batch) if len(self._waiting) < MAX_WAITING else 0
        return [*batch, *islice(self._new_jobs, room)]

    def _submit(self, batch: list[Numbered[Job]], with_payload: bool) -> None:
        work = solver.__version__, self._ticket, self._payload if with_payload else None
        jobs = [job for _, job in batch]
        self._running[self._workers.submit(_run_batch, *work, jobs, SLICE_SECONDS)] = batch

    def _accept(self, batch: list[Numbered[Job]], finished: _Finished) -> None:
        outputs, seconds, failure = finished
        for (number, job), output in zip(batch, outputs, strict=False):
            self._waiting[number] = job, output
        self._handed_back.extendleft(reversed(batch[len(outputs) :]))
        self._left -= len(outputs)
        del self._crashes[batch[0][0]]
        self._failure = self._failure or failure
        fit = int(len(outputs) * SLICE_SECONDS / max(seconds, 1e-6))
        most = min(2 * self._batch_size, self._max_batch)
        self._batch_size = max(1, self._batch_size // 2, min(fit, most))

    def _retry(self, batch: list[Numbered[Job]], crash: BaseException) -> None:
        self._suspects.extend(batch)
        number, job = batch[0]
        self._crashes[number] += len(batch) == 1
        if self._crashes[number] == MAX_CRASHES:
            raise InputError(
                f"a worker died {MAX_CRASHES} times on {self._name(job)}, by a crash or for lack "
                "of memory. If memory ran out, lower --memory or --workers."
            ) from crash


def _run_batch(
    version: str, ticket: str, payload: bytes | None, jobs: list[Any], seconds: float
) -> _Finished | None:
    """Do jobs in order until the time is up. The first is always done, and none is cut short.

    None asks for the batch again, with the payload.
    """
    if version != solver.__version__:
        here = f"canfield-solve {solver.__version__}"
        raise InputError(f"a worker has {here}, but this run has {version}; {SAME_RELEASE}")
    if (work := _work.get(ticket)) is None:
        if payload is None:
            return None
        work = _work.setdefault(ticket, pickle.loads(payload))
        for old in list(_work)[:-_LOOPS_KEPT]:
            _work.pop(old, None)
    started, outputs, failure = time.perf_counter(), [], None
    try:
        for job in jobs:
            outputs.append(work(job))
            if time.perf_counter() - started > seconds:
                break
    except InputError as error:
        failure = error
    return _Finished(outputs, time.perf_counter() - started, failure)
