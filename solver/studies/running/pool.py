"""Workers on this machine: how many fit, and processes that never outlive the run."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import connection
from pathlib import Path
from typing import Any

import psutil

# What a worker needs beside its search: Python, numba and the kernels.
_WORKER_BYTES = 200 * 10**6
_CGROUPS = Path("/sys/fs/cgroup")


class LocalWorkers:
    """A pool of processes, as a context. Leaving it ends them at once, even in mid-search."""

    crashes: tuple[type[BaseException], ...] = (BrokenExecutor,)
    executor: Executor

    def __init__(self, count: int) -> None:
        self._count = count
        # Forked workers start at once with the kernels loaded, but only Linux forks safely.
        self._context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self._stop_heard, self._stop = self._context.Pipe(duplex=False)
        self._start()

    def __enter__(self) -> "LocalWorkers":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.send_bytes(b"stop")
        self.executor.shutdown()
        self._stop.close()
        self._stop_heard.close()

    def count(self) -> int:
        return self._count

    def recover(self) -> None:
        try:
            self.executor.submit(int)
        except BrokenExecutor:
            self.executor.shutdown()
            self._start()

    def _start(self) -> None:
        self.executor = ProcessPoolExecutor(
            self._count, self._context, _become_worker, (self._stop_heard,)
        )


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    shares = [math.ceil(quota / period) for quota, period in _cgroup_limits("cpu.max")]
    return min([cores, *shares])


def workers_that_fit(memory: int) -> int:
    """How many searches of that size the free memory holds, and never less than one."""
    limits = [limit for (limit,) in _cgroup_limits("memory.max")]
    return max(1, min([psutil.virtual_memory().available, *limits]) // (memory + _WORKER_BYTES))


def _cgroup_limits(name: str) -> Iterator[list[int]]:
    """The limits that a container or a batch job sets, which the machine's totals do not show."""
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):
                yield [int(word) for word in (_CGROUPS / group / name).read_text().split()]


def _become_worker(stop: Any) -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def leave_with_the_parent() -> None:
        connection.wait([stop, parent.sentinel])
        os._exit(0)

    threading.Thread(target=leave_with_the_parent, daemon=True).start()
