"""Games played on from a state, on guessed layouts, by a player that does not see them."""

import numpy as np
from numpy.typing import NDArray

from solver.jit import entry_point
from solver.planner.layouts import guess_layout, reveal
from solver.planner.network import Weights, final_value, value_at
from solver.planner.search import Tree, search
from solver.planner.state import NO_CARD, Records
from solver.planner.steps import is_won, progress, take_step


@entry_point
def roll_out(
    start: Records,
    tree: Tree,
    rules: Records,
    weights: Weights,
    enough: int,
    margin: float,
    plans: int,
    seed: int,
    first: int,
    values: NDArray[np.float64],
) -> int:
    """Fill `values` with the results on the layouts from number `first`. Returns the nodes used.

    A game that is still going after so many `plans` is judged by the network.
    """
    nodes, layout = tree.nodes, tree.layout[0]
    state = nodes[0]
    used = 0
    for number in range(len(values)):
        nodes[0] = start[0]
        guess_layout(layout, state.unseen, seed, first + number)
        for _ in range(plans):
            reveal(state, layout)
            before = progress(state)
            end, size = search(tree, rules, weights, enough, margin)
            used += size
            nodes[0] = nodes[end]
            cut_short = size == len(nodes) and progress(state) > before
            if is_won(state) or not (state.exposed or cut_short):
                values[number] = final_value(state)
                break
        else:
            values[number] = value_at(state.logit)
    return used


@entry_point
def take_lone_step(state: Records, rules: Records, step: int) -> None:
    """Make one move as a person would, with no duty to follow it up."""
    take_step(state[0], rules[0], step)
    state[0].must_raise = NO_CARD
