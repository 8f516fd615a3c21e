"""The CDCL solver's state, and how its clauses are stored."""

from typing import Annotated

from solver.jit import inline, wrapping_sum
from solver.sat.literals import EVENT_WORDS, MAX_EVENTS, MAX_VARIABLES
from solver.structs import Floats, Indexes, Int32s, Int64s, struct_type

WORDS = MAX_VARIABLES // 32
MARKS = 4
HINTS = 1 << 13
# A clause is its size, its glue * 2 + whether it was used lately, and its literals.
HEADER = 2
# The clause at this place is written anew for each conflict with a built-in one.
SCRATCH, SCRATCH_SIZE = 0, HEADER + 3


class SatState:
    """All but the clauses and watches. A set of literals is an array of bits: see `literals`."""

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
    leaning: Annotated[Int64s, MAX_EVENTS]  # by event: EARLY, LATE or 0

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
    entry_hint: Annotated[Indexes, HINTS]  # by a literal's hash: where it was last found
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


SAT_STATE = struct_type(SatState)


@inline
def wide(number: int) -> int:
    """An array's entry as an int64. Arithmetic on unsigned ones can end in a float."""
    return number


@inline
def without_lowest(bits: int) -> int:
    return bits & wrapping_sum(bits, -1)


@inline
def size_of(clauses: Indexes, clause: int) -> int:
    return wide(clauses[clause])


@inline
def literal_in(clauses: Indexes, clause: int, index: int) -> int:
    return wide(clauses[clause + HEADER + index])
