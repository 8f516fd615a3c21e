"""How often the expert would win after a move, from games played on without peeking."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.intervals import wilson
from solver.planner.rollouts import take_lone_step
from solver.planner.state import Records
from solver.planner.steps import TURN
from solver.player.chances import interval, lifted, share_to_play
from solver.player.encoding import CARD_VALUES, card_move, encode_move, encode_rules, encode_state
from solver.player.endings import is_stock_known
from solver.player.expert import Expert
from solver.player.halving import TO_THE_END, Rollouts, Values
from solver.player.networks import Network
from solver.player.observation import filled_in
from solver.player.planning import Planner
from solver.player.playing import play_with

LAYOUTS_A_ROUND = 12
# More than in successive halving, so that a hard ending with every card known is seldom given up.
CAPACITY = 4000


@dataclass(frozen=True, slots=True, kw_only=True)
class Chance:
    """How often the expert would win after a move, with a 95% interval.

    If `exact`, it is the chance under best play, and the interval has no width.
    """

    chance: float
    low: float
    high: float
    mean_score: float
    exact: bool = False


class Estimator:
    """A move's games start where its plan ends, since the network alone may never find that plan.

    `plans` has the card moves that follow each move, in the order of the rows of `play_on`.
    """

    def __init__(
        self, seen: PartialPosition, rules: Rules, network: Network, seed: int, effort: int
    ) -> None:
        self.seen, self.rules, self.network = seen, rules, network
        self.plans: dict[Move, tuple[Move, ...]] = {}
        self._seed, self._effort = seed, effort
        self._planner = Planner(rules, seed, effort, network)
        self._rollouts = Rollouts(rules, network, CAPACITY)
        self._starts: list[Records] = []
        self._chosen: Move | None = None
        self._experts_nodes = 0

    @property
    def nodes(self) -> int:
        return self._planner.nodes + self._rollouts.nodes + self._experts_nodes

    @property
    def is_all_known(self) -> bool:
        return len(self.seen.unseen) <= 1 and is_stock_known(self.seen, self.rules)

    def add_experts_move(self) -> Move | None:
        self._chosen = self._planner.choose(self.seen)
        if self._chosen:
            self.plans[self._chosen] = tuple(self._planner.intentions(self.seen.base))
            self._starts.append(self._planner.destination)
        return self._chosen

    def add(self, move: Move) -> None:
        state, base = encode_state(self.seen, self.rules), self.seen.base
        take_lone_step(state, encode_rules(self.rules), encode_move(move, base))
        steps = self._planner.follow_favourite(state)
        self.plans[move] = tuple(card_move(step, base) for step in steps if step != TURN)
        self._starts.append(state)

    def play_on(self, layouts: int, is_spent: Callable[[], bool] = lambda: False) -> Values:
        """What each move comes to on each layout. One round is always played."""
        if not self._starts:
            return np.empty((0, 0))
        starts, rounds = np.concatenate(self._starts), []
        if self.is_all_known:
            return self._play_the_one_layout(starts, is_spent)
        for first in range(0, layouts, LAYOUTS_A_ROUND):
            rounds.append(
                self._rollouts.play_round(starts, TO_THE_END, self._seed, first, LAYOUTS_A_ROUND)
            )
            if is_spent():
                break
        return np.hstack(rounds)

    def chance(self, values: Values, exact: float | None = None, most: float = 1.0) -> Chance:
        """From a row of `play_on`. If the chance is exact, that says only what a loss scores."""
        scores = self._rollouts.scores(values)
        losses, games = scores[scores < 52], len(scores)
        if exact is not None:
            chance = low = high = exact
        elif self.is_all_known and not len(losses):
            chance = low = high = 1.0
        else:
            shares = [1 - len(losses) / games, *wilson(games - len(losses), games)]
            chance, low, high = lifted(shares, self.network.lift * share_to_play(self.seen))
            low, high = interval(chance, low, high, self.network.doubt)
            chance, low, high = (float(min(figure, most)) for figure in (chance, low, high))
        loss = float(losses.mean() if len(losses) else sum(self.seen.foundations))
        score = loss + chance * (52 - loss)
        return Chance(chance=chance, low=low, high=high, mean_score=score, exact=exact is not None)

    def _play_the_one_layout(self, starts: Records, is_spent: Callable[[], bool]) -> Values:
        """No lift could mend one game, so the expert itself tries those that the network loses."""
        values = self._rollouts.play_round(starts, TO_THE_END, self._seed, 0, 1)
        for row, move in enumerate(self.plans):
            if values[row, 0] == 1 or (row and is_spent()):
                continue
            game = Game(filled_in(self.seen), self.rules)
            if move != self._chosen:
                game.play(move)
            expert = Expert(self.rules, self._seed, self._effort, self.network)
            played = play_with(expert, game.position(), self.rules)
            self._experts_nodes += played.nodes
            values[row] = 1 if played.score == 52 else played.score * CARD_VALUES[self.network.goal]
        return values
