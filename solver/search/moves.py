"""Moves as numbers, and the order to try them in, which only decides how soon a win is found."""

from solver.jit import accessor, inline, wrapping_product, wrapping_sum
from solver.search.bitboard import Cards
from solver.search.state import Setup, State
from solver.structs import Int64s

# A move's place is one of these or, below 52, the card to lie on.
UP = 52
SPACE = 53
JOIN = 54  # onto either card of the kind above
NO_MOVE = -1
MOVE_BITS = 25  # in a list of moves, the priority lies above these
RESERVE_PRIORITY, HEAD_PRIORITY, RAISE_PRIORITY, STOCK_PRIORITY, LAST_PRIORITY = 0, 2, 4, 8, 1 << 15
# In every order but the usual one, one card in eight waits for about a pass.
NOISY, DELAY = 32, 120


@inline
def encode(card: int, place: int, stock_position: int) -> int:
    return card | place << 6 | stock_position << 12


@accessor
def decode(move: int) -> tuple[int, int, int]:
    """The card, the place and the stock position."""
    return move & 63, move >> 6 & 63, move >> 12 & 0x1FFF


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
            delay = noise if setup.order_seed else stock_position
            return STOCK_PRIORITY + delay + (0 if goes_up else 128)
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


@inline
def add_move(moves: Int64s, start: int, end: int, priority: int, move: int) -> int:
    """Insert into `moves[start:end]`, which keeps the most urgent last. Returns the new end."""
    entry = priority << MOVE_BITS | move
    place = end
    while place > start and moves[place - 1] < entry:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = entry
    return end + 1
