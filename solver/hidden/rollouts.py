"""Rollouts, and the successive halving that chooses by them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import Rules
from solver.hidden.encoding import CARD_VALUES, SCALES, encode_rules
from solver.hidden.network import final_value, value_at
from solver.hidden.network_files import Network, Weights
from solver.hidden.plan_search import Tree, new_tree, search
from solver.hidden.state import EXPOSED, NO_CARD, Record, Records, guess_layout, reveal
from solver.hidden.steps import (
    TURN,
    can_learn_by_turning,
    is_surveying,
    is_won,
    progress,
    take_step,
)
from solver.jit import entry_point, inline, kernel

# Games played on from a state, on guessed layouts, by a player that does not see them.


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
def ends_a_chance_step(state: Record, rules: Record) -> bool:
    """Games are compared after as many beats, so that they have had the same luck.

    A beat ends with each card turned from the stock or, once that is known, from the reserve.
    """
    from_reserve = state.reserve_size and state.reserve[state.reserve_size - 1] == EXPOSED
    return not (from_reserve and can_learn_by_turning(state, rules))


@kernel
def play_chance_step(tree: Tree, rules: Records, weights: Weights) -> tuple[float, int, bool]:
    """Move the first node on. Returns its value, the nodes used, and whether the game goes on."""
    state, used = tree.nodes[0], 0
    while True:
        end, size, goes_on = plan_on(tree, rules, weights)
        used += size
        tree.nodes[0] = tree.nodes[end]
        if not goes_on:
            return final_value(state, rules[0]), used, False
        if ends_a_chance_step(state, rules[0]):
            return value_at(state.logit), used, True


@entry_point
def roll_out(
    start: Records,
    tree: Tree,
    rules: Records,
    weights: Weights,
    chance_steps: int,
    seed: int,
    first: int,
    values: NDArray[np.float64],
) -> int:
    """Fill a row of `values` for each start, on the layouts from `first`. Returns the nodes used.

    A game that is still going after so many `chance_steps` is judged by the network.
    """
    used = 0
    for row in range(len(start)):
        for number in range(values.shape[1]):
            tree.nodes[0] = start[row]
            guess_layout(tree.layout[0], start[row].unseen, seed, first + number)
            for _ in range(chance_steps + (not ends_a_chance_step(start[row], rules[0]))):
                values[row, number], size, goes_on = play_chance_step(tree, rules, weights)
                used += size
                if not goes_on:
                    break
    return used


@entry_point
def take_lone_step(state: Records, rules: Records, step: int) -> None:
    """Make one move as a person would, with no duty to follow it up."""
    take_step(state[0], rules[0], step)
    state[0].must_raise = NO_CARD


# Choosing between chance nodes by successive halving (Karnin, Koren and Somekh).

Values = NDArray[np.float64]

# The most nodes for one search inside a rollout.
CAPACITY = 800
TO_THE_END = 10**6
LAYOUTS_PER_ROUND = 8


class HalvingPlan(NamedTuple):
    """How the halving goes. A round plays every candidate on one more block of layouts."""

    window: float  # how far behind the favourite a candidate may start, in log-odds
    nodes_a_candidate: int  # sets how many may start
    chance_steps: tuple[int, ...]  # how far each round looks; the last number holds from then on
    trust: float  # the network's value counts as so many layouts
    surprise: float = 0  # what one layout not yet tried might give a candidate that looks no better
    negligible: float = 0.003  # one drops out if it cannot hope to lead an even game by this much
    margin: float = 2.5  # that of the search for candidates


HIDDEN_STOCK = HalvingPlan(
    window=0.6, nodes_a_candidate=10_000, chance_steps=(6, 6, 12), trust=3, surprise=0.25
)
# Where only the reserve is hidden there are few chance nodes, each with many rivals.
KNOWN_STOCK = HalvingPlan(window=1.0, nodes_a_candidate=1000, chance_steps=(1, 2, 3, 4), trust=2)
# With any card to be had, rivals are more still, and most are as good as each other.
STOCK_AT_WILL = KNOWN_STOCK._replace(
    window=0.7, nodes_a_candidate=2000, negligible=0.005, margin=1.7
)
# Wins are rare, and hang on an order of draws that the network judges poorly.
FEW_KNOWN_PASSES = KNOWN_STOCK._replace(
    window=3.0, chance_steps=(2, 4, 12), negligible=0.001, margin=4.0
)


def known_stock_schedule(rules: Rules) -> HalvingPlan:
    if rules.stock_at_will:
        return STOCK_AT_WILL
    is_few = rules.redeal_order == "kept" and rules.draw > 1 and rules.redeals != "unlimited"
    return FEW_KNOWN_PASSES if is_few else KNOWN_STOCK


class Rollouts:
    """The network alone plays on from any state under one rule set. It counts the nodes."""

    def __init__(self, rules: Rules, network: Network, capacity: int = CAPACITY) -> None:
        self.nodes = 0
        self.rules, self.network = rules, network
        self._setting = new_tree(capacity), encode_rules(rules, network.goal), network.weights

    def play_round(
        self, states: Records, chance_steps: int, seed: int, first: int, layouts: int
    ) -> Values:
        """What each state comes to on each of the layouts numbered from `first`."""
        values = np.empty((len(states), layouts))
        self.nodes += roll_out(states, *self._setting, chance_steps, seed, first, values)
        return values

    def scores(self, values: Values) -> Values:
        """Those of games that were played to the end."""
        return np.where(values == 1, 52, np.rint(values / CARD_VALUES[self.network.goal]))


def successive_halving(tree: Records, rollouts: Rollouts, effort: int, seed: int) -> int:
    """The number of the best chance node in a search tree, by rollouts on shared layouts."""
    candidates = np.flatnonzero(tree["exposed"])
    candidates = candidates[np.argsort(-tree["priority"][candidates], kind="stable")]
    favourite, scale = tree[candidates[0]], SCALES[rollouts.network.goal]
    if favourite["hidden_in_hand"]:
        schedule, block = HIDDEN_STOCK, LAYOUTS_PER_ROUND
    else:
        # One layout for each card that the reserve could show next.
        schedule, block = known_stock_schedule(rollouts.rules), int(favourite["unseen"]).bit_count()
    candidates = candidates[: 2 + effort // schedule.nodes_a_candidate]
    lags = favourite["priority"] - tree["priority"]
    candidates = candidates[lags[candidates] <= schedule.window * scale]
    # Where a game is all but decided, the same log-odds are worth less.
    slope = 0.25 / (1 + float(favourite["logit"]) ** 2 / 8) ** 2
    values = np.empty((len(candidates), 0))
    last_node = rollouts.nodes + effort
    while len(candidates) > 1 and rollouts.nodes < last_node:
        played = values.shape[1]
        chance_steps = schedule.chance_steps[min(played // block, len(schedule.chance_steps) - 1)]
        values = np.hstack(
            [values, rollouts.play_round(tree[candidates], chance_steps, seed, played, block)]
        )
        standings = (values.sum(axis=1) - schedule.trust * slope * lags[candidates]) / (
            played + block + schedule.trust
        )
        order = np.argsort(-standings, kind="stable")[: max(2, (len(candidates) + 1) // 2)]
        hopes = standings[order] - standings[order[0]] + 2 * errors_of_leads(values[order])
        hopes += 4 * slope * scale * schedule.surprise / (played + block)
        order = order[(hopes > schedule.negligible * scale * 2 * slope**0.5) | (order == order[0])]
        candidates, values = candidates[order], values[order]
    return int(candidates[0])


def errors_of_leads(values: Values) -> Values:
    """The standard error of the first row's lead over each row."""
    errors: Values = (values - values[0]).std(axis=1) / np.sqrt(values.shape[1])
    return errors
