"""When a stock card can be reached. A *stock position* is pass * 64 + size of the waste."""

from solver.engine.board.cardsets import Cards
from solver.engine.board.state import Setup, at_pass, pass_of, waste_of
from solver.engine.switches import STOCK_DOMINANCE
from solver.jit import inline, popcount

NEVER = 1 << 13  # later than any stock position


@inline
def place_in_pass(setup: Setup, left: Cards, card: int, number: int) -> int:
    """The size of the waste when the card is on top of it in that pass."""
    return popcount(setup.drawn_before[number if setup.shuffled else 0, card] & left) + 1


@inline
def sizes_in_reach(setup: Setup, waste: int, total: int) -> int:
    """As bits, the sizes that draws alone can give a waste of this size."""
    return setup.draw_steps << waste | 1 << total


@inline
def first_stock_position(setup: Setup, left: Cards, card: int, stock_position: int) -> int:
    """The first stock position from this one on that shows the card, or NEVER."""
    total = popcount(left)
    number = pass_of(stock_position)
    place = place_in_pass(setup, left, card, number)
    now = sizes_in_reach(setup, waste_of(stock_position), total) >> place & 1
    if setup.shuffled:
        while not now and number < setup.last_pass:
            number += 1
            place = place_in_pass(setup, left, card, number)
            now = sizes_in_reach(setup, 0, total) >> place & 1
        return at_pass(number, place) if now else NEVER
    # Written without branches: which way these go cannot be predicted.
    later = sizes_in_reach(setup, 0, total) >> place & (number < setup.last_pass)
    return at_pass(number + 1 - now, place) if now | later else NEVER


@inline
def after_taking(setup: Setup, stock_position: int) -> int:
    """The stock position that follows playing the top of the waste."""
    return waste_of(stock_position) - 1 if setup.endless else stock_position - 1


@inline
def dominates(setup: Setup, left: Cards, stock_position: int, other: int) -> bool:
    """Can all that is possible at the other stock position be done at this one?"""
    if stock_position == other or not setup.switches & STOCK_DOMINANCE:
        return stock_position == other
    if setup.hand:
        return stock_position == 0  # no follow-up is pending
    total = popcount(left)
    number, other_number, waste = pass_of(stock_position), pass_of(other), waste_of(other)
    if (setup.endless or number < other_number) and sizes_in_reach(setup, 0, total) >> waste & 1:
        return True
    if number > other_number or (number < other_number and setup.shuffled):
        return False
    return sizes_in_reach(setup, waste_of(stock_position), total) >> waste & 1 != 0
