"""Workers on this machine: how many fit, and processes that never outlive the program."""

import functools
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import BrokenExecutor, Executor
from contextlib import suppress
from multiprocessing import connection
from pathlib import Path
from typing import Any

import loky
import psutil

# What a worker needs beside its search: Python, numba and the kernels.
_WORKER_BYTES = 200 * 10**6
_MOST_ON_WINDOWS = 61
_CGROUPS = Path("/sys/fs/cgroup")


class LocalWorkers:
    """A pool of processes, as a context. An error ends them at once, even in mid-search.

    Otherwise they stay a few seconds, so that the next study need not load the kernels again.
    """

    crashes: tuple[type[BaseException], ...] = (BrokenExecutor,)
    executor: Executor

    def __init__(self, count: int) -> None:
        self._count = count
        self.recover()

    def __enter__(self) -> "LocalWorkers":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self._pool.shutdown(kill_workers=True)

    def count(self) -> int:
        return self._count

    def recover(self) -> None:
        self.executor = self._pool = loky.get_reusable_executor(
            self._count,
            initializer=_become_worker,
            initargs=(_lifeline()[0],),
            # Searches keep to their own budget, and compiling a kernel is no leak.
            env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"},
        )
        if sys.platform != "win32":
            # The first job starts the workers. They inherit this, so Ctrl-C cannot catch one early.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            with suppress(BrokenExecutor):
                self.executor.submit(int)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def worker_count(asked: int | None) -> int:
    count: int = asked or loky.cpu_count()
    return min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count


def workers_that_fit(memory: int) -> int:
    """How many searches of that size the free memory holds, and never less than one."""
    limits = [psutil.virtual_memory().available]
    # Neither loky nor psutil sees the memory limit of a container or a batch job.
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):
                limits.append(int((_CGROUPS / group / "memory.max").read_text()))
    return max(1, min(limits) // (memory + _WORKER_BYTES))


@functools.cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that nothing is written to. It closes when this process ends, however that is."""
    return multiprocessing.Pipe(duplex=False)


def _become_worker(lifeline: Any) -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_the_parent() -> None:
        connection.wait([lifeline])
        os._exit(0)

    threading.Thread(target=leave_with_the_parent, daemon=True).start()
