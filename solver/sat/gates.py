"""Literals that stand for conditions: the order of two events, conjunctions, and counts."""

from solver.jit import inline, kernel
from solver.sat.events import NEVER, START, Events
from solver.sat.formula import Formula, add, new_literal
from solver.sat.literals import EVENT_WORDS, FALSE, TRUE, negated, order_literal

# Which way a gate must hold: for a clause that needs it false, true, or either.
IF, ONLY_IF, IFF = 1, 2, 3


@inline
def is_known_before(formula: Formula, first: int, second: int) -> bool:
    return bool(formula.known_later[first, second >> 6] >> (second & 63) & 1)


@kernel
def before(formula: Formula, first: int, second: int) -> int:
    """The literal for "the first event is earlier than the second": a constant if it is known."""
    if first in (second, NEVER) or second == START:
        return FALSE
    if first == START or second == NEVER or is_known_before(formula, first, second):
        return TRUE
    return FALSE if is_known_before(formula, second, first) else order_literal(first, second)


@inline
def is_played(formula: Formula, events: Events, time: int) -> int:
    """The literal for "this event has happened by the time that the goal holds"."""
    return negated(before(formula, events.end, time))


@kernel
def fix_order(formula: Formula, first: int, second: int) -> None:
    literal = before(formula, first, second)
    add(formula, (literal,))
    if literal not in (TRUE, FALSE):
        later = formula.known_later
        later[first, second >> 6] |= 1 << (second & 63)
        for word in range(EVENT_WORDS):
            later[first, word] |= later[second, word]
        for event in range(formula.events):
            if is_known_before(formula, event, first):
                for word in range(EVENT_WORDS):
                    later[event, word] |= later[first, word]


@kernel
def all_of(formula: Formula, one: int, two: int, three: int, side: int) -> int:
    """A literal for a conjunction, with only the clauses that its use needs."""
    if one == FALSE or two == FALSE or three == FALSE:
        return FALSE
    two = TRUE if two == one else two
    if int(one != TRUE) + int(two != TRUE) + int(three != TRUE) < 2:
        return one + two + three
    gate = new_literal(formula)
    if side & IF:
        add(formula, (gate, negated(one), negated(two), negated(three)))
    if side & ONLY_IF:
        for literal in (one, two, three):
            add(formula, (negated(gate), literal))
    return gate


@inline
def either(formula: Formula, one: int, two: int, side: int) -> int:
    opposite = side if side == IFF else IFF - side
    return negated(all_of(formula, negated(one), negated(two), TRUE, opposite))


@kernel
def at_most(formula: Formula, most: int, unless: int) -> None:
    """No more than `most` of the gathered literals hold, by Bailleux and Boufkhad's totalizer."""
    # A row is a count's size, then its literals for at least 1, 2 and so on.
    sums, count = formula.sums, 0
    for index in range(formula.input_count):
        if formula.inputs[index] == TRUE:
            most -= 1
        else:
            sums[count, 0], sums[count, 1] = 1, formula.inputs[index]
            count += 1
    formula.input_count = 0
    if most < 0:
        add(formula, (unless,))
    elif most == 0:
        for index in range(count):
            add(formula, (negated(sums[index, 1]), unless))
    elif count > most and unless != TRUE:
        for merge in range(count - 1):
            left, right, total = sums[2 * merge], sums[2 * merge + 1], sums[count + merge]
            total[0] = min(left[0] + right[0], most) if merge < count - 2 else 0
            for index in range(total[0]):
                total[index + 1] = new_literal(formula)
            for in_left in range(left[0] + 1):
                for in_right in range(min(right[0], most + 1 - in_left) + 1):
                    both = in_left + in_right
                    if both > most or 0 < both <= total[0]:
                        fewer_left = negated(left[in_left]) if in_left else FALSE
                        fewer_right = negated(right[in_right]) if in_right else FALSE
                        outcome = unless if both > most else total[both]
                        add(formula, (fewer_left, fewer_right, outcome))
