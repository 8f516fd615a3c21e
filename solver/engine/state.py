"""What changes during a game (`State`), what does not (`Setup`), and a move between states."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.engine.cardsets import ALL, Cards
from solver.engine.records import record_type
from solver.jit import inline

Words = NDArray[np.int64]


class State(NamedTuple):
    """A position. A card that is in neither `tableau` nor `undealt` is up."""

    tableau: Cards
    heads: Cards  # the most buried card of each column
    undealt: Cards  # the reserve, the stock and the waste
    moment: int  # pass * 64 + size of the waste
    # With real columns, two bit planes say which card of the next height each card lies on.
    link_twin: Cards
    link_chain: Cards


ALTERNATE, SUIT, ANY_SUIT = range(3)
ANY_RUN, WHOLE, WHOLE_OR_TOP = range(3)
WASTE_SPACES, ANY_SPACES, FREE_SPACES = range(3)
MAX_PASSES = 101


class Setup:
    """The rules, and the order of the hidden cards."""

    build: int
    runs: int
    spaces: int
    last_on_base: int
    columns: int
    real_columns: int
    draw: int
    last_pass: int  # passes count from the one in progress
    endless: int  # no limit on redeals can be reached
    shuffled: int
    switches: int
    hand: Cards  # stock cards that can be reached at will
    stock: Cards  # the other stock cards
    reserve_cards: Cards
    reserve: Annotated[Words, 32]  # reserve[n] is the top card, as a set, when n are left
    drawn_before: Annotated[
        Words, (MAX_PASSES, 52)
    ]  # by pass and card, the cards that are drawn earlier


SETUP: "np.dtype[Any]" = record_type(Setup)

# A move is card | place << 6 | moment << 12, where a place below 52 is the card to lie on.
UP = 52
SPACE = 53
JOIN = 54  # onto either card of the kind above


@inline
def encode(card: int, place: int, moment: int) -> int:
    return card | place << 6 | moment << 12


@inline
def cards_up(state: State) -> Cards:
    return ALL & ~(state.tableau | state.undealt)
