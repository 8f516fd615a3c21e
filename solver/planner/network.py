"""The learned judge of a state: one hidden layer, with an output for each phase of the game.

It gives the log-odds of the game's value, which is 1 for a win and some credit for each card up in
a loss. Its sums are of integers, so that a game is the same on every CPU.
"""

import numpy as np
from numpy.typing import NDArray

from solver.jit import inline, kernel, over_rows, popcount
from solver.planner.features import DESCRIPTION, describe
from solver.planner.inputs import BIASES, FACT_UNIT, FACTS, OUTPUT_UNIT, WIDTH
from solver.planner.state import Record, record_type

sum_rows = over_rows(WIDTH, sums=True)

Weights = NDArray[np.int16]

# A leaky rectifier: its slopes below and above zero, in fifths.
LEAK, SLOPE = 1, 9

SCRATCH = record_type([("sums", np.int16, WIDTH), ("slopes", np.float32, WIDTH), *DESCRIPTION])


@kernel
def judge(state: Record, rules: Record, weights: Weights, scratch: Record) -> float:
    describe(state, rules, scratch)
    sum_rows(scratch.sums, weights, scratch.facts, scratch.count)
    output = weights[FACTS + scratch.phase]
    total = 0
    for unit in range(WIDTH):
        total += max(LEAK * scratch.sums[unit], SLOPE * scratch.sums[unit]) * output[unit]
    return float(total / (5 * FACT_UNIT) + weights[BIASES, scratch.phase]) / OUTPUT_UNIT


@inline
def value_at(logit: float) -> float:
    """The logistic function, without an exp that would differ between maths libraries."""
    power = 1 - min(max(logit, -30.0), 30.0) / 4096
    for _ in range(12):
        power *= power
    return 1 / (1 + power)


@inline
def final_value(state: Record, rules: Record) -> float:
    score = popcount(state.up)
    return 1.0 if score == 52 else float(score * rules.card_value)
