"""Built-in clauses for "y is the chained event just before x", which would number n^3.

If that holds then y is earlier than x, and each other chained event is before y or after x.
"""

from solver.jit import inline, kernel, trailing_zeros
from solver.sat.literals import (
    adjacency_literal,
    adjacency_word,
    later_word,
    negated,
    order_literal,
)
from solver.sat.propagation import NO_CONFLICT
from solver.sat.state import HEADER, SCRATCH, SatState
from solver.sat.trail import AFTER_BOTH, BEFORE_BOTH, BETWEEN, REVERSED, assign, built_in, set_bits
from solver.structs import Indexes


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
