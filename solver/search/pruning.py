"""Moves that need no choice: cards that go up safely, and hand cards that can wait."""

from solver.jit import inline, trailing_zeros
from solver.search.bitboard import (
    ALL,
    BASE_CARDS,
    LOW_TWINS,
    Cards,
    kinds,
    next_up,
    other_chain,
    ranks,
    twins,
)
from solver.search.board import children, parents
from solver.search.state import Setup, State, cards_up
from solver.search.stock import NEVER, at_pass, first_stock_position
from solver.search.switches import HAND_TWINS, LAZY_HAND, SAFE_MOVES, SAFE_STOCK

# Cards that may go up without a choice, generalising the two tests of Blake and Gent (2026).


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

    Only in the passes from which the draw stays 1, where taking a card out never hides another.
    """
    left = state.undealt & setup.stock
    earliest, first, start = NEVER, 0, max(state.stock_position, at_pass(setup.steady_pass, 0))
    cards = safe & left if setup.draw == 1 and setup.switches & SAFE_STOCK else 0
    while cards:
        card = trailing_zeros(cards)
        cards &= cards - 1
        stock_position = first_stock_position(setup, left, card, start)
        if stock_position < earliest:
            earliest, first = stock_position, card
    return earliest, first


# The *hand*, the stock cards that can be reached at will, is played only as other cards need it.
#
# This holds under every rule set and for every goal, since such a card loses nothing by waiting.
# Playing one and using it is a macro move. With a hand there is no waste, so a state's stock
# position holds the *pending follow-up* instead: 0, or one more than the card just played.


@inline
def undecided_twins(setup: Setup, state: State) -> Cards:
    """Pairs from the hand of which one has been placed. Which one is settled when one goes up."""
    return kinds(state.tableau) & kinds(state.undealt) & setup.hand_twins


@inline
def unnamed_twins(setup: Setup, state: State) -> Cards:
    """Pairs from the hand, neither of them up, whose two places differ: either may be in either.

    Beside the undecided pairs, these are those of which one is a head and the other lies.
    """
    one_head = kinds(state.heads) & kinds(state.tableau & ~state.heads) & setup.hand_twins
    return undecided_twins(setup, state) | one_head


@inline
def bridges(setup: Setup, state: State, movers: Cards, covered: Cards) -> Cards:
    """The cards at will that lead down to a card that could move, or to a covered card's twin."""
    hand = state.undealt & setup.hand
    if hand & twins(hand) & setup.hand_twins:
        hand &= ~((hand & setup.hand_twins & LOW_TWINS) << 1)
        setup.fired |= HAND_TWINS
    if not hand or not setup.switches & LAZY_HAND:
        return hand
    useful = added = hand & (parents(setup, movers) | twins(covered))
    while added:
        added = hand & parents(setup, added) & ~useful
        useful |= added
    if useful != hand:
        setup.fired |= LAZY_HAND
    return useful


@inline
def pending_after(setup: Setup, state: State, card: int) -> int:
    hand = state.undealt & setup.hand & ~undecided_twins(setup, state)
    return card + 1 if hand >> card & 1 and setup.switches & LAZY_HAND else 0


@inline
def follow_ups(
    setup: Setup, state: State, raises: Cards, joins: Cards, fills: Cards
) -> tuple[Cards, Cards, Cards]:
    """Of the cards that may go up, join and fill, those that make use of the last one played."""
    played = 1 << (state.stock_position - 1)
    if played & cards_up(state):
        next_in_suit = raises & other_chain(played) << 4 & ~undecided_twins(setup, state)
        return (next_in_suit, 0, 0) if next_in_suit else (raises, joins, fills)
    return raises & twins(played), joins & children(setup, played), 0
