"""Workers on other machines, through dask.distributed."""

import re
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor
from typing import Any

from solver.errors import InputError
from solver.wording import quoted

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 1.0
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")


def check_address(address: str) -> None:
    match = _ADDRESS.fullmatch(str(address))
    if not match or not 0 < int(match["port"]) < 2**16:
        raise InputError(f"{quoted(str(address))} is not a scheduler; write tcp://HOST:PORT.")


class ClusterWorkers:
    """The workers of a dask scheduler, as a context. They may come and go during a run."""

    def __init__(self, address: str, tell: Callable[[str], None]) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "a scheduler needs dask; install this package's dask extra, or `distributed`."
            ) from None
        self._address, self._tell = address, tell
        self.crashes: tuple[type[BaseException], ...] = (distributed.KilledWorker,)
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError:
            raise InputError(f"no dask scheduler answers at {quoted(address)}.") from None
        self.executor: Executor = self._client.get_executor(pure=False)
        self._threads: dict[str, int] | None = None
        self._counted = 0.0

    def __enter__(self) -> "ClusterWorkers":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        from distributed.client import ClosedClientError
        from distributed.comm.core import CommClosedError

        lost = self._client.status != "running"
        self._client.close(timeout=CONNECT_SECONDS)
        if isinstance(error, CancelledError | CommClosedError | ClosedClientError) or (
            lost and isinstance(error, Exception)
        ):
            raise InputError(f"the scheduler at {self._address} went away.") from None
        for cause in (error, error and error.__cause__):
            if isinstance(cause, ModuleNotFoundError):
                raise InputError(
                    f"the cluster cannot import {cause.name}; install canfield-solve where its "
                    "scheduler and its workers run."
                ) from None

    def count(self) -> int:
        if self._threads is None or time.monotonic() - self._counted > _RECOUNT_SECONDS:
            threads = self._client.nthreads()
            if not threads and self._threads != {}:
                self._tell(f"Waiting for workers to join {self._address}.")
            self._threads, self._counted = threads, time.monotonic()
        return sum(self._threads.values())

    def recover(self) -> None:
        """The scheduler itself moves on to the workers that are left."""
