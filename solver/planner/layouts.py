"""Guesses at the hidden cards, each as likely as the truth."""

import numpy as np

from solver.jit import inline, kernel, popcount
from solver.planner.state import (
    EXPOSED,
    HIDDEN,
    Cards,
    Record,
    bit,
    lowest,
    mix,
    record_type,
)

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
