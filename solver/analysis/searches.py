"""Many searches for one answer: on one meter, and none of them twice."""

import copy
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, replace
from typing import Any

from solver.game.lines import positions_along
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules
from solver.limits import Limit, Limits, Meter, clock_stopped
from solver.result import EngineChoice, Result, Verdict

Progress = Callable[[int], None]

# A timeout must be above 0, even when none of it is left.
_NO_TIME = 1e-9


def time_left(budget: Limits, spent: float, share: float = 1) -> Limits:
    """The budget, with that share of the time that is left after so many seconds."""
    timeout = budget.timeout and max((budget.timeout - spent) * share, _NO_TIME)
    return replace(budget, timeout=timeout)


def with_redeals_left(position: Position, rules: Rules, redeals: int) -> tuple[Position, Rules]:
    """The game with only so many redeals to come. Only a shuffle needs the count of those made."""
    if rules.redeal_order == "kept" or not redeals:
        rules = rules.with_options(draw=rules.draws_after(position.redeals_used))
        position = replace(position, redeals_used=0)
    return position, rules.with_options(redeals=position.redeals_used + redeals)


class Searches:
    """The limits on nodes and memory hold for each search; the timeout for all of them together.

    `ran_out` names a limit that left some search undecided.
    """

    def __init__(self, budget: Limits, engine: EngineChoice, progress: Progress | None) -> None:
        self.budget, self.engine, self._progress = budget, engine, progress
        self.restart_clock()

    def restart_clock(self) -> None:
        """Begin another question, with the whole budget again."""
        self.meter = Meter(self.budget, self._progress)
        self.ran_out: Limit | None = None

    def out_of_time(self) -> bool:
        return self.meter.seconds >= (self.budget.timeout or math.inf)

    def limits(self, nodes: int = 0, share: float = 1) -> Limits | None:
        """One search's: any cap on `nodes`, and a `share` of the time left. None if none is."""
        if self.out_of_time():
            self.ran_out = "timeout"
            return None
        most = min(filter(None, (nodes, self.budget.max_nodes)), default=None)
        return replace(time_left(self.budget, self.meter.seconds, share), max_nodes=most)

    def solve(
        self, position: Position, rules: Rules, nodes: int = 0, share: float = 1, **goal: Any
    ) -> Result:
        with clock_stopped():  # the first import takes a second
            from solver.solving import solve
        if (limits := self.limits(nodes, share)) is None:
            return Result(verdict="unknown", moves=(), nodes=0, seconds=0, ran_out="timeout")
        options = asdict(limits) | goal
        result = solve(position, rules, engine=self.engine, progress=self._report, **options)
        self.meter.spend(result.nodes, 0)
        self.ran_out = result.ran_out or self.ran_out
        return result

    def can_reach(self, position: Position, rules: Rules, share: float, **goal: Any) -> bool | None:
        with clock_stopped():
            from solver.solving import can_reach
        if (limits := self.limits(share=share)) is None:
            return None
        deadline = self.meter.seconds + (limits.timeout or math.inf)
        reached = can_reach(position, rules, **goal, **asdict(limits))
        # Otherwise the nodes ran out or the formula is too loose, and it does not say which.
        if reached is None and self.meter.seconds >= deadline:
            self.ran_out = "timeout"
        return reached

    def _report(self, nodes: int) -> None:
        if self._progress:
            self._progress(self.meter.nodes + nodes)


def verdict_for(goal: int, result: Result) -> Verdict:
    """Whether `goal` cards can be got up. A loss says nothing of a goal below 52."""
    if result.verdict == "won" or (result.score or 0) >= goal:
        return "won"
    return "lost" if result.optimal or (result.verdict == "lost" and goal == 52) else "unknown"


class Oracle(Searches):
    """Verdicts for the positions of one game, each searched at most once.

    `known` has those found or deduced so far, by `key`. A position counts as won if `goal` cards
    can be got up from it.
    """

    def __init__(self, rules: Rules, budget: Limits, progress: Progress | None) -> None:
        super().__init__(budget, "auto", progress)
        self.rules = rules
        self.goal = 52
        self.known: dict[Hashable, Verdict] = {}
        self.first_moves: dict[Position, Move] = {}  # of each win that a search has found
        self._known_without_returns: dict[Hashable, Verdict] = {}

    def key(self, position: Position) -> Hashable:
        """Equal for positions of this game that must have the same verdict."""
        hand: Hashable = position.stock, position.waste
        if self.rules.stock_at_will:
            hand = frozenset(position.stock + position.waste)
        elif not self.rules.are_passes_free(position.redeals_used):
            hand = hand, position.redeals_used
        return tuple(sorted(position.columns)), position.reserve, hand

    def verdict(self, position: Position, share: float = 0.5) -> Verdict:
        """Search if need be, for at most `share` of the time that is left."""
        if position.score >= self.goal:
            return "won"
        if known := self.known.get(self.key(position)):
            return known
        result = self.solve(position, self.rules, share=share, best_score=self.goal < 52)
        return self._learn(position, result)

    def is_gain(self, before: Position, after: Position) -> bool:
        """True for a step towards the goal, of which no game holds more than so many."""
        return after.score >= self.goal or self.work_left(after) < self.work_left(before)

    def work_left(self, position: Position) -> int:
        """Falls whenever a card goes up or leaves the reserve, stock or waste.

        No move of any use raises it. Where cards may come back, one that is up counts as done only
        once it has no use in a column: when every card of a lower rank is up too.
        """
        most = min(position.foundations) + 1 if self.rules.from_foundations else 13
        done = sum(min(height, most) for height in position.foundations)
        return 52 - done + len(position.reserve) + len(position.stock) + len(position.waste)

    def without_returns(self) -> "Oracle":
        """On the same meter, the oracle of the game in which no card comes back."""
        other = copy.copy(self)
        other.rules = self.rules.with_options(from_foundations=False)
        other.known = self._known_without_returns
        return other

    def settle(self, positions: Iterable[Position], verdict: Verdict) -> None:
        self.known.update(dict.fromkeys(map(self.key, positions), verdict))

    def _learn(self, position: Position, result: Result) -> Verdict:
        if (verdict := verdict_for(self.goal, result)) == "won":
            if result.moves:
                self.first_moves[position] = result.moves[0]
            # Every position on a winning line is won. Those past its first gain are seldom asked
            # about, so only a dear search for a score is worth noting them for.
            for reached in positions_along(position, self.rules, result.moves):
                self.settle([reached], "won")
                if self.goal == 52 and self.is_gain(position, reached):
                    break
        # A search that only lacked time may be tried again with more of it.
        elif verdict == "lost" or result.ran_out != "timeout":
            self.settle([position], verdict)
        return verdict
