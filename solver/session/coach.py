"""Answers to a player's questions. What one search finds serves the later ones of that game."""

from dataclasses import asdict, dataclass, replace
from itertools import takewhile
from math import inf
from random import Random
from statistics import mode
from typing import TYPE_CHECKING, NamedTuple

from solver.analysis.fair_review import FairReview, review_seen
from solver.analysis.hints import ScoreOracle, best_move
from solver.analysis.reviews import Review, review
from solver.analysis.searches import Oracle, Progress
from solver.analysis.short_wins import shorten
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition, Position
from solver.hidden.network_files import Network
from solver.limits import Limits, clock
from solver.players.playing import DEFAULT_EFFORT
from solver.players.reasons import plan_text, reason_for
from solver.result import Result, Verdict
from solver.session.history import History
from solver.session.state import GameState, RefusalError, status

if TYPE_CHECKING:
    from solver.hidden.endings import Ending, Expectimax
    from solver.players.expert import Planner

CHANCE_NODES = 400_000
# Where cards of the hand stay unnamed, so many guesses at them share the expert's effort.
GUESSES = 8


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


class Plan(NamedTuple):
    """An ending that is searched exactly has its `chance`, and needs no expert.

    `guessed` has the card moves still to come in a plan that rests on a guess at unnamed cards.
    """

    state: GameState
    move: Move | None
    then: tuple[Move, ...]
    chance: float | None = None
    expert: "Planner | None" = None
    guessed: tuple[Move, ...] = ()


class Coach:
    """Each answer is about the game as it stands, and has the whole of the limits."""

    def __init__(self, history: History, limits: Limits, network: Network) -> None:
        self.history = history
        self.rules = history.start.rules
        self.limits = limits
        self.network = network
        self._oracle = Oracle(self.rules, limits, None)
        self._chase: ScoreOracle | None = None
        self._plan: Plan | None = None
        self._kept: Expectimax | None = None

    def hint(self) -> Suggestion:
        state = self.history.state
        state.check_all_named()
        if status(state) != "playing":
            return Suggestion(hint=None)
        if not (self._plan and self._plan.state is state):
            self._plan = self._next_plan(state, self._plan)
        if (plan := self._plan).move is None:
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
        if ending := self._ending(state):
            return Prospect(chance=ending.chance, low=ending.chance, high=ending.chance)
        options = asdict(replace(self.limits, max_nodes=self.limits.max_nodes or CHANCE_NODES))
        advice = hint_no_peek(state.seen, self.rules, network=self.network, **options)
        best = next(iter(advice.moves.values()))
        return Prospect(chance=best.chance, low=best.low, high=best.high)

    def solution(self) -> Result:
        """The moves from here to a win or, failing that, to the best score found."""
        from solver.solving import solve

        position, options = _truth(self.history.state, "a solution"), asdict(self.limits)
        result = solve(position, self.rules, best_score=True, **options)
        moves = shorten(position, self.rules, result.moves, **options | {"max_nodes": None})
        return replace(result, moves=moves)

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

    def _ending(self, state: GameState) -> "Ending | None":
        """The search of `hint --no-peek`. One that succeeds is kept for the later moves."""
        from solver.hidden.endings import EXACT_NODES, Expectimax, nodes_worth_trying

        if _has_covered_cards(state):
            return None
        seen, rules, limits = _position_to_plan(state), state.rules, self.limits
        most = limits.max_nodes / 2 if limits.max_nodes else EXACT_NODES
        nodes, deadline = nodes_worth_trying(seen, rules, most), clock() + (limits.timeout or inf)
        search, self._kept = self._kept, None
        if search:
            search.max_nodes, search.deadline = search.nodes + nodes, deadline
        if not (ending := search and search.ending(seen)):
            search = Expectimax(rules, nodes, deadline, memory=limits.memory)
            ending = search.ending(seen)
        self._kept = search if ending else None
        return ending

    def _next_plan(self, state: GameState, last: Plan | None) -> Plan:
        from solver.players.expert import Planner

        # Only a whole plan is sure to make progress, so one that is being followed goes on.
        if last and (state.before, state.last_move) != (last.state, last.move):
            last = None
        if _has_covered_cards(state):
            guessed = last.guessed if last and last.state.unknown == state.unknown else ()
            return _follow(state, guessed or _vote(state, self.network))
        expert, chance = (last.expert, last.chance) if last else (None, None)
        is_drawing = last and last.then and _has_only_drawn(last.state, state)
        if last and is_drawing and not expert and state.rules.stock_at_will:
            if last.then[0] in state.legal:
                return Plan(state, last.then[0], last.then[1:], chance)
            return Plan(state, state.turn, last.then, chance)
        # A search that has just failed would fail again after a free draw.
        if not (is_drawing and expert and chance is None) and chance != 0:
            ending = self._ending(state)
            if ending and ending.best and (self.network.goal == "win" or ending.chance == 1):
                return Plan(state, ending.best, ending.then, ending.chance)
            chance = ending.chance if ending else None
        expert = expert or Planner(state.rules, 0, DEFAULT_EFFORT, self.network)
        move = expert.choose(_position_to_plan(state))
        return Plan(state, move, tuple(expert.intentions(state.seen.base)), chance, expert)


def _truth(state: GameState, wanted: str) -> Position:
    if state.truth is None:
        why = f"{wanted} needs every card, and this game has hidden ones; try `hint`."
        raise RefusalError("hidden_cards", why)
    return state.truth


def _has_only_drawn(before: GameState, state: GameState) -> bool:
    """True after a draw or a redeal that cost no pass and showed nothing new."""
    old, new = (set(each.seen.unseen) - each.in_hand for each in (before, state))
    is_free = state.rules.are_passes_free(before.seen.redeals_used)
    return is_free and state.last_move in (DRAW, REDEAL) and old == new


def _position_to_plan(state: GameState) -> PartialPosition:
    if not state.rules.stock_at_will:
        return state.seen
    # Any card in hand can be had, so it does not matter that it may lie in the waste.
    unseen = tuple(sorted(state.unknown - state.in_hand))
    return replace(state.seen, stock_any_order=tuple(sorted(state.in_hand)), unseen=unseen)


def _has_covered_cards(state: GameState) -> bool:
    """True where the expert would draw for ever to see cards that the player does not name."""
    rules, hand = state.rules, state.seen.stock + state.seen.waste
    is_endless = rules.are_passes_free(state.seen.redeals_used) and not rules.stock_at_will
    return is_endless and state.covers_cards and None in hand


def _vote(state: GameState, network: Network) -> tuple[Move, ...]:
    """The card moves of a plan that starts as those for most guesses at the hand do."""
    from solver.players.expert import Planner

    seen, rules, random = state.seen, state.rules, Random(0)
    loses_no_card_by_drawing = not seen.stock or len(seen.waste) % rules.draws[-1] == 0
    if loses_no_card_by_drawing and _draws_can_show_more(state):
        return ()
    plans = []
    for _ in range(GUESSES):
        expert = Planner(rules, 0, 2 * DEFAULT_EFFORT // GUESSES, network)
        if move := expert.choose(_with_a_guessed_hand(state, random)):
            plans.append((move,) * (move.card is not None) + (*expert.intentions(seen.base),))
    starts = [None if plan[0].card in state.unknown else plan[0] for plan in plans]
    return plans[starts.index(mode(starts))] if plans else ()


def _follow(state: GameState, plan: tuple[Move, ...]) -> Plan:
    """Only the moves before the first guessed card are told. Drawing for it shows what is there."""
    if not plan:
        return Plan(state, state.turn if _draws_can_show_more(state) else None, ())
    move, rest = (plan[0], plan[1:]) if plan[0] in state.legal else (state.turn, plan)
    then = takewhile(lambda later: later.card not in state.unknown, rest)
    return Plan(state, move, tuple(then), guessed=rest)


def _draws_can_show_more(state: GameState) -> bool:
    stock, draw = state.seen.stock[::-1], state.rules.draws[-1]
    hand = state.seen.waste + stock
    return None in stock[draw - 1 :: draw] + hand[draw - 1 :: draw] + hand[-1:]


def _with_a_guessed_hand(state: GameState, random: Random) -> PartialPosition:
    seen, anywhere = state.seen, sorted(state.unknown - state.in_hand)
    in_reserve = random.sample(anywhere, seen.reserve.count(None))
    cards = sorted(state.unknown - set(in_reserve))
    random.shuffle(cards)
    # The reserve takes its cards from the end.
    guess = filled_in(replace(seen, unseen=(*cards, *in_reserve), stock_any_order=()))
    unseen = tuple(sorted(in_reserve))
    return replace(seen, stock=guess.stock, waste=guess.waste, stock_any_order=(), unseen=unseen)
