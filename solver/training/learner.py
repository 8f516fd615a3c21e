"""The weights while they are being learned."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from solver.planner.gradients import Floats, adam_step, add_gradient
from solver.planner.inputs import (
    BIASES,
    FACT_UNIT,
    FACTS,
    GROUPS,
    OUTPUT_UNIT,
    PAIRS,
    PARENT_PAIRS,
    PHASES,
    SHAPE,
    WIDTH,
)
from solver.planner.network import SCRATCH, Weights
from solver.planner.self_play import Lessons
from solver.planner.state import Records

# States judged for one step.
BATCH = 7000
DECAY = 0.1
WARMING_STEPS = 20
# A parameter shared by n rows counts n ** -DAMPING in each.
DAMPING = 0.35
_UNITS = np.where(np.arange(SHAPE[0]) < FACTS, FACT_UNIT, OUTPUT_UNIT).astype(np.float32)[:, None]


class Course(NamedTuple):
    """The lessons of some games under one rule set, and how often to fit each, on average."""

    rules: Records
    lessons: Lessons
    state_uses: float
    pair_uses: float
    contrast: float  # the weight of a pair against that of a state


class Learner:
    """AdamW on shared parameters, which are changes to the starting weights."""

    def __init__(self, start: Weights) -> None:
        self._start = start / _UNITS
        self._sharing = _sharing()
        self._gathering = sparse.csr_array(self._sharing.T)
        self._scratch = np.zeros(2, SCRATCH)
        self.moments = np.zeros((3, self._sharing.shape[1] * WIDTH), np.float32)
        self.steps = 0

    def weights(self) -> Weights:
        weights: Floats = self._sharing @ self.moments[0].reshape(-1, WIDTH)
        weights += self._start
        weights *= _UNITS
        return np.rint(weights, out=weights).astype(np.int16)

    def fit(self, courses: Sequence[Course], rate: float, random: np.random.RandomState) -> None:
        def picks(count: int, uses: float) -> NDArray[np.int64]:
            rounds = [random.permutation(count) for _ in range(math.ceil(uses))]
            return np.concatenate(rounds)[: int(count * uses)].astype(np.int64)

        states = [picks(course.lessons.counts[0], course.state_uses) for course in courses]
        pairs = [picks(course.lessons.counts[1], course.pair_uses) for course in courses]
        steps = math.ceil(sum(map(len, states + pairs + pairs)) / BATCH)
        for step in range(steps):
            weights, gradient = self.weights(), np.zeros(SHAPE, np.float32)
            for course, *picked in zip(courses, states, pairs, strict=True):
                singles, twins = (np.array_split(numbers, steps)[step] for numbers in picked)
                setting = course.contrast, course.rules, weights, self._scratch
                add_gradient(course.lessons, singles, twins, *setting, gradient)
            self._step(gradient, rate)

    def _step(self, by_row: Floats, rate: float) -> None:
        gradient = self._gathering @ by_row
        self.steps += 1
        rate *= min(1, self.steps / WARMING_STEPS)
        adam_step(gradient.ravel(), self.moments, rate, 1 - rate * DECAY, max(0.02, 1 / self.steps))


def fresh_weights() -> Weights:
    """Only the rules' facts and the outputs start at random: any more would stay on as noise."""
    random, weights = np.random.RandomState(0), np.zeros(SHAPE)
    weights[FACTS - math.prod(GROUPS["stock rules"]) : FACTS] = random.normal(0.05, 0.2, WIDTH)
    weights[FACTS:BIASES] = np.resize([1, -1], WIDTH) * random.uniform(0.03, 0.15, WIDTH)
    fresh: Weights = np.rint(weights * _UNITS).astype(np.int16)
    return fresh


@functools.cache
def _sharing() -> sparse.csr_array:
    """The matrix that makes each row of weights a sum of parameters.

    A row has one parameter of its own, and shares others with the rows that agree with it in one
    or two dimensions, so that a rare fact starts from what is known of its common relatives.
    """
    blocks = []
    for shape in [*GROUPS.values(), PHASES, (1,)]:
        factors = []
        for bases in itertools.product(*map(_bases, shape)):
            kept = sum(basis.shape[1] > 1 for basis in bases)
            own = all(basis.shape[0] == basis.shape[1] for basis in bases)
            if own or kept in (1, 2):
                matrices: list[Any] = list(map(sparse.csr_array, bases))
                factor = functools.reduce(sparse.kron, matrices)
                factors.append(factor * (factor.sum() / factor.shape[1]) ** -DAMPING)
        blocks.append(sparse.hstack(factors))
    matrix = sparse.csr_array(sparse.block_diag(blocks), dtype=np.float32)
    matrix.eliminate_zeros()
    return matrix


def _bases(size: int) -> list[NDArray[np.float64]]:
    """Ways to share along a dimension: not at all, wholly, or by either member of a pair."""
    bases = [np.eye(size), np.ones((size, 1))][:size]
    if size in (PAIRS, PARENT_PAIRS):
        members = np.eye(math.isqrt(2 * size))
        high, low = np.tril_indices(len(members))
        bases.append(members[high] + members[low])
    return bases
