"""The kernels of training: games of self-play, and the gradients that fit them."""

from typing import Annotated, NamedTuple

import numpy as np

from solver.hidden.board import TURN, State, mix
from solver.hidden.network import LEAK, SLOPE, Scratch, evaluate, final_value, value_at
from solver.hidden.network_files import BIASES, FEATURE_UNIT, FEATURES, OUTPUT_UNIT, WIDTH, Weights
from solver.hidden.plan_search import judge
from solver.hidden.rollouts import (
    Playout,
    determinize,
    ends_a_chance_step,
    look,
    plan_on,
    play_chance_steps,
)
from solver.jit import entry_point, inline, kernel, over_rows
from solver.structs import Float32s, Floats, Int64s, Records, struct_type

# A longer game, which takes many redeals, teaches only up to here.
MAX_PLANS = 600
ON_THE_WAY = -1.0
MOMENTUM, EPSILON = np.float32(0.2), np.float32(1e-2)
# It keeps unused parameters from fading into slow subnormal numbers.
TINY = np.float32(1e-20)

add_to_rows = over_rows(WIDTH, sums=False)


class Recipe(NamedTuple):
    trace: float  # the lambda of TD(lambda)
    window: float  # how far a rival may lag, in log-odds
    pair_trace: float  # the same lambda, for a pair
    chance_steps: int  # how far a rival is played on
    contrast: float  # the weight of a pair against that of a state
    state_uses: float = 2.0  # how often each is fitted, on average
    pair_uses: float = 2.0


class Samples(NamedTuple):
    """States with their values, and pairs of states with how far the first of each leads."""

    states: Records
    values: Float32s
    pairs: Records
    leads: Float32s
    counts: Int64s  # of states and of pairs


class Notes:
    values: Annotated[Floats, MAX_PLANS + 1]  # one game's, at the end of each chance step
    starts: Annotated[Int64s, MAX_PLANS]  # the chance step at which each rival starts


def new_samples(games: int) -> Samples:
    size, kind = 3 * MAX_PLANS * games, struct_type(State)
    states, pairs = np.empty(size, kind), np.empty(2 * MAX_PLANS * games, kind)
    values, leads = np.empty((2, size), np.float32)
    return Samples(states, values, pairs, leads, np.zeros(2, np.int64))


@entry_point
def self_play(
    game: Playout, start: Records, seed: int, recipe: Recipe, scratch: Records, samples: Samples
) -> None:
    """Play one game and add its samples. `scratch` is room for its Notes.

    Small errors between close rivals are what lose games. So a plan that was passed over is played
    on too, with the same cards to come, and the network learns how the two compare.
    """
    nodes, rules, counts, notes = game.tree.nodes, game.rules[0], samples.counts, scratch[0]
    first_state, first_pair = counts[0], counts[1]
    nodes[0] = start[0]
    determinize(game.guess[0], start[0].unseen, seed, 0)
    chance_steps = 0
    result = 0.0
    for plan in range(MAX_PLANS):
        look(game)
        best, size, goes_on = plan_on(game)
        # A few states on the way teach the search which lines to follow.
        if best and nodes[best].step != TURN:
            _add_state(samples, nodes, 0, ON_THE_WAY)
        if nodes[best].parent > 0:
            _add_state(samples, nodes, nodes[best].parent, ON_THE_WAY)
        if not goes_on:
            result = final_value(nodes[best], rules)
            break
        judge(game.tree, rules, game.weights, best)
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
        if ends_a_chance_step(nodes[0], rules):
            notes.values[chance_steps] = result
            chance_steps += 1
    notes.values[chance_steps] = value = result
    for place in range(counts[0] - 1, first_state - 1, -1):
        guess, samples.values[place] = samples.values[place], value
        if guess != ON_THE_WAY:
            value = guess + recipe.trace * (value - guess)
    for pair in range(first_pair, counts[1]):
        nodes[0] = samples.pairs[2 * pair + 1]
        first = notes.starts[pair - first_pair] + ends_a_chance_step(nodes[0], rules)
        samples.leads[pair] = _lead(game, recipe, notes.values, first, chance_steps)


@inline
def _add_state(samples: Samples, nodes: Records, node: int, value: float) -> None:
    samples.states[samples.counts[0]] = nodes[node]
    samples.values[samples.counts[0]] = value
    samples.counts[0] += 1


@inline
def _pick_rival(nodes: Records, size: int, best: int, window: float, salt: int) -> int:
    """Another chance node within `window` of the best, likelier a close one; or else the best."""
    rival, highest = best, nodes[best].priority
    for number in range(size):
        priority = nodes[number].priority + window * (mix(salt ^ number + 1) / 2.0**63)
        if number != best and nodes[number].exposed and priority > highest:
            rival, highest = number, priority
    return rival


@kernel
def _lead(game: Playout, recipe: Recipe, values: Floats, first: int, last: int) -> float:
    """How far the game's values lead those of the rival at the first node, as a lambda-return."""
    total, weight, goes_on = 0.0, 1.0, True
    value = lead = 0.0
    for later in range(first, first + recipe.chance_steps):
        if goes_on:
            value, _, goes_on = play_chance_steps(game, 1)
        lead = values[min(later, last)] - value
        if lead == 0:  # the two games have met
            break
        total += weight * (1 - recipe.pair_trace) * lead
        weight *= recipe.pair_trace
    return total + weight * lead


@entry_point
def add_gradient(
    samples: Samples,
    states: Int64s,
    pairs: Int64s,
    contrast: float,
    rules: Records,
    weights: Weights,
    scratch: Records,
    gradient: Float32s,
) -> None:
    """Add the direction that lowers the cross-entropy of these states and pairs, by number."""
    one, other = scratch[0], scratch[1]
    for state in states:
        value = value_at(evaluate(samples.states[state], rules[0], weights, one))
        _pass_back(weights, one, samples.values[state] - value, gradient)
    for pair in pairs:
        lead = value_at(evaluate(samples.pairs[2 * pair], rules[0], weights, one))
        lead -= value_at(evaluate(samples.pairs[2 * pair + 1], rules[0], weights, other))
        error = contrast * (samples.leads[pair] - lead)
        _pass_back(weights, one, error, gradient)
        _pass_back(weights, other, -error, gradient)


@inline
def _pass_back(weights: Weights, judged: Scratch, error: float, gradient: Float32s) -> None:
    output, slopes = FEATURES + judged.phase, judged.slopes
    gradient[BIASES, judged.phase] += error
    for unit in range(WIDTH):
        pull = error / 5 * (SLOPE if judged.sums[unit] > 0 else LEAK)
        gradient[output, unit] += pull * judged.sums[unit] * (1 / FEATURE_UNIT)
        slopes[unit] = pull * weights[output, unit] * (1 / OUTPUT_UNIT)
    add_to_rows(slopes, gradient, judged.rows, judged.count)


@entry_point
def adam_step(
    gradient: Float32s, moments: Float32s, rate: float, keep: float, fading: float
) -> None:
    """AdamW. The rows of `moments` are the parameters, their mean gradient and its mean square."""
    parameters, mean, square = moments[0], moments[1], moments[2]
    for place in range(len(gradient)):
        slope = gradient[place]
        mean[place] += MOMENTUM * (slope + TINY - mean[place])
        square[place] += np.float32(fading) * (slope * slope + TINY - square[place])
        step = np.float32(rate) * mean[place] / (np.sqrt(square[place]) + EPSILON)
        parameters[place] = np.float32(keep) * parameters[place] + step
