"""The weights while they are learned, and the rounds of self-play that move them.

While one round is being fitted, the other cores play the next. A round's games are fixed by its
number and by the weights of the round before, so neither the number of cores nor a stop on the way
changes what is learned.
"""

import functools
import itertools
import json
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from solver.errors import InputError
from solver.files import atomic_write
from solver.game.deals import deal
from solver.game.observation import observe
from solver.game.rules import DEFAULT_RULES, Rules
from solver.hidden import network_files as net
from solver.hidden.network import Scratch
from solver.hidden.network_files import SHAPE, WIDTH, Goal, Network, Weights, network_for
from solver.hidden.plan_search import SCALES, encode_state
from solver.hidden.rollouts import Rollouts
from solver.structs import Float32s, Int64s, zeroed
from solver.training.self_play import Batch, Recipe, adam_step, add_gradient, new_batch, self_play

# Far from the seeds that studies use.
FIRST_SEED = 3 * 10**9
GAMES_PER_DEAL, GAMES_PER_BATCH, BATCHES_PER_ROUND = 4, 20, 16
GAMES_PER_ROUND = GAMES_PER_BATCH * BATCHES_PER_ROUND
# The first learning rate, which falls to near 0. Fewer games than these get a lower one,
# so as not to spoil the start, and so do more, which can then learn finer things.
RATE, GAMES_FOR_FULL_RATE = 2e-3, 50_000
REFINING = 0.3
SECONDS_PER_SAVE = 5.0
# States judged for one step.
STEP_SIZE = 7000
DECAY = 0.1
WARMING_STEPS = 20
# A parameter shared by n rows counts n ** -DAMPING in each.
DAMPING = 0.35
_IS_FEATURE = np.arange(SHAPE[0]) < net.FEATURES
UNITS = np.where(_IS_FEATURE, net.FEATURE_UNIT, net.OUTPUT_UNIT).astype(np.float32)[:, None]

# With unlimited redeals a game has a dozen chance nodes, each found by a long search.
KNOWN_STOCK = Recipe(trace=0.5, window=2.0, pair_trace=0.55, chance_steps=3, contrast=10.0)
HIDDEN_STOCK = Recipe(
    0.85, window=0.6, pair_trace=0.95, chance_steps=30, contrast=3.0, state_uses=0.4, pair_uses=1.0
)


class TrainConfig(NamedTuple):
    """All that decides what is learned. The batches take the rule sets in turn."""

    rule_sets: Sequence[Rules]
    goal: Goal
    start: Network
    games: int
    refines: bool = False  # the start is already good at these rules

    @property
    def identity(self) -> str:
        rule_sets = [rules.to_stored() for rules in self.rule_sets]
        return json.dumps([rule_sets, self.goal, self.start.name, self.games, self.refines])


class Learner:
    """AdamW on shared parameters, which are changes to the starting weights."""

    def __init__(self, start: Weights) -> None:
        self._start = start / UNITS
        self._sharing = _sharing()
        self._gathering = sparse.csr_array(self._sharing.T)
        self._scratch = zeroed(Scratch, 2)
        self.moments = np.zeros((3, self._sharing.shape[1] * WIDTH), np.float32)
        self.steps = 0

    def weights(self) -> Weights:
        weights: Float32s = self._sharing @ self.moments[0].reshape(-1, WIDTH)
        weights += self._start
        weights *= UNITS
        return np.rint(weights, out=weights).astype(np.int16)

    def fit(self, batches: Sequence[Batch], rate: float, random: np.random.RandomState) -> None:
        def picks(count: int, uses: float) -> Int64s:
            rounds = [random.permutation(count) for _ in range(math.ceil(uses))]
            return np.concatenate(rounds)[: int(count * uses)].astype(np.int64)

        states = [picks(batch.counts[0], batch.recipe.state_uses) for batch in batches]
        pairs = [picks(batch.counts[1], batch.recipe.pair_uses) for batch in batches]
        steps = math.ceil(sum(map(len, states + pairs + pairs)) / STEP_SIZE)
        for step in range(steps):
            weights, gradient = self.weights(), np.zeros(SHAPE, np.float32)
            for batch, *picked in zip(batches, states, pairs, strict=True):
                singles, twins = (np.array_split(numbers, steps)[step] for numbers in picked)
                add_gradient(batch, singles, twins, weights, self._scratch, gradient)
            self.steps += 1
            size, fading = rate * min(1, self.steps / WARMING_STEPS), max(0.02, 1 / self.steps)
            by_parameter = (self._gathering @ gradient).ravel()
            adam_step(by_parameter, self.moments, size, 1 - size * DECAY, fading)


@functools.cache
def _sharing() -> sparse.csr_array:
    """The matrix that makes each row of weights a sum of parameters.

    A row has one parameter of its own, and shares others with the rows that agree with it in one
    or two dimensions, so that a rare feature starts from what is known of its common relatives.
    """
    blocks = []
    for shape in [*net.GROUPS.values(), net.PHASES, (1,)]:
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
    if size in (net.PAIRS, net.PARENT_PAIRS):
        members = np.eye(math.isqrt(2 * size))
        high, low = np.tril_indices(len(members))
        bases.append(members[high] + members[low])
    return bases


def learn(
    config: TrainConfig, pool: Executor, saved: Path, progress: Callable[[int], object]
) -> Weights:
    """`saved` is a file for the work so far. If it exists, learning goes on from there."""

    def start_round(number: int, weights: Weights) -> list[Future[Batch]]:
        last = min((number + 1) * GAMES_PER_ROUND, config.games)
        firsts = range(number * GAMES_PER_ROUND, last, GAMES_PER_BATCH)
        return [pool.submit(_play_batch, config, first, weights) for first in firsts]

    learner, first, playing = Learner(config.start.weights), 0, config.start.weights
    if saved.exists():
        first, playing = _restore(saved, config, learner)
    rounds = math.ceil(config.games / GAMES_PER_ROUND)
    length = math.sqrt(config.games / GAMES_FOR_FULL_RATE)
    rate = RATE * min(length, 1 / math.sqrt(length)) * (REFINING if config.refines else 1)
    coming, due = start_round(first, playing), 0.0
    for number in range(first, rounds):
        if time.monotonic() >= due:
            with atomic_write(saved) as file:
                counts, about = [number, learner.steps], config.identity
                np.savez(file, about=about, counts=counts, moments=learner.moments, playing=playing)
            due = time.monotonic() + SECONDS_PER_SAVE
        progress(number * GAMES_PER_ROUND)
        played, playing = coming, learner.weights()
        coming = start_round(number + 1, playing)
        batches = [future.result() for future in played]
        learner.fit(batches, rate * (1.02 - number / rounds), np.random.RandomState(number))
    progress(config.games)
    return learner.weights()


def _play_batch(config: TrainConfig, first: int, weights: Weights) -> Batch:
    rules = config.rule_sets[first // GAMES_PER_BATCH % len(config.rule_sets)]
    recipe = KNOWN_STOCK if rules.redeals == "unlimited" else HIDDEN_STOCK
    recipe = recipe._replace(window=recipe.window * SCALES[config.goal])
    playout = Rollouts(rules, replace(config.start, goal=config.goal, weights=weights)).game
    batch = new_batch(playout.tree.rules, recipe, GAMES_PER_BATCH)
    # A network that goes on from another meets other deals than that one did.
    seed = FIRST_SEED + int(config.start.name[-7:], 16)
    for game in range(first, min(first + GAMES_PER_BATCH, config.games)):
        if game % GAMES_PER_DEAL == 0:
            start = encode_state(observe(deal(seed + game, rules), rules), rules)
        self_play(playout, start, seed + game, batch)
    return batch


def _restore(path: Path, config: TrainConfig, learner: Learner) -> tuple[int, Weights]:
    """Returns the round to go on with, and the weights that play it."""
    # A damaged archive can raise anything.
    with suppress(Exception), path.open("rb") as file, np.load(file) as stored:
        if stored["about"].item() == config.identity:
            number, learner.steps = map(int, stored["counts"])
            learner.moments[:] = stored["moments"]
            return number, stored["playing"].astype(np.int16).reshape(SHAPE)
    raise InputError(
        f"{path} is damaged, or was begun with other rules, goal, games or network; "
        "give those again, or move it away."
    )


@functools.cache
def load_kernels() -> None:
    """Compile them here, since Ctrl-C cannot reach a thread that compiles."""
    start = network_for(DEFAULT_RULES)
    batch = _play_batch(TrainConfig([DEFAULT_RULES], "win", start, 1), 0, start.weights)
    Learner(start.weights).fit([batch], 0.0, np.random.RandomState(0))
