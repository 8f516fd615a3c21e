"""The bit-packed state: what changes in a game (`State`), what does not (`Setup`), and moves."""

from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.game.cards import DECK, Card
from solver.game.position import Position
from solver.game.referee import shuffled
from solver.game.rules import FREE_SPACES, MAX_DRAW, MAX_REDEALS, MAX_RESERVE, Rules, rule_codes
from solver.game.scopes import are_redeals_ample
from solver.jit import accessor, entry_point, inline, popcount
from solver.search.bitboard import ALL, BASE_CARDS, LOW_TWINS, Cards
from solver.search.switches import AMPLE_REDEALS, HAND_TWINS, TWINS, proved_switches
from solver.structs import Int64s, RuleCodes, fill, struct_type

Words = NDArray[np.int64]

# A move is card | place << 6 | stock position << 12, where a place below 52 is the card to lie on.
UP = 52
SPACE = 53
JOIN = 54  # onto either card of the kind above
NO_MOVE = -1

# Why a search's kernel has returned.
PAUSED, FOUND, EXHAUSTED, TABLE_FULL, STACK_FULL = range(5)


class State(NamedTuple):
    """A position. A card that is in neither `tableau` nor `undealt` is up."""

    tableau: Cards
    heads: Cards  # the most buried card of each column
    undealt: Cards  # the reserve, the stock and the waste
    stock_position: int  # pass * 64 + size of the waste
    # With real columns, two bit planes say which card of the next height each card lies on.
    link_twin: Cards
    link_chain: Cards


class StoredState:
    """A `State` at the start of a larger record."""

    tableau: Cards
    heads: Cards
    undealt: Cards
    stock_position: int
    link_twin: Cards
    link_chain: Cards


class Setup(RuleCodes):
    """The rules and the order of the hidden cards. Passes count from the one in progress."""

    real_columns: int
    draw_steps: int  # a bit at each multiple of the draw
    last_pass: int
    endless: int  # no limit on redeals can be reached
    shuffled: int
    switches: int
    fired: int  # the shortcuts that have cut something
    order_seed: int  # of the search that is running; 0 for the usual order of moves
    hand: Cards  # stock cards that can be reached at will
    stock: Cards  # the other stock cards
    hand_twins: Cards  # pairs that start at will, if twins are interchangeable
    reserve_cards: Cards
    reserve: Annotated[Int64s, MAX_RESERVE + 1]  # the top card, as a set, by how many are left
    order: Annotated[Int64s, (MAX_REDEALS + 1, 52)]  # by pass, each card as a set, in turn
    drawn_before: Annotated[Int64s, (MAX_REDEALS + 1, 52)]  # by pass and card


class Progress:
    """The start of either search's record: what it is asked, and how far it has come."""

    goal: int  # positions that cannot get this many cards up are cut
    incumbent: int  # the search returns FOUND at each score above this
    node_limit: int
    nodes: int
    score: int  # of the latest real position
    reserve_played: int  # the most cards that any real position has taken from the reserve
    moves_end: int


SETUP = struct_type(Setup)


@inline
def encode(card: int, place: int, stock_position: int) -> int:
    return card | place << 6 | stock_position << 12


@accessor
def card_of(move: int) -> int:
    return move & 63


@accessor
def place_of(move: int) -> int:
    return move >> 6 & 63


@accessor
def stock_position_of(move: int) -> int:
    return move >> 12 & 0x1FFF


@inline
def at_pass(number: int, waste: int) -> int:
    """The stock position in that pass at which the waste has that size."""
    return number << 6 | waste


@accessor
def pass_of(stock_position: int) -> int:
    return stock_position >> 6


@inline
def waste_of(stock_position: int) -> int:
    return stock_position & 63


@inline
def state_of(at: StoredState) -> State:
    return State(at.tableau, at.heads, at.undealt, at.stock_position, at.link_twin, at.link_chain)


@inline
def store_state(at: StoredState, state: State) -> None:
    at.tableau, at.heads, at.undealt, at.stock_position, at.link_twin, at.link_chain = state


@inline
def cards_up(state: State) -> Cards:
    return ALL & ~(state.tableau | state.undealt)


@inline
def count_node(setup: Setup, progress: Progress, state: State) -> bool:
    """Note a new position of the real game. True if it beats the incumbent."""
    progress.nodes += 1
    played = popcount(setup.reserve_cards & ~state.undealt)
    progress.reserve_played = max(progress.reserve_played, played)
    progress.score = popcount(cards_up(state))
    return progress.score > progress.incumbent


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
_DRAW_STEPS = {n: sum(1 << size for size in range(0, 52, n)) for n in range(1, MAX_DRAW + 1)}


class Packed(NamedTuple):
    setups: Any  # an array of one `Setup`
    state: State
    switches: int  # those that are wanted, and proved for the rules
    real_columns: bool
    endless: bool
    at_will: bool  # every stock card can be reached at any time
    passes_open: int  # how many passes a card may be worth waiting for

    @property
    def fired(self) -> int:
        """The shortcuts that have cut something."""
        return int(self.setups["fired"][0])

    @property
    def max_moves(self) -> int:
        """That one position can have: a card can go up, to a space or onto four others."""
        return 52 * 6 * self.passes_open


@entry_point
def write_order(setups: Any, number: int, cards: bytes) -> None:
    """The stock's cards as that pass draws them."""
    setup: Setup = setups[0]
    earlier = 0
    for card in range(52):
        setup.drawn_before[number, card] = 0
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
    last_pass, endless, at_will = 1, True, rules.stock_at_will
    if rules.redeals != "unlimited":
        last_pass, endless = rules.redeals - position.redeals_used, False
    reorders = rules.redeal_order == "shuffled" and not at_will
    hand = stock if at_will else 0
    pairs = (hand & hand >> 1 & LOW_TWINS) * 3

    setups = np.empty(1, SETUP)
    fill(
        setups,
        **rule_codes(rules),
        real_columns=real_columns,
        draw_steps=_DRAW_STEPS[rules.draw],
        last_pass=last_pass,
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
    passes_open = last_pass + 1 if reorders and rules.draw > 1 else 1
    return Packed(setups, state, switches, real_columns, endless, at_will, passes_open)
