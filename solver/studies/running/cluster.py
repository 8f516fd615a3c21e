"""Workers on other machines, through dask.distributed."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from solver.errors import InputError
from solver.wording import quoted

CONNECT_SECONDS = 10.0
_RECOUNT_SECONDS = 1.0
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")


class ClusterWorkers:
    """The workers of a dask scheduler. They may come and go during a run."""

    def __init__(self, client: Any, tell: Callable[[str], None]) -> None:
        from distributed import KilledWorker

        self.crashes: tuple[type[BaseException], ...] = (KilledWorker,)
        self.executor: Executor = client.get_executor(pure=False)
        self._client, self._tell = client, tell
        self._threads: dict[str, int] | None = None
        self._counted = 0.0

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

    def recover(self) -> None:
        """The scheduler itself moves on to the workers that are left."""

    def cause(self, crash: BaseException) -> str:
        return "for a reason that the cluster's logs may give"


def check_address(address: str) -> None:
    match = _ADDRESS.fullmatch(str(address))
    if not match or not 0 < int(match["port"]) < 2**16:
        raise InputError(f"{quoted(str(address))} is not a scheduler; write tcp://HOST:PORT.")


@contextmanager
def _silenced(logger: logging.Logger) -> Iterator[None]:
    logger.addFilter(nothing := lambda record: False)
    try:
        yield
    finally:
        logger.removeFilter(nothing)


@contextmanager
def cluster_workers(address: str, tell: Callable[[str], None]) -> Iterator[ClusterWorkers]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "a scheduler needs dask; install this package's dask extra, or `distributed`."
        ) from None
    connect: Any = distributed.Client
    # dask logs a traceback for faults that a run survives, or reports in a line of its own.
    with _silenced(logging.getLogger("distributed.client")):
        try:
            client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError) as error:
            # dask raises TypeError for a tls:// address when it has no certificates.
            why = "" if isinstance(error, OSError) else " without dask's TLS settings"
            raise InputError(f"no dask scheduler answers at {address}{why}.") from None
        try:
            yield ClusterWorkers(client, tell)
        except Exception as error:
            if isinstance(error, CancelledError) or client.status != "running":
                raise InputError(f"the scheduler at {address} went away.") from None
            if isinstance(cause := error.__cause__ or error, ModuleNotFoundError):
                raise InputError(
                    f"the cluster cannot import {cause.name}; install canfield-solve where its "
                    "scheduler and its workers run."
                ) from None
            raise
        finally:
            client.close(timeout=CONNECT_SECONDS)
