"""From a position's events to its formula: the stock, the orders that are known, and the goal."""

from typing import Any

from solver.game.rules import TOP_ONLY
from solver.jit import entry_point, kernel
from solver.sat import column_clauses
from solver.sat.events import BY_PASS, COUNTED, ENDLESS, NAMED, START, Events
from solver.sat.formula import (
    IF,
    ONLY_IF,
    Family,
    Formula,
    add,
    add_gathered,
    all_of,
    at_most,
    before,
    fix_order,
    gather,
    is_played,
    new_literal,
)
from solver.sat.literals import FALSE, TRUE, adjacency_literal, first_plain_variable, negated

# Clauses for the stock: a card enters only from the top of the waste.


@kernel
def count_on(formula: Formula, row: int, counts: int, modulus: int) -> None:
    """One step of a count modulo the draw. `sums[row, n]` is forced true if the count is n."""
    if counts == FALSE:
        return
    old, new = formula.sums[row], formula.sums[row + 1]
    for value in range(modulus):
        same, lower = old[value], old[(value + modulus - 1) % modulus]
        if counts == TRUE or same == lower == FALSE:
            new[value] = lower
        else:
            new[value] = new_literal(formula)
            add(formula, (negated(same), counts, new[value]))
            add(formula, (negated(lower), negated(counts), new[value]))
    for value in range(modulus):
        old[value] = new[value]


@kernel
def one_pass(formula: Formula, events: Events, number: int) -> None:
    """When a card is taken in this pass, all later cards that have been drawn are gone."""
    size, draw, order = events.stock_size, events.draws[number], events.order[number]
    begins, ends = events.redeal[number], events.redeal[number + 1]
    formula.family = Family.PASS_COUNT
    fix_order(formula, begins, ends)

    # A draw that turns the card at this place turns the next one too.
    draws_on = formula.sums[2]
    formula.sums[0, 0], formula.sums[0, 1:] = TRUE, FALSE  # a count of 0
    for place in range(size):
        if number == 0:
            beyond = place + 1 - events.waste_size
            draws_on[place] = TRUE if beyond < 0 or beyond % draw else FALSE
        elif draw == 1:
            draws_on[place] = FALSE
        else:
            count_on(formula, 0, before(formula, begins, events.enter[order[place]]), draw)
            draws_on[place] = new_literal(formula)
            for value in range(1, draw):
                add(formula, (negated(formula.sums[0, value]), draws_on[place]))

    for place in range(size):
        time = events.enter[order[place]]
        formula.family = Family.ON_TOP
        has_begun, goes_on = before(formula, begins, time), before(formula, time, ends)
        in_pass = all_of(formula, has_begun, goes_on, is_played(formula, events, time), IF)
        drawn = TRUE
        for later in range(place + 1, size):
            taken = events.enter[order[later]]
            is_gone, previous = before(formula, taken, time), drawn
            formula.family = Family.DRAWN
            drawn = new_literal(formula)
            add(formula, (negated(previous), negated(draws_on[later - 1]), drawn))
            is_earlier = negated(before(formula, begins, taken))
            add(formula, (negated(in_pass), is_earlier, negated(is_gone), drawn))
            add(formula, (negated(drawn), previous))
            formula.family = Family.ON_TOP
            add(formula, (negated(in_pass), negated(drawn), is_gone))


@kernel
def count_remainders(formula: Formula, events: Events) -> None:
    """How many cards remain before each card when it is taken, modulo the draw."""
    size, draw, remainders = events.stock_size, events.draw, formula.sums
    formula.family = Family.REMAINDER
    for card in range(size):
        remainders[card, 0], remainders[card, 1:] = TRUE, FALSE  # a count of 0
        for earlier in range(card):
            count_on(formula, card, before(formula, card, earlier), draw)
        for value in range(draw):
            for other in range(value):
                add(formula, (negated(remainders[card, value]), negated(remainders[card, other])))


@kernel
def endless_passes(formula: Formula, events: Events) -> None:
    """In kept order with unlimited redeals, after `count_remainders`. Card n enters at event n.

    A card shows in a fresh pass if it is the last, or if it ends a draw. Otherwise it must be
    reached from where the card taken just before it left the waste.
    """
    size, draw, waste = events.stock_size, events.draw, events.waste_size
    remainders = formula.sums
    formula.family = Family.SHOWN
    for card in range(size):
        ends_draw = remainders[card, draw - 1]
        gather(formula, before(formula, events.end, card))
        gather(formula, ends_draw)
        clear = TRUE  # all the cards after this one and before the other are gone
        for other in range(size):
            if other == card:
                continue
            follows = adjacency_literal(other, card)
            gather(formula, follows)
            if other > card:
                add(formula, (negated(follows), clear))
                clear = all_of(formula, clear, before(formula, other, card), TRUE, ONLY_IF)
            else:
                for value in range(draw):
                    one_more = remainders[other, (value + 1) % draw]
                    add(formula, (negated(follows), negated(remainders[card, value]), one_more))
        if card + 1 >= waste and (card + 1 - waste) % draw == 0 and (card + 1) % draw:
            is_first = new_literal(formula)  # draws reach it from the position
            gather(formula, is_first)
            for other in range(size):
                if other != card:
                    add(formula, (negated(is_first), before(formula, card, other)))
        gather(formula, clear)
        add_gathered(formula)


# The whole formula: the orders that are known, the goal, the columns and the stock.


@kernel
def known_orders(formula: Formula, events: Events) -> None:
    for card in range(4, 52):
        if events.up[card - 4] != START:
            formula.family = Family.SUIT_ORDER
            fix_order(formula, events.up[card - 4], events.up[card])
            formula.family = Family.LEAVES_FIRST
            fix_order(formula, events.enter[card - 4], events.up[card])
    formula.family = Family.RESERVE_ORDER
    for depth in range(1, events.reserve_size):
        above, below = events.reserve[depth - 1], events.reserve[depth]
        fix_order(formula, events.enter[above], events.enter[below])


@kernel
def put_off_buried_cards(formula: Formula, events: Events) -> None:
    """If the goal is only a part of the reserve, all that needs the rest comes last.

    None of that is played, so its place is ours to choose, and the solver is spared the choice.
    """
    formula.family = Family.RESERVE_ORDER
    buried = events.reserve_goal + 1  # the reserve enters at the events after the stock's
    if START < events.end == events.reserve_goal < events.stock_size + events.reserve_size - 1:
        for depth in range(buried - events.stock_size, events.reserve_size):
            card = events.reserve[depth]
            for event in (events.join[card], events.up[card]):
                if event != START:
                    fix_order(formula, buried, event)
        for event in range(events.count):
            if event != buried and before(formula, buried, event) != TRUE:
                fix_order(formula, event, buried)


@kernel
def reach_goal(formula: Formula, events: Events) -> None:
    formula.family = Family.GOAL
    add(formula, (is_played(formula, events, events.reserve_goal),))
    for card in range(52):
        has_left = is_played(formula, events, events.enter[card])
        is_raised = is_played(formula, events, events.up[card])
        if events.must_be_up >> card & 1:
            add(formula, (has_left,))
            add(formula, (is_raised,))
        if events.score:
            gather(formula, negated(all_of(formula, has_left, is_raised, TRUE, ONLY_IF)))
    at_most(formula, 52 - events.score, FALSE)


@entry_point
def encode(formulas: Any, all_events: Any) -> tuple[int, int, int, int, int]:
    """Gives the size of the formula, and the numbers that `SatSolver.load` takes."""
    formula: Formula = formulas[0]
    events: Events = all_events[0]
    formula.events, formula.variables = events.count, first_plain_variable(events.count)
    formula.chained = events.stock_size if events.stock_model == ENDLESS else 0
    formula.is_back[:] = FALSE
    formula.length = formula.input_count = 0
    formula.known_later[: events.count] = 0

    known_orders(formula, events)
    put_off_buried_cards(formula, events)
    derived = 0
    if events.stock_model == ENDLESS:
        count_remainders(formula, events)
        # To guess at a remainder would pose a puzzle in parity.
        derived = formula.variables - first_plain_variable(events.count)
        endless_passes(formula, events)
    reach_goal(formula, events)
    if events.column_model != COUNTED:
        column_clauses.named_parents(formula, events)
    outlasts_joins = before(formula, events.joins_end, events.end) != FALSE
    for card in range(52):
        if events.enter[card] != START:
            column_clauses.limit_heads(formula, events, card)
        if events.column_model != NAMED:
            column_clauses.counted_parents(formula, events, card)
        if events.runs == TOP_ONLY:
            column_clauses.join_alone(formula, events, card)
        if outlasts_joins and not events.from_foundations:
            for goes_up in (False, True):
                column_clauses.room_for(formula, events, card, goes_up)
    if events.stock_model == BY_PASS:
        for number in range(events.passes):
            one_pass(formula, events, number)
    if events.column_model == COUNTED and not events.from_foundations:
        # No variable names a parent or a card that is back, so all follow from the order.
        derived = formula.variables - first_plain_variable(events.count)
    return formula.length, formula.events, formula.chained, derived, formula.variables
