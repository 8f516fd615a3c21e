"""The expert at a person's elbow, who may not do as it says or name every card."""

from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from solver.game.moves import DRAW, REDEAL, Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.player import DEFAULT_EFFORT
from solver.player.endings import exact_ending
from solver.player.networks import Network, network_for
from solver.player.planning import Planner
from solver.session.tabletop import Tabletop


class Intention(NamedTuple):
    """An ending that is searched exactly has its `chance`, and needs no expert."""

    table: Tabletop
    move: Move | None
    then: tuple[Move, ...]
    chance: float | None = None
    expert: Planner | None = None


def advise(table: Tabletop, last: Intention | None, network: Network) -> Intention:
    """It is given what the player knows, and nothing else."""
    if last and last.table is table:
        return last
    seen, rules = _game_to_plan(table)
    # Only a whole plan is sure to make progress, so one that is being followed goes on.
    if last and (table.before, table.last_move) != (last.table, last.move):
        last = None
    expert = last.expert if last else None
    if last and last.then and not expert and _has_only_drawn(last.table, table):
        if last.then[0] in table.legal:
            return Intention(table, last.then[0], last.then[1:], last.chance)
        return Intention(table, table.turn, last.then, last.chance)
    is_midway = last and expert and last.then
    ending = exact_ending(seen, rules) if rules == table.rules and not is_midway else None
    if ending and ending.best and (network.goal == "win" or ending.chance == 1):
        return Intention(table, ending.best, ending.then, ending.chance)
    if expert is None or expert.rules != rules:
        suiting = network if rules == table.rules else network_for(rules, network.goal)
        expert = Planner(rules, 0, DEFAULT_EFFORT, suiting)
    move = expert.choose(seen)
    if move is None and rules != table.rules and not _has_idled_for_a_pass(table):
        move = table.turn
    then = tuple(expert.intentions(seen.base))
    return Intention(table, move, then, ending.chance if ending else None, expert)


def _has_only_drawn(before: Tabletop, table: Tabletop) -> bool:
    """True after a draw or a redeal that changed nothing that matters, as the stock is at will."""
    old, new = (set(each.seen.unseen) - each.in_hand for each in (before, table))
    return table.rules.stock_at_will and table.last_move in (DRAW, REDEAL) and old == new


def _game_to_plan(table: Tabletop) -> tuple[PartialPosition, Rules]:
    seen, rules = table.seen, table.rules
    if rules.stock_at_will:
        # Any card in hand can be had, so it does not matter that it may lie in the waste.
        unseen = tuple(sorted(table.unknown - table.in_hand))
        return replace(seen, stock_any_order=tuple(sorted(table.in_hand)), unseen=unseen), rules
    if rules.redeals == "unlimited" and table.covers_cards and None in seen.stock + seen.waste:
        # The expert would draw for ever to see the rest, so it plays each pass as if the last.
        return replace(seen, redeals_used=0), rules.with_options(redeals=0)
    return seen, rules


def _has_idled_for_a_pass(table: Tabletop) -> bool:
    turns = takewhile(lambda move: move.card is None, reversed(table.moves()))
    return sum(move.kind == "redeal" for move in turns) > 1
