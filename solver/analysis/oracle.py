"""Verdicts for the positions of one game, each searched at most once, on one clock."""

import time
from collections.abc import Callable, Hashable, Iterable

from solver.budget import Budget, Limit
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.result import Verdict

Progress = Callable[[int], None]


class Oracle:
    """The limits on nodes and memory hold for each search; the timeout for all of them together.

    `known` has the verdicts found or deduced so far, by `key`.
    """

    def __init__(self, rules: Rules, budget: Budget, progress: Progress | None) -> None:
        from solver.solving import prepare

        prepare(rules)
        self.rules = rules
        self.budget = budget
        self.progress = progress
        self.known: dict[Hashable, Verdict] = {}
        self.nodes = 0
        self.ran_out: Limit | None = None
        self._started = time.perf_counter()
        self._first_moves: dict[Position, Move] = {}

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    @property
    def out_of_time(self) -> bool:
        return self.budget.timeout is not None and self.seconds >= self.budget.timeout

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
        from solver.solving import solve

        key = self.key(position)
        if position.is_won:
            return "won"
        if key in self.known:
            return self.known[key]
        timeout = self.budget.timeout
        if timeout is not None and (timeout := (timeout - self.seconds) * share) <= 0:
            self.ran_out = "timeout"
            return "unknown"
        result = solve(
            position,
            self.rules,
            max_nodes=self.budget.max_nodes,
            timeout=timeout,
            memory=self.budget.memory,
            progress=self._report,
        )
        self._report(result.nodes)
        self.nodes += result.nodes
        self.ran_out = result.ran_out or self.ran_out
        # A search that only lacked time may be tried again with more of it.
        if result.ran_out != "timeout":
            self.known[key] = result.verdict
        if result.verdict == "won":
            self._first_moves[position] = result.moves[0]
            self._learn_from_win(position, result.moves)
        return result.verdict

    def settle(self, positions: Iterable[Position], verdict: Verdict) -> None:
        self.known.update(dict.fromkeys(map(self.key, positions), verdict))

    def first_move(self, position: Position) -> Move | None:
        """How the win began, if this very position was searched and won."""
        return self._first_moves.get(position)

    def _learn_from_win(self, position: Position, moves: Iterable[Move]) -> None:
        """Every position on a winning line is won; those up to its first gain get asked about."""
        game = Game(position, self.rules)
        for move in moves:
            game.play(move)
            reached = game.position()
            self.known[self.key(reached)] = "won"
            if work_left(reached) < work_left(position):
                return

    def _report(self, nodes: int) -> None:
        if self.progress:
            self.progress(self.nodes + nodes)


def work_left(position: Position) -> int:
    """Falls whenever a card goes up or leaves the reserve, stock or waste, and never rises."""
    return 52 - position.score + len(position.reserve) + len(position.stock) + len(position.waste)
