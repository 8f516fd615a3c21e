"""The bit-packed state: what changes in a game (`State`), and what does not (`Setup`).

Both searches keep a `Progress` beside it: what they are asked, and how far they have come.
"""

import functools
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np

from solver.game.cards import DECK, Card
from solver.game.position import Position
from solver.game.referee import shuffled
from solver.game.rules import FREE_SPACES, MAX_REDEALS, MAX_RESERVE, Rules, rule_codes
from solver.game.scopes import are_redeals_ample
from solver.jit import entry_point, inline, popcount
from solver.search.bitboard import ALL, BASE_CARDS, LOW_TWINS, Cards
from solver.search.switches import (
    AMPLE_REDEALS,
    CANONICAL_FORM,
    HAND_TWINS,
    RELAXATION,
    TWINS,
    proved_switches,
)
from solver.structs import Int64s, RuleCodes, fill, struct_type

PASSES = 128  # that a stock position has room for


class State(NamedTuple):
    """A position. A card that is in neither `tableau` nor `undealt` is up."""

    tableau: Cards
    heads: Cards  # the most buried card of each column
    undealt: Cards  # the reserve, the stock and the waste
    stock_position: int  # pass * 64 + size of the waste
    # With real columns, two bit planes say which card of the next height each card lies on.
    link_twin: Cards
    link_chain: Cards


class Setup(RuleCodes):
    """The rules and the order of the hidden cards. Passes count from the one in progress."""

    real_columns: int
    steady_pass: int  # the first from which the draw is always `draw`
    last_pass: int
    waits_until: int  # the last pass in which a card that has shown before may be worth taking
    endless: int  # no limit on redeals can be reached
    shuffled: int
    switches: int
    fired: int  # the shortcuts that have cut something
    order_seed: int  # of the search that is running; 0 for the usual order of moves
    hand: Cards  # stock cards that can be reached at will
    stock: Cards  # the other stock cards
    hand_twins: Cards  # pairs that start at will, if twins are interchangeable
    reserve_cards: Cards
    draw_steps: Annotated[Int64s, PASSES]  # by pass, a bit at each multiple of its draw
    reserve: Annotated[Int64s, MAX_RESERVE + 1]  # the top card, as a set, by how many are left
    order: Annotated[Int64s, (MAX_REDEALS + 1, 52)]  # by pass, each card as a set, in turn
    drawn_before: Annotated[Int64s, (MAX_REDEALS + 1, 52)]  # by pass and card


SETUP = struct_type(Setup)
StoredState = Annotated[Int64s, len(State._fields)]  # as a field of a record


@inline
def state_of(words: Int64s) -> State:
    return State(words[0], words[1], words[2], words[3], words[4], words[5])


@inline
def store_state(words: Int64s, state: State) -> None:
    words[0], words[1], words[2], words[3], words[4], words[5] = state


@inline
def cards_up(state: State) -> Cards:
    return ALL & ~(state.tableau | state.undealt)


@inline
def returnable(setup: Setup, state: State) -> Cards:
    """The cards that could come back from the foundations, once those above them have."""
    return cards_up(state) & ~BASE_CARDS if setup.from_foundations else 0


@inline
def reserve_top(setup: Setup, state: State) -> Cards:
    return int(setup.reserve[popcount(state.undealt & setup.reserve_cards)])


@inline
def spaces_are_open(setup: Setup, state: State) -> bool:
    """May a card other than the reserve's top take a space?"""
    return setup.spaces == FREE_SPACES or not state.undealt & setup.reserve_cards


# Packing a plain position and its rules.


def _number(card: Card, base: int) -> int:
    height = (card.rank - base) % 13
    return height * 4 + ((card ^ height) & 1) * 2 + (card.suit >> 1)


# By base rank: the engine's number for each card, and the card for each number.
NUMBERS = [[_number(card, base) for card in DECK] for base in range(13)]
CARDS = [sorted(DECK, key=numbers.__getitem__) for numbers in NUMBERS]
_BITS = [[1 << number for number in numbers] for numbers in NUMBERS]
_NUMBER_TABLES = [bytes(numbers).ljust(256) for numbers in NUMBERS]


@functools.lru_cache(maxsize=256)
def _draw_steps(draws: tuple[int, ...]) -> Int64s:
    steps = [sum(1 << size for size in range(0, 52, draw)) for draw in draws]
    return np.array(steps + steps[-1:] * (PASSES - len(steps)), np.int64)


class Packed(NamedTuple):
    setups: Any  # an array of one `Setup`, and a second if the relaxation has its own
    state: State
    switches: int  # those that are wanted, and proved for the rules
    real_columns: bool
    draws: tuple[int, ...]  # from the pass in progress to the steady one
    endless: bool
    at_will: bool  # every stock card can be reached at any time
    passes_open: int  # how many passes a card may be worth waiting for

    @property
    def fired(self) -> int:
        """The shortcuts that have cut something."""
        return int(self.setups["fired"][0] | self.setups["fired"][-1] & RELAXATION)

    @property
    def max_moves(self) -> int:
        """That one position can have: a card can go up, to a space or onto four others."""
        return 52 * 6 * self.passes_open


@entry_point
def write_order(setups: Any, number: int, cards: bytes) -> None:
    """The stock's cards as that pass draws them."""
    setup: Setup = setups[0]
    earlier = 0
    setup.drawn_before[number] = 0
    for place in range(len(cards)):
        card = int(cards[place])
        setup.order[number, place], setup.drawn_before[number, card] = 1 << card, earlier
        earlier |= 1 << card


def pack(position: Position, rules: Rules, switches: int) -> Packed:
    switches &= proved_switches(rules)
    numbers, bit = NUMBERS[position.base], _BITS[position.base].__getitem__
    cards = [*position.waste, *position.stock[::-1]]
    reserve = list(map(bit, position.reserve))
    stock = sum(map(bit, cards))

    real_columns, fired = not switches & TWINS, switches & TWINS
    if switches & AMPLE_REDEALS and are_redeals_ample(position, rules):
        fired |= AMPLE_REDEALS
        rules = replace(rules, redeals="unlimited")
    at_will = rules.stock_at_will
    draws = rules.draws[-1:] if at_will else rules.draws_after(position.redeals_used)
    steady_pass = len(draws) - 1
    last_pass, endless = steady_pass + 1, True
    if rules.redeals != "unlimited":
        last_pass, endless = rules.redeals - position.redeals_used, False
    reorders = rules.redeal_order == "shuffled" and not at_will
    # Draws of 1 lead on to any stock position, and in kept order all steady passes are alike.
    waits_until = steady_pass - 1 if draws[-1] == 1 else last_pass if reorders else steady_pass
    hand = stock if at_will else 0
    pairs = (hand & hand >> 1 & LOW_TWINS) * 3

    setups = np.empty(1, SETUP)
    fill(
        setups,
        **{**rule_codes(rules), "draw": draws[-1]},
        real_columns=real_columns,
        steady_pass=steady_pass,
        last_pass=last_pass,
        waits_until=waits_until,
        endless=endless,
        shuffled=reorders,
        switches=switches,
        fired=fired,
        order_seed=0,
        hand=hand,
        stock=stock - hand,
        hand_twins=pairs if switches & HAND_TWINS and not real_columns else 0,
        reserve_cards=sum(reserve),
    )
    setups["draw_steps"] = _draw_steps(draws)
    setups["reserve"][0, : len(reserve) + 1] = [0, *reserve]
    orders = [cards] + [
        shuffled(cards, position.shuffle_seed, position.redeals_used + number)
        for number in range(1, last_pass + 1 if reorders else 1)
    ]
    for number, order in enumerate(orders):
        write_order(setups, number, bytes(order).translate(_NUMBER_TABLES[position.base]))

    tableau = heads = link_twin = link_chain = 0
    for column in position.columns:
        tableau += sum(map(bit, column))
        heads += sum(map(bit, column[:1]))
        for parent, card in pairwise(column) if real_columns else ():
            link_twin |= bit(card) * (numbers[parent] & 1)
            link_chain |= bit(card) * (numbers[parent] >> 1 & 1)
    stock_position = 0 if at_will else len(position.waste)
    state = State(tableau, heads, stock + sum(reserve), stock_position, link_twin, link_chain)
    passes_open = max(waits_until, 0) + 1
    # Where a changing draw ends at 1, the relaxation is the same game with any run free to move.
    ends_singly = len(rules.draws) > 1 and draws[-1] == 1 and not endless
    if switches & RELAXATION and ends_singly and rules.runs != "any" and not rules.from_foundations:
        free = pack(position, replace(rules, runs="any"), switches | TWINS | CANONICAL_FORM)
        setups = np.concatenate([setups, free.setups])
    return Packed(setups, state, switches, real_columns, draws, endless, at_will, passes_open)


PAUSED, FOUND, EXHAUSTED, TABLE_FULL, STACK_FULL = range(5)


class Progress:
    """The start of either search's record."""

    goal: int  # positions that cannot get this many cards up are cut
    incumbent: int  # the search returns FOUND at each score above this
    node_limit: int
    nodes: int
    score: int  # of the latest real position
    reserve_played: int  # the most cards that any real position has taken from the reserve
    moves_end: int


@inline
def count_node(setup: Setup, progress: Progress, state: State) -> bool:
    """Note a new position of the real game. True if it beats the incumbent."""
    progress.nodes += 1
    played = popcount(setup.reserve_cards & ~state.undealt)
    progress.reserve_played = max(progress.reserve_played, played)
    progress.score = popcount(cards_up(state))
    return progress.score > progress.incumbent
