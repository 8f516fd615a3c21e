"""A formula as it is built: its variables, and its clauses in their families."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated

from solver.jit import inline, kernel
from solver.sat.literals import EVENT_WORDS, FALSE, MAX_EVENTS, TRUE, literal_of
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
