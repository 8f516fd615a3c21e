"""Verdicts for the positions of one game, each searched at most once, on one clock."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager

from solver.budget import Budget, Limit, clock
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.result import Result, Verdict

Progress = Callable[[int], None]


class Oracle:
    """The limits on nodes and memory hold for each search; the timeout for all of them together.

    `known` has the verdicts found or deduced so far, by `key`. A position counts as won if `goal`
    cards can be got up from it.
    """

    def __init__(self, rules: Rules, budget: Budget, progress: Progress | None) -> None:
        from solver.solving import prepare

        prepare(rules)
        self.rules = rules
        self.budget = budget
        self.progress = progress
        self.goal = 52
        self.known: dict[Hashable, Verdict] = {}
        self.nodes = 0
        self.ran_out: Limit | None = None
        self._started = clock()
        self._first_moves: dict[Position, Move] = {}
        self._known_without_returns: dict[Hashable, Verdict] = {}

    @property
    def seconds(self) -> float:
        return clock() - self._started

    @property
    def out_of_time(self) -> bool:
        return self.budget.timeout is not None and self.seconds >= self.budget.timeout

    def restart_clock(self) -> None:
        """Begin another question about the same game, with the whole budget again."""
        self._started, self.nodes, self.ran_out = clock(), 0, None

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
        timeout = self.budget.timeout
        if timeout is not None and (timeout := (timeout - self.seconds) * share) <= 0:
            self.ran_out = "timeout"
            return "unknown"
        return self._learn(position, self._search(position, timeout, self.goal < 52))

    def aim_for_best_score(self, position: Position) -> Result:
        """Lower the goal to the most cards that can be got up from here. Call it first."""
        timeout = self.budget.timeout
        result = self._search(position, timeout and timeout / 2, best_score=True)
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

    def _search(self, position: Position, timeout: float | None, best_score: bool) -> Result:
        from solver.solving import solve

        result = solve(
            position,
            self.rules,
            max_nodes=self.budget.max_nodes,
            timeout=timeout,
            memory=self.budget.memory,
            best_score=best_score,
            progress=self._report,
        )
        self._report(result.nodes)
        self.nodes += result.nodes
        self.ran_out = result.ran_out or self.ran_out
        return result

    def _learn(self, position: Position, result: Result) -> Verdict:
        verdict: Verdict = "unknown" if result.ran_out else "lost"
        if result.verdict == "won" or (result.score or 0) >= self.goal:
            verdict = "won"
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

    def _report(self, nodes: int) -> None:
        if self.progress:
            self.progress(self.nodes + nodes)


def work_left(position: Position) -> int:
    """Falls whenever a card goes up or leaves the reserve, stock or waste."""
    return 52 - position.score + len(position.reserve) + len(position.stock) + len(position.waste)
