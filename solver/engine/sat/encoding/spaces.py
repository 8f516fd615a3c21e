"""Clauses for the columns once a space takes any run. Only the cards in them matter then.

The columns that they need are, summed over kinds, the cards beyond the number of their parents.
"""

from solver.engine.sat.encoding import families
from solver.engine.sat.encoding.columns import kind_of, neighbours
from solver.engine.sat.encoding.events import Events
from solver.engine.sat.encoding.formula import (
    IF,
    IFF,
    START,
    Formula,
    add,
    all_of,
    at_most,
    before,
    either,
    gather,
    new_literal,
)
from solver.engine.sat.literals import FALSE, TRUE, negated
from solver.jit import kernel, trailing_zeros

NO_KIND = 52


@kernel
def count_kinds(formula: Formula, events: Events, time: int) -> None:
    """Fill `at_least` for the moment before the event. A kind goes by its first card."""
    formula.family = families.COUNTS
    at_least = formula.at_least
    for card in range(NO_KIND + 1):
        for number in range(6):
            at_least[card, number] = FALSE if number else TRUE
    for card in range(52):
        entered = before(formula, events.enter[card], time)
        present = all_of(
            formula, entered, negated(before(formula, events.up[card], time)), TRUE, IFF
        )
        counts = at_least[trailing_zeros(kind_of(events, card))]
        for number in range(4, 0, -1):
            one_more = all_of(formula, counts[number - 1], present, TRUE, IFF)
            counts[number] = either(formula, counts[number], one_more, IFF)


@kernel
def room_for(formula: Formula, events: Events, card: int, goes_up: bool) -> None:
    """The move needs a spare column, unless the card has an uncovered parent or is uncovered."""
    time = events.up[card] if goes_up else events.enter[card]
    if time == START:
        return
    formula.family = families.RAISE_ROOM if goes_up else families.ENTRY_ROOM
    is_played = all_of(
        formula,
        before(formula, events.enter[card], events.up[card]),
        before(formula, events.joins_end, time),
        negated(before(formula, events.end, time)),
        IF,
    )
    if is_played == FALSE:
        return
    family = formula.family
    count_kinds(formula, events, time)
    formula.family, at_least = family, formula.at_least
    kind = kind_of(events, card)
    lower = min(trailing_zeros(neighbours(events, card, -1) if goes_up else kind), NO_KIND)
    upper = min(trailing_zeros(kind if goes_up else neighbours(events, card, 1)), NO_KIND)
    needs_space = new_literal(formula)
    for number in range(5):
        add(
            formula,
            (
                negated(is_played),
                negated(at_least[lower, number]),
                at_least[upper, number + 1],
                needs_space,
            ),
        )
    for lower in range(52):
        if trailing_zeros(kind_of(events, lower)) == lower:
            upper = min(trailing_zeros(neighbours(events, lower, 1)), NO_KIND)
            for excess in range(1, 5):
                if at_least[lower, excess] != FALSE:
                    is_head = new_literal(formula)
                    gather(formula, is_head)
                    for parents in range(5 - excess):
                        add(
                            formula,
                            (
                                negated(at_least[lower, parents + excess]),
                                at_least[upper, parents + 1],
                                is_head,
                            ),
                        )
    at_most(formula, events.columns - 1, negated(needs_space))
