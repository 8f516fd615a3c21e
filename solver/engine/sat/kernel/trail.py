"""Making literals true, and taking that back. The order of events is kept transitive.

A new order sets whole words of others at once. Nothing is stored for each of them: conflict
analysis finds the few that it needs on the trail.
"""

from solver.engine.sat.kernel.state import PATH, Kernel, built_in, wide, without_lowest
from solver.engine.sat.literals import EVENT_WORDS, FIRST_ORDER_WORD, later_word, ordered_events
from solver.jit import inline, kernel, trailing_zeros


@inline
def set_bits(solver: Kernel, word: int, bits: int, reason: int) -> None:
    """Without a branch: an entry with no new bit is overwritten by the next."""
    new, entry, before = (
        bits & ~solver.true[word],
        solver.trail_size & 0xFFFFFFF,
        solver.latest[word],
    )
    solver.true[word] |= new
    solver.entry_bits[entry], solver.entry_word[entry] = new, word
    solver.entry_level[entry], solver.entry_reason[entry] = solver.level, reason
    solver.entry_before[entry] = before
    solver.latest[word] = entry if new else before
    solver.trail_size = entry + (new != 0)


@kernel
def close_order(solver: Kernel, literal: int) -> None:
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
def assign(solver: Kernel, literal: int, reason: int) -> None:
    set_bits(solver, literal >> 6, 1 << (literal & 63), reason)
    if FIRST_ORDER_WORD <= literal >> 6 < later_word(solver.events, 0):
        close_order(solver, literal)


@inline
def entry_of(solver: Kernel, literal: int) -> int:
    """Where on the trail a true literal is."""
    entry = solver.latest[literal >> 6]
    while not solver.entry_bits[entry] >> (literal & 63) & 1:
        entry = solver.entry_before[entry]
    return wide(entry)


@kernel
def unassign_from(solver: Kernel, start: int) -> None:
    for entry in range(solver.trail_size - 1, start - 1, -1):
        word, bits = wide(solver.entry_word[entry]), solver.entry_bits[entry]
        solver.true[word] ^= bits
        solver.latest[word] = solver.entry_before[entry]
        solver.phases[word >> 1] = solver.phases[word >> 1] & ~bits | bits & ((word & 1) - 1)
    solver.work += solver.trail_size - start
    solver.trail_size = solver.propagated = start
