"""The expert's advice to a person, who may not follow it or name every card."""

from dataclasses import replace
from itertools import takewhile
from math import inf
from random import Random
from statistics import mode
from typing import NamedTuple

from solver.game.cards import PartialPile
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import PartialPosition
from solver.hidden.endings import EXACT_NODES, Ending, Expectimax, nodes_worth_trying
from solver.hidden.network_files import Network
from solver.limits import Limits, clock
from solver.players.expert import Planner
from solver.players.playing import DEFAULT_EFFORT
from solver.session.state import GameState

# Where cards of the hand stay unnamed, so many guesses at them share the expert's effort.
GUESSES = 8


class Plan(NamedTuple):
    """An ending that is searched exactly has its `chance`, and needs no expert.

    `guessed` has the card moves still to come in a plan that rests on a guess at unnamed cards.
    """

    state: GameState
    move: Move | None
    then: tuple[Move, ...]
    chance: float | None = None
    expert: Planner | None = None
    guessed: tuple[Move, ...] = ()


class Adviser:
    """For one game. It uses what the player knows, and nothing else."""

    def __init__(self, limits: Limits, network: Network) -> None:
        self.limits = limits
        self.network = network
        self._last: Plan | None = None
        self._kept: Expectimax | None = None

    def ending(self, state: GameState) -> Ending | None:
        """The search of `hint --no-peek`. One that succeeds is kept for the later moves."""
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

    def plan(self, state: GameState) -> Plan:
        if not (self._last and self._last.state is state):
            self._last = self._next_plan(state, self._last)
        return self._last

    def _next_plan(self, state: GameState, last: Plan | None) -> Plan:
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
            ending = self.ending(state)
            if ending and ending.best and (self.network.goal == "win" or ending.chance == 1):
                return Plan(state, ending.best, ending.then, ending.chance)
            chance = ending.chance if ending else None
        expert = expert or Planner(state.rules, 0, DEFAULT_EFFORT, self.network)
        move = expert.choose(_position_to_plan(state))
        return Plan(state, move, tuple(expert.intentions(state.seen.base)), chance, expert)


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

    def filled(pile: PartialPile) -> PartialPile:
        return tuple(cards.pop() if card is None else card for card in pile)

    stock, waste, unseen = filled(seen.stock), filled(seen.waste), tuple(sorted(in_reserve))
    return replace(seen, stock=stock, waste=waste, stock_any_order=(), unseen=unseen)
