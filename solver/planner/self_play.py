"""Games that the network plays against the cards, and the lessons that they hold for it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.jit import entry_point, inline, kernel
from solver.planner.layouts import guess_layout
from solver.planner.network import Weights, final_value, value_at
from solver.planner.rollouts import ends_a_beat, plan_on, play_beat
from solver.planner.search import Tree
from solver.planner.state import STATE, Record, Records, mix, record_type
from solver.planner.steps import TURN

# A longer game, which takes many redeals, teaches only up to here.
MOST_PLANS = 600
ON_THE_WAY = -1.0

RECIPE = record_type(
    [
        ("trace", np.float64),  # the lambda of TD(lambda)
        ("window", np.float64),  # how far a rival may lag, in log-odds
        ("pair_trace", np.float64),  # the same lambda, for a pair
        ("beats", np.int64),  # how far a rival is played on
    ]
)


class Lessons(NamedTuple):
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


def new_lessons(games: int) -> Lessons:
    size = 3 * MOST_PLANS * games
    states, pairs = np.empty(size, STATE), np.empty(2 * MOST_PLANS * games, STATE)
    values, leads = np.empty((2, size), np.float32)
    return Lessons(states, values, pairs, leads, np.zeros(2, np.int64))


def new_notes() -> Notes:
    return Notes(np.empty(MOST_PLANS + 1), np.empty(MOST_PLANS, np.int64))


@entry_point
def self_play(
    start: Records,
    seed: int,
    tree: Tree,
    rules: Records,
    weights: Weights,
    recipes: Records,
    notes: Notes,
    lessons: Lessons,
) -> float:
    """Play one game, add its lessons, and return its value.

    Small errors between close rivals are what lose games. So a plan that was passed over is played
    on too, with the same cards to come, and the network learns how the two compare.
    """
    nodes, counts, recipe = tree.nodes, lessons.counts, recipes[0]
    first_state, first_pair = counts[0], counts[1]
    nodes[0] = start[0]
    guess_layout(tree.layout[0], start[0].unseen, seed, 0)
    beats = 0
    result = 0.0
    for plan in range(MOST_PLANS):
        best, size, goes_on = plan_on(tree, rules, weights)
        # A few states on the way teach the search which lines to follow.
        if best and nodes[best].step != TURN:
            _add_state(lessons, nodes, 0, ON_THE_WAY)
        if nodes[best].parent > 0:
            _add_state(lessons, nodes, nodes[best].parent, ON_THE_WAY)
        if not goes_on:
            result = final_value(nodes[best], rules[0])
            break
        result = value_at(nodes[best].logit)
        _add_state(lessons, nodes, best, result)
        salt = mix(seed ^ plan + 1 << 48)
        if nodes[best].exposed:
            rival = _pick_rival(nodes, size, best, recipe.window, salt)
            if rival != best:
                notes.starts[counts[1] - first_pair] = beats
                lessons.pairs[2 * counts[1]] = nodes[best]
                lessons.pairs[2 * counts[1] + 1] = nodes[rival]
                counts[1] += 1
        nodes[0] = nodes[best]
        if ends_a_beat(nodes[0], rules[0]):
            notes.values[beats] = result
            beats += 1
    notes.values[beats] = value = result
    for place in range(counts[0] - 1, first_state - 1, -1):
        guess, lessons.values[place] = lessons.values[place], value
        if guess != ON_THE_WAY:
            value = guess + recipe.trace * (value - guess)
    for pair in range(first_pair, counts[1]):
        nodes[0] = lessons.pairs[2 * pair + 1]
        beat = notes.starts[pair - first_pair] + ends_a_beat(nodes[0], rules[0])
        lessons.leads[pair] = _lead(tree, rules, weights, recipe, notes.values, beat, beats)
    return result


@inline
def _add_state(lessons: Lessons, nodes: Records, node: int, value: float) -> None:
    lessons.states[lessons.counts[0]] = nodes[node]
    lessons.values[lessons.counts[0]] = value
    lessons.counts[0] += 1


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
    for later in range(beat, beat + recipe.beats):
        if goes_on:
            value, _, goes_on = play_beat(tree, rules, weights)
        lead = values[min(later, last_beat)] - value
        if lead == 0:  # the two games have met
            break
        total += weight * (1 - recipe.pair_trace) * lead
        weight *= recipe.pair_trace
    return total + weight * lead
