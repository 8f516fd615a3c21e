"""The order in which moves are tried. It decides how soon a win is found, and nothing else."""

from solver.engine.board.cardsets import Cards
from solver.engine.board.state import Setup, State
from solver.jit import inline, wrapping_product, wrapping_sum

RESERVE_TURN, HEAD_TURN, RAISE_TURN, STOCK_TURN, LAST_TURN = 0, 2, 4, 8, 1 << 15
# In every order but the usual one, one card in eight waits for about a pass.
UNLUCKY, DELAY = 32, 120


@inline
def luck_of(setup: Setup, card: Cards) -> int:
    """A number below 256 for each card and each order of moves."""
    mixed = wrapping_sum(card, wrapping_product(setup.order_seed, 0x1E3779B97F4A7C15))
    mixed = wrapping_product(mixed, 0x2545F4914F6CDD1D)
    mixed = wrapping_product(mixed ^ mixed >> 29, 0x2545F4914F6CDD1D)
    return (mixed >> 40) & 255 if setup.order_seed else 255


@inline
def turn(setup: Setup, state: State, card: Cards, moment: int, goes_up: bool) -> int:
    """When to try a move: the lower, the sooner."""
    luck = luck_of(setup, card)
    if card & state.undealt & setup.stock:
        if setup.endless:
            return STOCK_TURN + (luck if setup.order_seed else moment) + (0 if goes_up else 128)
        usual = STOCK_TURN + 2 * moment
    elif card & state.undealt & setup.reserve_cards:
        usual = RESERVE_TURN
    elif card & state.heads:
        usual = HEAD_TURN
    elif goes_up:
        usual = RAISE_TURN
    else:
        return LAST_TURN + luck
    return usual + (not goes_up) + (DELAY if luck < UNLUCKY else 0)
