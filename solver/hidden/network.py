"""The network that values a state, and a memo of its answers."""

import numpy as np
from numpy.typing import NDArray

from solver.hidden.features import DESCRIPTION, describe
from solver.hidden.network_files import BIASES, FACT_UNIT, FACTS, OUTPUT_UNIT, WIDTH, Weights
from solver.hidden.state import Record, Records, mix, record_type
from solver.jit import inline, kernel, over_rows, popcount, wrapping_product

# The learned judge of a state: one hidden layer, with an output for each phase of the game.
#
# It gives the log-odds of the game's value, which is 1 for a win and some credit for each card up
# in a loss. Its sums are of integers, so that a game is the same on every CPU.

sum_rows = over_rows(WIDTH, sums=True)


# A leaky rectifier: its slopes below and above zero, in fifths.
LEAK, SLOPE = 1, 9

SCRATCH = record_type([("sums", np.int16, WIDTH), ("slopes", np.float32, WIDTH), *DESCRIPTION])


@kernel
def evaluate(state: Record, rules: Record, weights: Weights, scratch: Record) -> float:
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


# What the network said of recent states. Rollouts on shared layouts meet the same ones often.
#
# A memo serves one network under one rule set. A clash of hashes can only misjudge a plan.

SLOTS = 2**16
ENTRY = record_type([("key", np.int64), ("logit", np.float32)])
_SALTS = np.random.RandomState(0).randint(2**62, size=52, dtype=np.int64) * 2 + 1


@inline
def recall(state: Record, rules: Record, weights: Weights, scratch: Record, memo: Records) -> float:
    """As `evaluate`, but it may leave `scratch` as it was."""
    key = _key(state, rules)
    entry = memo[key & len(memo) - 1]
    if entry.key != key:
        entry.key, entry.logit = key, evaluate(state, rules, weights, scratch)
    return float(entry.logit)


@inline
def _key(state: Record, rules: Record) -> int:
    """A hash of all that the network sees, which is not a column's place or its middle cards."""
    key = mix(state.up ^ state.redeals << 52) ^ _pile_key(state.hand, state.hand_size)
    key = mix(key ^ state.loose ^ state.turned << 52) ^ _pile_key(state.reserve, state.reserve_size)
    key = mix(key ^ state.unseen)
    for column in range(rules.columns):
        if state.tops[column] >= 0:
            key ^= mix(1 << 16 | state.heads[column] << 8 | state.tops[column])
    return key


@inline
def _pile_key(cards: NDArray[np.int8], size: int) -> int:
    key = 0
    for place in range(size):
        key ^= wrapping_product(cards[place] + 8, _SALTS[place])
    return key
