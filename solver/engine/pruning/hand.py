"""The *hand*, the stock cards that can be reached at will, is played only as other cards need it.

This holds under every rule set and for every goal, since such a card loses nothing by waiting.
Playing one and using it is a macro move. With a hand there is no waste, so a state's stock position
holds the macro move's *pending follow-up* instead: 0, or one more than the card just played.
"""

from solver.engine.board.building import children, parents
from solver.engine.board.cardsets import LOW_TWINS, Cards, kinds, other_chain, twins
from solver.engine.board.state import Setup, State, cards_up
from solver.engine.switches import HAND_TWINS, LAZY_HAND
from solver.jit import inline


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
