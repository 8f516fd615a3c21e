"""Answers to a player's questions. What one search finds serves the later ones of that game."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from solver.analysis.hints import ScoreChase, best_move
from solver.analysis.oracle import Oracle
from solver.analysis.progress import can_gain
from solver.analysis.reviews import Review, review
from solver.analysis.short_wins import shorten
from solver.budget import Budget
from solver.errors import InputError
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules
from solver.result import Verdict
from solver.session.tabletop import Tabletop

if TYPE_CHECKING:
    from solver.session.adviser import Plan

CHANCE_NODES = 400_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Prospect:
    """What is left in a position. Only an answer that uses the hidden cards has a verdict."""

    verdict: Verdict = "unknown"
    best_score: int | None = None
    optimal: bool | None = None
    uses_hidden_cards: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion(Prospect):
    """`then` has the card moves planned to follow."""

    hint: Move | None
    then: tuple[Move, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Forecast(Prospect):
    """A game that is followed gets a chance with its 95% interval."""

    chance: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Solution:
    """The moves from here to a win or, failing that, to the best score found."""

    solution: tuple[Move, ...]
    verdict: Verdict
    best_score: int


class Coach:
    """The budget holds for each question."""

    def __init__(self, rules: Rules, budget: Budget) -> None:
        self.rules = rules
        self.budget = budget
        self._oracle: Oracle | None = None
        self._chase: ScoreChase | None = None
        self._plan: Plan | None = None

    def advice(self, table: Tabletop) -> Suggestion:
        from solver.session.adviser import advise

        table.check_all_named()
        if table.score == 52:
            return Suggestion(hint=None)
        self._plan = plan = advise(table, self._plan)
        return Suggestion(hint=plan.move, then=tuple(plan.expert.intentions(table.seen.base)))

    def exact_hint(self, table: Tabletop) -> Suggestion:
        """A move towards the win or the best score. If the budget hides both, the expert's."""
        position = _truth(table, "an exact hint")
        oracle, known = self._judge(position, share=0.5)
        if known.verdict == "unknown":
            return self.advice(table)
        move = best_move(oracle, position) if position.score < oracle.goal else None
        return Suggestion(hint=move, **asdict(known))

    def forecast(self, table: Tabletop) -> Forecast:
        from solver.player.advice import hint_no_peek

        if table.score == 52:
            return Forecast(verdict="won")
        if table.truth:
            return Forecast(**asdict(self._judge(table.truth, share=1)[1]))
        table.check_all_named()
        if is_over(table):
            return Forecast(verdict="lost", best_score=table.score, optimal=True)
        nodes, timeout = self.budget.max_nodes or CHANCE_NODES, self.budget.timeout
        advice = hint_no_peek(table.seen, self.rules, max_nodes=nodes, timeout=timeout)
        best = next(iter(advice.moves.values()))
        return Forecast(chance=best.chance, low=best.low, high=best.high)

    def solution(self, table: Tabletop) -> Solution:
        from solver.solving import solve

        position, limits = _truth(table, "a solution"), asdict(self.budget)
        result = solve(position, self.rules, best_score=True, **limits)
        moves = shorten(position, self.rules, result.moves, **limits | {"max_nodes": None})
        return Solution(solution=moves, verdict=result.verdict, best_score=result.score or 0)

    def review(self, start: Tabletop, table: Tabletop) -> Review:
        return review(_truth(start, "a review"), self.rules, table.moves(), **asdict(self.budget))

    def _judge(self, position: Position, share: float) -> tuple[Oracle, Prospect]:
        """The verdict, with the oracle that leads to the win or else to the best score."""
        self._oracle = self._oracle or Oracle(self.rules, self.budget, None)
        self._oracle.restart_clock()
        known = Prospect(verdict=self._oracle.verdict(position, share), uses_hidden_cards=True)
        if known.verdict != "lost":
            return self._oracle, known
        if not (self._chase and self._chase.passes_through(position)):
            self._chase = ScoreChase(position, self.rules, self.budget)
        oracle = self._chase.oracle
        oracle.restart_clock()
        return oracle, replace(known, best_score=oracle.goal, optimal=self._chase.optimal)


def is_over(table: Tabletop) -> bool:
    """True once the player can tell that no card will ever go up or come into play again."""
    seen, rules = table.seen, table.rules
    if table.unnamed:
        return False
    hidden = (seen.stock + seen.waste).count(None)
    if hidden > (len(seen.stock_any_order) if rules.stock_at_will else 0) and (
        table.turn in table.legal
    ):
        return False
    return not can_gain(table.guess, rules)


def _truth(table: Tabletop, wanted: str) -> Position:
    if table.truth is None:
        raise InputError(f"{wanted} needs every card, and this game has hidden ones; try `hint`.")
    return table.truth
