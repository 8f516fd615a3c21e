"""Answers to a player's questions. What one search finds serves the later ones of that game."""

from dataclasses import dataclass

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
from solver.session.adviser import Adviser
from solver.session.tabletop import Tabletop

CHANCE_NODES = 400_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    """`then` has the card moves planned to follow. Only an exact hint has a verdict."""

    hint: Move | None
    then: tuple[Move, ...] = ()
    verdict: Verdict = "unknown"
    best_score: int | None = None
    optimal: bool | None = None
    uses_hidden_cards: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Forecast:
    """A verdict where we dealt the cards, and else a chance with its 95% interval."""

    verdict: Verdict = "unknown"
    best_score: int | None = None
    optimal: bool | None = None
    chance: float | None = None
    low: float | None = None
    high: float | None = None
    uses_hidden_cards: bool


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
        self._adviser = Adviser()

    def advice(self, table: Tabletop) -> Suggestion:
        move, then = self._adviser.advise(table)
        return Suggestion(hint=move, then=then, uses_hidden_cards=False)

    def exact_hint(self, table: Tabletop) -> Suggestion:
        """A move towards the win or the best score. If the budget hides both, the expert's."""
        position = _truth(table, "an exact hint")
        oracle = self._ready_oracle()
        verdict = oracle.verdict(position)
        if verdict == "unknown":
            return self.advice(table)
        if verdict == "won":
            move = None if position.is_won else best_move(oracle, position)
            return Suggestion(hint=move, verdict=verdict, uses_hidden_cards=True)
        chase = self._chase_from(position)
        return Suggestion(
            hint=chase.move(position),
            verdict=verdict,
            best_score=chase.oracle.goal,
            optimal=chase.optimal,
            uses_hidden_cards=True,
        )

    def forecast(self, table: Tabletop) -> Forecast:
        if table.score == 52:
            return Forecast(verdict="won", uses_hidden_cards=False)
        if not table.truth:
            return self._chance(table)
        if (verdict := self._ready_oracle().verdict(table.truth, share=1)) != "lost":
            return Forecast(verdict=verdict, uses_hidden_cards=True)
        chase = self._chase_from(table.truth)
        score, optimal = chase.oracle.goal, chase.optimal
        return Forecast(verdict=verdict, best_score=score, optimal=optimal, uses_hidden_cards=True)

    def solution(self, table: Tabletop) -> Solution:
        from solver.solving import solve

        position, budget = _truth(table, "a solution"), self.budget
        result = solve(
            position,
            self.rules,
            max_nodes=budget.max_nodes,
            timeout=budget.timeout,
            memory=budget.memory,
            best_score=True,
        )
        moves = shorten(
            position, self.rules, result.moves, timeout=budget.timeout, memory=budget.memory
        )
        return Solution(solution=moves, verdict=result.verdict, best_score=result.score or 0)

    def review(self, start: Tabletop, table: Tabletop) -> Review:
        budget = self.budget
        return review(
            _truth(start, "a review"),
            self.rules,
            table.moves(),
            max_nodes=budget.max_nodes,
            timeout=budget.timeout,
            memory=budget.memory,
        )

    def _chance(self, table: Tabletop) -> Forecast:
        from solver.player.advice import hint_no_peek

        table.check_all_named()
        if is_over(table):
            return Forecast(
                verdict="lost", best_score=table.score, optimal=True, uses_hidden_cards=False
            )
        nodes, timeout = self.budget.max_nodes or CHANCE_NODES, self.budget.timeout
        advice = hint_no_peek(table.seen, self.rules, max_nodes=nodes, timeout=timeout)
        best = next(iter(advice.moves.values()))
        return Forecast(chance=best.chance, low=best.low, high=best.high, uses_hidden_cards=False)

    def _ready_oracle(self) -> Oracle:
        self._oracle = self._oracle or Oracle(self.rules, self.budget, None)
        self._oracle.restart_clock()
        return self._oracle

    def _chase_from(self, position: Position) -> ScoreChase:
        if not (self._chase and self._chase.passes_through(position)):
            self._chase = ScoreChase(position, self.rules, self.budget)
        self._chase.oracle.restart_clock()
        return self._chase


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
