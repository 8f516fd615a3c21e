"""Intervals at 95%. Whatever is undecided counts for the worst at each end of one."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special  # scipy.stats would add a second to every study

_QUANTILE = 0.975
_Z = float(special.ndtri(_QUANTILE))


class Interval(NamedTuple):
    low: float
    high: float


def wilson(won: int, deals: int, unknown: int = 0) -> Interval:
    """Wilson's interval: undecided deals are lost for its low end and won for its high end."""
    if not deals:
        return Interval(0.0, 1.0)
    lost = deals - won - unknown
    return Interval(float(wilson_low(won, deals)), 1 - float(wilson_low(lost, deals)))


def wilson_low(won: Any, deals: Any) -> Any:
    """The low end, for numbers or arrays."""
    spread = _Z * np.sqrt(_Z**2 + 4 * won * (1 - won / deals))
    return np.where(won > 0, (2 * won + _Z**2 - spread) / (2 * (deals + _Z**2)), 0.0)


class Paired:
    """From a table of deals won, lost and undecided: a row for each under a, a column under b."""

    def __init__(self, table: np.ndarray) -> None:
        self.table, self.deals = table, int(table.sum())
        self.won_lost, self.won_unknown = map(int, table[0, 1:])
        self.lost_won, self.unknown_won = map(int, table[1:, 0])
        self.undecided = self.deals - int(table[:2, :2].sum())
        # b's wins less a's.
        self.net_wins = int(table[:, 0].sum() - table[0].sum())
        # Undecided deals that may yet be lost under a and won under b.
        self.possible_gains = int(table[2, 0] + table[1, 2] + table[2, 2])

    def plus(self, a: np.ndarray, b: np.ndarray) -> "Paired":
        """With more deals, each given by its row and its column."""
        return Paired(self.table + np.bincount(3 * a + b, minlength=9).reshape(3, 3))

    def swapped(self) -> "Paired":
        return Paired(self.table.T)

    def share_gained(self) -> Interval:
        """The interval for b's rate less a's, where every win of a's is a win of b's."""
        return wilson(self.lost_won, self.deals, self.possible_gains)


def tango(counts: Paired) -> Interval:
    """Tango's score interval (Statistics in Medicine 17, 1998) for b's rate less a's."""
    from scipy import optimize

    def low(counts: Paired) -> float:
        deals, gains = counts.deals, counts.lost_won
        losses = counts.won_lost + counts.swapped().possible_gains
        if losses == deals:
            return -1.0
        # The estimate itself is a second root when no deal varies, so stop just short of it.
        ends = -1.0, (gains - losses - 0.01) / deals
        return float(optimize.brentq(tango_excess, *ends, args=(deals, gains, losses), xtol=1e-14))

    return Interval(low(counts), 0.0 - low(counts.swapped()))


def tango_excess(difference: Any, deals: Any, gains: Any, losses: Any) -> Any:
    """How far the counts, or arrays of them, lie above the most that this difference explains."""
    spread = difference * (1 - difference)
    linear = (2 * deals - gains + losses) * difference - gains - losses
    root = np.sqrt(np.maximum(linear**2 + 8 * deals * losses * spread, 0))
    likeliest_loss_rate = (root - linear) / (4 * deals)
    variance = deals * np.maximum(2 * likeliest_loss_rate + spread, 0)
    return gains - losses - deals * difference - _Z * np.sqrt(variance)


def mcnemar(counts: Paired) -> float:
    """The exact two-sided McNemar test, on the deals decided under both settings."""
    fewer, more = sorted([counts.won_lost, counts.lost_won])
    # The incomplete beta function gives the binomial tail.
    return min(2 * float(special.betainc(more, fewer + 1, 0.5)), 1.0) if more - fewer > 1 else 1.0


def mean_interval(
    values: ArrayLike, at_least: ArrayLike, at_most: ArrayLike, added: float | None = None
) -> Interval:
    """Student's interval for a mean, from two histograms over all the possible `values`.

    `at_least` counts each deal at the least it may be worth, and `at_most` at the most. For each
    end, so many deals are `added` at the extreme on that side.
    """

    def low(points: np.ndarray, counts: np.ndarray) -> float:
        deals, least = int(counts.sum()), float(points.min())
        if deals < 2:
            return least
        counts = counts + (added or 0) * (np.arange(len(points)) == points.argmin())
        mean, freedom = float(np.average(points, weights=counts)), counts.sum() - 1
        error = math.sqrt(np.average((points - mean) ** 2, weights=counts) / freedom)
        margin = float(special.stdtrit(freedom, _QUANTILE)) * error
        if added is None:
            # A small sample may show no spread at all, so allow for deals that it missed.
            margin = max(margin, wilson(0, deals).high * (mean - least))
        return max(least, mean - margin)

    points = np.asarray(values, dtype=float)
    return Interval(low(points, np.asarray(at_least)), 0.0 - low(-points, np.asarray(at_most)))


# A gap between two scores is often 0 and rarely large, and Student's interval misses such a mean
# far too often. So part of a deal is added, as Agresti and Coull add deals for a rate. This is the
# least, of those tried in scripts/measure_coverage.py, that covers about 95% of every pair.
gap_interval = partial(mean_interval, added=0.25)
