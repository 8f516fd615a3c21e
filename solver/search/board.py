"""What a state's columns allow: where cards may lie, and which are uncovered."""

from solver.game.rules import ALTERNATE, SUIT
from solver.jit import inline, popcount
from solver.search.bitboard import (
    ALL,
    BASE_CARDS,
    HEIGHTS,
    LOW_TWINS,
    Cards,
    kinds,
    other_chain,
    ranks,
)
from solver.search.state import Setup, State


@inline
def one_above(setup: Setup, cards: Cards) -> Cards:
    """The same twin in the other colour, one rank up."""
    wrapped = other_chain(cards >> 48) if setup.last_on_base else 0
    return ((cards << 4) & ALL) | wrapped


@inline
def one_below(setup: Setup, cards: Cards) -> Cards:
    wrapped = other_chain(cards & BASE_CARDS) << 48 if setup.last_on_base else 0
    return (cards >> 4) | wrapped


@inline
def fitting(setup: Setup, cards: Cards) -> Cards:
    """From cards of the other colour, those of the suits that the build rule asks for."""
    if setup.build == ALTERNATE:
        return kinds(cards)
    return other_chain(cards) if setup.build == SUIT else ranks(cards)


@inline
def parents(setup: Setup, cards: Cards) -> Cards:
    """The cards that any of these may lie on."""
    return fitting(setup, one_above(setup, cards))


@inline
def children(setup: Setup, cards: Cards) -> Cards:
    """The cards that may lie on any of these."""
    return fitting(setup, one_below(setup, cards))


@inline
def count_kinds(cards: Cards) -> int:
    """How many cards of each kind are in the set, in the kind's two bits."""
    return cards - ((cards >> 1) & LOW_TWINS)


@inline
def layers(cards: Cards) -> Cards:
    """In each kind's two bits: 01 for one card of it, 11 for both."""
    return ((cards | (cards >> 1)) & LOW_TWINS) | ((cards & (cards >> 1) & LOW_TWINS) << 1)


@inline
def uncovered(setup: Setup, state: State, tableau: Cards, lying: Cards) -> Cards:
    """The cards of `tableau` that `lying` leaves uncovered, if need be by a move between twins."""
    if not setup.real_columns:
        # Each card that is not a head covers one card of the kind above it.
        return kinds(layers(tableau) & ~one_above(setup, layers(lying))) & tableau
    covered = 0
    for slot in range(4):
        twin = state.link_twin if slot & 1 else ~state.link_twin
        chain = state.link_chain if slot & 2 else ~state.link_chain
        covered |= (ranks(lying & twin & chain) & HEIGHTS) << slot
    return tableau & ~(covered << 4 | covered >> 48)


@inline
def open_cards(setup: Setup, state: State) -> Cards:
    return uncovered(setup, state, state.tableau, state.tableau & ~state.heads)


@inline
def columns_needed(setup: Setup, cards: Cards, heads: Cards, bridges: Cards) -> int:
    """The fewest columns, beside those of `heads`, that hold `cards` with the help of `bridges`.

    For alternate colours. Each card takes a parent while one is left, and so does that parent.
    """
    available, present = layers(cards | bridges), layers(cards)
    head_counts = count_kinds(heads)
    while True:
        counts = count_kinds(present) - head_counts
        lying = counts | ((counts >> 1) & LOW_TWINS)
        with_parents = present | (one_above(setup, lying) & available)
        if with_parents == present:
            return popcount(lying & ~one_below(setup, available))
        present = with_parents


@inline
def runs_needed(setup: Setup, cards: Cards, bridges: Cards) -> int:
    """`columns_needed` where no card has to be a head, and far quicker.

    Each of a height's four bits is a lane. With the other lanes filled in, adding a card carries
    up through its parents to the first gap, and there is a run for each gap that is reached.
    """
    available, starts = layers(cards | bridges), layers(cards)
    gaps = wrapped = 0
    while starts:
        for slot in range(4):
            lane = (HEIGHTS << 4 | 1) << slot
            gaps |= ((available | ~lane) + (starts & lane)) & lane & ~available
        ring = other_chain(gaps >> 52) & available if setup.last_on_base else 0
        starts, wrapped = ring & ~wrapped, ring
    return popcount(gaps) - popcount(wrapped)


@inline
def card_under(state: State, card: int) -> int:
    """With real columns, the card that this one lies on."""
    slot = (state.link_twin >> card & 1) + 2 * (state.link_chain >> card & 1)
    return ((card | 3) + 1) % 52 + slot


@inline
def lies_under(state: State, card: int, top: int) -> bool:
    """With real columns, is `card` in the column that ends in `top`?"""
    while top != card and not state.heads >> top & 1:
        top = card_under(state, top)
    return top == card
