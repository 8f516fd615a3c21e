"""The order in which moves are tried. It decides how soon a win is found, and nothing else."""

from solver.engine.board.cardsets import Cards
from solver.engine.board.state import Setup, State
from solver.jit import inline, wrapping_product, wrapping_sum

RESERVE_PRIORITY, HEAD_PRIORITY, RAISE_PRIORITY, STOCK_PRIORITY, LAST_PRIORITY = 0, 2, 4, 8, 1 << 15
# In every order but the usual one, one card in eight waits for about a pass.
NOISY, DELAY = 32, 120


@inline
def noise_of(setup: Setup, card: Cards) -> int:
    """A number below 256 for each card and each order of moves."""
    mixed = wrapping_sum(card, wrapping_product(setup.order_seed, 0x1E3779B97F4A7C15))
    mixed = wrapping_product(mixed, 0x2545F4914F6CDD1D)
    mixed = wrapping_product(mixed ^ mixed >> 29, 0x2545F4914F6CDD1D)
    return (mixed >> 40) & 255 if setup.order_seed else 255


@inline
def priority(setup: Setup, state: State, card: Cards, stock_position: int, goes_up: bool) -> int:
    """When to try a move: the lower, the sooner."""
    noise = noise_of(setup, card)
    if card & state.undealt & setup.stock:
        if setup.endless:
            return (
                STOCK_PRIORITY
                + (noise if setup.order_seed else stock_position)
                + (0 if goes_up else 128)
            )
        usual = STOCK_PRIORITY + 2 * stock_position
    elif card & state.undealt & setup.reserve_cards:
        usual = RESERVE_PRIORITY
    elif card & state.heads:
        usual = HEAD_PRIORITY
    elif goes_up:
        usual = RAISE_PRIORITY
    else:
        return LAST_PRIORITY + noise
    return usual + (not goes_up) + (DELAY if noise < NOISY else 0)
