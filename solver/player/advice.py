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
from solver.planner.rollouts import take_lone_step
from solver.player.chances import lifted, share_to_play
from solver.player.encoding import SCALES, encode_move, encode_rules, encode_state
from solver.player.endings import Ending, Expectimax, has_few_arrangements
from solver.player.expert import warm_up
from solver.player.explaining import plan_text, reason_for
from solver.player.halving import TO_THE_END, Rollouts, Values, errors_of_leads
from solver.player.networks import NetworkSource, network_for
from solver.player.observation import check_seen, filled_in, observe
from solver.player.planning import Planner
from solver.player.playing import check_player

DEFAULT_NODES = 1_000_000
DEFAULT_EXACT_NODES = 3_000_000
DEFAULT_LAYOUTS = 2000
# Where every chance is exact, they give only the mean scores.
FEW_LAYOUTS = 240
MAX_LAYOUTS = 1_000_000
LAYOUTS_A_ROUND = 12
# More than in successive halving, so that a hard ending with every card known is seldom given up.
CAPACITY = 4000
# The expert is overruled by a move that leads by so many standard errors, and this much more.
CLEAR_LEAD = 3
WORTHWHILE = 0.02


@dataclass(frozen=True, slots=True, kw_only=True)
class Chance:
    """How often the expert would win after a move, and the 95% interval for the sampling.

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
    budget = Budget.of(max_nodes, timeout, memory)
    effort = check_player("expert", player_seed, effort)
    network = network_for(rules, goal, network)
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
    is_settled = ending and ending.best and (network.goal == "win" or ending.chance == 1)
    if ending and is_settled:
        best, then = ending.best, ending.then
    else:
        expert = Planner(rules, int(player_seed), effort, network)
        best, then = expert.choose(position), tuple(expert.intentions(position.base))
        nodes += expert.nodes
        last_node += expert.nodes
    moves.sort(key=lambda move: move != best)
    states = np.repeat(encode_state(position, rules), len(moves))
    for row, move in enumerate(moves):
        take_lone_step(states[row : row + 1], encode_rules(rules), encode_move(move, position.base))
    layouts = DEFAULT_LAYOUTS if is_default else MAX_LAYOUTS
    rollouts, rounds = Rollouts(rules, network, CAPACITY), []
    for first in range(0, FEW_LAYOUTS if len(exact) == len(moves) else layouts, LAYOUTS_A_ROUND):
        rounds.append(
            rollouts.play_round(states, TO_THE_END, int(player_seed), first, LAYOUTS_A_ROUND)
        )
        if progress:
            progress(nodes + rollouts.nodes)
        if not moves or nodes + rollouts.nodes >= last_node or clock() >= started + seconds:
            break
    values = np.hstack(rounds)
    if moves and not is_settled and (better := _clearly_better(values, SCALES[network.goal])):
        best, then = moves[better], ()

    lift = network.lift * share_to_play(position)
    chances = {
        move: _chance(scores, exact.get(move), ending.chance if ending else 1.0, lift, position)
        for move, scores in zip(moves, rollouts.scores(values), strict=True)
    }
    figures = {move: found.chance for move, found in chances.items()}
    worth = figures if network.goal == "win" else {m: c.mean_score for m, c in chances.items()}
    ranking = sorted(moves, key=lambda move: (move != best, -worth[move]))
    costs = figures if network.goal == "win" else None
    return Advice(
        moves={move: chances[move] for move in ranking},
        best=best,
        then=then,
        layouts=values.shape[1] if moves else 0,
        nodes=nodes + rollouts.nodes,
        seconds=clock() - started,
        exact=ending is not None,
        chance=ending.chance if ending else figures[ranking[0]] if moves else 0.0,
        reason=reason_for(position, rules, best, then, costs) if best else "",
        plan=plan_text(position, rules, best, then) if best else "",
        network=network.name,
        goal=network.goal,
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


def _clearly_better(values: Values, scale: float) -> int:
    """The row that beats the first clearly, or else 0."""
    means = values.mean(axis=1)
    margins = means - means[0] - CLEAR_LEAD * errors_of_leads(values)
    return int(margins.argmax()) if margins.max() > WORTHWHILE * scale else 0


def _chance(
    scores: Values, exact: float | None, most: float, lift: float, seen: PartialPosition
) -> Chance:
    """Where the chance is exact, the games played on say only what a loss scores."""
    losses, games = scores[scores < 52], len(scores)
    if exact is None:
        shares = [1 - len(losses) / games, *wilson(games - len(losses), games)]
        chance, low, high = map(float, np.minimum(lifted(shares, lift), most))
    else:
        chance = low = high = exact
    loss = float(losses.mean() if len(losses) else sum(seen.foundations))
    mean_score = loss + chance * (52 - loss)
    return Chance(chance=chance, low=low, high=high, mean_score=mean_score, exact=exact is not None)
