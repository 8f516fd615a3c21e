"""Clauses that name the card on which each card comes to rest, where joins are final.

Under whole-or-top a card may *hop*, alone, from one parent to another. Only its last hop is an
event. Until then it is merely counted, which makes this a relaxation.
"""

from solver.engine.sat.encoding import families
from solver.engine.sat.encoding.columns import count_parents, kind_of, neighbours
from solver.engine.sat.encoding.events import NO_CARD, Events
from solver.engine.sat.encoding.formula import (
    IF,
    ONLY_IF,
    START,
    Formula,
    add,
    add_gathered,
    all_of,
    before,
    gather,
    new_literal,
)
from solver.engine.sat.literals import FALSE, TRUE, negated
from solver.jit import kernel


@kernel
def gather_rests_after(formula: Formula, events: Events, card: int, time: int) -> None:
    """The ways in which the card can come to rest after this event."""
    gather(formula, before(formula, time, events.enter[card]))
    gather(formula, before(formula, time, events.join[card]))
    hops_later = before(formula, time, events.hop[card])
    gather(formula, all_of(formula, formula.hops[card], hops_later, TRUE, ONLY_IF))


@kernel
def name_parent(formula: Formula, events: Events, card: int) -> None:
    """From the last of entering, joining and hopping, it stays on one parent until it goes up."""
    up, lies_on, dealt = events.up, formula.lies_on[card], events.parent[card]
    has_choice = up[card] != START and (dealt == NO_CARD or events.hop[card] != START)
    choices = neighbours(events, card, 1) if has_choice else 0
    for parent in range(52):
        lies_on[parent] = TRUE if dealt == parent else FALSE
        if choices >> parent & 1 and up[parent] != START:
            lies_on[parent] = new_literal(formula)
            if dealt != parent:
                formula.family = families.PARENT_FIRST
                gather(formula, negated(lies_on[parent]))
                gather_rests_after(formula, events, card, events.enter[parent])
                add_gathered(formula)
        formula.family = families.PARENT_STAYS
        gather(formula, negated(lies_on[parent]))
        for limit in (up[card], events.end):
            gather(formula, before(formula, limit, up[parent]))
        add_gathered(formula)
    if has_choice:
        formula.family = families.HAS_PARENT
        for parent in range(52):
            gather(formula, lies_on[parent])
        for time in (events.enter[card], events.join[card]):
            for limit in (up[card], events.end):
                gather(formula, before(formula, limit, time))
        add_gathered(formula)


@kernel
def take_turns(formula: Formula, events: Events, parent: int) -> None:
    formula.family = families.TURNS
    lies_on = formula.lies_on
    for card in range(52):
        for other in range(card):
            if FALSE not in (lies_on[card, parent], lies_on[other, parent]):
                gather(formula, negated(lies_on[card, parent]))
                gather(formula, negated(lies_on[other, parent]))
                gather_rests_after(formula, events, other, events.up[card])
                gather_rests_after(formula, events, card, events.up[other])
                add_gathered(formula)


@kernel
def last_hop(formula: Formula, events: Events, card: int) -> None:
    """A card hops while it lies uncovered, to a parent that no card of its kind needs."""
    time, hops, lies_on = events.hop[card], formula.hops[card], formula.lies_on
    formula.family = families.HOP_TIME
    for earlier in (events.enter[card], events.join[card]):
        add(formula, (negated(hops), before(formula, earlier, time)))
    for later in (events.up[card], events.end):
        add(formula, (negated(hops), before(formula, time, later)))

    formula.family = families.HOP_UNCOVERED
    children = neighbours(events, card, -1)
    if children:
        count_parents(formula, events, time, hops, children, 0, 1 << card)
    for child in range(52):
        if lies_on[child, card] != FALSE:
            gather(formula, negated(hops))
            gather(formula, negated(lies_on[child, card]))
            gather(formula, before(formula, events.up[child], time))
            gather_rests_after(formula, events, child, time)
            add_gathered(formula)

    formula.family = families.HOP_TARGET
    for parent in range(52):
        lands = all_of(formula, hops, lies_on[card, parent], TRUE, IF)
        if lands != FALSE:
            kind = kind_of(events, card)
            count_parents(formula, events, time, lands, kind, 1 << card, 1 << parent)


@kernel
def named_parents(formula: Formula, events: Events) -> None:
    for card in range(52):
        formula.hops[card] = FALSE if events.hop[card] == START else new_literal(formula)
    for card in range(52):
        name_parent(formula, events, card)
    for card in range(52):
        take_turns(formula, events, card)
        if events.hop[card] != START:
            last_hop(formula, events, card)
