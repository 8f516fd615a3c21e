"""The board with hidden cards, and determinizations of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import ANY_SUIT, SUIT
from solver.jit import IS_COMPILED, inline, kernel, popcount, trailing_zeros, wrapping_product

# The records that the kernels work on.
#
# A card is `height * 4 + suit`, where height is its rank above the base, and a set of cards is one
# 52-bit word. The hand is the waste from the bottom up, then the stock from the top down:
#
#     hand:  0 1 2 3 4 | 5 6 7 8 9        a draw moves the bar to the right
#                waste ^ stock            and a redeal moves it back to 0
#                    turned

Record = Any
Records = NDArray[np.void]
Cards = int

NO_CARD = -1
# Stand-ins for a card that is not known: out of sight, or just come into view from the stock or
# the reserve, or from under the waste's top card, where no loose card can be.
HIDDEN = -2
EXPOSED = -3
EXPOSED_IN_WASTE = -4

UNLIMITED = 127

CLUBS = 0x1111111111111


def record_type(fields: list[Any]) -> "np.dtype[Any]":
    """A record whose fields are attributes in plain Python too, under NUMBA_DISABLE_JIT=1."""
    if IS_COMPILED:
        return np.dtype(fields, align=True)
    # numba widens small integers before any arithmetic, but numpy would overflow.
    wide = {np.int8: np.int64, np.int16: np.int64, np.int32: np.int64}
    fields = [(name, wide.get(kind, kind), *shape) for name, kind, *shape in fields]
    return np.dtype((np.record, np.dtype(fields, align=True)))


RULES = record_type(
    [
        *((name, np.int64) for name in ("draw", "shuffled", "build", "runs", "spaces", "columns")),
        *((name, np.int64) for name in ("last_on_base", "open_stock", "from_foundations")),
        ("card_value", np.float64),  # of each card up in a loss, where a win is 1
        ("pull", np.float64),  # log-odds added for each card of progress while the stock is turned
        ("enough", np.int64),  # these two limit the search inside a rollout; see `search`
        ("margin", np.float64),
    ]
)

STATE = record_type(
    [
        ("up", np.int64),
        ("in_hand", np.int64),  # cards whose place in the hand is known
        ("loose", np.int64),  # cards known to be among the stock's hidden ones
        ("unseen", np.int64),  # cards that fill all other hidden places
        # These four belong to a state's place in a search tree.
        ("logit", np.float32),  # the network's value, as log-odds
        ("priority", np.float32),  # the same with a bonus for progress
        ("parent", np.int32),
        ("step", np.int16),
        ("hand_size", np.int8),
        ("turned", np.int8),
        ("hidden_in_hand", np.int8),
        ("redeals", np.int8),  # still to come
        ("reserve_size", np.int8),
        ("exposed", np.int8),  # some card has just come into view
        ("must_raise", np.int8),  # a card that was uncovered in order to go up
        ("came_back", np.int8),  # the last step took a card from a foundation
        ("tops", np.int8, 8),
        ("heads", np.int8, 8),  # the most buried card of each column
        ("parents", np.int8, 52),  # what each card in a column lies on
        ("reserve", np.int8, 26),
        ("hand", np.int8, 52),
    ]
)


@inline
def bit(card: int) -> Cards:
    return 1 << int(card)


@inline
def lowest(cards: Cards) -> int:
    return trailing_zeros(cards)


@inline
def next_up(state: Record) -> Cards:
    """The cards that the foundations would take."""
    up: Cards = state.up
    return (up << 4 | 15) & ~up & CLUBS * 15


@inline
def children(cards: Cards, rules: Record) -> Cards:
    """The cards that may lie on any of these."""
    lower = cards >> 4
    if rules.last_on_base:
        lower |= (cards & 15) << 48
    if rules.build == SUIT:
        return lower
    black = (lower | lower >> 2) & CLUBS
    red = (lower >> 1 | lower >> 3) & CLUBS
    return (black | red) * 15 if rules.build == ANY_SUIT else black * 10 | red * 5


@inline
def uncovered(state: Record, rules: Record) -> Cards:
    cards = 0
    for column in range(rules.columns):
        if state.tops[column] >= 0:
            cards |= bit(state.tops[column])
    return cards


@inline
def mix(word: int) -> int:
    """Scramble a word into 63 bits that look random."""
    word = wrapping_product(word ^ word >> 31 & 0x1FFFFFFFF, 0x2545F4914F6CDD1D)
    word = wrapping_product(word ^ word >> 29 & 0x7FFFFFFFF, 0x5851F42D4C957F2D)
    return (word ^ word >> 32 & 0xFFFFFFFF) & 0x7FFFFFFFFFFFFFFF


# Guesses at the hidden cards, each as likely as the truth.

# The reserve takes unseen cards from the front of `order` and the hand from the back, so a layout
# deals the same cards to the same places however the game is played. `salt` fixes the shuffles.
LAYOUT = record_type([("salt", np.int64), ("cards", np.int64), ("order", np.int8, 52)])


@kernel
def guess_layout(layout: Record, unseen: Cards, seed: int, number: int) -> None:
    """Make the layout with that number in a seed's series.

    The next reserve card matters most, so the series tries each once before any a second time.
    """
    layout.salt = mix(mix(seed) ^ number + 1)
    layout.cards = 0
    while unseen:
        layout.order[layout.cards] = lowest(unseen)
        layout.cards += 1
        unseen &= unseen - 1
    if layout.cards:
        _shuffle(layout, 0, mix(seed ^ 1))
        _swap(layout, 0, number % layout.cards)
        _shuffle(layout, 1, layout.salt)


@inline
def _shuffle(layout: Record, start: int, salt: int) -> None:
    for place in range(start, layout.cards - 1):
        _swap(layout, place, place + mix(salt ^ place + 1) % (layout.cards - place))


@inline
def _swap(layout: Record, one: int, other: int) -> None:
    layout.order[one], layout.order[other] = layout.order[other], layout.order[one]


@kernel
def reveal(state: Record, layout: Record) -> None:
    """Give each card that has come into view the face that it has in the layout."""
    state.exposed = 0
    if state.reserve_size and state.reserve[state.reserve_size - 1] == EXPOSED:
        state.reserve[state.reserve_size - 1] = _take_unseen(state, layout, 0, 1)
    if state.hidden_in_hand:
        for place in range(min(state.turned + 1, state.hand_size)):
            if state.hand[place] <= EXPOSED:
                if state.hand[place] == EXPOSED and _is_loose(state, layout, place):
                    card = _take_loose(state, layout)
                else:
                    card = _take_unseen(state, layout, layout.cards - 1, -1)
                state.hand[place] = card
                state.in_hand |= bit(card)
                state.hidden_in_hand -= 1
    if popcount(state.unseen) == 1 and state.reserve_size and state.reserve[0] == HIDDEN:
        state.reserve[0] = _take_unseen(state, layout, 0, 1)


@inline
def _take_unseen(state: Record, layout: Record, place: int, direction: int) -> int:
    while not state.unseen & bit(layout.order[place]):
        place += direction
    state.unseen ^= bit(layout.order[place])
    return int(layout.order[place])


@inline
def _is_loose(state: Record, layout: Record, place: int) -> bool:
    """Whether a stock place holds a loose card, where unseen cards may share the stock."""
    loose = popcount(state.loose)
    if loose == 0 or loose == state.hidden_in_hand:
        return loose > 0
    places = 0
    for later in range(place, state.hand_size):
        places += state.hand[later] < 0
    return mix(layout.salt ^ (state.redeals + 1 << 16 | places << 8)) % places < loose


@inline
def _take_loose(state: Record, layout: Record) -> int:
    first, least = 0, -1
    cards = state.loose
    while cards:
        key = mix(layout.salt ^ (state.redeals + 1 << 16 | lowest(cards)))
        if least < 0 or key < least:
            first, least = lowest(cards), key
        cards &= cards - 1
    state.loose ^= bit(first)
    return first
