"""The network that values a state: one hidden layer, with an output for each phase of the game.

It gives the log-odds of the game's value, which is 1 for a win and some credit for each card up
in a loss. Its sums are of integers, so that a game is the same on every CPU.
"""

from typing import Annotated

import numpy as np

from solver.hidden.board import Setup, State, mix
from solver.hidden.features import Findings, describe
from solver.hidden.network_files import BIASES, FEATURE_UNIT, FEATURES, OUTPUT_UNIT, WIDTH, Weights
from solver.jit import inline, kernel, over_rows, popcount, prefetch, wrapping_product
from solver.structs import Float32, Float32s, Int8s, Int16s, Records

# A leaky rectifier: its slopes below and above zero, in fifths.
LEAK, SLOPE = 1, 9
MEMO_SLOTS = 2**16
_SALTS = np.random.RandomState(0).randint(2**62, size=52, dtype=np.int64) * 2 + 1

sum_rows = over_rows(WIDTH, sums=True)


class Scratch(Findings):
    sums: Annotated[Int16s, WIDTH]
    slopes: Annotated[Float32s, WIDTH]


class MemoEntry:
    """What the network said of a recent state. Rollouts on shared layouts meet the same ones often.

    A memo serves one network under one rule set. A clash of hashes can only misjudge a plan.
    """

    key: int
    logit: Float32


@kernel
def evaluate(state: State, rules: Setup, weights: Weights, scratch: Scratch) -> float:
    describe(state, rules, scratch)
    sum_rows(scratch.sums, weights, scratch.rows, scratch.count)
    output = weights[FEATURES + scratch.phase]
    total = 0
    for unit in range(WIDTH):
        total += max(LEAK * scratch.sums[unit], SLOPE * scratch.sums[unit]) * output[unit]
    return float(total / (5 * FEATURE_UNIT) + weights[BIASES, scratch.phase]) / OUTPUT_UNIT


@inline
def value_at(logit: float) -> float:
    """The logistic function, without an exp that would differ between maths libraries."""
    power = 1 - min(max(logit, -30.0), 30.0) / 4096
    for _ in range(12):
        power *= power
    return 1 / (1 + power)


@inline
def final_value(state: State, rules: Setup) -> float:
    score = popcount(state.up)
    return 1.0 if score == 52 else score * rules.card_value


@inline
def look_ahead(state: State, rules: Setup, memo: Records) -> int:
    """The state's key. Its entry is fetched from memory while other work goes on."""
    key = key_of(state, rules)
    prefetch(memo[key & len(memo) - 1 :].ctypes.data)
    return key


@inline
def recall(
    state: State, key: int, rules: Setup, weights: Weights, scratch: Scratch, memo: Records
) -> float:
    """As `evaluate`, which is spared if the memo has the state."""
    entry = memo[key & len(memo) - 1]
    if entry.key != key:
        entry.key, entry.logit = key, evaluate(state, rules, weights, scratch)
    return float(entry.logit)


@inline
def key_of(state: State, rules: Setup) -> int:
    """A hash of all that the network sees, which is not a column's place or its middle cards."""
    key = mix(state.up ^ state.redeals << 52) ^ _pile_key(state.hand, state.hand_size)
    key = mix(key ^ state.loose ^ state.turned << 52) ^ _pile_key(state.reserve, state.reserve_size)
    key = mix(key ^ state.unseen)
    for column in range(rules.columns):
        if state.tops[column] >= 0:
            key ^= mix(1 << 16 | state.heads[column] << 8 | state.tops[column])
    return key


@inline
def _pile_key(cards: Int8s, size: int) -> int:
    key = 0
    for place in range(size):
        key ^= wrapping_product(cards[place] + 8, _SALTS[place])
    return key
