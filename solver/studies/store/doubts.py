"""Which rows of release 0.1.0 cannot be trusted.

Its search could miss a win once every stock card was at hand. Under limited redeals it met that
game only as a relaxation, which it tried once: after 10,000 nodes and at most as many of the
best-first search, for at most 30,000. Its wins were all replayed.
"""

import numpy as np

from solver.studies.settings import Setting
from solver.studies.store.rows import LOST, NONE

FAULTY_RELEASE = "0.1.0"
_RELAXED_FROM, _RELAXED_UNTIL = 10_000, 60_000


def doubtful_nodes(setting: Setting) -> tuple[float, float]:
    """The least and the most nodes that a false loss can have taken."""
    rules = setting.rules
    if rules.draw > 1 and rules.redeal_order == "kept":
        return np.inf, np.inf
    stock = 52 - rules.reserve_size - rules.columns - (1 if rules.base == "dealt" else 4)
    if rules.redeals == "unlimited" or (rules.draw == 1 and rules.redeals >= stock):
        return 0, np.inf
    # A search for the best score went on from there.
    return _RELAXED_FROM, _RELAXED_UNTIL if setting.task == "verdict" else np.inf


def in_doubt(rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Which of its rows are in doubt. `bounds` has `doubtful_nodes` for each setting."""
    least, most = bounds[rows["setting"]].T
    # An inferred loss does not show what its source cost.
    nodes = np.where(rows["nodes"] == NONE, _RELAXED_FROM, rows["nodes"])
    doubted = (rows["verdict"] == LOST) & (least <= nodes) & (nodes <= most)
    # The search that proved a best score never tried the relaxation, so it bears the loss out.
    doubted &= (least == 0) | (rows["optimal"] != 1)
    return np.asarray(doubted)
