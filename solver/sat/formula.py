"""A formula as it is built: its variables, its clauses in their families, and its gates.

A gate is a literal that stands for a condition: the order of two events, a conjunction or a count.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated

from solver.jit import inline, kernel
from solver.sat.events import NEVER, START, Events
from solver.sat.literals import (
    EVENT_WORDS,
    FALSE,
    MAX_EVENTS,
    TRUE,
    literal_of,
    negated,
    order_literal,
)
from solver.structs import Int32s, Int64s, struct_type

MAX_WORDS = 2_500_000
MAX_INPUTS = 64


class Family(IntEnum):
    """Each clause ends in its family's number. A certificate lists them in this order."""

    title: str

    def __new__(cls, title: str) -> "Family":
        family = int.__new__(cls, len(cls.__members__))
        family._value_, family.title = len(cls.__members__), title
        return family

    SUIT_ORDER = "a suit goes up in order"
    LEAVES_FIRST = "a card leaves its pile before the next of its suit goes up"
    RESERVE_ORDER = "the reserve leaves from the top"
    GOAL = "the goal"
    SPACE_RULE = "a stock card takes a space only once it may"
    HEAD_COUNT = "there are no more heads than columns"
    JOIN_FITS = "a card that joins finds a parent"
    RAISE_FITS = "a card that goes up is uncovered"
    BACK_FROM_TOP = "cards come back from the top of a foundation"
    BACK_FITS = "a card that is back has a parent"
    HAS_PARENT = "a card that lies has a parent"
    PARENT_FIRST = "a named parent is there first"
    PARENT_STAYS = "a named parent stays"
    TAKE_TURNS = "cards take turns on a named parent"
    HOP_TIME = "a card hops only while it lies"
    HOP_UNCOVERED = "a card that hops is uncovered"
    HOP_TARGET = "a card hops to an uncovered parent"
    COUNTS = "counts of the cards in the columns"
    ENTRY_ROOM = "a card that enters finds a parent or a space"
    RAISE_ROOM = "a card that goes up is uncovered, or a space takes its cover"
    PASS_COUNT = "passes come in order, each with its count of cards"
    DRAWN = "which cards have been drawn"
    ON_TOP = "a card is taken from the top of the waste"
    REMAINDER = "how many cards remain before a card"
    SHOWN = "draws or the last card taken show a card"
    JOINS_ALONE = "a card that joins is uncovered"


class Formula:
    events: int
    chained: int  # the events below this are those that adjacency speaks of
    variables: int
    length: int
    family: int  # of the clauses that are being added
    input_count: int
    inputs: Annotated[Int32s, MAX_INPUTS]  # literals gathered for a long clause or a counter
    sums: Annotated[Int32s, (2 * MAX_INPUTS, MAX_INPUTS)]  # scratch rows for counters
    at_least: Annotated[Int32s, (53, 6)]  # by kind and number, at the current event
    is_back: Annotated[Int32s, 52]  # from its foundation, at the current event
    lies_on: Annotated[Int32s, (52, 52)]  # by card and named parent
    hops: Annotated[Int32s, 52]  # the card's `hop` event is real
    known_later: Annotated[Int64s, (MAX_EVENTS, EVENT_WORDS)]
    words: Annotated[Int32s, MAX_WORDS + 2 * MAX_INPUTS]


FORMULA = struct_type(Formula)


@inline
def new_literal(formula: Formula) -> int:
    formula.variables += 1
    return literal_of(formula.variables - 1)


@kernel
def add(formula: Formula, literals: Iterable[int]) -> None:
    """Add the clause, less its constants."""
    size = min(formula.length, MAX_WORDS)
    for literal in literals:
        if literal == TRUE:
            return
        formula.words[size] = literal
        size += literal != FALSE
    formula.words[size] = ~formula.family
    formula.length = size + 1


@inline
def gather(formula: Formula, literal: int) -> None:
    formula.inputs[formula.input_count] = literal
    formula.input_count += literal != FALSE


@kernel
def add_gathered(formula: Formula) -> None:
    add(formula, formula.inputs[: formula.input_count])
    formula.input_count = 0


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
