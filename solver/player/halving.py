"""Choosing between chance nodes by successive halving (Karnin, Koren and Somekh)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import Rules
from solver.planner.rollouts import roll_out
from solver.planner.search import new_tree
from solver.planner.state import Records
from solver.player.encoding import encode_rules
from solver.player.networks import weights_for

Values = NDArray[np.float64]

# How the player inside a rollout searches; see `search`.
ENOUGH = 100
MARGIN = 1.0
CAPACITY = 800

LAYOUTS_A_ROUND = 8
# The slope of the logistic function where games are in the balance.
VALUE_OF_LOG_ODDS = 0.2
# A candidate drops out once it cannot hope to lead by this much.
NEGLIGIBLE = 0.003


class Schedule(NamedTuple):
    """How the halving goes. A round plays every candidate on one more block of layouts."""

    window: float  # how far behind the favourite a candidate may start, in log-odds
    nodes_a_candidate: int  # sets how many may start
    plans: tuple[int, ...]  # how far each round looks; the last number holds from then on
    trust: float  # the network's value counts as so many layouts
    surprise: float  # what one layout not yet tried might give a candidate that looks no better


# Where only the reserve is hidden there are few chance nodes, each with many rivals.
KNOWN_STOCK = Schedule(window=1.0, nodes_a_candidate=1000, plans=(1, 2, 3, 4), trust=2, surprise=0)
HIDDEN_STOCK = Schedule(
    window=0.6, nodes_a_candidate=10_000, plans=(6, 6, 12), trust=3, surprise=0.25
)


class Rollouts:
    """Plays on from any state under one rule set, and counts the nodes."""

    def __init__(self, rules: Rules, capacity: int = CAPACITY) -> None:
        self.nodes = 0
        self._setting = new_tree(capacity), encode_rules(rules), weights_for(rules), ENOUGH, MARGIN

    def play_round(
        self, states: Records, plans: int, seed: int, first: int, layouts: int
    ) -> Values:
        """What each state comes to on each of the layouts numbered from `first`."""
        values = np.empty((len(states), layouts))
        for row in range(len(states)):
            self.nodes += roll_out(
                states[row : row + 1], *self._setting, plans, seed, first, values[row]
            )
        return values


def successive_halving(tree: Records, rollouts: Rollouts, effort: int, seed: int) -> int:
    """The number of the best chance node in a search tree, by rollouts on shared layouts."""
    candidates = np.flatnonzero(tree["exposed"])
    candidates = candidates[np.argsort(-tree["priority"][candidates], kind="stable")]
    favourite = tree[candidates[0]]
    if favourite["hidden_in_hand"]:
        schedule, block = HIDDEN_STOCK, LAYOUTS_A_ROUND
    else:
        # One layout for each card that the reserve could show next.
        schedule, block = KNOWN_STOCK, int(favourite["unseen"]).bit_count()
    candidates = candidates[: 2 + effort // schedule.nodes_a_candidate]
    candidates = candidates[tree["priority"][candidates] >= favourite["priority"] - schedule.window]
    values = np.empty((len(candidates), 0))
    last_node = rollouts.nodes + effort
    while len(candidates) > 1 and rollouts.nodes < last_node:
        played = values.shape[1]
        plans = schedule.plans[min(played // block, len(schedule.plans) - 1)]
        values = np.hstack(
            [values, rollouts.play_round(tree[candidates], plans, seed, played, block)]
        )
        estimates = tree["priority"][candidates] * VALUE_OF_LOG_ODDS
        standings = (values.sum(axis=1) + schedule.trust * estimates) / (
            played + block + schedule.trust
        )
        order = np.argsort(-standings, kind="stable")[: max(2, (len(candidates) + 1) // 2)]
        hopes = standings[order] - standings[order[0]] + 2 * errors_of_leads(values[order])
        hopes += schedule.surprise / (played + block)
        order = order[(hopes > NEGLIGIBLE) | (order == order[0])]
        candidates, values = candidates[order], values[order]
    return int(candidates[0])


def errors_of_leads(values: Values) -> Values:
    """The standard error of the first row's lead over each row."""
    errors: Values = (values - values[0]).std(axis=1) / np.sqrt(values.shape[1])
    return errors
