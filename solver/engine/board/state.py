"""What changes during a game (`State`), what does not (`Setup`), and a move between states."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.board.cardsets import ALL, BASE_CARDS, Cards
from solver.engine.structs import Int64s, RuleCodes, struct_type
from solver.game.rules import FREE_SPACES, MAX_REDEALS, MAX_RESERVE
from solver.jit import accessor, inline, popcount

Words = NDArray[np.int64]


class State(NamedTuple):
    """A position. A card that is in neither `tableau` nor `undealt` is up."""

    tableau: Cards
    heads: Cards  # the most buried card of each column
    undealt: Cards  # the reserve, the stock and the waste
    stock_position: int  # pass * 64 + size of the waste
    # With real columns, two bit planes say which card of the next height each card lies on.
    link_twin: Cards
    link_chain: Cards


class StoredState:
    """A `State` at the start of a larger record."""

    tableau: Cards
    heads: Cards
    undealt: Cards
    stock_position: int
    link_twin: Cards
    link_chain: Cards


class Setup(RuleCodes):
    """The rules and the order of the hidden cards. Passes count from the one in progress."""

    real_columns: int
    draw_steps: int  # a bit at each multiple of the draw
    last_pass: int
    endless: int  # no limit on redeals can be reached
    shuffled: int
    switches: int
    fired: int  # the shortcuts that have cut something
    order_seed: int  # of the search that is running; 0 for the usual order of moves
    hand: Cards  # stock cards that can be reached at will
    stock: Cards  # the other stock cards
    hand_twins: Cards  # pairs that start at will, if twins are interchangeable
    reserve_cards: Cards
    reserve: Annotated[Int64s, MAX_RESERVE + 1]  # the top card, as a set, by how many are left
    order: Annotated[Int64s, (MAX_REDEALS + 1, 52)]  # by pass, each card as a set, in turn
    drawn_before: Annotated[Int64s, (MAX_REDEALS + 1, 52)]  # by pass and card


SETUP: "np.dtype[Any]" = struct_type(Setup)

# A move is card | place << 6 | stock position << 12, where a place below 52 is the card to lie on.
UP = 52
SPACE = 53
JOIN = 54  # onto either card of the kind above
NO_MOVE = -1
MOVE_BITS = 25


@inline
def encode(card: int, place: int, stock_position: int) -> int:
    return card | place << 6 | stock_position << 12


@accessor
def card_of(move: int) -> int:
    return move & 63


@accessor
def place_of(move: int) -> int:
    return move >> 6 & 63


@accessor
def stock_position_of(move: int) -> int:
    return move >> 12 & 0x1FFF


@inline
def at_pass(number: int, waste: int) -> int:
    """The point in that pass at which the waste has that size."""
    return number << 6 | waste


@accessor
def pass_of(stock_position: int) -> int:
    return stock_position >> 6


@inline
def waste_of(stock_position: int) -> int:
    return stock_position & 63


@inline
def add_move(moves: Words, start: int, end: int, priority: int, move: int) -> int:
    """Insert into `moves[start:end]`, which keeps the most urgent last. Returns the new end."""
    entry = priority << MOVE_BITS | move
    place = end
    while place > start and moves[place - 1] < entry:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = entry
    return end + 1


@inline
def state_of(at: StoredState) -> State:
    return State(at.tableau, at.heads, at.undealt, at.stock_position, at.link_twin, at.link_chain)


@inline
def store_state(at: StoredState, state: State) -> None:
    at.tableau, at.heads, at.undealt, at.stock_position, at.link_twin, at.link_chain = state


@inline
def cards_up(state: State) -> Cards:
    return ALL & ~(state.tableau | state.undealt)


@inline
def returnable(setup: Setup, state: State) -> Cards:
    """The cards that could come back from the foundations, once those above them have."""
    return cards_up(state) & ~BASE_CARDS if setup.from_foundations else 0


@inline
def reserve_top(setup: Setup, state: State) -> Cards:
    return int(setup.reserve[popcount(state.undealt & setup.reserve_cards)])


@inline
def spaces_are_open(setup: Setup, state: State) -> bool:
    """May a card other than the reserve's top take a space?"""
    return setup.spaces == FREE_SPACES or not state.undealt & setup.reserve_cards
