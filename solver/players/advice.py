"""A hint that uses only what the person asking can see."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from solver.errors import InputError
from solver.game.moves import Move
from solver.game.observation import check_seen, filled_in, observe
from solver.game.position import PartialPosition, Position
from solver.game.referee import legal_moves
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.hidden.endings import EXACT_NODES, Ending, Expectimax, nodes_worth_trying
from solver.hidden.network_files import NetworkSource, network_for
from solver.hidden.plan_search import SCALES
from solver.hidden.rollouts import Values, errors_of_leads
from solver.limits import Limits, clock
from solver.players.chances import Chance, Estimator
from solver.players.playing import PlayerSpec
from solver.players.reasons import plan_text, reason_for

DEFAULT_NODES = 1_000_000
DEFAULT_LAYOUTS = 2000
# Where every chance is exact, they give only the mean scores.
FEW_LAYOUTS = 240
MAX_LAYOUTS = 1_000_000
# The expert is overruled by a move that leads by so many standard errors, and this much more.
CLEAR_LEAD = 3
WORTHWHILE = 0.02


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
    ending = expectimax.ending(position)
    exact = _exact_chances(expectimax, position, moves, ending) if ending else {}
    nodes = expectimax.nodes
    last_node += nodes if is_default else 0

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
            progress(nodes + estimator.nodes)
        return nodes + estimator.nodes >= last_node or clock() >= started + seconds

    layouts = DEFAULT_LAYOUTS if is_default else MAX_LAYOUTS
    values = estimator.play_on(FEW_LAYOUTS if len(exact) == len(moves) else layouts, is_spent)
    if moves and not is_settled and (better := _clearly_better(values, SCALES[network.goal])):
        best, then = moves[better], estimator.plans[moves[better]]

    chances = {
        move: estimator.chance(row, exact.get(move), ending.chance if ending else 1.0)
        for move, row in zip(moves, values, strict=True)
    }
    figures = {move: found.chance for move, found in chances.items()}
    worth = figures if network.goal == "win" else {m: c.mean_score for m, c in chances.items()}
    ranking = sorted(moves, key=lambda move: (move != best, -worth[move]))
    costs = figures if network.goal == "win" else None
    return Advice(
        moves={move: chances[move] for move in ranking},
        best=best,
        then=then,
        layouts=values.shape[1],
        nodes=nodes + estimator.nodes,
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
