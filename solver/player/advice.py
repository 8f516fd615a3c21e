"""A hint that uses only what the person asking can see."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solver.budget import Budget
from solver.errors import InputError
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.position import Position
from solver.game.referee import legal_moves
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.intervals import wilson
from solver.player.encoding import encode_move, encode_rules, encode_state
from solver.player.expert import Expert, warm_up
from solver.player.halving import Rollouts, Values, errors_of_leads
from solver.player.observation import check_seen, filled_in, observe
from solver.player.planner.network import VALUE_OF_A_CARD
from solver.player.planner.rollouts import take_lone_step
from solver.player.playing import check_player

DEFAULT_NODES = 1_000_000
DEFAULT_LAYOUTS = 2000
MAX_LAYOUTS = 1_000_000
LAYOUTS_A_ROUND = 12
TO_THE_END = 10**6
# More than in successive halving, so that a hard ending with every card known is seldom given up.
CAPACITY = 4000
# The expert is overruled by a move that leads by so many standard errors, and this much more.
CLEAR_LEAD = 3
WORTHWHILE = 0.02


@dataclass(frozen=True, slots=True, kw_only=True)
class Chance:
    """The share of guessed layouts that were won after a move, and its 95% interval."""

    chance: float
    low: float
    high: float
    mean_score: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    """Each legal move's chance, with `best` first.

    `best` is None if no move can gain anything. `then` has the card moves to follow it, up to the
    next card that comes into view, without the draws that lead to them.
    """

    moves: dict[Move, Chance]
    best: Move | None
    then: tuple[Move, ...]
    layouts: int
    nodes: int
    seconds: float


def hint_no_peek(
    position: Position | PartialPosition,
    rules: Rules = DEFAULT_RULES,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    player_seed: int = 0,
    effort: int | None = None,
    progress: Callable[[int], None] | None = None,
) -> Advice:
    """Estimate each legal move's chance without seeing hidden cards or coming shuffles.

    A chance is how often the expert's quick play wins after the move, over layouts that fit what
    is known. `max_nodes` and `timeout` limit those games, and `effort` the choice of `best`.
    """
    if not isinstance(position, PartialPosition):
        check_position(position, rules)
        position = observe(position, rules)
    check_seen(position, rules)
    if position.reserve[-1:] == (None,):
        raise InputError("the reserve's top card lies face up; name it, as in `Reserve: 7H ??x12`.")
    budget = Budget.of(max_nodes, timeout, None)
    effort = check_player("expert", player_seed, effort)
    warm_up(rules)
    started = time.perf_counter()
    expert, rollouts = Expert(rules, int(player_seed), effort), Rollouts(rules, CAPACITY)
    best = expert.choose(position)
    then = expert.intentions(position.base)
    moves = sorted(known_moves(position, rules), key=lambda move: move != best)
    states = np.repeat(encode_state(position, rules), len(moves))
    for row, move in enumerate(moves):
        take_lone_step(states[row : row + 1], encode_rules(rules), encode_move(move, position.base))
    is_default = max_nodes is None and timeout is None
    last_node = DEFAULT_NODES if is_default else budget.max_nodes or math.inf
    deadline = started + (timeout or math.inf)
    rounds = []
    for first in range(0, DEFAULT_LAYOUTS if is_default else MAX_LAYOUTS, LAYOUTS_A_ROUND):
        rounds.append(
            rollouts.play_round(states, TO_THE_END, int(player_seed), first, LAYOUTS_A_ROUND)
        )
        if progress:
            progress(rollouts.nodes)
        if not moves or rollouts.nodes >= last_node or time.perf_counter() >= deadline:
            break
    values = np.hstack(rounds)
    if moves and (better := _clearly_better(values)):
        best, then = moves[better], []
    chances = dict(zip(moves, map(_chance, values), strict=True))
    ranking = sorted(moves, key=lambda move: (move != best, -chances[move].chance))
    return Advice(
        moves={move: chances[move] for move in ranking},
        best=best,
        then=tuple(then),
        layouts=values.shape[1] if moves else 0,
        nodes=expert.nodes + rollouts.nodes,
        seconds=time.perf_counter() - started,
    )


def known_moves(seen: PartialPosition, rules: Rules) -> list[Move]:
    """The legal moves, less those of a card that has not been named."""
    unknown = seen.unseen + seen.stock_any_order
    return [move for move in legal_moves(filled_in(seen), rules) if move.card not in unknown]


def _clearly_better(values: Values) -> int:
    """The row that beats the first clearly, or else 0."""
    means = values.mean(axis=1)
    margins = means - means[0] - CLEAR_LEAD * errors_of_leads(values)
    return int(margins.argmax()) if margins.max() > WORTHWHILE else 0


def _chance(values: Values) -> Chance:
    won = values == 1
    low, high = wilson(int(won.sum()), len(values))
    scores = np.where(won, 52, np.rint(values / VALUE_OF_A_CARD))
    return Chance(chance=float(won.mean()), low=low, high=high, mean_score=float(scores.mean()))
