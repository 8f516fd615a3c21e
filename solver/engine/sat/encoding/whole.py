"""The whole formula: the orders that are known, the goal, the columns and the stock."""

from typing import Any

from solver.engine.sat.encoding import families
from solver.engine.sat.encoding.columns import counted_parents, limit_heads
from solver.engine.sat.encoding.events import BY_PASS, COUNTED, ENDLESS, NAMED, Events
from solver.engine.sat.encoding.formula import (
    ONLY_IF,
    START,
    Formula,
    add,
    all_of,
    at_most,
    before,
    fix_order,
    gather,
)
from solver.engine.sat.encoding.parents import named_parents
from solver.engine.sat.encoding.spaces import room_for
from solver.engine.sat.encoding.stock import count_remainders, endless_passes, one_pass
from solver.engine.sat.literals import EVENT_WORDS, FALSE, TRUE, first_plain_variable, negated
from solver.jit import entry_point, kernel


@kernel
def known_orders(formula: Formula, events: Events) -> None:
    for card in range(4, 52):
        if events.up[card - 4] != START:
            formula.family = families.SUIT_ORDER
            fix_order(formula, events.up[card - 4], events.up[card])
            formula.family = families.LEAVES_FIRST
            fix_order(formula, events.enter[card - 4], events.up[card])
    formula.family = families.RESERVE_ORDER
    for depth in range(1, events.reserve_size):
        fix_order(
            formula, events.enter[events.reserve[depth - 1]], events.enter[events.reserve[depth]]
        )


@kernel
def reach_goal(formula: Formula, events: Events) -> None:
    formula.family = families.GOAL
    add(formula, (negated(before(formula, events.end, events.reserve_goal)),))
    for card in range(52):
        has_left = negated(before(formula, events.end, events.enter[card]))
        is_raised = negated(before(formula, events.end, events.up[card]))
        if events.must_be_up >> card & 1:
            add(formula, (has_left,))
            add(formula, (is_raised,))
        if events.score:
            gather(formula, negated(all_of(formula, has_left, is_raised, TRUE, ONLY_IF)))
    at_most(formula, 52 - events.score, FALSE)


@entry_point
def encode(formulas: Any, all_events: Any) -> tuple[int, int, int, int, int]:
    """Gives the size of the formula, and the numbers that the kernel's `load` takes."""
    formula: Formula = formulas[0]
    events: Events = all_events[0]
    formula.events, formula.variables = events.count, first_plain_variable(events.count)
    formula.chained = events.stock_size if events.stock_model == ENDLESS else 0
    for card in range(52):
        formula.is_back[card] = FALSE
    formula.length = formula.input_count = 0
    for event in range(events.count):
        for word in range(EVENT_WORDS):
            formula.known_later[event, word] = 0

    known_orders(formula, events)
    derived = 0
    if events.stock_model == ENDLESS:
        count_remainders(formula, events)
        # To guess at a remainder would pose a puzzle in parity.
        derived = formula.variables - first_plain_variable(events.count)
        endless_passes(formula, events)
    reach_goal(formula, events)
    if events.column_model != COUNTED:
        named_parents(formula, events)
    outlasts_joins = before(formula, events.joins_end, events.end) != FALSE
    for card in range(52):
        if events.enter[card] != START:
            limit_heads(formula, events, card)
        if events.column_model != NAMED:
            counted_parents(formula, events, card)
        if outlasts_joins and not events.from_foundations:
            for goes_up in (False, True):
                room_for(formula, events, card, goes_up)
    if events.stock_model == BY_PASS:
        for number in range(events.passes):
            one_pass(formula, events, number)
    return formula.length, formula.events, formula.chained, derived, formula.variables
