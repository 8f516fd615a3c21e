"""One budget for an answer that takes several searches, under rules that may differ."""

import math
from collections.abc import Callable
from typing import Any

from solver.budget import Budget, Limit, clock
from solver.game.position import Position
from solver.game.rules import Rules
from solver.result import EngineChoice, Result, Verdict

Progress = Callable[[int], None]


class Allowance:
    """The limits on nodes and memory hold for each search; the timeout for all of them together.

    `ran_out` names a limit that left some search undecided.
    """

    def __init__(self, budget: Budget, engine: EngineChoice, progress: Progress | None) -> None:
        self.budget = budget
        self.engine = engine
        self._progress = progress
        self.restart_clock()

    def restart_clock(self) -> None:
        """Begin another question, with the whole budget again."""
        self.nodes = 0
        self.ran_out: Limit | None = None
        self._started = clock()

    @property
    def seconds(self) -> float:
        return clock() - self._started

    def out_of_time(self) -> bool:
        return self.budget.timeout is not None and self.seconds >= self.budget.timeout

    def limits(self, max_nodes: int | None = None, share: float = 1) -> dict[str, Any] | None:
        """A search's budget, with at most `share` of the time that is left. None if none is."""
        timeout = self.budget.timeout
        if timeout is not None and (timeout := (timeout - self.seconds) * share) <= 0:
            self.ran_out = "timeout"
            return None
        nodes = min(filter(None, (max_nodes, self.budget.max_nodes)), default=None)
        return {"max_nodes": nodes, "timeout": timeout, "memory": self.budget.memory}

    def solve(
        self,
        position: Position,
        rules: Rules,
        max_nodes: int | None = None,
        share: float = 1,
        **options: Any,
    ) -> Result:
        from solver.solving import solve

        if (limits := self.limits(max_nodes, share)) is None:
            return Result(verdict="unknown", moves=(), nodes=0, seconds=0, ran_out="timeout")
        result = solve(
            position, rules, engine=self.engine, progress=self._report, **limits, **options
        )
        self._report(result.nodes)
        self.nodes += result.nodes
        self.ran_out = result.ran_out or self.ran_out
        return result

    def can_reach(self, position: Position, rules: Rules, share: float, **goal: Any) -> bool | None:
        from solver.solving import can_reach

        if (limits := self.limits(share=share)) is None:
            return None
        started = clock()
        reached = can_reach(position, rules, **goal, **limits)
        # Otherwise the nodes ran out or the formula is too loose, and it does not say which.
        if reached is None and clock() - started >= (limits["timeout"] or math.inf):
            self.ran_out = "timeout"
        return reached

    def _report(self, nodes: int) -> None:
        if self._progress:
            self._progress(self.nodes + nodes)


def verdict_for(goal: int, result: Result) -> Verdict:
    """Whether `goal` cards can be got up. A loss says nothing of a goal below 52."""
    if result.verdict == "won" or (result.score or 0) >= goal:
        return "won"
    return "lost" if result.optimal or (result.verdict == "lost" and goal == 52) else "unknown"
