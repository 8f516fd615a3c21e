"""Verdicts for the positions of one game, each searched at most once, on one clock."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager

from solver.analysis.allowance import Allowance, Progress, verdict_for
from solver.budget import Budget
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.result import Result, Verdict


class Oracle(Allowance):
    """`known` has the verdicts found or deduced so far, by `key`.

    A position counts as won if `goal` cards can be got up from it.
    """

    def __init__(self, rules: Rules, budget: Budget, progress: Progress | None) -> None:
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
