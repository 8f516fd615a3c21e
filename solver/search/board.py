"""What a state allows: where cards may lie, which are uncovered, and when a stock card shows."""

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
from solver.search.state import PASSES, Setup, State, at_pass, pass_of, waste_of
from solver.search.switches import STOCK_DOMINANCE

NEVER = 1 << 13  # later than any stock position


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


# When a stock card can be reached. A *stock position* is pass * 64 + size of the waste.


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
