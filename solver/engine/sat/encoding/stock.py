"""Clauses for the stock: a card enters only from the top of the waste."""

from solver.engine.sat.encoding import families
from solver.engine.sat.encoding.events import Events
from solver.engine.sat.encoding.formula import (
    IF,
    ONLY_IF,
    Formula,
    add,
    add_gathered,
    all_of,
    before,
    fix_order,
    gather,
    new_literal,
)
from solver.engine.sat.literals import FALSE, TRUE, adjacency_literal, negated
from solver.jit import kernel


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
def start_count(formula: Formula, row: int, modulus: int) -> None:
    for value in range(modulus):
        formula.sums[row, value] = FALSE if value else TRUE


@kernel
def one_pass(formula: Formula, events: Events, number: int) -> None:
    """When a card is taken in this pass, all later cards that have been drawn are gone."""
    size, draw, order = events.stock_size, events.draw, events.order[number]
    begins, ends = events.redeal[number], events.redeal[number + 1]
    formula.family = families.PASS_COUNT
    fix_order(formula, begins, ends)

    # A draw that turns the card at this place turns the next one too.
    draws_on = formula.sums[2]
    start_count(formula, 0, draw)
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
        formula.family = families.ON_TOP
        is_played = negated(before(formula, events.end, time))
        in_pass = all_of(
            formula, before(formula, begins, time), before(formula, time, ends), is_played, IF
        )
        drawn = TRUE
        for later in range(place + 1, size):
            taken = events.enter[order[later]]
            is_gone, previous = before(formula, taken, time), drawn
            formula.family = families.DRAWN
            drawn = new_literal(formula)
            add(formula, (negated(previous), negated(draws_on[later - 1]), drawn))
            is_earlier = negated(before(formula, begins, taken))
            add(formula, (negated(in_pass), is_earlier, negated(is_gone), drawn))
            add(formula, (negated(drawn), previous))
            formula.family = families.ON_TOP
            add(formula, (negated(in_pass), negated(drawn), is_gone))


@kernel
def count_remainders(formula: Formula, events: Events) -> None:
    """How many cards remain before each card when it is taken, modulo the draw."""
    size, draw, remainders = events.stock_size, events.draw, formula.sums
    formula.family = families.REMAINDER
    for card in range(size):
        start_count(formula, card, draw)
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
    formula.family = families.SHOWN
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
