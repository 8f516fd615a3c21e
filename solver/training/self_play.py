"""The kernels of training: games of self-play, and the gradients that fit them."""

from typing import NamedTuple

import numpy as np

from solver.hidden import rollouts
from solver.hidden.board import TURN, State, mix
from solver.hidden.network import LEAK, SLOPE, Scratch, evaluate, final_value, value_at
from solver.hidden.network_files import BIASES, FEATURE_UNIT, FEATURES, OUTPUT_UNIT, WIDTH, Weights
from solver.hidden.plan_search import judge
from solver.hidden.rollouts import Playout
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


class Batch(NamedTuple):
    """The samples of some games under one rule set.

    They are states with their values, and pairs of states with how far the first of each leads.
    """

    rules: Records
    recipe: Recipe
    states: Records
    values: Float32s
    pairs: Records
    leads: Float32s
    starts: Int64s  # the chance step of its game at which each pair was met
    counts: Int64s  # of states and of pairs
    course: Floats  # the latest game's value after each chance step


def new_batch(rules: Records, recipe: Recipe, games: int) -> Batch:
    states, pairs = np.empty((2, 3 * MAX_PLANS * games), struct_type(State))
    values, leads = np.empty((2, len(states)), np.float32)
    starts, course = np.empty(len(states), np.int64), np.empty(MAX_PLANS + 1)
    return Batch(rules, recipe, states, values, pairs, leads, starts, np.zeros(2, np.int64), course)


@entry_point
def self_play(game: Playout, start: Records, seed: int, batch: Batch) -> None:
    """Play one game and add its samples.

    Small errors between close rivals are what lose games. So a plan that was passed over is played
    on too, with the same cards to come, and the network learns how the two compare.
    """
    nodes, rules, counts, recipe = game.tree.nodes, batch.rules[0], batch.counts, batch.recipe
    first_state, first_pair = counts[0], counts[1]
    nodes[0] = start[0]
    rollouts.determinize(game.guess[0], start[0].unseen, seed, 0)
    chance_steps = 0
    result = 0.0
    for plan in range(MAX_PLANS):
        rollouts.look(game)
        best, size, goes_on = rollouts.plan_on(game.tree)
        # A few states on the way teach the search which lines to follow.
        if best and nodes[best].step != TURN:
            _add_state(batch, nodes, 0, ON_THE_WAY)
        if nodes[best].parent > 0:
            _add_state(batch, nodes, nodes[best].parent, ON_THE_WAY)
        if not goes_on:
            result = final_value(nodes[best], rules)
            break
        result = value_at(judge(game.tree, best))
        _add_state(batch, nodes, best, result)
        rival = _pick_rival(nodes, size, best, recipe.window, mix(seed ^ plan + 1 << 48))
        if nodes[best].exposed and rival != best:
            batch.starts[counts[1]] = chance_steps
            batch.pairs[2 * counts[1]] = nodes[best]
            batch.pairs[2 * counts[1] + 1] = nodes[rival]
            counts[1] += 1
        nodes[0] = nodes[best]
        if rollouts.ends_a_chance_step(nodes[0], rules):
            batch.course[chance_steps] = result
            chance_steps += 1
    batch.course[chance_steps] = value = result
    for place in range(counts[0] - 1, first_state - 1, -1):
        guess, batch.values[place] = batch.values[place], value
        if guess != ON_THE_WAY:
            value = guess + recipe.trace * (value - guess)
    for pair in range(first_pair, counts[1]):
        nodes[0] = batch.pairs[2 * pair + 1]
        first = batch.starts[pair] + rollouts.ends_a_chance_step(nodes[0], rules)
        batch.leads[pair] = _lead(game, recipe, batch.course, first, chance_steps)


@inline
def _add_state(batch: Batch, nodes: Records, node: int, value: float) -> None:
    batch.states[batch.counts[0]] = nodes[node]
    batch.values[batch.counts[0]] = value
    batch.counts[0] += 1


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
            value, _, goes_on = rollouts.play_chance_steps(game, 1)
        lead = values[min(later, last)] - value
        if lead == 0:  # the two games have met
            break
        total += weight * (1 - recipe.pair_trace) * lead
        weight *= recipe.pair_trace
    return total + weight * lead


@entry_point
def add_gradient(
    batch: Batch, states: Int64s, pairs: Int64s, weights: Weights, room: Records, gradient: Float32s
) -> None:
    """Add the direction that lowers the cross-entropy of these states and pairs, by number."""
    rules, one, other = batch.rules[0], room[0], room[1]
    for state in states:
        value = value_at(evaluate(batch.states[state], rules, weights, one))
        _pass_back(weights, one, batch.values[state] - value, gradient)
    for pair in pairs:
        lead = value_at(evaluate(batch.pairs[2 * pair], rules, weights, one))
        lead -= value_at(evaluate(batch.pairs[2 * pair + 1], rules, weights, other))
        error = batch.recipe.contrast * (batch.leads[pair] - lead)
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
