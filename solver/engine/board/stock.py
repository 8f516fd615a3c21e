"""When a stock card can be reached. A *moment* is pass * 64 + size of the waste."""

from solver.engine.board.cardsets import Cards
from solver.engine.board.state import Setup
from solver.engine.switches import EARLIER_MOMENT
from solver.jit import inline, popcount

NEVER = 1 << 13  # later than any moment


@inline
def place_in_pass(setup: Setup, left: Cards, card: int, number: int) -> int:
    """The size of the waste when the card is on top of it in that pass."""
    return popcount(setup.drawn_before[number if setup.shuffled else 0, card] & left) + 1


@inline
def sizes_in_reach(setup: Setup, waste: int, total: int) -> int:
    """As bits, the sizes that draws alone can give a waste of this size."""
    return setup.strides << waste | 1 << total


@inline
def first_moment(setup: Setup, left: Cards, card: int, moment: int) -> int:
    """The first moment from `moment` on when the card is on top of the waste, or NEVER."""
    total = popcount(left)
    number = moment >> 6
    place = place_in_pass(setup, left, card, number)
    now = sizes_in_reach(setup, moment & 63, total) >> place & 1
    if setup.shuffled:
        while not now and number < setup.last_pass:
            number += 1
            place = place_in_pass(setup, left, card, number)
            now = sizes_in_reach(setup, 0, total) >> place & 1
        return number << 6 | place if now else NEVER
    # Written without branches: which way these go cannot be predicted.
    later = sizes_in_reach(setup, 0, total) >> place & (number < setup.last_pass)
    return (number + 1 - now) << 6 | place if now | later else NEVER


@inline
def after_taking(setup: Setup, moment: int) -> int:
    """The moment that follows playing the top of the waste."""
    return (moment & 63) - 1 if setup.endless else moment - 1


@inline
def no_worse(setup: Setup, left: Cards, moment: int, other: int) -> bool:
    """Can all that is possible at the other moment be done at this one?"""
    if moment == other or not setup.switches & EARLIER_MOMENT:
        return moment == other
    if setup.hand:
        return moment == 0  # no errand
    total = popcount(left)
    number, other_number, waste = moment >> 6, other >> 6, other & 63
    if (setup.endless or number < other_number) and sizes_in_reach(setup, 0, total) >> waste & 1:
        return True
    if number > other_number or (number < other_number and setup.shuffled):
        return False
    return sizes_in_reach(setup, moment & 63, total) >> waste & 1 != 0
