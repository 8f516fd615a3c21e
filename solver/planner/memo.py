"""What the network said of recent states. Rollouts on shared layouts meet the same ones often.

A memo serves one network under one rule set. A clash of hashes can only misjudge a plan.
"""

import numpy as np
from numpy.typing import NDArray

from solver.jit import inline, wrapping_product
from solver.planner.network import Weights, judge
from solver.planner.state import Record, Records, mix, record_type

SLOTS = 2**16
ENTRY = record_type([("key", np.int64), ("logit", np.float32)])
_SALTS = np.random.RandomState(0).randint(2**62, size=52, dtype=np.int64) * 2 + 1


@inline
def recall(state: Record, rules: Record, weights: Weights, scratch: Record, memo: Records) -> float:
    """As `judge`, but it may leave `scratch` as it was."""
    key = _key(state, rules)
    entry = memo[key & len(memo) - 1]
    if entry.key != key:
        entry.key, entry.logit = key, judge(state, rules, weights, scratch)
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
