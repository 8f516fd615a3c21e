"""Cards that may go up without a choice, generalising the two tests of Blake and Gent (2026)."""

from solver.engine.board.building import parents
from solver.engine.board.cardsets import ALL, BASE_CARDS, Cards, next_up, ranks
from solver.engine.board.state import Setup, State
from solver.engine.board.stock import NEVER, first_stock_position
from solver.engine.switches import SAFE_MOVES, SAFE_STOCK
from solver.jit import inline, trailing_zeros


@inline
def safe_cards(setup: Setup, up: Cards) -> Cards:
    """Cards that can go up next, and that only other such cards could still lie on.

    It holds under every rule set and for every goal: each of them can go up wherever it would
    have been put on another, so none is ever needed as a parent.
    """
    safe = next_up(up) if setup.switches & SAFE_MOVES else 0
    if setup.from_foundations:
        # A card that comes back may carry others, so all of the lower ranks must be up.
        safe &= ranks(safe & -safe) & ~(BASE_CARDS if setup.last_on_base else 0)
    while True:
        needed = safe & parents(setup, ALL & ~(up | safe))
        if not needed:
            return safe
        safe ^= needed


@inline
def first_safe_stock_card(setup: Setup, state: State, safe: Cards) -> tuple[int, int]:
    """The stock position and the card of the first safe stock card, which no move need go past.

    Only with a draw of 1, where taking a card out never hides another.
    """
    left = state.undealt & setup.stock
    earliest, first = NEVER, 0
    cards = safe & left if setup.draw == 1 and setup.switches & SAFE_STOCK else 0
    while cards:
        card = trailing_zeros(cards)
        cards &= cards - 1
        stock_position = first_stock_position(setup, left, card, state.stock_position)
        if stock_position < earliest:
            earliest, first = stock_position, card
    return earliest, first
