"""Many searches for one answer: on one clock, and none of them twice."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.limits import Limit, Limits, clock
from solver.result import EngineChoice, Result, Verdict

# One budget for an answer that takes several searches, under rules that may differ.

Progress = Callable[[int], None]


class Searches:
    """The limits on nodes and memory hold for each search; the timeout for all of them together.

    `ran_out` names a limit that left some search undecided.
    """

    def __init__(self, budget: Limits, engine: EngineChoice, progress: Progress | None) -> None:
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


# Verdicts for the positions of one game, each searched at most once, on one clock.


class Oracle(Searches):
    """`known` has the verdicts found or deduced so far, by `key`.

    A position counts as won if `goal` cards can be got up from it.
    """

    def __init__(self, rules: Rules, budget: Limits, progress: Progress | None) -> None:
        super().__init__(budget, "auto", progress)
        self.rules = rules
        self.goal = 52
        self.known: dict[Hashable, Verdict] = {}
        self._first_moves: dict[Position, Move] = {}
        self._known_without_returns: dict[Hashable, Verdict] = {}

    def key(self, position: Position) -> Hashable:
        """Equal for positions of this game that must have the same verdict."""
        hand: Hashable = position.stock, position.waste
        if self.rules.stock_at_will:
            hand = frozenset(position.stock + position.waste)
        elif self.rules.redeals != "unlimited":
            hand = hand, position.redeals_used
        return tuple(sorted(position.columns)), position.reserve, hand

    def verdict(self, position: Position, share: float = 0.5) -> Verdict:
        """Search if need be, for at most `share` of the time that is left."""
        key = self.key(position)
        if position.score >= self.goal:
            return "won"
        if key in self.known:
            return self.known[key]
        result = self.solve(position, self.rules, share=share, best_score=self.goal < 52)
        return self._learn(position, result)

    def aim_for_best_score(self, position: Position) -> Result:
        """Lower the goal to the most cards that can be got up from here. Call it first."""
        result = self.solve(position, self.rules, share=0.5, best_score=True)
        self.goal = result.score or position.score
        self._learn(position, result)
        return result

    def is_gain(self, before: Position, after: Position) -> bool:
        """True for a step towards the goal, of which no game holds more than so many."""
        return after.score >= self.goal or self.work_left(after) < self.work_left(before)

    def work_left(self, position: Position) -> int:
        """Falls with each gain, and no move of any use raises it.

        Where cards may come back, one that is up counts as done only once it has no use in a
        column: when every card of a lower rank is up too.
        """
        if not self.rules.from_foundations:
            return work_left(position)
        done = min(position.foundations) + 1
        return work_left(position) + sum(max(height - done, 0) for height in position.foundations)

    @contextmanager
    def without_returns(self) -> Iterator[None]:
        """For a while, judge the game in which no card comes back from a foundation."""
        rules, known, ran_out = self.rules, self.known, self.ran_out
        self.rules = rules.with_options(from_foundations=False)
        self.known = self._known_without_returns
        try:
            yield
        finally:
            self.rules, self.known, self.ran_out = rules, known, ran_out

    def settle(self, positions: Iterable[Position], verdict: Verdict) -> None:
        self.known.update(dict.fromkeys(map(self.key, positions), verdict))

    def first_move(self, position: Position) -> Move | None:
        """How the win began, if this very position was searched and won."""
        return self._first_moves.get(position)

    def _learn(self, position: Position, result: Result) -> Verdict:
        if (verdict := verdict_for(self.goal, result)) == "won":
            if result.moves:
                self._first_moves[position] = result.moves[0]
            self._learn_from_win(position, result.moves)
        # A search that only lacked time may be tried again with more of it.
        if verdict != "unknown" or result.ran_out != "timeout":
            self.known[self.key(position)] = verdict
        return verdict

    def _learn_from_win(self, position: Position, moves: Iterable[Move]) -> None:
        """Every position on a winning line is won.

        Those past its first gain are seldom asked about, so only a dear search for a score is
        worth noting them for.
        """
        game = Game(position, self.rules)
        for move in moves:
            game.play(move)
            reached = game.position()
            self.known[self.key(reached)] = "won"
            if self.goal == 52 and self.is_gain(position, reached):
                return


def work_left(position: Position) -> int:
    """Falls whenever a card goes up or leaves the reserve, stock or waste."""
    return 52 - position.score + len(position.reserve) + len(position.stock) + len(position.waste)
