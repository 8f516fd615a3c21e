"""From how often the network alone wins to how often the expert does.

The expert's lead is a step in log-odds, which shrinks with the cards that are still to be played.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.game.partial import PartialPosition

CARDS_AT_THE_START = 47
# For each unit of doubt, the expert may win this share by plans that the network always misses.
MISSED = 0.1


def share_to_play(seen: PartialPosition) -> float:
    return (len(seen.reserve) + len(seen.stock) + len(seen.waste)) / CARDS_AT_THE_START


def lifted(shares: ArrayLike, lift: ArrayLike) -> NDArray[np.float64]:
    """`lift` is the network's, times the share to play."""
    won = np.asarray(shares, float)
    odds = won * np.exp(lift)
    chances: NDArray[np.float64] = odds / (odds + (1 - won))
    return chances


def interval(chance: float, low: float, high: float, doubt: float) -> tuple[float, float]:
    """The interval of the sampling, widened by the network's `doubt` and for missed plans."""
    less, more = lifted(chance, [-doubt, doubt]) - chance
    below, above = math.hypot(low - chance, less), math.hypot(high - chance, more, MISSED * doubt)
    return max(chance - below, 0.0), min(chance + above, 1.0)
