"""All that the kernel keeps, but for its clauses and watches."""

from typing import Annotated, Any

import numpy as np

from solver.engine.sat.literals import EVENT_WORDS, MAX_VARIABLES
from solver.engine.structs import Floats, Indexes, Int32s, Int64s, struct_type
from solver.jit import inline, wrapping_sum

WORDS = MAX_VARIABLES // 32
MARKS = 4
# A clause is its size, its glue * 2 + whether it was used lately, and its literals.
HEADER = 2
NO_CONFLICT, NO_ROOM = -1, -2

# A reason is the place of a clause, or else one of these with up to three events.
DECISION, PATH, REVERSED, BETWEEN, BEFORE_BOTH, AFTER_BOTH = range(6)


class Kernel:
    """A set of literals is an array of bits, laid out as `literals` shows."""

    events: int
    chained: int  # the events below this are those that adjacency speaks of
    variables: int
    work: int  # steps so far, the same on every machine
    work_limit: int
    conflicts: int
    restarts: int
    next_restart: int
    level: int
    trail_size: int
    propagated: int
    heap_size: int
    taken_size: int
    learnt_start: int
    clauses_end: int
    learnt_count: int
    learnt_limit: int
    watches_end: int
    learnt_size: int
    marked_size: int
    stack_size: int
    target_size: int
    increment: Annotated[Floats, (1,)]  # what a conflict adds to an activity
    sides: Annotated[Int64s, (2, EVENT_WORDS)]  # the events on either side of a new order

    true: Annotated[Int64s, WORDS]
    watched: Annotated[Int64s, WORDS]  # the literals that make a watched one false
    phases: Annotated[Int64s, WORDS]  # by pair of words: the variables last seen true
    target: Annotated[Int64s, WORDS]  # the largest assignment of late that had no conflict
    marks: Annotated[Int64s, (WORDS, MARKS)]  # of conflict analysis
    # An entry of the trail is some literals of one word. It links to that word's entry before.
    latest: Annotated[Indexes, WORDS]
    entry_bits: Annotated[Int64s, MAX_VARIABLES]
    entry_word: Annotated[Indexes, MAX_VARIABLES]
    entry_before: Annotated[Indexes, MAX_VARIABLES]
    entry_level: Annotated[Indexes, MAX_VARIABLES]
    entry_reason: Annotated[Int32s, MAX_VARIABLES]
    level_start: Annotated[Indexes, MAX_VARIABLES]
    level_taken: Annotated[Indexes, MAX_VARIABLES]
    level_mark: Annotated[Indexes, MAX_VARIABLES]
    watch_list: Annotated[Indexes, 2 * MAX_VARIABLES]  # by the literal that wakes it; 0 for none

    activity: Annotated[Floats, MAX_VARIABLES]
    heap: Annotated[Indexes, MAX_VARIABLES]
    heap_place: Annotated[Indexes, MAX_VARIABLES]
    taken: Annotated[Indexes, MAX_VARIABLES]  # off the heap, until they are unassigned

    learnt: Annotated[Indexes, MAX_VARIABLES]
    marked: Annotated[Indexes, MAX_VARIABLES]
    stack: Annotated[Int32s, 2 * MAX_VARIABLES]


KERNEL: "np.dtype[Any]" = struct_type(Kernel)


@inline
def wide(number: int) -> int:
    """An array's entry as an int64. Arithmetic on unsigned ones can end in a float."""
    return number


@inline
def without_lowest(bits: int) -> int:
    return bits & wrapping_sum(bits, -1)


@inline
def is_true(solver: Kernel, literal: int) -> bool:
    return bool(solver.true[literal >> 6] >> (literal & 63) & 1)


@inline
def is_false(solver: Kernel, literal: int) -> bool:
    return is_true(solver, literal ^ 64)


@inline
def built_in(kind: int, first: int, second: int, third: int) -> int:
    """A reason that is no stored clause."""
    return ~(kind | first << 3 | second << 11 | third << 19)


@inline
def parts_of(reason: int) -> tuple[int, int, int, int]:
    return ~reason & 7, ~reason >> 3 & 255, ~reason >> 11 & 255, ~reason >> 19


@inline
def size_of(clauses: Indexes, clause: int) -> int:
    return wide(clauses[clause])


@inline
def literal_in(clauses: Indexes, clause: int, index: int) -> int:
    return wide(clauses[clause + HEADER + index])
