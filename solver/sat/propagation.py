"""The CDCL solver's state, its trail of true literals, and unit propagation."""

from typing import Annotated

from solver.jit import inline, kernel, prefetch, trailing_zeros, wrapping_sum
from solver.sat.literals import (
    EVENT_WORDS,
    FIRST_ORDER_WORD,
    MAX_EVENTS,
    MAX_VARIABLES,
    adjacency_literal,
    adjacency_word,
    later_word,
    negated,
    order_literal,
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
NO_CONFLICT, NO_ROOM = -1, -2
LOW = 2**32 - 1  # an index under this mask is not checked for counting from the end

# A reason is the place of a clause, DECISION, or `built_in` of one of these kinds.
DECISION = -1
PATH, REVERSED, BETWEEN, BEFORE_BOTH, AFTER_BOTH = range(1, 6)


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
    leaning: Annotated[Int64s, MAX_EVENTS]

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
def size_of(clauses: Indexes, clause: int) -> int:
    return wide(clauses[clause])


@inline
def literal_in(clauses: Indexes, clause: int, index: int) -> int:
    return wide(clauses[clause + HEADER + index])


# Making literals true, and taking that back. The order of events is kept transitive.
#
# A new order sets whole words of others at once. Nothing is stored for each of them: conflict
# analysis finds the few that it needs on the trail.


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


# Unit propagation by two watched literals, with MiniSat's blockers.
#
# All watch lists share one array. A list is a word with its size and capacity, and then its
# watches. One that is full moves to the end.


@inline
def watch_of(clause: int, blocker: int, is_binary: bool) -> int:
    """If the blocker is true, the clause need not be read."""
    return (clause << 1 | is_binary) << 32 | blocker


@kernel
def relocate(solver: SatState, watches: Int64s, trigger: int, capacity: int) -> bool:
    old, new = solver.watch_list[trigger], solver.watches_end
    if new + capacity >= len(watches):
        return False
    size = watches[old] & LOW
    for index in range(1, size + 1):
        watches[new + index] = watches[old + index]
    watches[new], solver.watch_list[trigger] = capacity << 32 | size, new
    solver.watches_end += capacity + 1
    return True


@inline
def add_watch(solver: SatState, watches: Int64s, literal: int, watch: int) -> bool:
    """False if there is no room. The list at 0 is for ever empty and full."""
    trigger = negated(literal)
    header = watches[solver.watch_list[trigger]]
    size = header & LOW
    if size == header >> 32 and not relocate(solver, watches, trigger, 2 * size + 3):
        return False
    watches[solver.watch_list[trigger]] += 1
    watches[solver.watch_list[trigger] + size + 1] = watch
    solver.watched[trigger >> 6] |= 1 << (trigger & 63)
    return True


@kernel
def attach(solver: SatState, clauses: Indexes, watches: Int64s, clause: int) -> bool:
    one, two = literal_in(clauses, clause, 0), literal_in(clauses, clause, 1)
    is_binary = size_of(clauses, clause) == 2
    has_room = add_watch(solver, watches, one, watch_of(clause, two, is_binary))
    return has_room and add_watch(solver, watches, two, watch_of(clause, one, is_binary))


@inline
def visit(solver: SatState, clauses: Indexes, watches: Int64s, trigger: int) -> int:
    """Go through the clauses that watch the literal which this one has made false."""
    start, false = wide(solver.watch_list[trigger]), negated(trigger)
    size, kept, conflict = watches[start] & LOW, start, NO_CONFLICT
    solver.work += size + 2
    for index in range(start + 1, start + 1 + size):
        watch = watches[index]
        other, clause = watch & LOW, watch >> 33 & LOW
        if not is_true(solver, other) and conflict == NO_CONFLICT:
            if not watch >> 32 & 1:
                other = literal_in(clauses, clause, 0) ^ literal_in(clauses, clause, 1) ^ false
                watch = watch_of(clause, other, False)
            if not (watch >> 32 & 1 or is_true(solver, other)):
                place, end = 2, size_of(clauses, clause)
                while place < end and is_false(solver, literal_in(clauses, clause, place)):
                    place += 1
                if place < end:
                    literal = literal_in(clauses, clause, place)
                    if is_true(solver, literal):
                        other, watch = literal, watch_of(clause, literal, False)
                    elif add_watch(solver, watches, literal, watch):
                        clauses[clause + HEADER], clauses[clause + HEADER + 1] = other, literal
                        clauses[clause + HEADER + place] = false
                        continue
                    else:
                        return NO_ROOM
            if is_false(solver, other):
                conflict = clause
            elif not is_true(solver, other):
                assign(solver, other, clause)
        kept += 1
        watches[kept & LOW] = watch
    watches[start] += kept - start - size
    solver.watched[trigger >> 6] ^= (kept == start) << (trigger & 63)
    return conflict


@kernel
def propagate(solver: SatState, clauses: Indexes, watches: Int64s) -> int:
    """A clause that is false, or else NO_CONFLICT or NO_ROOM."""
    while solver.propagated < solver.trail_size:
        # A batch at a time, so that its lists are fetched from memory side by side.
        count = found = 0
        waking = solver.learnt  # free between conflicts
        # Few entries wake a clause, and a branch on each would be mispredicted.
        for entry in range(solver.propagated, solver.trail_size):
            waking[found & LOW], word = entry, wide(solver.entry_word[entry & LOW])
            found += solver.entry_bits[entry & LOW] & solver.watched[word] != 0
        for index in range(found):
            word = wide(solver.entry_word[waking[index]])
            bits = solver.entry_bits[waking[index]] & solver.watched[word]
            while bits:
                trigger = word << 6 | trailing_zeros(bits)
                bits = without_lowest(bits)
                solver.marked[count] = trigger
                count += 1
        solver.propagated = solver.trail_size
        for index in range(count):
            prefetch(watches[solver.watch_list[solver.marked[index]] :].ctypes.data)
        for index in range(count):
            conflict = visit(solver, clauses, watches, solver.marked[index])
            if conflict != NO_CONFLICT:
                return conflict
    return NO_CONFLICT


# Built-in clauses for "y is the chained event just before x", which would number n^3.
#
# If that holds then y is earlier than x, and each other chained event is before y or after x.


@inline
def chained_after(solver: SatState, event: int) -> int:
    return int(solver.true[later_word(event, 0)] & ((1 << solver.chained) - 1))


@inline
def chained_before(solver: SatState, event: int) -> int:
    return int(solver.true[later_word(event, 0) + 1] & ((1 << solver.chained) - 1))


@inline
def broken_adjacency(clauses: Indexes, first: int, second: int, one: int, two: int) -> int:
    clauses[SCRATCH], clauses[SCRATCH + HEADER] = 3, negated(adjacency_literal(first, second))
    clauses[SCRATCH + HEADER + 1], clauses[SCRATCH + HEADER + 2] = one, two
    return SCRATCH


@kernel
def propagate_adjacency(solver: SatState, clauses: Indexes) -> int:
    """A clause that is false, or NO_CONFLICT. Call it again if the trail has grown."""
    solver.work += solver.chained
    for second in range(solver.chained):
        word = adjacency_word(second)
        adjacent = solver.true[word]
        while adjacent:
            first = trailing_zeros(adjacent)
            adjacent &= adjacent - 1
            in_order = order_literal(first, second)
            if chained_after(solver, second) >> first & 1:
                return broken_adjacency(clauses, first, second, in_order, in_order)
            if not chained_before(solver, second) >> first & 1:
                assign(solver, in_order, built_in(BEFORE_BOTH, first, second, first))
            while True:
                earlier = chained_before(solver, second) & ~chained_before(solver, first)
                later = chained_after(solver, first) & ~chained_after(solver, second)
                earlier, later = earlier & ~(1 << first), later & ~(1 << second)
                if not earlier | later:
                    break
                third = trailing_zeros(earlier & later or earlier or later)
                ahead, behind = order_literal(third, first), order_literal(second, third)
                if earlier & later:
                    return broken_adjacency(clauses, first, second, ahead, behind)
                if earlier:
                    assign(solver, ahead, built_in(BEFORE_BOTH, first, second, third))
                else:
                    assign(solver, behind, built_in(AFTER_BOTH, first, second, third))
        # No literal may be true and false at once. A true one that the new orders have broken is
        # left for the next call, which finds the conflict.
        untrue = ~solver.true[word]
        later = chained_after(solver, second) & untrue
        set_bits(solver, word + 1, later, built_in(REVERSED, 0, second, 0))
        possible = chained_before(solver, second) & ~solver.true[word + 1]
        while possible:
            first = trailing_zeros(possible)
            possible &= possible - 1
            between = chained_after(solver, first) & chained_before(solver, second)
            if between:
                third = trailing_zeros(between)
                apart = chained_before(solver, third) & untrue
                set_bits(solver, word + 1, apart, built_in(BETWEEN, 0, second, third))
                possible &= ~solver.true[word + 1]
    return NO_CONFLICT
