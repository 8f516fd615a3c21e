"""Stale rows: the losses of release 0.1.0, whose search could miss a win. Its wins were replayed.

A stale row is shown as stored, with `in_doubt` set, until a run solves its deal again.
"""

from collections.abc import Sequence

import numpy as np

from solver.studies.settings import Setting
from solver.studies.store.chunks import Stored
from solver.studies.store.rows import LOST, UNKNOWN, WON

WARNING = (
    "Some losses are stale, with any best scores of theirs: {}. They come from canfield-solve "
    "0.1.0, which could miss a win under such rules, and count here as stored. Run the study's "
    "command again, with the same --out, and it solves them again."
)


def may_be_stale(setting: Setting) -> bool:
    """The fault needed every stock card at will, which a larger draw in kept order never gives."""
    return setting.rules.draw == 1 or setting.rules.redeal_order != "kept"


def weigh_stale(
    stored: Stored, cells: np.ndarray, settings: Sequence[Setting], solving: bool
) -> np.ndarray:
    """Mark the stale rows, and say which rows to keep. `cells` is each row's seed and setting."""
    rows, early = stored.rows, stored.in_format_1
    at_risk = np.array([may_be_stale(setting) for setting in settings])[rows["setting"]]
    stale = early & at_risk & (rows["verdict"] == LOST)
    rows["in_doubt"] = stale
    if solving:
        # To a run the deal is undecided and untried, so it is solved and nothing rests on it.
        rows["verdict"][stale] = UNKNOWN
        stored.searched[early & np.isin(cells, cells[stale])] = False
    # It gives way to a win, and to whatever a later release found.
    kept: np.ndarray = ~stale | ~np.isin(cells, cells[~early | (rows["verdict"] == WON)])
    return kept
