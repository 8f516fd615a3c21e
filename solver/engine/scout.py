"""A scout is the same search with a blurred key. It may find a win, and never proves a loss.

Most positions differ only in which stock cards have been placed. A scout takes those for one
position, or for a few, and so gets round the whole game while the exact search is in one corner.
"""

from solver.engine.building import open_cards
from solver.engine.cardsets import ALL, next_up
from solver.engine.state import Setup, State, cards_up
from solver.jit import inline, popcount


@inline
def blurred_key(setup: Setup, state: State, variants: int) -> State:
    """The foundations, the sizes of the piles, and one of so many variants of all the rest."""
    rest = state.undealt + 3 * state.heads + 5 * state.link_twin + 7 * state.link_chain
    variant = (rest * 0x2545F4914F6CDD1D >> 33) & (variants - 1)
    reserve_size = popcount(state.undealt & setup.reserve_cards)
    sizes = popcount(state.undealt) << 10 | reserve_size << 4 | popcount(state.heads)
    up = cards_up(state)
    # Without this, no move between real columns would seem to lead anywhere new.
    ready = open_cards(setup, state) & next_up(up) if setup.real_columns else 0
    blurred = (variant << 16 | sizes) + (ready * 0x3C79AC492BA7B653 >> 12)
    return State(blurred & ALL, 0, up, state.moment, 0, 0)
