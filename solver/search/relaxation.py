"""The relaxation: all but the first few stock cards are in the *hand*, to be played at will.

A card at will is never placed. It bridges a gap for as long as some card needs it to, and goes
up only with the next card of its suit. Whatever a real line reaches this game reaches too, in
far fewer positions, so a loss here is a real loss. It is for alternate colours, and it keeps
stock cards out of the hand only where redeals keep their order.
"""

from solver.jit import inline, kernel, popcount, trailing_zeros
from solver.search.bitboard import Cards, next_up, suit_of
from solver.search.board import children, columns_needed
from solver.search.move_generation import (
    JOIN,
    UP,
    add_move,
    decode,
    encode,
    fewest_heads,
    joins_are_reversible,
    priority,
)
from solver.search.pruning import safe_cards
from solver.search.state import Setup, State, cards_up, reserve_top, returnable, spaces_are_open
from solver.search.stock import (
    NEVER,
    after_taking,
    at_pass,
    first_stock_position,
    pass_of,
    waste_of,
)
from solver.structs import Int64s


@inline
def hand_beyond(setup: Setup, prefix: int) -> Cards:
    """The stock cards other than the first `prefix` of them."""
    if prefix == 0:
        return setup.stock | setup.hand
    return setup.stock & ~int(setup.drawn_before[0, trailing_zeros(setup.order[0, prefix])])


@inline
def relax(setup: Setup, state: State, hand: Cards) -> State:
    """The same position, with these cards at will even if they have been placed."""
    kept = popcount(state.undealt & setup.stock & ~hand)
    number, waste = pass_of(state.stock_position), waste_of(state.stock_position)
    stock_position = at_pass(number, min(waste, kept)) if kept else 0
    lifted = state.tableau & hand
    return State(state.tableau ^ lifted, state.heads, state.undealt | lifted, stock_position, 0, 0)


@inline
def up_with_hand(state: State, hand: Cards) -> Cards:
    """The cards that are up, and those at will that could follow at once."""
    up = cards_up(state)
    while next_up(up) & hand:
        up |= next_up(up) & hand
    return up


@inline
def play(setup: Setup, state: State, hand: Cards, move: int) -> State:
    number, place, played_at = decode(move)
    card = 1 << number
    tableau, undealt = state.tableau | card, state.undealt & ~card
    if place == UP:
        tableau ^= card
        undealt &= ~(hand & suit_of(number) & (card - 1))
    stock_position = state.stock_position
    if card & state.undealt & setup.stock:
        stock_position = after_taking(setup, played_at)
    return State(tableau, state.heads & ~card, undealt, stock_position, 0, 0)


@inline
def settle(setup: Setup, state: State, hand: Cards) -> State:
    """Fill spaces from the reserve and raise safe cards. Once spaces are open, forget heads."""
    while True:
        tableau, heads, undealt, stock_position, _, _ = state
        top = reserve_top(setup, state)
        if spaces_are_open(setup, state):
            heads = 0
        elif popcount(heads) < setup.columns:
            state = State(tableau | top, heads | top, undealt ^ top, stock_position, 0, 0)
            continue
        safe = safe_cards(setup, cards_up(state)) & (tableau | top | hand)
        state = State(tableau & ~safe, heads & ~safe, undealt & ~safe, stock_position, 0, 0)
        if not safe:
            return state


@inline
def bridging(setup: Setup, state: State, hand: Cards) -> Cards:
    """A card that may come back from its foundation bridges a gap as one at will does."""
    return state.undealt & hand | returnable(setup, state)


@kernel
def list_moves(setup: Setup, state: State, hand: Cards, moves: Int64s, start: int) -> int:
    """A move is legal if the columns can hold the cards that it leaves."""
    top, left = reserve_top(setup, state), state.undealt & setup.stock & ~hand
    spare = setup.columns if spaces_are_open(setup, state) else 0
    raises = next_up(up_with_hand(state, hand)) & (top | left | state.tableau)
    joins = top | left | state.heads
    if not spare:
        joins &= children(setup, state.tableau | bridging(setup, state, hand))

    end = start
    cards = raises | joins
    while cards:
        card = trailing_zeros(cards)
        bit = 1 << card
        cards ^= bit
        shown = first_stock_position(setup, left, card, state.stock_position) if bit & left else 0
        for place in (UP, JOIN):
            if shown != NEVER and bit & (raises if place == UP else joins):
                move = encode(card, place, shown)
                after = play(setup, state, hand, move)
                bridges = bridging(setup, after, hand)
                if columns_needed(setup, after.tableau, after.heads, bridges) <= spare:
                    turn = priority(setup, state, bit, shown, place == UP)
                    end = add_move(moves, start, end, turn, move)
    return end


@inline
def with_free_runs(free: Setup, state: State) -> State:
    """The same position in the relaxation that frees runs, where twins are interchangeable."""
    heads = fewest_heads(free, state.tableau) if joins_are_reversible(free, state) else state.heads
    return State(state.tableau, heads, state.undealt, state.stock_position, 0, 0)
