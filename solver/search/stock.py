"""When a stock card can be reached. A *stock position* is pass * 64 + size of the waste."""

from solver.jit import accessor, inline, popcount
from solver.search.bitboard import Cards
from solver.search.state import PASSES, Setup
from solver.search.switches import STOCK_DOMINANCE

NEVER = 1 << 13  # later than any stock position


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
def place_in_pass(setup: Setup, left: Cards, card: int, number: int) -> int:
    """The size of the waste when the card is on top of it in that pass."""
    return popcount(setup.drawn_before[number if setup.shuffled else 0, card] & left) + 1


@inline
def draw_steps(setup: Setup, number: int) -> int:
    # The mask spares numba its test for an index from the end.
    return int(setup.draw_steps[number & PASSES - 1])


@inline
def sizes_in_reach(setup: Setup, number: int, waste: int, total: int) -> int:
    """As bits, the sizes that draws alone can give a waste of this size in that pass."""
    return draw_steps(setup, number) << waste | 1 << total


@inline
def first_stock_position(setup: Setup, left: Cards, card: int, stock_position: int) -> int:
    """The first stock position from this one on that shows the card, or NEVER."""
    total = popcount(left)
    number = pass_of(stock_position)
    place = place_in_pass(setup, left, card, number)
    now = sizes_in_reach(setup, number, waste_of(stock_position), total) >> place & 1
    if setup.shuffled | setup.steady_pass:
        while not now and number < setup.last_pass:
            number += 1
            place = place_in_pass(setup, left, card, number)
            now = sizes_in_reach(setup, number, 0, total) >> place & 1
        return at_pass(number, place) if now else NEVER
    # Written without branches: which way these go cannot be predicted.
    later = sizes_in_reach(setup, number, 0, total) >> place & (number < setup.last_pass)
    return at_pass(number + 1 - now, place) if now | later else NEVER


@inline
def after_taking(setup: Setup, stock_position: int) -> int:
    """The stock position that follows playing the top of the waste."""
    if setup.endless:
        number = min(pass_of(stock_position), setup.steady_pass)
        stock_position = at_pass(number, waste_of(stock_position))
    return stock_position - 1


@inline
def dominates(setup: Setup, left: Cards, stock_position: int, other: int) -> bool:
    """Can all that is possible at the other stock position be done at this one?"""
    if stock_position == other or not setup.switches & STOCK_DOMINANCE:
        return stock_position == other
    if setup.hand:
        return stock_position == 0  # no follow-up is pending
    total = popcount(left)
    number, other_number, waste = pass_of(stock_position), pass_of(other), waste_of(other)
    comes_afresh = number < other_number or (setup.endless and other_number == setup.steady_pass)
    if comes_afresh and sizes_in_reach(setup, other_number, 0, total) >> waste & 1:
        return True
    is_unlike_later = setup.shuffled or number < setup.steady_pass
    if number > other_number or (number < other_number and is_unlike_later):
        return False
    return sizes_in_reach(setup, number, waste_of(stock_position), total) >> waste & 1 != 0
