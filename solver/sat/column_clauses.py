"""Clauses for the columns. While joins are final: few enough heads, and parents for the rest."""

from solver.game.rules import ALTERNATE, SUIT
from solver.jit import kernel, popcount, trailing_zeros
from solver.sat.events import NO_CARD, START, Events
from solver.sat.formula import (
    IF,
    IFF,
    ONLY_IF,
    Family,
    Formula,
    add,
    add_gathered,
    all_of,
    at_most,
    before,
    either,
    gather,
    is_played,
    new_literal,
)
from solver.sat.literals import FALSE, TRUE, negated

NO_KIND = 52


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
    is_early = negated(before(formula, events.joins_end, time))
    return all_of(formula, is_played(formula, events, time), is_early, TRUE, IF)


@kernel
def limit_heads(formula: Formula, events: Events, card: int) -> None:
    """A card that enters as a head needs a space that it may take."""
    time = events.enter[card]
    visits, heads = before(formula, time, events.up[card]), before(formula, time, events.join[card])
    if time < events.stock_size:
        formula.family = Family.SPACE_RULE
        is_late = before(formula, events.end, time)
        may_take = before(formula, events.spaces_open, time)
        add(formula, (negated(visits), negated(heads), is_late, may_take))
    formula.family = Family.HEAD_COUNT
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
            # A stock card seldom takes a space, and only then need the solver count heads.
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
                has_joined = all_of(formula, entered, joined, stays, IF)
                lies[card] = either(formula, has_joined, formula.is_back[card], IF)
            else:
                is_there = all_of(formula, entered, stays, TRUE, ONLY_IF)
                present[card] = either(formula, is_there, formula.is_back[card], ONLY_IF)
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
    family, formula.family = formula.family, Family.BACK_FROM_TOP
    for card in range(51, -1, -1):
        has_been_up = before(formula, events.up[card], time)
        is_back = FALSE if card < max(lowest, 4) or has_been_up == FALSE else new_literal(formula)
        formula.is_back[card] = is_back
        add(formula, (negated(is_back), has_been_up))
        add(formula, (negated(is_back), before(formula, events.enter[card], time)))
        if card < 48:
            next_is_down = before(formula, time, events.up[card + 4])
            add(formula, (negated(is_back), next_is_down, formula.is_back[card + 4]))
    formula.family = Family.BACK_FITS
    for card in range(52):
        if formula.is_back[card] != FALSE:
            count_parents(formula, events, time, checked, kind_of(events, card), 1 << card, 0)
    formula.family = family


@kernel
def check_kind(
    formula: Formula, events: Events, time: int, cards: int, among: int, spare: int
) -> None:
    checked = FALSE if time == START or not cards else is_checked(formula, events, time)
    if checked != FALSE:
        if events.from_foundations:
            bring_back(formula, events, time, checked, (trailing_zeros(cards) | 3) + 1)
        count_parents(formula, events, time, checked, cards, among, spare)


@kernel
def counted_parents(formula: Formula, events: Events, card: int) -> None:
    """Runs move freely between the cards of a kind, so only numbers matter."""
    formula.family = Family.JOIN_FITS
    for time in (events.enter[card], events.join[card]):
        check_kind(formula, events, time, kind_of(events, card), 1 << card, 0)
    formula.family = Family.RAISE_FITS
    check_kind(formula, events, events.up[card], neighbours(events, card, -1), 0, 0)


@kernel
def join_alone(formula: Formula, events: Events, card: int) -> None:
    """Where only top cards move, the cards that could lie on a head fit elsewhere as it joins."""
    formula.family = Family.JOINS_ALONE
    check_kind(formula, events, events.join[card], neighbours(events, card, -1), 0, 1 << card)


# Clauses that name the card on which each card comes to rest, where joins are final.
#
# Under whole-or-top a card may *hop*, alone, from one parent to another. Only its last hop is an
# event. Until then it is merely counted, which makes this a relaxation.


@kernel
def rests_after(formula: Formula, events: Events, card: int, time: int) -> tuple[int, int, int]:
    """The ways in which the card can come to rest after this event."""
    hops_later = before(formula, time, events.hop[card])
    hops = all_of(formula, formula.hops[card], hops_later, TRUE, ONLY_IF)
    return before(formula, time, events.enter[card]), before(formula, time, events.join[card]), hops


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
                formula.family = Family.PARENT_FIRST
                ways = rests_after(formula, events, card, events.enter[parent])
                add(formula, (negated(lies_on[parent]), *ways))
        formula.family = Family.PARENT_STAYS
        stays = before(formula, up[card], up[parent]), before(formula, events.end, up[parent])
        add(formula, (negated(lies_on[parent]), *stays))
    if has_choice:
        formula.family = Family.HAS_PARENT
        for parent in range(52):
            gather(formula, lies_on[parent])
        for time in (events.enter[card], events.join[card]):
            for limit in (up[card], events.end):
                gather(formula, before(formula, limit, time))
        add_gathered(formula)


@kernel
def take_turns(formula: Formula, events: Events, parent: int) -> None:
    formula.family = Family.TAKE_TURNS
    lies_on = formula.lies_on
    for card in range(52):
        for other in range(card):
            if FALSE not in (lies_on[card, parent], lies_on[other, parent]):
                apart = negated(lies_on[card, parent]), negated(lies_on[other, parent])
                card_first = rests_after(formula, events, other, events.up[card])
                other_first = rests_after(formula, events, card, events.up[other])
                add(formula, (*apart, *card_first, *other_first))


@kernel
def last_hop(formula: Formula, events: Events, card: int) -> None:
    """A card hops while it lies uncovered, to a parent that no card of its kind needs."""
    time, hops, lies_on = events.hop[card], formula.hops[card], formula.lies_on
    formula.family = Family.HOP_TIME
    for earlier in (events.enter[card], events.join[card]):
        add(formula, (negated(hops), before(formula, earlier, time)))
    for later in (events.up[card], events.end):
        add(formula, (negated(hops), before(formula, time, later)))

    formula.family = Family.HOP_UNCOVERED
    children = neighbours(events, card, -1)
    if children:
        count_parents(formula, events, time, hops, children, 0, 1 << card)
    for child in range(52):
        if lies_on[child, card] != FALSE:
            is_gone = before(formula, events.up[child], time)
            ways = rests_after(formula, events, child, time)
            add(formula, (negated(hops), negated(lies_on[child, card]), is_gone, *ways))

    formula.family = Family.HOP_TARGET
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


# Clauses for the columns once a space takes any run. Only the cards in them matter then.
#
# The columns that they need are, summed over kinds, the cards beyond the number of their parents.


@kernel
def count_kinds(formula: Formula, events: Events, time: int) -> None:
    """Fill `at_least` for the moment before the event. A kind goes by its first card."""
    formula.family = Family.COUNTS
    at_least = formula.at_least
    at_least[:, 0], at_least[:, 1:] = TRUE, FALSE
    for card in range(52):
        entered = before(formula, events.enter[card], time)
        stays = negated(before(formula, events.up[card], time))
        present = all_of(formula, entered, stays, TRUE, IFF)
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
    formula.family = Family.RAISE_ROOM if goes_up else Family.ENTRY_ROOM
    visits = before(formula, events.enter[card], events.up[card])
    is_late = before(formula, events.joins_end, time)
    checked = all_of(formula, visits, is_late, is_played(formula, events, time), IF)
    if checked == FALSE:
        return
    family = formula.family
    count_kinds(formula, events, time)
    formula.family, at_least = family, formula.at_least
    kind = kind_of(events, card)
    lower = min(trailing_zeros(neighbours(events, card, -1) if goes_up else kind), NO_KIND)
    upper = min(trailing_zeros(kind if goes_up else neighbours(events, card, 1)), NO_KIND)
    needs_space = new_literal(formula)
    for number in range(5):
        fewer, more = negated(at_least[lower, number]), at_least[upper, number + 1]
        add(formula, (negated(checked), fewer, more, needs_space))
    for lower in range(52):
        if trailing_zeros(kind_of(events, lower)) == lower:
            upper = min(trailing_zeros(neighbours(events, lower, 1)), NO_KIND)
            for excess in range(1, 5):
                if at_least[lower, excess] != FALSE:
                    is_head = new_literal(formula)
                    gather(formula, is_head)
                    for parents in range(5 - excess):
                        fewer = negated(at_least[lower, parents + excess])
                        add(formula, (fewer, at_least[upper, parents + 1], is_head))
    at_most(formula, events.columns - 1, negated(needs_space))
