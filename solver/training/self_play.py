"""The kernels of training: games of self-play, and the gradients that fit them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.hidden.network import LEAK, SLOPE, evaluate, final_value, value_at
from solver.hidden.network_files import BIASES, FACT_UNIT, FACTS, OUTPUT_UNIT, WIDTH, Weights
from solver.hidden.plan_search import Tree
from solver.hidden.rollouts import ends_a_chance_step, plan_on, play_chance_step
from solver.hidden.state import STATE, Record, Records, guess_layout, mix, record_type
from solver.hidden.steps import TURN
from solver.jit import entry_point, inline, kernel, over_rows

# Games that the network plays against the cards, and the lessons that they hold for it.

# A longer game, which takes many redeals, teaches only up to here.
MAX_PLANS = 600
ON_THE_WAY = -1.0

RECIPE = record_type(
    [
        ("trace", np.float64),  # the lambda of TD(lambda)
        ("window", np.float64),  # how far a rival may lag, in log-odds
        ("pair_trace", np.float64),  # the same lambda, for a pair
        ("beats", np.int64),  # how far a rival is played on
    ]
)


class Samples(NamedTuple):
    """States with their values, and pairs of states with how far the first of each leads.

    `counts` has how many there are of each.
    """

    states: Records
    values: NDArray[np.float32]
    pairs: Records
    leads: NDArray[np.float32]
    counts: NDArray[np.int64]


class Notes(NamedTuple):
    """One game's value at the end of each beat, and the beat at which each rival starts."""

    values: NDArray[np.float64]
    starts: NDArray[np.int64]


def new_samples(games: int) -> Samples:
    size = 3 * MAX_PLANS * games
    states, pairs = np.empty(size, STATE), np.empty(2 * MAX_PLANS * games, STATE)
    values, leads = np.empty((2, size), np.float32)
    return Samples(states, values, pairs, leads, np.zeros(2, np.int64))


def new_notes() -> Notes:
    return Notes(np.empty(MAX_PLANS + 1), np.empty(MAX_PLANS, np.int64))


@entry_point
def self_play(
    start: Records,
    seed: int,
    tree: Tree,
    rules: Records,
    weights: Weights,
    recipes: Records,
    notes: Notes,
    samples: Samples,
) -> float:
    """Play one game, add its lessons, and return its value.

    Small errors between close rivals are what lose games. So a plan that was passed over is played
    on too, with the same cards to come, and the network learns how the two compare.
    """
    nodes, counts, recipe = tree.nodes, samples.counts, recipes[0]
    first_state, first_pair = counts[0], counts[1]
    nodes[0] = start[0]
    guess_layout(tree.layout[0], start[0].unseen, seed, 0)
    chance_steps = 0
    result = 0.0
    for plan in range(MAX_PLANS):
        best, size, goes_on = plan_on(tree, rules, weights)
        # A few states on the way teach the search which lines to follow.
        if best and nodes[best].step != TURN:
            _add_state(samples, nodes, 0, ON_THE_WAY)
        if nodes[best].parent > 0:
            _add_state(samples, nodes, nodes[best].parent, ON_THE_WAY)
        if not goes_on:
            result = final_value(nodes[best], rules[0])
            break
        result = value_at(nodes[best].logit)
        _add_state(samples, nodes, best, result)
        salt = mix(seed ^ plan + 1 << 48)
        if nodes[best].exposed:
            rival = _pick_rival(nodes, size, best, recipe.window, salt)
            if rival != best:
                notes.starts[counts[1] - first_pair] = chance_steps
                samples.pairs[2 * counts[1]] = nodes[best]
                samples.pairs[2 * counts[1] + 1] = nodes[rival]
                counts[1] += 1
        nodes[0] = nodes[best]
        if ends_a_chance_step(nodes[0], rules[0]):
            notes.values[chance_steps] = result
            chance_steps += 1
    notes.values[chance_steps] = value = result
    for place in range(counts[0] - 1, first_state - 1, -1):
        guess, samples.values[place] = samples.values[place], value
        if guess != ON_THE_WAY:
            value = guess + recipe.trace * (value - guess)
    for pair in range(first_pair, counts[1]):
        nodes[0] = samples.pairs[2 * pair + 1]
        beat = notes.starts[pair - first_pair] + ends_a_chance_step(nodes[0], rules[0])
        samples.leads[pair] = _lead(tree, rules, weights, recipe, notes.values, beat, chance_steps)
    return result


@inline
def _add_state(samples: Samples, nodes: Records, node: int, value: float) -> None:
    samples.states[samples.counts[0]] = nodes[node]
    samples.values[samples.counts[0]] = value
    samples.counts[0] += 1


@inline
def _share(salt: int) -> float:
    return mix(salt) / 2.0**63


@inline
def _pick_rival(nodes: Records, size: int, best: int, window: float, salt: int) -> int:
    """Another chance node within `window` of the best, likelier a close one; or else the best."""
    rival, highest = best, nodes[best].priority
    for number in range(size):
        priority = nodes[number].priority + window * _share(salt ^ number + 1)
        if number != best and nodes[number].exposed and priority > highest:
            rival, highest = number, priority
    return rival


@kernel
def _lead(
    tree: Tree,
    rules: Records,
    weights: Weights,
    recipe: Record,
    values: NDArray[np.float64],
    beat: int,
    last_beat: int,
) -> float:
    """How far the game's values lead those of the rival at the first node, as a lambda-return."""
    total, weight, goes_on = 0.0, 1.0, True
    value = lead = 0.0
    for later in range(beat, beat + recipe.chance_steps):
        if goes_on:
            value, _, goes_on = play_chance_step(tree, rules, weights)
        lead = values[min(later, last_beat)] - value
        if lead == 0:  # the two games have met
            break
        total += weight * (1 - recipe.pair_trace) * lead
        weight *= recipe.pair_trace
    return total + weight * lead


# How the weights should change to fit some lessons.

add_to_rows = over_rows(WIDTH, sums=False)

Floats = NDArray[np.float32]

MOMENTUM, EPSILON = np.float32(0.2), np.float32(1e-2)
# It keeps unused parameters from fading into slow subnormal numbers.
TINY = np.float32(1e-20)


@entry_point
def add_gradient(
    samples: Samples,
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
        error = samples.values[state] - value_at(
            evaluate(samples.states[state], rules[0], weights, one)
        )
        _pass_back(weights, one, error, gradient)
    for pair in pairs:
        lead = value_at(evaluate(samples.pairs[2 * pair], rules[0], weights, one))
        lead -= value_at(evaluate(samples.pairs[2 * pair + 1], rules[0], weights, other))
        error = contrast * (samples.leads[pair] - lead)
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
