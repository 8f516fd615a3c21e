"""What both searches keep: what they are asked, how far they have come, and why they stopped."""

from solver.jit import inline, popcount
from solver.search.state import Setup, State, cards_up

PAUSED, FOUND, EXHAUSTED, TABLE_FULL, STACK_FULL = range(5)


class Progress:
    """The start of either search's record."""

    goal: int  # positions that cannot get this many cards up are cut
    incumbent: int  # the search returns FOUND at each score above this
    node_limit: int
    nodes: int
    score: int  # of the latest real position
    reserve_played: int  # the most cards that any real position has taken from the reserve
    moves_end: int


@inline
def count_node(setup: Setup, progress: Progress, state: State) -> bool:
    """Note a new position of the real game. True if it beats the incumbent."""
    progress.nodes += 1
    played = popcount(setup.reserve_cards & ~state.undealt)
    progress.reserve_played = max(progress.reserve_played, played)
    progress.score = popcount(cards_up(state))
    return progress.score > progress.incumbent
