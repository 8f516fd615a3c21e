"""Clauses for the columns while joins are final: few enough heads, and parents for the rest."""

from solver.engine.sat.encoding import families
from solver.engine.sat.encoding.events import Events
from solver.engine.sat.encoding.formula import (
    IF,
    ONLY_IF,
    START,
    Formula,
    add,
    add_gathered,
    all_of,
    at_most,
    before,
    either,
    gather,
    new_literal,
)
from solver.engine.sat.literals import FALSE, TRUE, negated
from solver.game.rules import ALTERNATE, SUIT
from solver.jit import kernel, popcount, trailing_zeros


@kernel
def kind_of(events: Events, card: int) -> int:
    """The set of cards that take the same parents as this one."""
    suit = card & 3
    suits = 5 << (suit & 1) if events.build == ALTERNATE else 15
    return (1 << suit if events.build == SUIT else suits) << (card - suit)


@kernel
def neighbours(events: Events, card: int, step: int) -> int:
    """The set of the card's parents if `step` is 1, and of its children if it is -1."""
    other = card + 4 * step
    if not (0 <= other < 52 or events.last_on_base):
        return 0
    return kind_of(events, (other + 52) % 52 ^ (events.build == ALTERNATE))


@kernel
def is_checked(formula: Formula, events: Events, time: int) -> int:
    """The literal for "this event is played, and while joins are final"."""
    is_played = negated(before(formula, events.end, time))
    return all_of(formula, is_played, negated(before(formula, events.joins_end, time)), TRUE, IF)


@kernel
def limit_heads(formula: Formula, events: Events, card: int) -> None:
    """A card that enters as a head needs a space that it may take."""
    time = events.enter[card]
    visits, heads = before(formula, time, events.up[card]), before(formula, time, events.join[card])
    if time < events.stock_size:
        formula.family = families.SPACE_RULE
        is_late = before(formula, events.end, time)
        add(
            formula,
            (negated(visits), negated(heads), is_late, before(formula, events.spaces_open, time)),
        )
    formula.family = families.HEAD_COUNT
    takes_space = all_of(formula, visits, heads, is_checked(formula, events, time), IF)
    if takes_space == FALSE:
        return
    for other in range(52):
        # A stock card is no head while the reserve has cards.
        is_early = 0 <= events.enter[other] < events.stock_size <= time
        if other != card and not (is_early and events.spaces_open != START):
            entered = before(formula, events.enter[other], time)
            stays = before(formula, time, events.up[other])
            is_apart = before(formula, time, events.join[other])
            if time >= events.stock_size or FALSE in (entered, stays, is_apart):
                gather(formula, all_of(formula, entered, is_apart, stays, IF))
                continue
            # A stock card seldom takes a space, and only then need the kernel count heads.
            is_head = new_literal(formula)
            reasons = negated(entered), negated(is_apart), negated(stays), negated(takes_space)
            add(formula, (*reasons, is_head))
            gather(formula, is_head)
    at_most(formula, events.columns - 1, negated(takes_space))


@kernel
def count_parents(
    formula: Formula, events: Events, time: int, checked: int, cards: int, among: int, spare: int
) -> None:
    """Just after this event, no more of these cards lie than there are parents in the columns.

    Only sets that hold all the cards of `among` are looked at. The parents in `spare` do not count.
    """
    parents = neighbours(events, trailing_zeros(cards), 1) & ~spare
    lies, present = formula.sums[0], formula.sums[1]
    is_early = before(formula, events.spaces_open, time) == FALSE  # so no stock card is a head
    for card in range(52):
        if (cards | parents) >> card & 1:
            entered = negated(before(formula, time, events.enter[card]))
            stays = before(formula, time, events.up[card])
            if cards >> card & 1:
                joined = negated(before(formula, time, events.join[card]))
                if is_early and 0 <= events.enter[card] < events.stock_size:
                    joined = TRUE
                lies[card] = either(
                    formula, all_of(formula, entered, joined, stays, IF), formula.is_back[card], IF
                )
            else:
                present[card] = either(
                    formula,
                    all_of(formula, entered, stays, TRUE, ONLY_IF),
                    formula.is_back[card],
                    ONLY_IF,
                )
    lying = cards
    while lying:
        # So many parents are there if one is, in each set that leaves out one fewer.
        size = max(popcount(parents) - popcount(lying) + 1, 0)
        for index in range(16 if lying & among == among else 0):
            some = index << (trailing_zeros(parents) & 60) if parents else index
            if some & parents == some and popcount(some) == size:
                gather(formula, negated(checked))
                for card in range(52):
                    if lying >> card & 1:
                        gather(formula, negated(lies[card]))
                    elif some >> card & 1:
                        gather(formula, present[card])
                add_gathered(formula)
        lying = (lying - 1) & cards


@kernel
def bring_back(formula: Formula, events: Events, time: int, checked: int, lowest: int) -> None:
    """Cards from this one on that have been up may be back just after the event, on parents.

    Nothing ties them to the cards that are back at another event, which makes this a relaxation.
    """
    family, formula.family = formula.family, families.BACK_FROM_TOP
    for card in range(51, -1, -1):
        has_been_up = before(formula, events.up[card], time)
        is_back = FALSE if card < max(lowest, 4) or has_been_up == FALSE else new_literal(formula)
        formula.is_back[card] = is_back
        add(formula, (negated(is_back), has_been_up))
        add(formula, (negated(is_back), before(formula, events.enter[card], time)))
        if card < 48:
            next_is_down = before(formula, time, events.up[card + 4])
            add(formula, (negated(is_back), next_is_down, formula.is_back[card + 4]))
    formula.family = families.BACK_FITS
    for card in range(52):
        if formula.is_back[card] != FALSE:
            count_parents(formula, events, time, checked, kind_of(events, card), 1 << card, 0)
    formula.family = family


@kernel
def check_kind(formula: Formula, events: Events, time: int, cards: int, among: int) -> None:
    checked = FALSE if time == START or not cards else is_checked(formula, events, time)
    if checked != FALSE:
        if events.from_foundations:
            bring_back(formula, events, time, checked, (trailing_zeros(cards) | 3) + 1)
        count_parents(formula, events, time, checked, cards, among, 0)


@kernel
def counted_parents(formula: Formula, events: Events, card: int) -> None:
    """Runs move freely between the cards of a kind, so only numbers matter."""
    formula.family = families.JOIN_FITS
    for time in (events.enter[card], events.join[card]):
        check_kind(formula, events, time, kind_of(events, card), 1 << card)
    formula.family = families.RAISE_FITS
    check_kind(formula, events, events.up[card], neighbours(events, card, -1), 0)
