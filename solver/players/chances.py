"""How often the expert would win, from how often the network alone does."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.game.moves import Move
from solver.game.observation import filled_in
from solver.game.position import PartialPosition
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.hidden.board import TURN, card_move, encode_move
from solver.hidden.endings import is_stock_known
from solver.hidden.network_files import Network
from solver.hidden.plan_search import CARD_VALUES, encode_rules, encode_state
from solver.hidden.rollouts import TO_THE_END, Rollouts, Values, take_lone_step
from solver.intervals import wilson
from solver.players.expert import Expert, Planner
from solver.players.playing import play_with
from solver.structs import Records

# From how often the network alone wins to how often the expert does.
#
# The expert's lead is a step in log-odds, which shrinks with the cards that are still to be played.

CARDS_AT_THE_START = 47
# For each unit of doubt, the expert may win this share by plans that the network always misses.
MISSED = 0.1


def share_to_play(seen: PartialPosition) -> float:
    return (len(seen.reserve) + len(seen.stock) + len(seen.waste)) / CARDS_AT_THE_START


def lifted(shares: ArrayLike, lift: ArrayLike) -> NDArray[np.float64]:
    """`lift` is the network's, times the share to play."""
    won = np.asarray(shares, float)
    odds = won * np.exp(lift)
    chances: NDArray[np.float64] = odds / (odds + (1 - won))
    return chances


def interval(chance: float, low: float, high: float, doubt: float) -> tuple[float, float]:
    """The interval of the sampling, widened by the network's `doubt` and for missed plans."""
    less, more = lifted(chance, [-doubt, doubt]) - chance
    below, above = math.hypot(low - chance, less), math.hypot(high - chance, more, MISSED * doubt)
    return max(chance - below, 0.0), min(chance + above, 1.0)


# How often the expert would win after a move, from games played on without peeking.

LAYOUTS_PER_ROUND = 12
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
            return self._play_the_one_layout(starts)
        for first in range(0, layouts, LAYOUTS_PER_ROUND):
            rounds.append(
                self._rollouts.play_round(starts, TO_THE_END, self._seed, first, LAYOUTS_PER_ROUND)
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
            won = games - len(losses)
            # The expert's own loss on the only layout is no sample.
            shares = [0, 0, 0] if self.is_all_known else [won / games, *wilson(won, games)]
            chance, low, high = lifted(shares, self.network.lift * share_to_play(self.seen))
            low, high = interval(chance, low, high, self.network.doubt)
            chance, low, high = (float(min(figure, most)) for figure in (chance, low, high))
        loss = float(losses.mean() if len(losses) else sum(self.seen.foundations))
        score = loss + chance * (52 - loss)
        return Chance(chance=chance, low=low, high=high, mean_score=score, exact=exact is not None)

    def _play_the_one_layout(self, starts: Records) -> Values:
        """No lift could mend one game, so the expert itself tries those that the network loses."""
        values = self._rollouts.play_round(starts, TO_THE_END, self._seed, 0, 1)
        for row, move in enumerate(self.plans):
            if values[row, 0] == 1:
                continue
            game = Game(filled_in(self.seen), self.rules)
            if move != self._chosen:
                game.play(move)
            expert = Expert(self.rules, self._seed, self._effort, self.network)
            played = play_with(expert, game.position(), self.rules)
            self._experts_nodes += played.nodes
            values[row] = 1 if played.score == 52 else played.score * CARD_VALUES[self.network.goal]
        return values
