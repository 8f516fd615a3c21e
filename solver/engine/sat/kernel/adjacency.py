"""Built-in clauses for "y is the chained event just before x", which would number n^3.

If that holds then y is earlier than x, and each other chained event is before y or after x.
"""

from solver.engine.sat.kernel.state import (
    AFTER_BOTH,
    BEFORE_BOTH,
    BETWEEN,
    HEADER,
    NO_CONFLICT,
    REVERSED,
    Kernel,
    built_in,
)
from solver.engine.sat.kernel.trail import assign, set_bits
from solver.engine.sat.literals import (
    adjacency_literal,
    adjacency_word,
    later_word,
    negated,
    order_literal,
)
from solver.engine.structs import Indexes
from solver.jit import inline, kernel, trailing_zeros

# The clause at this place is written anew for each conflict that is found here.
SCRATCH, SCRATCH_SIZE = 0, HEADER + 3


@inline
def chained_after(solver: Kernel, event: int) -> int:
    return int(solver.true[later_word(event, 0)] & ((1 << solver.chained) - 1))


@inline
def chained_before(solver: Kernel, event: int) -> int:
    return int(solver.true[later_word(event, 0) + 1] & ((1 << solver.chained) - 1))


@inline
def conflict(clauses: Indexes, first: int, second: int, one: int, two: int) -> int:
    clauses[SCRATCH], clauses[SCRATCH + HEADER] = 3, negated(adjacency_literal(first, second))
    clauses[SCRATCH + HEADER + 1], clauses[SCRATCH + HEADER + 2] = one, two
    return SCRATCH


@kernel
def propagate_adjacency(solver: Kernel, clauses: Indexes) -> int:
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
                return conflict(clauses, first, second, in_order, in_order)
            if not chained_before(solver, second) >> first & 1:
                assign(solver, in_order, built_in(BEFORE_BOTH, first, second, first))
            while True:
                earlier = (
                    chained_before(solver, second) & ~chained_before(solver, first) & ~(1 << first)
                )
                later = (
                    chained_after(solver, first) & ~chained_after(solver, second) & ~(1 << second)
                )
                third = trailing_zeros(earlier & later or earlier or later)
                if earlier & later:
                    return conflict(
                        clauses,
                        first,
                        second,
                        order_literal(third, first),
                        order_literal(second, third),
                    )
                if earlier:
                    assign(
                        solver,
                        order_literal(third, first),
                        built_in(BEFORE_BOTH, first, second, third),
                    )
                elif later:
                    assign(
                        solver,
                        order_literal(second, third),
                        built_in(AFTER_BOTH, first, second, third),
                    )
                else:
                    break
        # No literal may be true and false at once. A true one that the new orders have broken is
        # left for the next call, which finds the conflict.
        untrue = ~solver.true[word]
        later = chained_after(solver, second) & untrue
        set_bits(solver, word + 1, later, built_in(REVERSED, 0, second, 0))
        possible = chained_before(solver, second) & ~solver.true[word + 1]
        while possible:
            between = chained_after(solver, trailing_zeros(possible)) & chained_before(
                solver, second
            )
            possible &= possible - 1
            if between:
                third = trailing_zeros(between)
                set_bits(
                    solver,
                    word + 1,
                    chained_before(solver, third) & untrue,
                    built_in(BETWEEN, 0, second, third),
                )
                possible &= ~solver.true[word + 1]
    return NO_CONFLICT
