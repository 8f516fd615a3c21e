"""From a conflict to a clause: the first unique implication point, then recursive minimisation."""

from solver.jit import inline, kernel, trailing_zeros
from solver.sat.decisions import bump, decay
from solver.sat.literals import (
    adjacency_literal,
    negated,
    order_literal,
    ordered_events,
    variable_of,
)
from solver.sat.trail import (
    AFTER_BOTH,
    BETWEEN,
    DECISION,
    MARKS,
    PATH,
    REVERSED,
    SatState,
    entry_of,
    literal_in,
    parts_of,
    size_of,
    wide,
)
from solver.structs import Indexes

# Marks on true literals. One that is SETTLED holds with no decision, and keeps that mark.
SETTLED, SEEN, IMPLIED, NOT_IMPLIED = range(MARKS)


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
