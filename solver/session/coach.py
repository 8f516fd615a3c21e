"""Answers to a player's questions. What one search finds serves the later ones of that game."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from solver.analysis.fair_review import FairReview, review_seen
from solver.analysis.hints import ScoreOracle, best_move
from solver.analysis.reviews import Review, review
from solver.analysis.searches import Oracle, Progress
from solver.analysis.short_wins import shorten
from solver.game.moves import Move
from solver.game.position import Position
from solver.hidden.network_files import Network
from solver.limits import Limits
from solver.players.reasons import plan_text, reason_for
from solver.result import Verdict
from solver.session.history import History
from solver.session.state import GameState, RefusalError, status

if TYPE_CHECKING:
    from solver.session.adviser import Adviser

CHANCE_NODES = 400_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Prospect:
    """What is left in a position. Only an answer that uses the hidden cards has a verdict.

    A game that is followed gets a chance instead, with its 95% interval.
    """

    verdict: Verdict = "unknown"
    best_score: int | None = None
    optimal: bool | None = None
    uses_hidden_cards: bool = False
    chance: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion(Prospect):
    """`then` has the card moves planned to follow, and `plan` has them with their draws.

    `chance` is given only where it is exact.
    """

    hint: Move | None
    then: tuple[Move, ...] = ()
    plan: str = ""
    reason: str = ""
    network: str | None = None
    goal: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Solution:
    """The moves from here to a win or, failing that, to the best score found."""

    solution: tuple[Move, ...]
    verdict: Verdict
    best_score: int


class Coach:
    """Each answer is about the game as it stands, and has the whole of the limits."""

    def __init__(self, history: History, limits: Limits, network: Network) -> None:
        self.history = history
        self.rules = history.start.rules
        self.limits = limits
        self.network = network
        self._oracle = Oracle(self.rules, limits, None)
        self._chase: ScoreOracle | None = None

    @cached_property
    def _adviser(self) -> "Adviser":
        from solver.session.adviser import Adviser

        return Adviser(self.limits, self.network)

    def hint(self) -> Suggestion:
        state = self.history.state
        state.check_all_named()
        if status(state) != "playing":
            return Suggestion(hint=None)
        if (plan := self._adviser.plan(state)).move is None:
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

    def exact_hint(self) -> Suggestion:
        """A move towards the win or the best score. If the limits hide both, the expert's."""
        position = _truth(self.history.state, "an exact hint")
        oracle, known = self._evaluate(position, share=0.5)
        if known.verdict == "unknown":
            return self.hint()
        move = best_move(oracle, position)
        return Suggestion(hint=move, plan=str(move or ""), **asdict(known))

    def forecast(self) -> Prospect:
        from solver.players.advice import hint_no_peek

        if (state := self.history.state).score == 52:
            return Prospect(verdict="won")
        if state.truth:
            return self._evaluate(state.truth, share=1)[1]
        state.check_all_named()
        if status(state) == "over":
            return Prospect(verdict="lost", best_score=state.score, optimal=True)
        if ending := self._adviser.ending(state):
            return Prospect(chance=ending.chance, low=ending.chance, high=ending.chance)
        options = asdict(replace(self.limits, max_nodes=self.limits.max_nodes or CHANCE_NODES))
        advice = hint_no_peek(state.seen, self.rules, network=self.network, **options)
        best = next(iter(advice.moves.values()))
        return Prospect(chance=best.chance, low=best.low, high=best.high)

    def solution(self) -> Solution:
        from solver.solving import solve

        position, options = _truth(self.history.state, "a solution"), asdict(self.limits)
        result = solve(position, self.rules, best_score=True, **options)
        moves = shorten(position, self.rules, result.moves, **options | {"max_nodes": None})
        return Solution(solution=moves, verdict=result.verdict, best_score=result.score or 0)

    def review(self) -> Review:
        start, moves = _truth(self.history.start, "that review"), self.history.state.moves()
        return review(start, self.rules, moves, **asdict(self.limits))

    def fair_review(self, timeout: float | None, progress: Progress | None) -> FairReview:
        state = self.history.state
        moments = state.moments()
        moments[0].check_all_named()
        options = asdict(replace(self.limits, timeout=timeout))
        options["network"] = self.network if self.network.goal == "win" else None
        seen = [moment.seen for moment in moments]
        return review_seen(seen, self.rules, state.moves(), progress=progress, **options)

    def _evaluate(self, position: Position, share: float) -> tuple[Oracle, Prospect]:
        """The verdict, with the oracle that leads to the win or else to the best score."""
        self._oracle.restart_clock()
        known = Prospect(verdict=self._oracle.verdict(position, share), uses_hidden_cards=True)
        if known.verdict != "lost":
            return self._oracle, known
        if not (self._chase and self._chase.passes_through(position)):
            self._chase = ScoreOracle(position, self.rules, self.limits)
        self._chase.restart_clock()
        return self._chase, replace(known, best_score=self._chase.goal, optimal=self._chase.optimal)


def _truth(state: GameState, wanted: str) -> Position:
    if state.truth is None:
        why = f"{wanted} needs every card, and this game has hidden ones; try `hint`."
        raise RefusalError("hidden_cards", why)
    return state.truth
