"""The CDCL solver's state: its clauses, and the trail of the literals that it has made true.

The order of events is kept transitive. A new order sets whole words of others at once. Nothing is
stored for each of them: conflict analysis finds the few that it needs on the trail.
"""

from typing import Annotated

from solver.jit import inline, kernel, trailing_zeros, wrapping_sum
from solver.sat.literals import (
    EVENT_WORDS,
    FIRST_ORDER_WORD,
    MAX_EVENTS,
    MAX_VARIABLES,
    later_word,
    ordered_events,
)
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


# A reason is the place of a clause, DECISION, or `built_in` of one of these kinds.
DECISION = -1
PATH, REVERSED, BETWEEN, BEFORE_BOTH, AFTER_BOTH = range(1, 6)


@inline
def is_true(solver: SatState, literal: int) -> bool:
    return bool(solver.true[literal >> 6] >> (literal & 63) & 1)


@inline
def is_false(solver: SatState, literal: int) -> bool:
    return is_true(solver, literal ^ 64)


@inline
def built_in(kind: int, first: int, second: int, third: int) -> int:
    """A reason that is no stored clause, with up to three events."""
    return ~(kind | first << 3 | second << 11 | third << 19)


@inline
def parts_of(reason: int) -> tuple[int, int, int, int]:
    return ~reason & 7, ~reason >> 3 & 255, ~reason >> 11 & 255, ~reason >> 19


@inline
def set_bits(solver: SatState, word: int, bits: int, reason: int) -> None:
    """Without a branch: an entry with no new bit is overwritten by the next."""
    new, before = bits & ~solver.true[word], solver.latest[word]
    entry = solver.trail_size & 0xFFFFFFF
    solver.true[word] |= new
    solver.entry_bits[entry], solver.entry_word[entry] = new, word
    solver.entry_level[entry], solver.entry_reason[entry] = solver.level, reason
    solver.entry_before[entry] = before
    solver.latest[word] = entry if new else before
    solver.trail_size = entry + (new != 0)


@kernel
def close_order(solver: SatState, literal: int) -> None:
    """All that is no later than the first event is earlier than all from the second on."""
    first, second = ordered_events(literal)
    sides, parts = solver.sides, (solver.events + 63) >> 6
    for part in range(EVENT_WORDS):
        of_first, of_second = later_word(first, part), later_word(second, part)
        sides[0, part] = solver.true[of_first + 1] & ~solver.true[of_second + 1]
        sides[1, part] = solver.true[of_second] & ~solver.true[of_first]
    sides[0, first >> 6] |= 1 << (first & 63)
    sides[1, second >> 6] |= 1 << (second & 63)
    reason = built_in(PATH, first, second, 0)
    for side in range(2):
        for row_part in range(parts):
            for part in range(parts if sides[side, row_part] else 0):
                bits = sides[1 - side, part]
                rows = sides[side, row_part] if bits else 0
                while rows:
                    row = 64 * row_part + trailing_zeros(rows)
                    set_bits(solver, (later_word(row, part) + side) & 0xFFFF, bits, reason)
                    rows = without_lowest(rows)


@inline
def assign(solver: SatState, literal: int, reason: int) -> None:
    set_bits(solver, literal >> 6, 1 << (literal & 63), reason)
    if FIRST_ORDER_WORD <= literal >> 6 < later_word(solver.events, 0):
        close_order(solver, literal)


@inline
def entry_of(solver: SatState, literal: int) -> int:
    """Where on the trail a true literal is. One conflict asks about much the same as the last."""
    word, bit, slot = literal >> 6, 1 << (literal & 63), (literal ^ literal >> 10) & HINTS - 1
    entry = solver.entry_hint[slot]
    is_in_word = entry < solver.trail_size and solver.entry_word[entry] == word
    if is_in_word and solver.entry_bits[entry] & bit:
        return wide(entry)
    entry = solver.latest[word]
    while not solver.entry_bits[entry] & bit:
        entry = solver.entry_before[entry]
    solver.entry_hint[slot] = entry
    return wide(entry)


@kernel
def unassign_from(solver: SatState, start: int) -> None:
    for entry in range(solver.trail_size - 1, start - 1, -1):
        word, bits = wide(solver.entry_word[entry]), solver.entry_bits[entry]
        solver.true[word] ^= bits
        solver.latest[word] = solver.entry_before[entry]
        solver.phases[word >> 1] = solver.phases[word >> 1] & ~bits | bits & ((word & 1) - 1)
    solver.work += solver.trail_size - start
    solver.trail_size = solver.propagated = start
