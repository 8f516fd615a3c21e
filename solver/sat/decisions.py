"""Which variable to decide next: the most active in recent conflicts, as in Chaff and MiniSat."""

from solver.jit import inline, kernel, popcount
from solver.sat.literals import FALSE, first_plain_variable, literal_of, negated, ordered_events
from solver.sat.trail import SatState, is_false, is_true, unassign_from, wide

GROWTH = 1.1  # of a conflict's weight against the one before
TAKEN = 2**31  # as a place in the heap, whose places count from 1
# An event may lean one way, so that a decision always puts it before, or after, another.
# The orders of an early event are decided first, until conflicts show better ones.
EARLY, LATE = -1, 1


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
def fill_heap(solver: SatState, derived: int) -> None:
    """With the variables that clauses name, which have a place of 1, but for the derived ones."""
    first_order, first_plain = first_plain_variable(0), first_plain_variable(solver.events)
    for variable in range(solver.variables - 1, 0, -1):
        if 0 <= variable - first_plain < derived:
            solver.heap_place[variable] = TAKEN
        elif solver.heap_place[variable]:
            # An adjacency fixes so much that it makes a poor first guess.
            solver.activity[variable] = -1e-9 * (variable < first_order)
            if first_order <= variable < first_plain:
                one, two = ordered_events(literal_of(variable))
                is_early = EARLY in (solver.leaning[one], solver.leaning[two])
                solver.activity[variable] = 1e-3 * is_early
            enqueue(solver, variable)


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
