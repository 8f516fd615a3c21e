"""Workers on this machine: how many fit, and processes that never outlive the program."""

import multiprocessing
import os
import signal
import sys
import sysconfig
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, chdir, contextmanager, suppress
from multiprocessing import connection
from pathlib import Path
from typing import Any

import loky
import psutil

# What a worker needs beside its search: Python, numba and the kernels.
_WORKER_BYTES = 200 * 10**6
_CGROUPS = Path("/sys/fs/cgroup")
_IDLE_SECONDS = 10
_SIGKILL = 9
_WORKER_ENVIRONMENT = {
    # Without it, Python looks for every module in the current folder first.
    "PYTHONSAFEPATH": "1",
    # A user's player that goes through a set must make the same moves on every worker.
    "PYTHONHASHSEED": "0",
    # Searches keep to their own budget, and compiling a kernel is no leak.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}
_starting = threading.Lock()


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
        with _starting:
            # The first locks start the resource trackers of multiprocessing and of loky.
            with _current_folder_unsearched():
                multiprocessing.get_context("spawn").Lock()
                self.executor: Any = loky.ProcessPoolExecutor(
                    self._count,
                    initializer=_become_worker,
                    initargs=(self._lifeline[0],),
                    env=_WORKER_ENVIRONMENT,
                )
            others = set(multiprocessing.active_children())
            with _ctrl_c_held(), suppress(BrokenExecutor):
                self.executor.submit(int)  # the first job starts the workers
            self._processes = set(multiprocessing.active_children()) - others

    def cause(self, crash: BaseException) -> str:
        self.executor.shutdown()
        codes = {process.exitcode for process in self._processes} - {None}
        # Once one worker has died, loky kills the rest with SIGKILL.
        if said := sorted(_ending(code or 0) for code in codes - {-_SIGKILL}):
            return f"ending with {' and '.join(said)}"
        if codes:
            return "killed by SIGKILL. If memory ran out, lower --memory or --workers"
        return "for no reason that is known"


def _ending(code: int) -> str:
    names = {-number: number.name for number in signal.Signals}
    return names.get(code, f"exit status {code}")


@contextmanager
def _current_folder_unsearched() -> Iterator[None]:
    """A Python that is started meanwhile, with this one's flags, imports no file of the user's."""
    with ExitStack() as undo:
        if sys.flags.ignore_environment:
            # As under pipx. Elsewhere the folder stays, since other threads may be using it.
            undo.enter_context(chdir(sysconfig.get_path("stdlib")))
        elif not os.environ.get("PYTHONSAFEPATH"):
            os.environ["PYTHONSAFEPATH"] = "1"
            undo.callback(os.environ.pop, "PYTHONSAFEPATH")
        yield


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Workers inherit the mask, so Ctrl-C cannot catch one before it has learned to ignore it."""
    with ExitStack() as undo:
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


# The workers of the last study, by their number, and by the folder and path that they began with.
_idle: dict[tuple[object, ...], LocalWorkers] = {}


@contextmanager
def local_workers(count: int) -> Iterator[LocalWorkers]:
    """An error ends the workers at once, even in mid-search.

    Otherwise they stay a few seconds, so that the next study need not load the kernels again.
    """
    # A daemon, such as a Pool's worker, is barred from starting what could outlive it. Ours cannot.
    process = multiprocessing.current_process()
    daemon, process.daemon = process.daemon, False
    kind = count, Path.cwd(), *sys.path
    if (workers := _idle.pop(kind, None)) and workers.expiry:
        workers.expiry.cancel()
    if not workers:
        _dismiss_idle_workers()
        workers = LocalWorkers(count)
    stay = False
    try:
        yield workers
        # A child of multiprocessing would wait for idle workers before it could end.
        stay = not multiprocessing.parent_process() and _idle.setdefault(kind, workers) is workers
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
