"""A hint that uses only what the person asking can see, and the chances that it states.

A chance is how often the expert would win, estimated from how often the network alone does. The
expert's lead is a step in log-odds, the lift, which shrinks with the cards still to be played.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.errors import InputError
from solver.game.moves import Move
from solver.game.observation import check_seen, filled_in, observe
from solver.game.position import PartialPosition, Position
from solver.game.referee import legal_moves, replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.hidden.board import card_moves
from solver.hidden.endings import EXACT_NODES, Expectimax, is_stock_known, nodes_worth_trying
from solver.hidden.network_files import Network, NetworkSource, network_for
from solver.hidden.plan_search import CARD_VALUES, SCALES, encode_state
from solver.hidden.rollouts import TO_THE_END, Rollouts, Values, lead_error
from solver.intervals import wilson
from solver.limits import Limits, clock
from solver.players.expert import Expert, Planner
from solver.players.playing import PlayerSpec, play_with
from solver.players.reasons import plan_text, reason_for
from solver.structs import Records

DEFAULT_NODES = 1_000_000
DEFAULT_LAYOUTS = 2000
# Where every chance is exact, they give only the mean scores.
FEW_LAYOUTS = 240
MAX_LAYOUTS = 1_000_000
# The expert is overruled by a move that leads by so many standard errors, and this much more.
CLEAR_LEAD = 3
WORTHWHILE = 0.02
CARDS_AT_THE_START = 47
# For each unit of doubt, the expert may win this share by plans that the network always misses.
MISSED = 0.1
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    """Each legal move's chance, with `best` first.

    `best` is None if no move can gain anything. `then` has the card moves to follow it, up to the
    next card that comes into view, without the draws that lead to them. `plan` spells it
    out with them, and `reason` says what it is for. `chance` is the position's. If that is
    `exact`, no move wins more often than `best`, unless the `goal` is the score.
    """

    moves: dict[Move, Chance]
    best: Move | None
    then: tuple[Move, ...]
    layouts: int
    nodes: int
    seconds: float
    exact: bool = False
    chance: float | None = None
    reason: str = ""
    plan: str = ""
    network: str | None = None
    goal: str | None = None


def hint_no_peek(
    position: Position | PartialPosition,
    rules: Rules = DEFAULT_RULES,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    player_seed: int = 0,
    effort: int | None = None,
    progress: Callable[[int], None] | None = None,
    goal: str | None = None,
    network: NetworkSource = None,
) -> Advice:
    """Each legal move's chance, without seeing hidden cards or coming shuffles.

    In an ending it is exact, if half of `max_nodes` and `timeout` is enough. Elsewhere it is how
    often the expert would win after the move, from quick games on layouts that fit what is known.
    `effort` limits the choice of `best`, and `goal` and `network` are as for `play`.
    """
    if not isinstance(position, PartialPosition):
        check_position(position, rules)
        position = observe(position, rules)
    check_seen(position, rules)
    if position.reserve[-1:] == (None,):
        raise InputError("the reserve's top card lies face up; name it, as in `Reserve: 7H ??x12`.")
    budget = Limits.of(max_nodes, timeout, memory)
    effort = PlayerSpec.of("expert", player_seed, effort).effort
    network = network_for(rules, goal, network)
    started, seconds = clock(), timeout or math.inf
    is_default = max_nodes is None and timeout is None
    last_node = DEFAULT_NODES if is_default else budget.max_nodes or math.inf
    moves = known_moves(position, rules)
    most = nodes_worth_trying(position, rules, EXACT_NODES if is_default else last_node / 2)
    expectimax = Expectimax(rules, most, started + seconds / 2, progress, budget.memory)
    exact: dict[Move, float | None] = dict.fromkeys(moves)
    if ending := expectimax.ending(position):
        # As many as the budget allows. A bad move can take far longer than the best.
        for move in moves:
            is_best = ending.best in (None, move)
            exact[move] = ending.chance if is_best else expectimax.chance(position, move)
    last_node += expectimax.nodes if is_default else 0

    estimator = Estimator(position, rules, network, int(player_seed), effort)
    is_settled = ending and ending.best and (network.goal == "win" or ending.chance == 1)
    if ending and is_settled:
        best, then = ending.best, ending.then
    else:
        best = estimator.add_experts_move()
        then = estimator.plans[best] if best else ()
        last_node += estimator.nodes
    moves.sort(key=lambda move: move != best)
    for move in moves[len(estimator.plans) :]:
        estimator.add(move)

    def is_spent() -> bool:
        if progress:
            progress(expectimax.nodes + estimator.nodes)
        return expectimax.nodes + estimator.nodes >= last_node or clock() >= started + seconds

    layouts = DEFAULT_LAYOUTS if is_default else MAX_LAYOUTS
    values = estimator.play_on(layouts if None in exact.values() else FEW_LAYOUTS, is_spent)
    if moves and not is_settled and (better := _clearly_better(values, SCALES[network.goal])):
        best, then = moves[better], estimator.plans[moves[better]]

    chances = {
        move: estimator.chance(row, exact[move], ending.chance if ending else 1.0)
        for move, row in zip(moves, values, strict=True)
    }
    to_win = network.goal == "win"
    worth = {move: found.chance if to_win else found.mean_score for move, found in chances.items()}
    ranking = sorted(moves, key=lambda move: (move != best, -worth[move]))
    return Advice(
        moves={move: chances[move] for move in ranking},
        best=best,
        then=then,
        layouts=values.shape[1],
        nodes=expectimax.nodes + estimator.nodes,
        seconds=clock() - started,
        exact=ending is not None,
        chance=ending.chance if ending else chances[ranking[0]].chance if moves else 0.0,
        reason=reason_for(position, rules, best, then, worth if to_win else None) if best else "",
        plan=plan_text(position, rules, best, then) if best else "",
        network=network.name,
        goal=network.goal,
    )


def known_moves(seen: PartialPosition, rules: Rules) -> list[Move]:
    """The legal moves, less those of a card that has not been named."""
    unknown = seen.unseen + seen.stock_any_order
    return [move for move in legal_moves(filled_in(seen), rules) if move.card not in unknown]


def _clearly_better(values: Values, scale: float) -> int:
    """The row that beats the first clearly, or else 0."""
    means = values.mean(axis=1)
    errors = np.array([lead_error(values, row, 0) for row in range(len(values))])
    margins = means - means[0] - CLEAR_LEAD * errors
    return int(margins.argmax()) if margins.max() > WORTHWHILE * scale else 0


class Estimator:
    """A move's games start where its plan ends, since the network alone may never find that plan.

    `plans` has the card moves that follow each move, in the order of the rows of `play_on`.
    """

    def __init__(
        self, seen: PartialPosition, rules: Rules, network: Network, seed: int, effort: int
    ) -> None:
        self.seen, self.rules, self.network = seen, rules, network
        self.is_all_known = len(seen.unseen) <= 1 and is_stock_known(seen, rules)
        self.plans: dict[Move, tuple[Move, ...]] = {}
        self._seed, self._effort = seed, effort
        self._planner = Planner(rules, seed, effort, network)
        self._rollouts = Rollouts(rules, network, CAPACITY)
        self._starts: list[Records] = []
        self._chosen: Move | None = None

    @property
    def nodes(self) -> int:
        return self._planner.nodes + self._rollouts.nodes

    def add_experts_move(self) -> Move | None:
        self._chosen = self._planner.choose(self.seen)
        if self._chosen:
            self.plans[self._chosen] = self._planner.intentions(self.seen.base)
            self._starts.append(self._planner.destination)
        return self._chosen

    def add(self, move: Move) -> None:
        state = encode_state(self.seen, self.rules, move)
        self.plans[move] = card_moves(self._planner.follow_favourite(state), self.seen.base)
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
            start = replay(filled_in(self.seen), self.rules, [] if move == self._chosen else [move])
            expert = Expert(self.rules, self._seed, self._effort, self.network)
            played = play_with(expert, start, self.rules)
            self._rollouts.nodes += played.nodes
            values[row] = 1 if played.score == 52 else played.score * CARD_VALUES[self.network.goal]
        return values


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
