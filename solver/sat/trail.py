"""Making literals true, and taking that back. The order of events is kept transitive.

A new order sets whole words of others at once. Nothing is stored for each of them: conflict
analysis finds the few that it needs on the trail.
"""

from solver.jit import inline, kernel, trailing_zeros
from solver.sat.literals import EVENT_WORDS, FIRST_ORDER_WORD, later_word, ordered_events
from solver.sat.state import HINTS, SatState, wide, without_lowest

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
