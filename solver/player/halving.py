"""Choosing between chance nodes by successive halving (Karnin, Koren and Somekh)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import Rules
from solver.planner.rollouts import roll_out
from solver.planner.search import new_tree
from solver.planner.state import Records
from solver.player.encoding import CARD_VALUES, SCALES, encode_rules
from solver.player.networks import Network

Values = NDArray[np.float64]

# The most nodes for one search inside a rollout.
CAPACITY = 800
TO_THE_END = 10**6
LAYOUTS_A_ROUND = 8


class Schedule(NamedTuple):
    """How the halving goes. A round plays every candidate on one more block of layouts."""

    window: float  # how far behind the favourite a candidate may start, in log-odds
    nodes_a_candidate: int  # sets how many may start
    beats: tuple[int, ...]  # how far each round looks; the last number holds from then on
    trust: float  # the network's value counts as so many layouts
    surprise: float = 0  # what one layout not yet tried might give a candidate that looks no better
    negligible: float = 0.003  # one drops out if it cannot hope to lead an even game by this much
    margin: float = 2.5  # that of the search for candidates


HIDDEN_STOCK = Schedule(
    window=0.6, nodes_a_candidate=10_000, beats=(6, 6, 12), trust=3, surprise=0.25
)
# Where only the reserve is hidden there are few chance nodes, each with many rivals.
KNOWN_STOCK = Schedule(window=1.0, nodes_a_candidate=1000, beats=(1, 2, 3, 4), trust=2)
# With any card to be had, rivals are more still, and most are as good as each other.
STOCK_AT_WILL = KNOWN_STOCK._replace(
    window=0.7, nodes_a_candidate=2000, negligible=0.005, margin=1.7
)
# Wins are rare, and hang on an order of draws that the network judges poorly.
FEW_KNOWN_PASSES = KNOWN_STOCK._replace(window=3.0, beats=(2, 4, 12), negligible=0.001, margin=4.0)


def known_stock_schedule(rules: Rules) -> Schedule:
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
        self, states: Records, beats: int, seed: int, first: int, layouts: int
    ) -> Values:
        """What each state comes to on each of the layouts numbered from `first`."""
        values = np.empty((len(states), layouts))
        self.nodes += roll_out(states, *self._setting, beats, seed, first, values)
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
        schedule, block = HIDDEN_STOCK, LAYOUTS_A_ROUND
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
        beats = schedule.beats[min(played // block, len(schedule.beats) - 1)]
        values = np.hstack(
            [values, rollouts.play_round(tree[candidates], beats, seed, played, block)]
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
