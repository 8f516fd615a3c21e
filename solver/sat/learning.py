"""What a conflict teaches: a clause, and which variables to decide next."""

from solver.jit import inline, kernel, popcount, trailing_zeros
from solver.sat.literals import (
    FALSE,
    adjacency_literal,
    first_plain_variable,
    literal_of,
    negated,
    order_literal,
    ordered_events,
    variable_of,
)
from solver.sat.propagation import (
    AFTER_BOTH,
    BETWEEN,
    DECISION,
    MARKS,
    PATH,
    REVERSED,
    SatState,
    entry_of,
    is_false,
    is_true,
    literal_in,
    parts_of,
    size_of,
    unassign_from,
    wide,
)
from solver.structs import Indexes

GROWTH = 1.1  # of a conflict's weight against the one before
TAKEN = 2**31  # as a place in the heap, whose places count from 1
# Marks on true literals. One that is SETTLED holds with no decision, and keeps that mark.
SETTLED, SEEN, IMPLIED, NOT_IMPLIED = range(MARKS)


# The next variable to decide is the most active in recent conflicts, as in Chaff and MiniSat.


@inline
def is_assigned(solver: SatState, variable: int) -> bool:
    return is_true(solver, literal_of(variable)) | is_false(solver, literal_of(variable))


@inline
def put(solver: SatState, place: int, variable: int) -> None:
    solver.heap[place], solver.heap_place[variable] = variable, place


@kernel
def sift_up(solver: SatState, place: int, variable: int) -> None:
    while place > 1 and solver.activity[solver.heap[place >> 1]] < solver.activity[variable]:
        put(solver, place, solver.heap[place >> 1])
        place >>= 1
    put(solver, place, variable)


@inline
def enqueue(solver: SatState, variable: int) -> None:
    solver.heap_size += 1
    sift_up(solver, solver.heap_size, variable)


@inline
def bump(solver: SatState, variable: int) -> None:
    """An order that no clause named joins the heap here, as a learnt clause may now name it."""
    solver.activity[variable] += solver.increment[0]
    if not solver.heap_place[variable]:
        enqueue(solver, variable)
    elif solver.heap_place[variable] != TAKEN:
        sift_up(solver, solver.heap_place[variable], variable)


@inline
def decay(solver: SatState) -> None:
    solver.increment[0] *= GROWTH
    if solver.increment[0] > 1e100:
        for variable in range(solver.variables):
            solver.activity[variable] *= 1e-100
        solver.increment[0] *= 1e-100


@inline
def note_target(solver: SatState) -> None:
    size = 0
    for word in range(solver.variables // 32):
        size += popcount(solver.true[word])
    if size > solver.target_size:
        solver.target_size = size
        for word in range(solver.variables // 32 + 2):
            solver.target[word] = solver.true[word]


@inline
def in_phase(solver: SatState, variable: int) -> int:
    """As its events lean, or as it last was. Every other restart heads for the target."""
    literal = literal_of(variable)
    if first_plain_variable(0) <= variable < first_plain_variable(solver.events):
        first, second = ordered_events(literal)
        if solver.leaning[first] != solver.leaning[second]:
            return literal if solver.leaning[first] < solver.leaning[second] else negated(literal)
    if solver.restarts & 1:
        for choice in (literal, negated(literal)):
            if solver.target[choice >> 6] >> (choice & 63) & 1:
                return choice
    return literal if solver.phases[variable >> 6] >> (variable & 63) & 1 else negated(literal)


@kernel
def next_decision(solver: SatState) -> int:
    """The literal to decide, or FALSE if every variable that matters is assigned."""
    heap, activity = solver.heap, solver.activity
    while solver.heap_size:
        best = wide(heap[1])
        if not is_assigned(solver, best):
            return in_phase(solver, best)
        last, place = heap[solver.heap_size], 1
        solver.heap_size -= 1
        while 2 * place <= solver.heap_size:
            child = 2 * place + (activity[heap[2 * place + 1]] > activity[heap[2 * place]])
            if activity[heap[child]] <= activity[last]:
                break
            put(solver, place, heap[child])
            place = child
        put(solver, place, last)
        solver.taken[solver.taken_size], solver.heap_place[best] = best, TAKEN
        solver.taken_size += 1
        solver.work += 4
    return FALSE


@kernel
def backtrack(solver: SatState, level: int) -> None:
    if level < solver.level:
        unassign_from(solver, solver.level_start[level + 1])
        kept = wide(solver.level_taken[level + 1])
        for index in range(kept, solver.taken_size):
            variable = solver.taken[index]
            if is_assigned(solver, variable):
                solver.taken[kept] = variable
                kept += 1
            else:
                enqueue(solver, variable)
        solver.level, solver.taken_size = level, kept


# From a conflict to a clause: the first unique implication point, then recursive minimisation.


@inline
def has_mark(solver: SatState, literal: int, kind: int) -> bool:
    return bool(solver.marks[literal >> 6, kind] >> (literal & 63) & 1)


@inline
def mark(solver: SatState, literal: int, kind: int) -> None:
    solver.marks[literal >> 6, kind] |= 1 << (literal & 63)
    solver.marked[solver.marked_size] = literal >> 6
    solver.marked_size += 1


@inline
def seen_in(solver: SatState, entry: int) -> int:
    return int(solver.entry_bits[entry] & solver.marks[solver.entry_word[entry], SEEN])


@inline
def push(solver: SatState, literal: int) -> None:
    solver.stack[solver.stack_size] = literal
    solver.stack_size += 1


@inline
def pop(solver: SatState) -> int:
    solver.stack_size -= 1
    solver.work += 2
    return wide(solver.stack[solver.stack_size])


@kernel
def push_causes(solver: SatState, clauses: Indexes, literal: int, reason: int) -> None:
    """The true literals that forced this one."""
    if reason >= 0:
        for index in range(size_of(clauses, reason)):
            if literal_in(clauses, reason, index) != literal:
                push(solver, negated(literal_in(clauses, reason, index)))
        return
    kind, first, second, third = parts_of(reason)
    if kind == PATH:
        start, end = ordered_events(literal)
        for one, two in ((start, first), (first, second), (second, end)):
            if one != two:
                push(solver, order_literal(one, two))
    elif kind == REVERSED:
        push(solver, order_literal(second, literal & 63))
    elif kind == BETWEEN:
        push(solver, order_literal(literal & 63, third))
        push(solver, order_literal(third, second))
    else:
        push(solver, adjacency_literal(first, second))
        if third != first:
            one, two = (first, third) if kind == AFTER_BOTH else (third, second)
            push(solver, order_literal(one, two))


@kernel
def is_implied(solver: SatState, clauses: Indexes, literal: int) -> bool:
    """Do the other literals that were seen force this one? `~literal` waits for its causes."""
    reason = solver.entry_reason[entry_of(solver, literal)]
    if reason == DECISION:
        return False
    push_causes(solver, clauses, literal, reason)
    while solver.stack_size:
        cause = pop(solver)
        if cause < 0:
            mark(solver, ~cause, IMPLIED)
            continue
        marks = solver.marks[cause >> 6]
        if (marks[SETTLED] | marks[SEEN] | marks[IMPLIED]) >> (cause & 63) & 1:
            continue
        entry = entry_of(solver, cause)
        level, reason = solver.entry_level[entry], solver.entry_reason[entry]
        if not level:
            mark(solver, cause, SETTLED)
        elif (
            has_mark(solver, cause, NOT_IMPLIED)
            or reason == DECISION
            or solver.level_mark[level] != solver.conflicts
        ):
            for index in range(solver.stack_size):
                if solver.stack[index] < 0:
                    mark(solver, ~solver.stack[index], NOT_IMPLIED)
            solver.stack_size = 0
            return False
        else:
            push(solver, ~cause)
            push_causes(solver, clauses, cause, reason)
    return True


@kernel
def analyse(solver: SatState, clauses: Indexes, conflict: int) -> tuple[int, int]:
    """Write the clause in `learnt`. Gives its glue, and the level at which it forces its first."""
    size, glue, unresolved, resolved = 1, 0, 0, 0
    entry, literal, reason = solver.trail_size - 1, -1, conflict
    solver.marked_size = 0
    while True:
        if reason >= solver.learnt_start:
            clauses[reason + 1] |= 1
        push_causes(solver, clauses, literal, reason)
        while solver.stack_size:
            cause = pop(solver)
            if has_mark(solver, cause, SEEN) or has_mark(solver, cause, SETTLED):
                continue
            level = solver.entry_level[entry_of(solver, cause)]
            mark(solver, cause, SEEN if level else SETTLED)
            if level:
                bump(solver, variable_of(cause))
            if level == solver.level:
                unresolved += 1
            elif level:
                solver.learnt[size] = negated(cause)
                size += 1
                glue += solver.level_mark[level] != solver.conflicts
                solver.level_mark[level] = solver.conflicts
        while not seen_in(solver, entry) & ~resolved:
            entry, resolved = entry - 1, 0
        word = wide(solver.entry_word[entry])
        bit = trailing_zeros(seen_in(solver, entry) & ~resolved)
        literal, reason = word << 6 | bit, wide(solver.entry_reason[entry])
        resolved |= 1 << bit
        unresolved -= 1
        if not unresolved:
            break

    solver.learnt[0], solver.learnt_size, back_level = negated(literal), 1, 0
    for index in range(1, size):
        literal = wide(solver.learnt[index])
        if not is_implied(solver, clauses, negated(literal)):
            solver.learnt[solver.learnt_size] = literal
            level = solver.entry_level[entry_of(solver, negated(literal))]
            if level > back_level:
                solver.learnt[solver.learnt_size] = solver.learnt[1]
                solver.learnt[1], back_level = literal, level
            solver.learnt_size += 1
    for index in range(solver.marked_size):
        for kind in (SEEN, IMPLIED, NOT_IMPLIED):
            solver.marks[solver.marked[index], kind] = 0
    decay(solver)
    return glue, back_level
