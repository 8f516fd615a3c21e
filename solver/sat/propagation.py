"""Unit propagation by two watched literals, with MiniSat's blockers, and by the built-in clauses.

All watch lists share one array. A list is a word with its size and capacity, and then its
watches. One that is full moves to the end.

The built-in clauses are for "y is the chained event just before x", and would number n^3. If that
holds then y is earlier than x, and each other chained event is before y or after x.
"""

from solver.jit import inline, kernel, prefetch, trailing_zeros
from solver.sat.literals import (
    adjacency_literal,
    adjacency_word,
    later_word,
    negated,
    order_literal,
)
from solver.sat.trail import (
    AFTER_BOTH,
    BEFORE_BOTH,
    BETWEEN,
    HEADER,
    REVERSED,
    SCRATCH,
    SatState,
    assign,
    built_in,
    is_false,
    is_true,
    literal_in,
    set_bits,
    size_of,
    wide,
    without_lowest,
)
from solver.structs import Indexes, Int64s

NO_CONFLICT, NO_ROOM = -1, -2
LOW = 2**32 - 1  # an index under this mask is not checked for counting from the end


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
