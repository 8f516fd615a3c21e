"""Answers to a player's questions. What one search finds serves the later ones of that game."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from solver.analysis.fair_review import FairReview, review_seen
from solver.analysis.hints import ScoreChase, best_move
from solver.analysis.reviews import Review, review
from solver.analysis.searches import Oracle, Progress
from solver.analysis.short_wins import shorten
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules
from solver.hidden.network_files import NetworkSource, network_for
from solver.limits import Limits
from solver.players.reasons import plan_text, reason_for
from solver.result import Verdict
from solver.session.state import GameState, RefusalError, status

if TYPE_CHECKING:
    from solver.session.adviser import Plan, Prover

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
    """`then` has the card moves planned to follow, and `plan` has them with their draws.

    `chance` is given only where it is exact.
    """

    hint: Move | None
    then: tuple[Move, ...] = ()
    plan: str = ""
    reason: str = ""
    chance: float | None = None
    network: str | None = None
    goal: str | None = None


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

    def __init__(
        self, rules: Rules, budget: Limits, goal: str | None, network: NetworkSource
    ) -> None:
        self.rules = rules
        self.budget = budget
        self.network = network_for(rules, goal, network)
        self._oracle: Oracle | None = None
        self._chase: ScoreChase | None = None
        self._plan: Plan | None = None
        self._reviewed: tuple[GameState, FairReview] | None = None

    @cached_property
    def _prover(self) -> "Prover":
        from solver.session.adviser import Prover

        return Prover(self.budget)

    def advice(self, state: GameState) -> Suggestion:
        from solver.session.adviser import advise

        state.check_all_named()
        if status(state) != "playing":
            return Suggestion(hint=None)
        self._plan = plan = advise(state, self._plan, self.network, self._prover)
        if plan.move is None:
            return Suggestion(hint=None, chance=plan.chance)
        # The plan is worded on stand-ins, and the reserve takes its own from the end.
        unseen = sorted(state.seen.unseen, key=lambda card: card not in state.in_hand)
        seen = replace(state.seen, unseen=tuple(unseen))
        return Suggestion(
            hint=plan.move,
            then=plan.then,
            plan=plan_text(seen, self.rules, plan.move, plan.then),
            reason=reason_for(seen, self.rules, plan.move, plan.then),
            chance=plan.chance,
            network=self.network.name,
            goal=self.network.goal,
        )

    def exact_hint(self, state: GameState) -> Suggestion:
        """A move towards the win or the best score. If the budget hides both, the expert's."""
        position = _truth(state, "an exact hint")
        oracle, known = self._evaluate(position, share=0.5)
        if known.verdict == "unknown":
            return self.advice(state)
        move = best_move(oracle, position) if position.score < oracle.goal else None
        return Suggestion(hint=move, plan=str(move or ""), **asdict(known))

    def forecast(self, state: GameState) -> Forecast:
        from solver.players.advice import hint_no_peek

        if state.score == 52:
            return Forecast(verdict="won")
        if state.truth:
            return Forecast(**asdict(self._evaluate(state.truth, share=1)[1]))
        state.check_all_named()
        if status(state) == "over":
            return Forecast(verdict="lost", best_score=state.score, optimal=True)
        if ending := self._prover.ending(state):
            return Forecast(chance=ending.chance, low=ending.chance, high=ending.chance)
        nodes, timeout = self.budget.max_nodes or CHANCE_NODES, self.budget.timeout
        advice = hint_no_peek(
            state.seen, self.rules, max_nodes=nodes, timeout=timeout, network=self.network
        )
        best = next(iter(advice.moves.values()))
        return Forecast(chance=best.chance, low=best.low, high=best.high)

    def solution(self, state: GameState) -> Solution:
        from solver.solving import solve

        position, limits = _truth(state, "a solution"), asdict(self.budget)
        result = solve(position, self.rules, best_score=True, **limits)
        moves = shorten(position, self.rules, result.moves, **limits | {"max_nodes": None})
        return Solution(solution=moves, verdict=result.verdict, best_score=result.score or 0)

    def review(self, start: GameState, state: GameState) -> Review:
        position = _truth(start, "that review")
        return review(position, self.rules, state.moves(), **asdict(self.budget))

    def fair_review(
        self, state: GameState, timeout: float | None, progress: Progress | None
    ) -> FairReview:
        if not (self._reviewed and self._reviewed[0] is state):
            moments = state.moments()
            moments[0].check_all_named()
            found = review_seen(
                [moment.seen for moment in moments],
                self.rules,
                state.moves(),
                max_nodes=self.budget.max_nodes,
                timeout=timeout,
                progress=progress,
                network=self.network if self.network.goal == "win" else None,
            )
            self._reviewed = state, found
        return self._reviewed[1]

    def was_winnable(self, start: GameState) -> bool:
        """True only if that is proved."""
        self._oracle = self._oracle or Oracle(self.rules, self.budget, None)
        self._oracle.restart_clock()
        return self._oracle.verdict(_truth(start, "that")) == "won"

    def _evaluate(self, position: Position, share: float) -> tuple[Oracle, Prospect]:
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


def _truth(state: GameState, wanted: str) -> Position:
    if state.truth is None:
        why = f"{wanted} needs every card, and this game has hidden ones; try `hint`."
        raise RefusalError("hidden_cards", why)
    return state.truth
