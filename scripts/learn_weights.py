"""Learn the expert's networks by self-play, with temporal differences.

    python scripts/learn_weights.py whizz --games 50000

replaces the weights that ship with the package. docs/players.md has the commands that made them.
Games are dealt from seeds above 10^9, far from those that studies use.
"""

import argparse
import functools
import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from solver.game.deals import deal
from solver.game.rules import CHOICES, PRESETS, Rules
from solver.jit import OPTIONS, Function
from solver.player.encoding import encode_rules, encode_state
from solver.player.halving import CAPACITY, ENOUGH
from solver.player.networks import FOLDER, NETWORKS, read_weights, write_weights
from solver.player.observation import observe
from solver.player.planner.features import FACTS, GROUPS, PAIRS, PARENT_PAIRS, PHASES, describe
from solver.player.planner.layouts import guess_layout, reveal
from solver.player.planner.network import (
    BEND,
    BIASES,
    SCRATCH,
    SHAPE,
    WIDTH,
    Weights,
    final_value,
    judge_description,
    value_at,
)
from solver.player.planner.rollouts import roll_out
from solver.player.planner.search import Tree, new_tree, search
from solver.player.planner.state import Record, Records, mix
from solver.player.planner.steps import TURN, is_surveying, is_won

FIRST_SEED = 3 * 10**9
GAMES_A_DEAL = 4
# In place of the network's guess, for a state that is not a chance node.
ON_THE_WAY = -1.0
MEMORY = 100_000
BATCH = 6000
DECAY = 0.1
# A parameter shared by n rows counts n ** -DAMPING in each.
DAMPING = 0.35
EPSILON = 1e-5
VARIATIONS: dict[str, tuple[object, ...]] = {
    "draw": (1, 2, 3),
    "redeals": (0, 1, 2, 3, "unlimited"),
    "last_on_base": (False, True),
    **{option: CHOICES[option] for option in ("redeal_order", "build", "runs", "spaces")},
}


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(**OPTIONS)(function))


class Memory(NamedTuple):
    """The latest states met, as a ring, each with the value that it turned out to have."""

    states: Records
    values: NDArray[np.float64]
    total: NDArray[np.int64]


class Recipe(NamedTuple):
    margin: float  # as in the search
    trace: float  # the lambda of TD(lambda)
    window: float  # how far a rival chance node may lag, in log-odds
    plans: int  # how far a pair is played out
    contrast: float  # the weight of a pair against that of a state
    reuse: int  # how often a state is fitted


RECIPES = {
    "classic": Recipe(margin=1.0, trace=0.5, window=1.0, plans=1, contrast=3.0, reuse=2),
    "whizz": Recipe(margin=1.5, trace=0.7, window=0.6, plans=6, contrast=3.0, reuse=1),
    "general": Recipe(margin=1.0, trace=0.7, window=0.6, plans=2, contrast=3.0, reuse=1),
}


def new_memory(size: int = MEMORY) -> Memory:
    return Memory(np.zeros(size, SCRATCH), np.zeros(size), np.zeros(1, np.int64))


@compiled
def remember(memory: Memory, state: Record, rules: Record, value: float) -> None:
    place = memory.total[0] % len(memory.values)
    describe(state, rules, memory.states[place])
    memory.values[place] = value
    memory.total[0] += 1


@compiled
def self_play(
    start: Records,
    seed: int,
    trees: tuple[Tree, Tree],
    rules: Records,
    weights: Weights,
    recipe: Recipe,
    line: Memory,
    pairs: Memory,
    result: NDArray[np.float64],
) -> bool:
    """Play one game, and say if it was won.

    `line` gets the states that it went through. `pairs` gets each chance node taken and a rival,
    with what both came to on the same layouts: small errors between such twins are what lose games.
    """
    nodes, layout = trees[0].nodes, trees[0].layout[0]
    nodes[0] = start[0]
    state = nodes[0]
    guess_layout(layout, state.unseen, seed, 0)
    first = line.total[0]
    while True:
        reveal(state, layout)
        best, size = search(trees[0], rules, weights, ENOUGH, recipe.margin)
        if not is_surveying(state):
            # A few states on the way teach the search which lines to follow.
            if best and nodes[best].step != TURN:
                remember(line, state, rules[0], ON_THE_WAY)
            if nodes[best].parent > 0:
                remember(line, nodes[nodes[best].parent], rules[0], ON_THE_WAY)
            if nodes[best].exposed:
                remember(line, nodes[best], rules[0], value_at(nodes[best].logit))
        salt = mix(layout.salt ^ line.total[0])
        rival = pick_rival(nodes[:size], best, recipe.window, salt)
        if rival != best:
            play_on = (
                trees[1],
                rules,
                weights,
                ENOUGH,
                recipe.margin,
                recipe.plans,
                salt,
                0,
                result,
            )
            for node in (best, rival):
                roll_out(nodes[node : node + 1], *play_on)
                remember(pairs, nodes[node], rules[0], result[0])
        nodes[0] = nodes[best]
        if not state.exposed:
            break
    value = final_value(state)
    for past in range(line.total[0] - 1, first - 1, -1):
        place = past % len(line.values)
        guess, line.values[place] = line.values[place], value
        if guess != ON_THE_WAY:
            value = guess + recipe.trace * (value - guess)
    return is_won(state)


@compiled
def pick_rival(nodes: Records, best: int, window: float, salt: int) -> int:
    """Another chance node within `window` of the best, likelier a close one; or else the best."""
    rival, highest = best, nodes[best].priority
    for number in range(len(nodes) if nodes[best].exposed else 0):
        priority = nodes[number].priority + window * mix(salt ^ number) / 2.0**63
        if number != best and nodes[number].exposed and priority > highest:
            rival, highest = number, priority
    return rival


@compiled
def add_gradient(
    weights: Weights,
    memory: Memory,
    picks: NDArray[np.int64],
    paired: bool,
    scale: float,
    gradient: Weights,
) -> None:
    """Add the direction that best fits the picked values, or the differences within pairs."""
    for pick in picks:
        state, twin = memory.states[pick], memory.states[pick ^ 1]
        error = memory.values[pick] - value_at(judge_description(weights, state))
        if paired:
            error -= memory.values[pick ^ 1] - value_at(judge_description(weights, twin))
            pass_back(weights, twin, -error * scale, gradient)
        pass_back(weights, state, error * scale, gradient)


@compiled
def pass_back(weights: Weights, state: Record, error: float, gradient: Weights) -> None:
    output, slopes = FACTS + state.phase, state.sums
    gradient[BIASES, state.phase] += error
    for unit in range(WIDTH):
        pull = (1 + BEND if slopes[unit] > 0 else 1 - BEND) * error
        gradient[output, unit] += pull * slopes[unit]
        slopes[unit] = pull * weights[output, unit]
    for fact in state.facts[: state.count]:
        row = gradient[fact]
        for unit in range(len(row)):
            row[unit] += slopes[unit]


def sharing() -> sparse.csr_array:
    """The matrix that makes each row of weights a sum of parameters.

    A row has one parameter of its own, and shares others with the rows that agree with it in one
    or two dimensions, so that a rare fact starts from what is known of its common relatives.
    """
    blocks = []
    for shape in [*GROUPS.values(), (4, PHASES // 4), (1,)]:
        factors = []
        for bases in itertools.product(*map(_bases, shape)):
            kept = sum(basis.shape[1] > 1 for basis in bases)
            own = all(basis.shape[0] == basis.shape[1] for basis in bases)
            if own or kept in (1, 2):
                matrices: list[Any] = list(map(sparse.csr_array, bases))
                factor = functools.reduce(sparse.kron, matrices)
                factors.append(factor * (factor.sum() / factor.shape[1]) ** -DAMPING)
        blocks.append(sparse.hstack(factors))
    return sparse.csr_array(sparse.block_diag(blocks), dtype=np.float32)


def _bases(size: int) -> list[NDArray[np.float64]]:
    """Ways to share along a dimension: not at all, wholly, or by either member of a pair."""
    bases = [np.eye(size), np.ones((size, 1))][:size]
    if size in (PAIRS, PARENT_PAIRS):
        members = np.eye(math.isqrt(2 * size))
        high, low = np.tril_indices(len(members))
        bases.append(members[high] + members[low])
    return bases


class Learner:
    """AdamW on the shared parameters, which are changes to the starting weights."""

    def __init__(self, start: Weights) -> None:
        self.start = self.weights = start
        self.sharing = sharing()
        self.gathering = sparse.csr_array(self.sharing.T)
        self.parameters, self.mean, self.square = np.zeros(
            (3, self.sharing.shape[1], WIDTH), np.float32
        )
        self.steps = 0

    def step(self, by_row: Weights, rate: float) -> None:
        gradient = self.gathering @ by_row
        self.steps += 1
        # The tiny terms keep unused rows from fading into slow subnormal numbers.
        self.mean += 0.2 * (gradient + 1e-20 - self.mean)
        self.square += max(0.02, 1 / self.steps) * (gradient**2 + 1e-20 - self.square)
        self.parameters *= 1 - rate * DECAY
        self.parameters += rate * self.mean / (np.sqrt(self.square) + EPSILON)
        self.weights = self.start + self.sharing @ self.parameters


def fresh_weights(random: np.random.Generator) -> Weights:
    """Only the rules' facts and the outputs start at random: any more would stay on as noise."""
    weights = np.zeros(SHAPE, np.float32)
    weights[FACTS - math.prod(GROUPS["stock rules"]) : FACTS] = random.normal(0.05, 0.2, WIDTH)
    weights[FACTS:BIASES] = np.resize([1, -1], WIDTH) * random.uniform(0.03, 0.15, WIDTH)
    return weights


def rules_to_play(network: str, random: np.random.Generator) -> Rules:
    """The general network meets every other preset, half of the time with one option changed."""
    if network in PRESETS:
        return PRESETS[network]
    # The planner brings no card back, so it would learn nothing from a rule that lets it.
    presets = [rules for rules in PRESETS.values() if not rules.from_foundations]
    rules = presets[random.integers(len(presets))]
    if random.random() < 0.5 or rules.preset_name in NETWORKS:
        option = list(VARIATIONS)[random.integers(len(VARIATIONS))]
        values = VARIATIONS[option]
        rules = rules.with_options(**{option: values[random.integers(len(values))]})
    return rules


def learn(
    network: str, weights: Weights | None, games: int, first_seed: int, rate: float
) -> Iterator[Weights]:
    """Yields the weights ten times along the way."""
    recipe = RECIPES[network]
    random = np.random.default_rng(first_seed)
    learner = Learner(fresh_weights(random) if weights is None else weights)
    line, pairs = new_memory(), new_memory()
    trees = (new_tree(CAPACITY), new_tree(CAPACITY))
    result = np.zeros(1)
    wins = []
    fitted = 0
    for number in range(games):
        if number % GAMES_A_DEAL == 0:
            rules = rules_to_play(network, random)
            seen = observe(deal(first_seed + number // GAMES_A_DEAL, rules), rules)
            start, encoded = encode_state(seen, rules), encode_rules(rules)
        seed = first_seed * GAMES_A_DEAL + number
        weights = learner.weights
        wins.append(self_play(start, seed, trees, encoded, weights, recipe, line, pairs, result))
        if fitted + BATCH <= recipe.reuse * line.total[0]:
            gradient = np.zeros(SHAPE, np.float32)
            picks = random.integers(0, min(line.total[0], MEMORY), BATCH)
            add_gradient(weights, line, picks, False, 1 / BATCH, gradient)
            wanted = BATCH * pairs.total[0] // (2 * line.total[0])
            picks = random.integers(0, min(pairs.total[0], MEMORY) or 1, wanted)
            add_gradient(weights, pairs, picks, True, recipe.contrast / BATCH, gradient)
            learner.step(gradient, rate * (1.02 - number / games))
            fitted += BATCH
        if len(wins) * 10 >= games or number + 1 == games:
            print(f"{number + 1:>9,} games, won {np.mean(wins):.1%}, {time.process_time():.0f} s")
            wins.clear()
            yield learner.weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("network", choices=NETWORKS)
    add("--games", type=int, required=True)
    add("--start", choices=NETWORKS, help="go on from this network, not from nothing")
    add("--first-seed", type=int, default=FIRST_SEED)
    add("--rate", type=float, default=2e-3, help="the first learning rate; it falls to near 0")
    add("--folder", type=Path, default=FOLDER, help="where networks are read and written")
    given = parser.parse_args()
    start = read_weights(given.folder / f"{given.start}.npz") if given.start else None
    for weights in learn(given.network, start, given.games, given.first_seed, given.rate):
        write_weights(given.folder / f"{given.network}.npz", weights)


if __name__ == "__main__":
    main()
