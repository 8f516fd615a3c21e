"""A hint that uses only what the person asking can see."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solver.budget import Budget, clock
from solver.errors import InputError
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.position import Position
from solver.game.referee import legal_moves
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.intervals import wilson
from solver.planner.network import VALUE_OF_A_CARD
from solver.planner.rollouts import take_lone_step
from solver.player.encoding import encode_move, encode_rules, encode_state
from solver.player.endings import Ending, Expectimax, has_few_arrangements
from solver.player.expert import Expert, warm_up
from solver.player.explaining import plan_text, reason_for
from solver.player.halving import Rollouts, Values, errors_of_leads
from solver.player.observation import check_seen, filled_in, observe
from solver.player.playing import check_player

DEFAULT_NODES = 1_000_000
DEFAULT_EXACT_NODES = 3_000_000
DEFAULT_LAYOUTS = 2000
# Where every chance is exact, they give only the mean scores.
FEW_LAYOUTS = 240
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
    """The share of guessed layouts that were won after a move, and its 95% interval.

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
    `exact`, no move wins more often than `best`.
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
) -> Advice:
    """Each legal move's chance, without seeing hidden cards or coming shuffles.

    In an ending it is exact, if half of `max_nodes` and `timeout` is enough. Elsewhere it is how
    often the expert's quick play wins after the move, over layouts that fit what is known, and
    `effort` limits the choice of `best`.
    """
    if not isinstance(position, PartialPosition):
        check_position(position, rules)
        position = observe(position, rules)
    check_seen(position, rules)
    if position.reserve[-1:] == (None,):
        raise InputError("the reserve's top card lies face up; name it, as in `Reserve: 7H ??x12`.")
    budget = Budget.of(max_nodes, timeout, memory)
    effort = check_player("expert", player_seed, effort)
    warm_up(rules)
    started, seconds = clock(), timeout or math.inf
    is_default = max_nodes is None and timeout is None
    last_node = DEFAULT_NODES if is_default else budget.max_nodes or math.inf
    moves = known_moves(position, rules)
    ending, exact, nodes = None, {}, 0
    if has_few_arrangements(position, rules):
        most = DEFAULT_EXACT_NODES if is_default else last_node / 2
        expectimax = Expectimax(rules, most, started + seconds / 2, progress, budget.memory)
        if ending := expectimax.ending(position):
            exact = _exact_chances(expectimax, position, moves, ending)
        nodes = expectimax.nodes
        last_node += nodes if is_default else 0

    best: Move | None
    if ending and ending.best:
        best, then = ending.best, ending.then
    else:
        expert = Expert(rules, int(player_seed), effort)
        best, then = expert.choose(position), tuple(expert.intentions(position.base))
        nodes += expert.nodes
        last_node += expert.nodes
    moves.sort(key=lambda move: move != best)
    states = np.repeat(encode_state(position, rules), len(moves))
    for row, move in enumerate(moves):
        take_lone_step(states[row : row + 1], encode_rules(rules), encode_move(move, position.base))
    layouts = DEFAULT_LAYOUTS if is_default else MAX_LAYOUTS
    rollouts, rounds = Rollouts(rules, CAPACITY), []
    for first in range(0, FEW_LAYOUTS if len(exact) == len(moves) else layouts, LAYOUTS_A_ROUND):
        rounds.append(
            rollouts.play_round(states, TO_THE_END, int(player_seed), first, LAYOUTS_A_ROUND)
        )
        if progress:
            progress(nodes + rollouts.nodes)
        if not moves or nodes + rollouts.nodes >= last_node or clock() >= started + seconds:
            break
    values = np.hstack(rounds)
    if moves and not (ending and ending.best) and (better := _clearly_better(values)):
        best, then = moves[better], ()

    chances = {
        move: _exact(row, exact[move], sum(position.foundations))
        if move in exact
        else _estimate(row, ending.chance if ending else 1.0)
        for move, row in zip(moves, values, strict=True)
    }
    ranking = sorted(moves, key=lambda move: (move != best, -chances[move].chance))
    figures = {move: found.chance for move, found in chances.items()}
    return Advice(
        moves={move: chances[move] for move in ranking},
        best=best,
        then=then,
        layouts=values.shape[1] if moves else 0,
        nodes=nodes + rollouts.nodes,
        seconds=clock() - started,
        exact=ending is not None,
        chance=ending.chance if ending else figures[ranking[0]] if moves else 0.0,
        reason=reason_for(position, rules, best, then, figures) if best else "",
        plan=plan_text(position, rules, best, then) if best else "",
    )


def _exact_chances(
    expectimax: Expectimax, seen: PartialPosition, moves: list[Move], ending: Ending
) -> dict[Move, float]:
    """Those that the budget allows. A bad move can take far longer than the best."""
    found = {
        move: expectimax.chance(seen, move) if ending.best not in (None, move) else ending.chance
        for move in moves
    }
    return {move: chance for move, chance in found.items() if chance is not None}


def known_moves(seen: PartialPosition, rules: Rules) -> list[Move]:
    """The legal moves, less those of a card that has not been named."""
    unknown = seen.unseen + seen.stock_any_order
    return [move for move in legal_moves(filled_in(seen), rules) if move.card not in unknown]


def _clearly_better(values: Values) -> int:
    """The row that beats the first clearly, or else 0."""
    means = values.mean(axis=1)
    margins = means - means[0] - CLEAR_LEAD * errors_of_leads(values)
    return int(margins.argmax()) if margins.max() > WORTHWHILE else 0


def _exact(values: Values, chance: float, score: int) -> Chance:
    """The games played on say only what a loss scores."""
    losses = np.rint(values[values < 1] / VALUE_OF_A_CARD)
    mean_score = 52 * chance + (1 - chance) * float(losses.mean() if len(losses) else score)
    return Chance(chance=chance, low=chance, high=chance, mean_score=mean_score, exact=True)


def _estimate(values: Values, most: float) -> Chance:
    won = values == 1
    shares = (float(won.mean()), *wilson(int(won.sum()), len(values)))
    chance, low, high = (min(share, most) for share in shares)
    scores = np.where(won, 52, np.rint(values / VALUE_OF_A_CARD))
    return Chance(chance=chance, low=low, high=high, mean_score=float(scores.mean()))
