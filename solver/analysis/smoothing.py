"""One curve from rough chances and rough changes: the Rauch-Tung-Striebel (Kalman) smoother."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Estimate(NamedTuple):
    mean: float
    variance: float


def rough_variance(chance: float, error: float) -> float:
    """`error` is for an even game. It is less where a game is all but decided."""
    return error**2 * (0.01 + 4 * chance * (1 - chance))


def smoothed(chances: Mapping[int, Estimate], changes: Sequence[Estimate]) -> list[float]:
    """A chance for before each change and after the last. `chances` must have the first."""
    filtered = [chances[0]]
    for at, change in enumerate(changes, 1):
        mean, variance = filtered[-1].mean + change.mean, filtered[-1].variance + change.variance
        if found := chances.get(at):
            trust = variance / (variance + found.variance)
            mean, variance = mean + trust * (found.mean - mean), trust * found.variance
        filtered.append(Estimate(mean, variance))
    curve = [_clipped(filtered.pop().mean)]
    for (mean, variance), change in zip(reversed(filtered), reversed(changes), strict=True):
        trust = variance / (variance + change.variance)
        curve.append(_clipped(mean + trust * (curve[-1] - change.mean - mean)))
    return curve[::-1]


def _clipped(chance: float) -> float:
    return min(max(round(chance, 12), 0.0), 1.0)
