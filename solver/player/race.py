"""Choosing between gambles by playing each out on the same guessed layouts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import Rules
from solver.player.encoding import encode_rules
from solver.player.networks import weights_for
from solver.player.planner.rollouts import roll_out
from solver.player.planner.search import new_tree
from solver.player.planner.state import Records

Worths = NDArray[np.float64]

# How the player inside a rollout searches; see `search`.
ENOUGH = 100
DOUBT = 1.0
CAPACITY = 800

LAYOUTS_A_LAP = 8
# The slope of the logistic function where games are in the balance.
WORTH_OF_LOG_ODDS = 0.2
# A runner drops out once it cannot hope to lead by this much.
NEGLIGIBLE = 0.003


class Course(NamedTuple):
    """How a race is run. A lap plays every runner on one more block of layouts."""

    window: float  # how far behind the favourite a runner may start, in log-odds
    nodes_a_runner: int  # sets how many may start
    plans: tuple[int, ...]  # how far each lap looks; the last number holds for all later laps
    trust: float  # the network's opinion counts as so many layouts
    surprise: float  # what one layout not yet tried might give a runner that looks no better


# Where only the reserve is hidden there are few gambles in a game, each with many rivals.
KNOWN_STOCK = Course(window=1.0, nodes_a_runner=1000, plans=(1, 2, 3, 4), trust=2, surprise=0)
HIDDEN_STOCK = Course(window=0.6, nodes_a_runner=10_000, plans=(6, 6, 12), trust=3, surprise=0.25)


class Rollouts:
    """Plays on from any state under one rule set, and counts the nodes."""

    def __init__(self, rules: Rules, capacity: int = CAPACITY) -> None:
        self.nodes = 0
        self._setting = (new_tree(capacity), encode_rules(rules), weights_for(rules), ENOUGH, DOUBT)

    def lap(self, states: Records, plans: int, seed: int, first: int, layouts: int) -> Worths:
        """What each state comes to on each of the layouts numbered from `first`."""
        worths = np.empty((len(states), layouts))
        for row in range(len(states)):
            self.nodes += roll_out(
                states[row : row + 1], *self._setting, plans, seed, first, worths[row]
            )
        return worths


def race(tree: Records, rollouts: Rollouts, effort: int, seed: int) -> int:
    """The number of the best gamble in a search tree, by successive halving."""
    runners = np.flatnonzero(tree["exposed"])
    runners = runners[np.argsort(-tree["merit"][runners], kind="stable")]
    favourite = tree[runners[0]]
    if favourite["hidden_in_hand"]:
        course, block = HIDDEN_STOCK, LAYOUTS_A_LAP
    else:
        # One layout for each card that the reserve could show next.
        course, block = KNOWN_STOCK, int(favourite["unseen"]).bit_count()
    runners = runners[: 2 + effort // course.nodes_a_runner]
    runners = runners[tree["merit"][runners] >= favourite["merit"] - course.window]
    worths = np.empty((len(runners), 0))
    last_node = rollouts.nodes + effort
    while len(runners) > 1 and rollouts.nodes < last_node:
        played = worths.shape[1]
        plans = course.plans[min(played // block, len(course.plans) - 1)]
        worths = np.hstack([worths, rollouts.lap(tree[runners], plans, seed, played, block)])
        opinions = tree["merit"][runners] * WORTH_OF_LOG_ODDS
        standings = (worths.sum(axis=1) + course.trust * opinions) / (played + block + course.trust)
        order = np.argsort(-standings, kind="stable")[: max(2, (len(runners) + 1) // 2)]
        hopes = standings[order] - standings[order[0]] + 2 * errors_of_leads(worths[order])
        hopes += course.surprise / (played + block)
        order = order[(hopes > NEGLIGIBLE) | (order == order[0])]
        runners, worths = runners[order], worths[order]
    return int(runners[0])


def errors_of_leads(worths: Worths) -> Worths:
    """The standard error of the first row's lead over each row."""
    errors: Worths = (worths - worths[0]).std(axis=1) / np.sqrt(worths.shape[1])
    return errors
