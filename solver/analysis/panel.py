"""The players whose games grade a deal. None sees a hidden card, and each errs in its own way."""

from collections.abc import Iterator
from random import Random

import numpy as np

from solver.game.moves import DRAW, Move
from solver.game.observation import playable_cards
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.hidden.network_files import network_for
from solver.hidden.rollouts import Rollouts, Values
from solver.players.expert import Planner
from solver.players.greedy import Greedy
from solver.players.playing import Player
from solver.structs import Records

# For each casual player, the share of builds from the stock that it overlooks.
LAPSES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
PLANNERS = 4
SIZE = len(LAPSES) + PLANNERS
# With no rollouts to pay for, this only sets how many plans a planner picks from.
_EFFORT = 3000


def panel(rules: Rules) -> Iterator[Player]:
    """Fresh players, the quickest first. Their random numbers are the same for every deal."""
    for number, lapses in enumerate(LAPSES):
        yield _Casual(rules, Random(number), lapses)
    for number in range(PLANNERS):
        planner = Planner(rules, number, _EFFORT)
        planner.rollouts = _Hunches(rules, Random(number))
        yield planner


class _Casual(Greedy):
    """Makes each move as it appears, but now and then draws past a card that it could build."""

    def __init__(self, rules: Rules, random: Random, lapses: float) -> None:
        super().__init__(rules)
        self._random, self._lapses = random, lapses

    def choose(self, seen: PartialPosition) -> Move | None:
        move = super().choose(seen)
        may_lapse = move and move.column and move.card in playable_cards(seen, self.rules)
        return DRAW if may_lapse and seen.stock and self._random.random() < self._lapses else move


class _Hunches(Rollouts):
    """Picks among the network's favourite plans at random, where the expert would try them out."""

    def __init__(self, rules: Rules, random: Random) -> None:
        super().__init__(rules, network_for(rules))
        self._random = random

    def play_round(
        self, states: Records, chance_steps: int, seed: int, first: int, layouts: int
    ) -> Values:
        self.nodes += _EFFORT
        return np.array([[self._random.random()] * layouts for _ in range(len(states))])
