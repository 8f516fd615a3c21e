"""Where jobs run: in processes that never outlive the program, or on a dask cluster."""

import logging
import multiprocessing
import os
import re
import signal
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, chdir, contextmanager, suppress
from itertools import islice
from multiprocessing import connection
from pathlib import Path
from typing import Any

import loky
import psutil

from solver.errors import InputError
from solver.formats.notation import size_text
from solver.wording import counted, quoted

# What a worker needs beside its search: Python, numba and the kernels.
_WORKER_BYTES = 200 * 10**6
_CGROUPS = Path("/sys/fs/cgroup")
_IDLE_SECONDS = 10
_ENV = {
    # Without it, Python looks for every module in the current folder first.
    "PYTHONSAFEPATH": "1",
    # A user's player that goes through a set must make the same moves on every worker.
    "PYTHONHASHSEED": "0",
    # Searches keep to their own budget, and compiling a kernel is no leak.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}
CONNECT_SECONDS = 10.0
_RECOUNT_SECONDS = 1.0
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")

_starting = threading.Lock()
# The workers of the last study, by their number, and by the folder and path that they began with.
_idle: dict[tuple[object, ...], "LocalWorkers"] = {}


class LocalWorkers:
    """A pool of processes, which goes on after a crash."""

    crash = BrokenExecutor  # what a future raises when its worker has died

    def __init__(self, count: int) -> None:
        self.count = count  # how many batches can run at once
        # Nothing is written to this pipe. It closes when this process ends, however that is.
        self._lifeline = multiprocessing.Pipe(duplex=False)
        self.expiry: threading.Timer | None = None
        self._start(int)

    def submit(self, *call: Any) -> Any:
        """The future of a function with its arguments. After a crash, a new pool takes it."""
        try:
            return self.executor.submit(*call)
        except BrokenExecutor:
            return self._start(*call)

    def _start(self, *first_call: Any) -> Any:
        with _starting, ExitStack() as undo:
            # The first locks start the resource trackers of multiprocessing and of loky.
            with _current_folder_unsearched():
                multiprocessing.get_context("spawn").Lock()
                self.executor: Any = loky.ProcessPoolExecutor(
                    self.count, initializer=_become_worker, initargs=[self._lifeline[0]], env=_ENV
                )
            if sys.platform != "win32":
                # Workers inherit the mask, so Ctrl-C cannot catch one before it ignores it.
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            return self.executor.submit(*first_call)  # which starts the workers


def _current_folder_unsearched() -> ExitStack:
    """A Python that is started meanwhile, with this one's flags, imports no file of the user's."""
    undo = ExitStack()
    if sys.flags.ignore_environment:
        # As under pipx. Elsewhere the folder stays, since other threads may be using it.
        undo.enter_context(chdir(sysconfig.get_path("stdlib")))
    elif not os.environ.get("PYTHONSAFEPATH"):
        os.environ["PYTHONSAFEPATH"] = "1"
        undo.callback(os.environ.pop, "PYTHONSAFEPATH")
    return undo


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


def check_workers(count: object) -> None:
    if count is not None and not (type(count) is int and count > 0):
        raise InputError(f"workers must be a whole number above 0, not {count!r}.")


def workers_to_use(wanted: int | None, jobs: int, memory: int, tell: Callable[[str], None]) -> int:
    """By default a core each, but no more than can have `memory` bytes each. `tell` says so."""
    count = min(wanted or loky.cpu_count(), jobs)
    if (fit := max(1, _free_memory() // (memory + _WORKER_BYTES))) < count:
        tell(
            f"Using {counted(fit, 'worker')}, not {count}: no more fit in memory at "
            f"{size_text(memory)} each. A lower --memory allows more."
        )
    return min(count, fit)


def _free_memory() -> int:
    limits = [psutil.virtual_memory().available]
    # Neither loky nor psutil sees the memory limit of a container or a batch job.
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):
                limits.append(int((_CGROUPS / group / "memory.max").read_text()))
    return min(limits)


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


class ClusterWorkers:
    """The same for a dask scheduler, whose workers may come and go during a run."""

    def __init__(self, client: Any, crash: type[Exception], tell: Callable[[str], None]) -> None:
        self.submit = client.get_executor(pure=False).submit
        self.crash, self._client, self._tell = crash, client, tell
        self._threads: dict[str, int] | None = None
        self._counted = 0.0

    @property
    def count(self) -> int:
        if self._threads is None or time.monotonic() - self._counted > _RECOUNT_SECONDS:
            try:
                threads = self._client.nthreads()
            except OSError as error:
                raise CancelledError from error
            if not threads and self._threads != {}:
                self._tell("Waiting for workers to join the scheduler.")
            self._threads, self._counted = threads, time.monotonic()
        return sum(self._threads.values())


Workers = LocalWorkers | ClusterWorkers


def keep_dask_off_the_global_generator() -> None:
    """dask sizes a long list by a `random.sample`, on threads that run beside a seeded game."""
    if module := sys.modules.get("dask.sizeof"):

        def size(items: Any) -> int:
            sizes = [module.sizeof(item) for item in islice(items, 10)]
            return int(sys.getsizeof(items) + sum(sizes) * len(items) / max(len(sizes), 1))

        module.sizeof.register((list, tuple, set, frozenset), size)


def check_address(address: str) -> None:
    match = _ADDRESS.fullmatch(str(address))
    if not match or not 0 < int(match["port"]) < 2**16:
        raise InputError(f"{quoted(str(address))} is not a scheduler; write tcp://HOST:PORT.")


@contextmanager
def cluster_workers(address: str, tell: Callable[[str], None]) -> Iterator[ClusterWorkers]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "a scheduler needs dask; install our dask extra, or `distributed`."
        ) from None
    connect: Any = distributed.Client
    with ExitStack() as undo:
        # dask logs a traceback for faults that a run survives, or reports in a line of its own.
        (logger := logging.getLogger("distributed.client")).addFilter(nothing := lambda _: False)
        undo.callback(logger.removeFilter, nothing)
        try:
            client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError) as error:
            # dask raises TypeError for a tls:// address when it has no certificates.
            why = "" if isinstance(error, OSError) else " without dask's TLS settings"
            raise InputError(f"no dask scheduler answers at {address}{why}.") from None
        undo.callback(client.close, timeout=CONNECT_SECONDS)
        try:
            yield ClusterWorkers(client, distributed.KilledWorker, tell)
        except Exception as error:
            if isinstance(error, CancelledError) or client.status != "running":
                raise InputError(f"the scheduler at {address} went away.") from None
            if isinstance(cause := error.__cause__ or error, ModuleNotFoundError):
                raise InputError(
                    f"the cluster cannot import {cause.name}; install canfield-solve where its "
                    "scheduler and its workers run."
                ) from None
            raise
