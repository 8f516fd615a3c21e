"""Workers on this machine: how many fit, and processes that never outlive the program."""

import multiprocessing
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from multiprocessing import connection, resource_tracker, util
from pathlib import Path
from typing import Any
from unittest import mock

import loky
import psutil

# What a worker needs beside its search: Python, numba and the kernels.
_WORKER_BYTES = 200 * 10**6
_CGROUPS = Path("/sys/fs/cgroup")
_IDLE_SECONDS = 10
# Without -P or PYTHONSAFEPATH, Python looks for every module in the current folder first.
_PYTHON_FLAGS = [*util._args_from_interpreter_flags(), "-P"]  # type: ignore[attr-defined]
_WORKER_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",
    # Searches keep to their own budget, and compiling a kernel is no leak.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


class LocalWorkers:
    """A pool of processes. Functions reach them by value, so they need not be importable."""

    crashes: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __init__(self, count: int) -> None:
        self._count = count
        # Nothing is written to this pipe. It closes when this process ends, however that is.
        self._lifeline = multiprocessing.Pipe(duplex=False)
        self.expiry: threading.Timer | None = None
        self.recover()

    def count(self) -> int:
        return self._count

    def recover(self) -> None:
        # loky also starts two resource trackers, which take no environment but Python's flags.
        with mock.patch.object(util, "_args_from_interpreter_flags", _PYTHON_FLAGS.copy):
            self.executor: Any = loky.ProcessPoolExecutor(
                self._count,
                initializer=_become_worker,
                initargs=(self._lifeline[0],),
                env=_WORKER_ENVIRONMENT,
            )
            if sys.platform != "win32":
                resource_tracker.ensure_running()
                # The first job starts the workers. With this mask, Ctrl-C cannot catch one early.
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                with suppress(BrokenExecutor):
                    self.executor.submit(int)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def cause(self, crash: BaseException) -> str:
        # loky gives the exit codes only in its message, as `{SIGKILL(-9), EXIT(1)}`.
        ends = dict(re.findall(r"([A-Z]+)\((-?\d+)\)", str(crash)))
        if "SIGKILL" in ends:
            return "killed by SIGKILL. If memory ran out, lower --memory or --workers"
        said = [f"exit status {code}" if int(code) >= 0 else name for name, code in ends.items()]
        return f"ending with {' and '.join(said)}" if said else "for no reason that is known"


# The workers of the last study, by their number.
_idle: dict[int, LocalWorkers] = {}


@contextmanager
def local_workers(count: int) -> Iterator[LocalWorkers]:
    """An error ends the workers at once, even in mid-search.

    Otherwise they stay a few seconds, so that the next study need not load the kernels again.
    """
    # A daemon, such as a Pool's worker, is barred from starting what could outlive it. Ours cannot.
    process = multiprocessing.current_process()
    daemon, process.daemon = process.daemon, False
    if (workers := _idle.pop(count, None)) and workers.expiry:
        workers.expiry.cancel()
    if not workers:
        _dismiss_idle_workers()
        workers = LocalWorkers(count)
    stay = False
    try:
        yield workers
        # A child of multiprocessing would wait for idle workers before it could end.
        stay = not multiprocessing.parent_process() and _idle.setdefault(count, workers) is workers
    finally:
        process.daemon = daemon
        if stay:
            # loky's own timeout starts workers again unwatched, and waits for ever if one dies.
            workers.expiry = threading.Timer(_IDLE_SECONDS, _dismiss_idle_workers)
            workers.expiry.daemon = True
            workers.expiry.start()
        else:
            workers.executor.shutdown(kill_workers=True)


def _dismiss_idle_workers() -> None:
    with suppress(KeyError):
        while True:
            _idle.popitem()[1].executor.shutdown(kill_workers=True)


if sys.platform != "win32":
    # A forked child would get the pool without the threads that work it, and wait for ever.
    os.register_at_fork(before=_dismiss_idle_workers)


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


def _become_worker(lifeline: Any) -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Standard output is the parent's too, and a user's player may print.
    sys.stdout = sys.stderr
    with suppress(OSError):
        os.dup2(2, 1)

    def leave_with_the_parent() -> None:
        connection.wait([lifeline])
        os._exit(0)

    threading.Thread(target=leave_with_the_parent, daemon=True).start()
