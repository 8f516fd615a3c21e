"""When a stock card can be reached. A *moment* is pass * 64 + size of the waste."""

from solver.engine.cardsets import Cards
from solver.engine.state import Setup
from solver.engine.switches import EARLIER_MOMENT
from solver.jit import inline, popcount

NEVER = 1 << 13


@inline
def place_in_pass(setup: Setup, left: Cards, card: int, number: int) -> int:
    """The size of the waste when the card is on top of it in that pass."""
    return popcount(setup.drawn_before[number if setup.shuffled else 0, card] & left) + 1


@inline
def draws_reach(setup: Setup, waste: int, target: int, total: int) -> bool:
    """Can draws alone take the waste from one size to another?"""
    if target < waste:
        return False
    if setup.draw == 1 or target == total:
        return True
    gap = target - waste
    # A constant divisor is many times faster.
    return gap % 3 == 0 if setup.draw == 3 else gap % setup.draw == 0


@inline
def first_moment(setup: Setup, left: Cards, card: int, moment: int) -> int:
    """The first moment from `moment` on when the card is on top of the waste, or NEVER."""
    total = popcount(left)
    number, waste = moment >> 6, moment & 63
    last = setup.last_pass if setup.shuffled else min(setup.last_pass, number + 1)
    while number <= last:
        place = place_in_pass(setup, left, card, number)
        if draws_reach(setup, waste, place, total):
            return number << 6 | place
        number, waste = number + 1, 0
    return NEVER


@inline
def after_taking(setup: Setup, moment: int) -> int:
    """The moment that follows playing the top of the waste."""
    return (moment & 63) - 1 if setup.endless else moment - 1


@inline
def no_worse(setup: Setup, left: Cards, moment: int, other: int) -> bool:
    """Can all that is possible at the other moment be done at this one?"""
    if moment == other or not setup.switches & EARLIER_MOMENT:
        return moment == other
    total = popcount(left)
    number, other_number = moment >> 6, other >> 6
    if (setup.endless or number < other_number) and draws_reach(setup, 0, other & 63, total):
        return True
    if number > other_number or (number < other_number and setup.shuffled):
        return False
    return draws_reach(setup, moment & 63, other & 63, total)
