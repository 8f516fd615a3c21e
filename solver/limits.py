"""How much one deal may cost, and the meter that work is charged to."""

import math
import numbers
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from solver.errors import InputError

DEFAULT_TIMEOUT = 60.0
DEFAULT_MEMORY = 2 * 10**9
REVIEW_NODES = 8_000_000
MIN_MEMORY = 10**6
MAX_NODES = 10**18
# What the interpreter and the compiler take before any search begins.
_PROCESS_BYTES = 300 * 10**6

# The last is no budget, but the most that the SAT engine's formula can ever hold.
Limit = Literal["max_nodes", "timeout", "memory", "formula_size"]


@dataclass(frozen=True, slots=True)
class Limits:
    """Limits in nodes, seconds and bytes. None means no limit."""

    max_nodes: int | None
    timeout: float | None
    memory: int

    @staticmethod
    def of(
        max_nodes: float | None = None,
        timeout: float | None = None,
        memory: float | None = None,
        default_nodes: int | None = None,
        default_timeout: float = DEFAULT_TIMEOUT,
    ) -> "Limits":
        """Check the limits. With neither of the first two, `default_nodes` or else time is limited.

        A default in nodes gives the same verdicts on every machine.
        """
        for name, value in (("max_nodes", max_nodes), ("timeout", timeout), ("memory", memory)):
            if value is not None and not (isinstance(value, numbers.Real) and value > 0):
                raise InputError(f"{name} must be a number above 0, not {value!r}.")
        if memory is not None and memory < MIN_MEMORY:
            raise InputError(f"memory must be at least 1MB, not {memory:g} bytes.")
        if max_nodes is None and timeout is None:
            max_nodes, timeout = default_nodes, None if default_nodes else default_timeout
        return Limits(
            max_nodes=None if max_nodes is None else math.ceil(min(max_nodes, MAX_NODES)),
            timeout=timeout,
            memory=DEFAULT_MEMORY if memory is None else int(min(memory, 2**50)),
        )


class _Uncounted(threading.local):
    """Each thread has its own, since one may search on while another compiles."""

    seconds = 0.0


_uncounted = _Uncounted()


def clock() -> float:
    """Seconds, for timeouts. It stands still while this thread compiles or loads kernels."""
    return time.perf_counter() - _uncounted.seconds


@contextmanager
def clock_stopped() -> Iterator[None]:
    stopped_at = clock()
    try:
        yield
    finally:
        _uncounted.seconds = time.perf_counter() - stopped_at


class Meter:
    """Counts nodes and time against a budget."""

    def __init__(self, budget: Limits, progress: Callable[[int], None] | None = None) -> None:
        self.budget = budget
        self.progress = progress
        self.memory = max(budget.memory - _PROCESS_BYTES, budget.memory // 4)  # for the engines
        self.nodes = 0
        self.started = clock()
        self._reported = 0

    @property
    def seconds(self) -> float:
        return clock() - self.started

    @property
    def limit_reached(self) -> Limit | None:
        if self.nodes >= (self.budget.max_nodes or MAX_NODES):
            return "max_nodes"
        timeout = self.budget.timeout
        return "timeout" if self.nodes and timeout and self.seconds >= timeout else None

    def nodes_left(self) -> int:
        """How many more nodes may be searched: none once a limit has been reached."""
        return 0 if self.limit_reached else (self.budget.max_nodes or MAX_NODES) - self.nodes

    def spend(self, nodes: int, report_every: int) -> None:
        self.nodes += nodes
        if self.progress and self.nodes - self._reported >= report_every:
            self._reported = self.nodes
            self.progress(self.nodes)
