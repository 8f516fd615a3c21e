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
        self.ran_out: Limit | None = None
        self._reported = 0

    @property
    def seconds(self) -> float:
        return clock() - self.started

    def allowance(self) -> int:
        """How many more nodes may be searched: none once a limit has been reached."""
        nodes = (self.budget.max_nodes or MAX_NODES) - self.nodes
        if nodes <= 0:
            self.ran_out = "max_nodes"
        elif self.nodes and self.budget.timeout and self.seconds >= self.budget.timeout:
            self.ran_out = "timeout"
        return 0 if self.ran_out else nodes

    def spend(self, nodes: int, report_every: int) -> None:
        self.nodes += nodes
        if self.progress and self.nodes - self._reported >= report_every:
            self._reported = self.nodes
            self.progress(self.nodes)
