"""Games played on from a state, on guessed layouts, by a player that does not see them."""

import numpy as np
from numpy.typing import NDArray

from solver.jit import entry_point, inline, kernel
from solver.planner.layouts import guess_layout, reveal
from solver.planner.network import Weights, final_value, value_at
from solver.planner.search import Tree, search
from solver.planner.state import EXPOSED, NO_CARD, Record, Records
from solver.planner.steps import (
    TURN,
    can_learn_by_turning,
    is_surveying,
    is_won,
    progress,
    take_step,
)


@kernel
def plan_on(tree: Tree, rules: Records, weights: Weights) -> tuple[int, int, bool]:
    """Look at what the first node has turned up in the tree's layout, and search from there.

    Returns where the plan ends, the number of nodes, and whether the game goes on after it.
    """
    nodes, state = tree.nodes, tree.nodes[0]
    reveal(state, tree.layout[0])
    while is_surveying(state):
        take_step(state, rules[0], TURN)
        reveal(state, tree.layout[0])
    before = progress(state)
    end, size = search(tree, rules, weights, rules[0].enough, rules[0].margin)
    cut_short = size == len(nodes) and progress(nodes[end]) > before
    return end, size, not is_won(nodes[end]) and (nodes[end].exposed != 0 or cut_short)


@inline
def ends_a_beat(state: Record, rules: Record) -> bool:
    """Games are compared after as many beats, so that they have had the same luck.

    A beat ends with each card turned from the stock or, once that is known, from the reserve.
    """
    from_reserve = state.reserve_size and state.reserve[state.reserve_size - 1] == EXPOSED
    return not (from_reserve and can_learn_by_turning(state, rules))


@kernel
def play_beat(tree: Tree, rules: Records, weights: Weights) -> tuple[float, int, bool]:
    """Move the first node on. Returns its value, the nodes used, and whether the game goes on."""
    state, used = tree.nodes[0], 0
    while True:
        end, size, goes_on = plan_on(tree, rules, weights)
        used += size
        tree.nodes[0] = tree.nodes[end]
        if not goes_on:
            return final_value(state, rules[0]), used, False
        if ends_a_beat(state, rules[0]):
            return value_at(state.logit), used, True


@entry_point
def roll_out(
    start: Records,
    tree: Tree,
    rules: Records,
    weights: Weights,
    beats: int,
    seed: int,
    first: int,
    values: NDArray[np.float64],
) -> int:
    """Fill a row of `values` for each start, on the layouts from `first`. Returns the nodes used.

    A game that is still going after so many `beats` is judged by the network.
    """
    used = 0
    for row in range(len(start)):
        for number in range(values.shape[1]):
            tree.nodes[0] = start[row]
            guess_layout(tree.layout[0], start[row].unseen, seed, first + number)
            for _ in range(beats + (not ends_a_beat(start[row], rules[0]))):
                values[row, number], size, goes_on = play_beat(tree, rules, weights)
                used += size
                if not goes_on:
                    break
    return used


@entry_point
def take_lone_step(state: Records, rules: Records, step: int) -> None:
    """Make one move as a person would, with no duty to follow it up."""
    take_step(state[0], rules[0], step)
    state[0].must_raise = NO_CARD
