"""The expert at a person's elbow, who may not do as it says or name every card."""

from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.player import DEFAULT_EFFORT
from solver.player.expert import Expert
from solver.session.tabletop import Tabletop


class Plan(NamedTuple):
    table: Tabletop
    expert: Expert
    move: Move | None


def advise(table: Tabletop, last: Plan | None) -> Plan:
    """It is given what the player knows, and nothing else."""
    if last and last.table is table:
        return last
    seen, rules = _game_to_plan(table)
    # Only a whole plan is sure to make progress, so one that is being followed goes on.
    if last and (table.before, table.last_move, rules) == (
        last.table,
        last.move,
        last.expert.rules,
    ):
        expert = last.expert
    else:
        expert = Expert(rules, 0, DEFAULT_EFFORT)
    move = expert.choose(seen)
    if move is None and rules != table.rules and not _has_idled_for_a_pass(table):
        move = table.turn
    return Plan(table, expert, move)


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
