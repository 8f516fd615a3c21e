"""Estimates of a chance, from a glance to many games played on, within one budget."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from solver.budget import clock
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.planner.rollouts import take_lone_step
from solver.planner.search import new_tree, search
from solver.planner.state import Records
from solver.player.encoding import (
    CARD_VALUES,
    ENOUGH,
    MARGIN,
    encode_move,
    encode_rules,
    encode_state,
)
from solver.player.expert import warm_up
from solver.player.halving import CAPACITY, Rollouts, Values
from solver.player.networks import Network
from solver.player.planning import Planner
from solver.player.playing import DEFAULT_EFFORT

LAYOUTS_A_ROUND = 16
# After so many beats the network judges a game. Playing to the end is far noisier for its cost.
BEATS = 20
# With unlimited redeals a beat turns a reserve card, not just one of the stock.
LONG_BEATS = 6


class Judge:
    """Each state is an array of one, as the planner has them."""

    def __init__(
        self,
        rules: Rules,
        network: Network,
        seed: int,
        max_nodes: int,
        timeout: float | None,
        progress: Callable[[int], None] | None,
    ) -> None:
        warm_up(rules)
        self.rules = rules
        self.network = network
        self.seed = seed
        self.max_nodes = max_nodes
        self.timeout = timeout or math.inf
        self.started = clock()
        self.nodes = 0
        self._progress = progress
        self._encoded = encode_rules(rules)
        self._tree = new_tree(CAPACITY)
        self._rollouts = Rollouts(rules, network)
        self._glances: dict[bytes, tuple[float, Records]] = {}

    @property
    def spent(self) -> float:
        """The share of the budget that is gone."""
        return max(self.nodes / self.max_nodes, (clock() - self.started) / self.timeout)

    def mark(self, share: float) -> float:
        """What `spent` will be once this share of what is left is gone."""
        return self.spent + share * (1 - self.spent)

    def count(self, nodes: int) -> None:
        self.nodes += nodes
        if self._progress:
            self._progress(self.nodes)

    def state(self, seen: PartialPosition, move: Move | None = None) -> Records:
        """After the move, if one is given, but before any card that it turns is looked at."""
        state = encode_state(seen, self.rules)
        if move:
            take_lone_step(state, self._encoded, encode_move(move, seen.base))
        return state

    def glance(self, state: Records) -> tuple[float, Records]:
        """The network's value for its favourite plan, and where that leads."""
        if known := self._glances.get(key := state.tobytes()):
            return known
        nodes = self._tree.nodes
        nodes[0] = state[0]
        end, size = search(self._tree, self._encoded, self.network.weights, ENOUGH, MARGIN)
        self.count(size)
        score = int(nodes["up"][end]).bit_count()
        goes_on = score < 52 and (nodes["exposed"][end] or (end and size == len(nodes)))
        value = (1 + math.tanh(nodes["logit"][end] / 2)) / 2 if goes_on else float(score == 52)
        return self._glances.setdefault(key, (value, nodes[end : end + 1].copy()))

    def advice(self, seen: PartialPosition) -> tuple[Move | None, tuple[Move, ...], Records]:
        """The expert's move, the rest of its plan, and where that leads."""
        expert = Planner(self.rules, self.seed, DEFAULT_EFFORT, self.network)
        best = expert.choose(seen)
        self.count(expert.nodes)
        return best, tuple(expert.intentions(seen.base)), expert.destination

    def play_on(self, states: Sequence[Records], series: int, layouts: int, until: float) -> Values:
        """A chance for each state on each layout of a series, until so much has been `spent`."""
        stack, rounds = np.concatenate(states), []
        beats = LONG_BEATS if self.rules.redeals == "unlimited" else BEATS
        for first in range(0, layouts, LAYOUTS_A_ROUND):
            self._rollouts.nodes = 0
            seed = self.seed ^ series << 32
            rounds.append(self._rollouts.play_round(stack, beats, seed, first, LAYOUTS_A_ROUND))
            self.count(self._rollouts.nodes)
            if self.spent >= until:
                break
        # A value has a little credit for each card up in a loss.
        values = np.hstack(rounds)
        credit = CARD_VALUES["win"] * int(stack["up"][0]).bit_count()
        lost = np.isin(values, np.arange(52) * CARD_VALUES["win"]) | (values < credit)
        return np.where(lost, 0, (values - credit) / (1 - credit))
