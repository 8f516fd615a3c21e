"""How the weights should change to fit some lessons."""

import numpy as np
from numpy.typing import NDArray

from solver.jit import entry_point, inline, over_rows
from solver.planner.inputs import BIASES, FACT_UNIT, FACTS, OUTPUT_UNIT, WIDTH
from solver.planner.network import LEAK, SLOPE, Weights, judge, value_at
from solver.planner.self_play import Lessons
from solver.planner.state import Record, Records

add_to_rows = over_rows(WIDTH, sums=False)

Floats = NDArray[np.float32]

MOMENTUM, EPSILON = np.float32(0.2), np.float32(1e-2)
# It keeps unused parameters from fading into slow subnormal numbers.
TINY = np.float32(1e-20)


@entry_point
def add_gradient(
    lessons: Lessons,
    states: NDArray[np.int64],
    pairs: NDArray[np.int64],
    contrast: float,
    rules: Records,
    weights: Weights,
    scratch: Records,
    gradient: Floats,
) -> None:
    """Add the direction that lowers the cross-entropy of these states and pairs, by number."""
    one, other = scratch[0], scratch[1]
    for state in states:
        error = lessons.values[state] - value_at(
            judge(lessons.states[state], rules[0], weights, one)
        )
        _pass_back(weights, one, error, gradient)
    for pair in pairs:
        lead = value_at(judge(lessons.pairs[2 * pair], rules[0], weights, one))
        lead -= value_at(judge(lessons.pairs[2 * pair + 1], rules[0], weights, other))
        error = contrast * (lessons.leads[pair] - lead)
        _pass_back(weights, one, error, gradient)
        _pass_back(weights, other, -error, gradient)


@inline
def _pass_back(weights: Weights, judged: Record, error: float, gradient: Floats) -> None:
    output, slopes = FACTS + judged.phase, judged.slopes
    gradient[BIASES, judged.phase] += error
    for unit in range(WIDTH):
        pull = error / 5 * (SLOPE if judged.sums[unit] > 0 else LEAK)
        gradient[output, unit] += pull * judged.sums[unit] * (1 / FACT_UNIT)
        slopes[unit] = pull * weights[output, unit] * (1 / OUTPUT_UNIT)
    add_to_rows(slopes, gradient, judged.facts, judged.count)


@entry_point
def adam_step(gradient: Floats, moments: Floats, rate: float, keep: float, fading: float) -> None:
    """AdamW. The rows of `moments` are the parameters, their mean gradient and its mean square."""
    parameters, mean, square = moments[0], moments[1], moments[2]
    for place in range(len(gradient)):
        slope = gradient[place]
        mean[place] += MOMENTUM * (slope + TINY - mean[place])
        square[place] += np.float32(fading) * (slope * slope + TINY - square[place])
        step = np.float32(rate) * mean[place] / (np.sqrt(square[place]) + EPSILON)
        parameters[place] = np.float32(keep) * parameters[place] + step
