"""All that a player knows, and how a move or a card coming into view changes it.

A card is `height * 4 + suit`, where height is its rank above the base, and a set of cards is one
52-bit word. The hand is the waste from the bottom up, then the stock from the top down:

    hand:  0 1 2 3 4 | 5 6 7 8 9        a draw moves the bar to the right
               waste ^ stock            and a redeal moves it back to 0
                   turned

A stock at will has no order. It is the set `in_hand`, and `hand_size` more cards to look at.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import ANY_SUIT, SUIT
from solver.jit import inline, kernel, popcount

Record = Any
Records = NDArray[np.void]
Cards = int

NO_CARD = -1
HIDDEN = -2
UNLIMITED = 127
CLUBS = 0x1111111111111
ALL_CARDS = CLUBS * 15

# A move is `card * 16 + target`, where the target is a column from 0 or UP. TURN is one draw, or
# a redeal if the stock is empty.
UP = 8
TURN = 52 * 16

# Where a card has come into view.
NOWHERE, ON_RESERVE, ON_WASTE, ON_STOCK, IN_HAND = range(5)


def struct(numbers: str, *others: Any) -> "np.dtype[Any]":
    """Whole numbers by name, then other fields. They are attributes without the compiler too."""
    fields = [(name, np.int64) for name in numbers.split()]
    return np.dtype((np.record, np.dtype([*fields, *others], align=True)))


# The last five are the shortcuts, each on only where it holds.
RULES = struct(
    "draw shuffled at_will build runs spaces last_on_base open_stock from_foundations columns "
    "forced_fill safe_moves lazy_hand twins traps"
)
STATE = struct(
    # `loose` cards are known to be among the stock's hidden ones, and `unseen` fill all other
    # hidden places. `heads` are the columns' most buried cards. `redeals` are still to come.
    "up tableau heads in_hand loose unseen hand_size turned to_draw redeals reserve_size "
    # The next move must build on `placed`, or be `follow_up`, or lead to `goal` going up.
    "placed follow_up goal "
    # In a search: the state's entry in the table, and the first step on the way to it.
    "entry first",
    ("tops", np.int8, 8),
    ("parents", np.int8, 52),
    ("column_of", np.int8, 52),
    ("reserve", np.int8, 26),
    ("hand", np.int8, 52),
)


@inline
def bit(card: int) -> Cards:
    """The set of one card, or the empty set for NO_CARD or HIDDEN."""
    return 1 << card if card >= 0 else 0


@inline
def next_up(state: Record) -> Cards:
    up: Cards = state.up
    return (up << 4 | 15) & ~up & ALL_CARDS


@kernel
def children(cards: Cards, rules: Record) -> Cards:
    """The cards that may lie on any of these."""
    return _fitting_suits(cards >> 4 | (cards & 15 * rules.last_on_base) << 48, rules)


@kernel
def parents(cards: Cards, rules: Record) -> Cards:
    """The cards that any of these may lie on."""
    return _fitting_suits(cards << 4 & ALL_CARDS | cards >> 48 & 15 * rules.last_on_base, rules)


@inline
def _fitting_suits(cards: Cards, rules: Record) -> Cards:
    if rules.build == SUIT:
        return cards
    black = (cards | cards >> 2) & CLUBS
    red = (cards >> 1 | cards >> 3) & CLUBS
    return (black | red) * 15 if rules.build == ANY_SUIT else black * 10 | red * 5


@inline
def reserve_top(state: Record) -> int:
    return int(state.reserve[state.reserve_size - 1]) if state.reserve_size else NO_CARD


@inline
def waste_top(state: Record) -> int:
    return int(state.hand[state.turned - 1]) if state.turned else NO_CARD


@inline
def stock_top(state: Record) -> int:
    return int(state.hand[state.turned]) if state.turned < state.hand_size else NO_CARD


@kernel
def take_move(state: Record, rules: Record, move: int) -> None:
    if move == TURN:
        _turn(state, rules)
        return
    card, target = move >> 4, move & 15
    top = card
    if state.tableau & bit(card):
        top = state.tops[state.column_of[card]]
        state.tops[state.column_of[card]] = state.parents[card]
    elif state.in_hand & bit(card):
        _take_from_hand(state, rules, card)
    elif state.up & bit(card):
        state.up ^= bit(card)
    else:
        state.reserve_size -= 1
    state.heads &= ~bit(card)
    if target == UP:
        state.up |= bit(card)
        state.tableau &= ~bit(card)
        return
    state.tableau |= bit(card)
    state.parents[card] = state.tops[target]
    if state.tops[target] < 0:
        state.heads |= bit(card)
    state.tops[target] = top
    while top != state.parents[card]:
        state.column_of[top] = target
        top = state.parents[top]


@inline
def _take_from_hand(state: Record, rules: Record, card: int) -> None:
    state.in_hand ^= bit(card)
    if rules.at_will:
        return
    if waste_top(state) == card:
        state.turned -= 1
    state.hand_size -= 1
    for place in range(state.turned, state.hand_size):
        state.hand[place] = state.hand[place + 1]


@inline
def _turn(state: Record, rules: Record) -> None:
    if rules.at_will:
        return
    if state.turned < state.hand_size:
        state.to_draw = min(rules.draw, state.hand_size - state.turned)
        _draw_on(state)
        return
    state.turned = 0
    if state.redeals != UNLIMITED:
        state.redeals -= 1
    if rules.shuffled:
        state.loose = state.in_hand
        state.in_hand = 0
        for place in range(state.hand_size):
            state.hand[place] = HIDDEN


@kernel
def _draw_on(state: Record) -> None:
    """A draw pauses at each hidden card, until `reveal` has named it."""
    while state.to_draw and stock_top(state) != HIDDEN:
        state.to_draw -= 1
        state.turned += 1


@kernel
def in_view(state: Record, rules: Record) -> int:
    """Where a card must be looked at before the next move."""
    if reserve_top(state) == HIDDEN:
        return ON_RESERVE
    if rules.at_will:
        return IN_HAND if state.hand_size else NOWHERE
    if (state.to_draw or rules.open_stock) and stock_top(state) == HIDDEN:
        return ON_STOCK
    return ON_WASTE if waste_top(state) == HIDDEN else NOWHERE


@kernel
def likelihood(state: Record, where: int, card: int) -> float:
    """The chance that the card in view is this one."""
    if where != ON_STOCK:
        return 1 / popcount(state.unseen) if state.unseen & bit(card) else 0.0
    places = 0
    for place in range(state.turned, state.hand_size):
        places += int(state.hand[place] == HIDDEN)
    if state.loose & bit(card):
        return 1 / places
    return (places - popcount(state.loose)) / places / popcount(state.unseen)


@kernel
def reveal(state: Record, where: int, card: int) -> None:
    state.unseen &= ~bit(card)
    state.loose &= ~bit(card)
    if where == ON_RESERVE:
        state.reserve[state.reserve_size - 1] = card
        return
    state.in_hand |= bit(card)
    if where == IN_HAND:
        state.hand_size -= 1
    else:
        state.hand[state.turned - int(where == ON_WASTE)] = card
        _draw_on(state)
