"""Conflict-driven clause learning over the order of events. It can pause at any decision.

The design is MiniSat's, by Eén and Sörensson, with restarts after Luby, Sinclair and Zuckerman.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from solver.jit import entry_point, inline, kernel, leading_zeros
from solver.sat.learning import TAKEN, analyse, backtrack, enqueue, next_decision, note_target
from solver.sat.literals import (
    EVENT_WORDS,
    FALSE,
    MAX_EVENTS,
    TRUE,
    first_plain_variable,
    later_word,
    literal_of,
    negated,
    ordered_events,
    variable_of,
)
from solver.sat.propagation import (
    DECISION,
    HEADER,
    HINTS,
    MARKS,
    NO_CONFLICT,
    NO_ROOM,
    SAT_STATE,
    SCRATCH_SIZE,
    SatState,
    assign,
    attach,
    is_false,
    is_true,
    literal_in,
    propagate,
    propagate_adjacency,
    size_of,
    wide,
)
from solver.structs import Indexes, Int32s, Int64s

PAUSED, SATISFIED, REFUTED, CROWDED = range(4)
# An event may lean one way, so that a decision always puts it before, or after, another.
# The orders of an early event are decided first, until conflicts show better ones.
EARLY, LATE = -1, 1
RESTART_UNIT = 50  # conflicts
FIRST_LIMIT, LIMIT_STEP = 2000, 300  # on the number of learnt clauses
RANKS, IDLE_PENALTY = 64, 4
# A word of the clauses and a watch. With as many of one as of the other, neither overflows.
BYTES_PER_WORD = 12
_NO_LEANINGS = np.zeros(MAX_EVENTS, np.int64)


@inline
def luby(number: int) -> int:
    """1, 1, 2, 1, 1, 2, 4, 1 and so on."""
    while number & (number + 1):
        number -= (1 << (63 - leading_zeros(number))) - 1
    return (number + 1) >> 1


@inline
def learn(solver: SatState, clauses: Indexes, watches: Int64s, conflict: int) -> bool:
    """False if there was no room to watch the new clause."""
    solver.conflicts += 1
    glue, level = analyse(solver, clauses, conflict)
    backtrack(solver, level)
    note_target(solver)
    clause, size = solver.clauses_end, solver.learnt_size
    clauses[clause], clauses[clause + 1] = size, 2 * glue + 1
    for index in range(size):
        clauses[clause + HEADER + index] = solver.learnt[index]
    solver.clauses_end += HEADER + size
    solver.learnt_count += 1
    assign(solver, solver.learnt[0], clause)
    return size == 1 or attach(solver, clauses, watches, clause)


@entry_point
def run(solvers: Any, clauses: Indexes, watches: Int64s) -> int:
    """Go on from where the last call stopped. After CROWDED, `reduce` must be called."""
    solver: SatState = solvers[0]
    while solver.clauses_end + HEADER + solver.variables < len(clauses):
        conflict = propagate(solver, clauses, watches)
        if conflict == NO_CONFLICT:
            conflict = propagate_adjacency(solver, clauses)
        if conflict == NO_ROOM:
            return CROWDED
        if conflict != NO_CONFLICT:
            if not solver.level:
                return REFUTED
            if not learn(solver, clauses, watches, conflict):
                return CROWDED
        elif solver.propagated < solver.trail_size:
            continue
        elif solver.conflicts >= solver.next_restart:
            solver.restarts += 1
            solver.next_restart = solver.conflicts + RESTART_UNIT * luby(solver.restarts)
            solver.target_size -= solver.target_size // 8
            if solver.learnt_count >= solver.learnt_limit:
                return CROWDED
            backtrack(solver, 0)
        else:
            literal = next_decision(solver)
            if literal == FALSE:
                return SATISFIED
            solver.level += 1
            solver.level_start[solver.level] = solver.trail_size
            solver.level_taken[solver.level] = solver.taken_size
            assign(solver, literal, DECISION)
            if solver.work >= solver.work_limit:
                return PAUSED
    return CROWDED


@kernel
def attach_all(solver: SatState, clauses: Indexes, watches: Int64s) -> None:
    """Lay the watch lists out afresh, each with a little room to grow."""
    sizes = solver.watch_list
    for word in range(solver.variables // 32 + 2):
        solver.watched[word] = 0
    for literal in range(2 * solver.variables + 128):
        sizes[literal] = 0
    watches[0], solver.watches_end = 0, 1
    clause = SCRATCH_SIZE
    while clause < solver.clauses_end:
        for index in range(2):
            sizes[negated(literal_in(clauses, clause, index))] += 1
        clause += HEADER + size_of(clauses, clause)
    for literal in range(2 * solver.variables + 128):
        if sizes[literal]:
            capacity = sizes[literal] + 2
            watches[solver.watches_end], sizes[literal] = capacity << 32, solver.watches_end
            solver.watches_end += capacity + 1
    clause = SCRATCH_SIZE
    while clause < solver.clauses_end:
        attach(solver, clauses, watches, clause)
        clause += HEADER + size_of(clauses, clause)
    solver.propagated = 0
    solver.work += (solver.clauses_end + solver.variables) // 4


@inline
def rank_of(clauses: Indexes, clause: int) -> int:
    """The lower, the more a learnt clause is worth: by its glue, as in Glucose, and its use."""
    quality = wide(clauses[clause + 1])
    return min(quality >> 1, RANKS // 2) + (0 if quality & 1 else IDLE_PENALTY)


@entry_point
def reduce(solvers: Any, clauses: Indexes, watches: Int64s) -> None:
    """Restart, and forget the worse half of the learnt clauses."""
    solver: SatState = solvers[0]
    backtrack(solver, 0)
    counts = solver.stack
    for rank in range(RANKS):
        counts[rank] = 0
    clause = solver.learnt_start
    while clause < solver.clauses_end:
        counts[rank_of(clauses, clause)] += 1
        clause += HEADER + size_of(clauses, clause)
    # From here on, how many of each rank are to go. The oldest go first.
    doomed = (solver.learnt_count + 1) // 2
    for rank in range(RANKS - 1, -1, -1):
        counts[rank] = min(counts[rank], doomed)
        doomed -= counts[rank]
    clause = end = solver.learnt_start
    solver.learnt_count = 0
    while clause < solver.clauses_end:
        length, rank = HEADER + size_of(clauses, clause), rank_of(clauses, clause)
        counts[rank] -= 1
        if counts[rank] < 0 and length > HEADER + 1:
            clauses[clause + 1] -= clauses[clause + 1] & 1
            for index in range(length):
                clauses[end + index] = clauses[clause + index]
            end += length
            solver.learnt_count += 1
        clause += length
    solver.clauses_end = end
    solver.learnt_limit += LIMIT_STEP
    attach_all(solver, clauses, watches)


@entry_point
def load(
    solvers: Any,
    clauses: Indexes,
    watches: Int64s,
    words: Int32s,
    leanings: Int64s,
    events: int,
    chained: int,
    derived: int,
    variables: int,
) -> int:
    """Start on a formula. Gives PAUSED or REFUTED.

    The first `derived` plain variables are never decided: once the others are, propagation
    must find any conflict among them. `leanings` has EARLY, LATE or 0 for each event.
    """
    solver: SatState = solvers[0]
    solver.events, solver.chained, solver.variables = events, chained, variables
    solver.trail_size = solver.level = solver.heap_size = solver.taken_size = solver.stack_size = 0
    solver.learnt_count = solver.work = solver.conflicts = solver.restarts = solver.next_restart = 0
    solver.learnt_limit = FIRST_LIMIT
    solver.increment[0], solver.target_size = 1.0, 0
    for word in range(variables // 32 + 2):
        solver.true[word] = solver.target[word] = solver.phases[word] = 0
        for kind in range(MARKS):
            solver.marks[word, kind] = 0
    for variable in range(variables):
        solver.activity[variable] = solver.heap_place[variable] = solver.level_mark[variable] = 0
    for event in range(events):
        solver.leaning[event] = leanings[event]
    for slot in range(HINTS):
        solver.entry_hint[slot] = 0
    assign(solver, TRUE, DECISION)
    clause, size = SCRATCH_SIZE, 0
    for word in words:
        if word >= 0:
            clauses[clause + HEADER + size], solver.heap_place[variable_of(word)] = word, 1
            place = 0
            while literal_in(clauses, clause, place) != word:
                place += 1
            size += place == size  # a repeated literal would be watched twice
            continue
        first = literal_in(clauses, clause, 0) if size else FALSE
        if size > 1:
            clauses[clause], clauses[clause + 1] = size, 0
            clause += HEADER + size
        elif is_false(solver, first):
            return REFUTED
        elif not is_true(solver, first):
            assign(solver, first, DECISION)
        size = 0
    for variable in range(variables - 1, 0, -1):
        if 0 <= variable - first_plain_variable(events) < derived:
            solver.heap_place[variable] = TAKEN
        elif solver.heap_place[variable]:
            # An adjacency fixes so much that it makes a poor first guess.
            solver.activity[variable] = -1e-9 * (variable < first_plain_variable(0))
            if first_plain_variable(0) <= variable < first_plain_variable(events):
                one, other = ordered_events(literal_of(variable))
                solver.activity[variable] = 1e-3 * (EARLY in (leanings[one], leanings[other]))
            enqueue(solver, variable)
    solver.learnt_start = solver.clauses_end = clause
    attach_all(solver, clauses, watches)
    return PAUSED


def words_needed(formula_words: int, variables: int) -> int:
    """The least that a solver must have for a formula, which leaves room to learn."""
    return 2 * formula_words + 8 * variables


class SatSolver:
    """The CDCL solver with the memory that it owns. It can be loaded again and again."""

    def __init__(self, words: int) -> None:
        self._status = PAUSED
        self._state = np.empty(1, SAT_STATE)
        self._arrays = self._state, np.empty(words, np.uint32), np.empty(words, np.int64)

    @property
    def work(self) -> int:
        return int(self._state["work"].item())

    def load(self, words: Int32s, *numbers: int, leanings: Int64s = _NO_LEANINGS) -> None:
        """`numbers` are the events, chained events, derived variables and variables."""
        self._status = load(*self._arrays, words, leanings, *numbers)

    def run(self, work_limit: int, on_learning: Callable[[list[int]], object] | None = None) -> int:
        """Go on until SATISFIED or REFUTED, or until `work` has reached the limit: PAUSED."""
        self._state["work_limit"] = work_limit
        while self._status == PAUSED:
            start = self._state["clauses_end"].item()
            status = run(*self._arrays)
            if on_learning:
                for clause in self._clauses_from(start):
                    on_learning(clause)
            if status != CROWDED:
                self._status = status
                break
            self.reduce()
        return self._status

    def reduce(self) -> None:
        reduce(*self._arrays)

    def is_true(self, literal: int) -> bool:
        return bool(self._state["true"][0, literal >> 6] >> (literal & 63) & 1)

    def event_order(self) -> list[int]:
        """The events of a model, earliest first. Any order that keeps the known ones will do."""
        events = int(self._state["events"][0])
        words = self._state["true"][0, later_word(0, 0) + 1 : later_word(events, 0) : 2]
        bits = np.unpackbits(words.reshape(events, EVENT_WORDS).copy().view(np.uint8), axis=1)
        order: list[int] = np.argsort(bits.sum(axis=1), kind="stable").tolist()
        return order

    def _clauses_from(self, start: int) -> Iterator[list[int]]:
        words = self._arrays[1][start : self._state["clauses_end"].item()].tolist()
        place = 0
        while place < len(words):
            first, place = place + HEADER, place + HEADER + words[place]
            yield words[first:place]
