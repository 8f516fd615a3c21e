"""What both engines charge their work to."""

from collections.abc import Callable

from solver.budget import MAX_NODES, Budget, Limit, clock

# What the interpreter and the compiler take before any search begins.
_PROCESS_BYTES = 300 * 10**6


class Meter:
    """Counts nodes and time against a budget."""

    def __init__(self, budget: Budget, progress: Callable[[int], None] | None = None) -> None:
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

    def allowance(self) -> int:
        """How many more nodes may be searched: none once a limit has been reached."""
        return 0 if self.limit_reached else (self.budget.max_nodes or MAX_NODES) - self.nodes

    def spend(self, nodes: int, report_every: int) -> None:
        self.nodes += nodes
        if self.progress and self.nodes - self._reported >= report_every:
            self._reported = self.nodes
            self.progress(self.nodes)
