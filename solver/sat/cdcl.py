"""Conflict-driven clause learning over the order of events. It can pause at any decision.

The design is MiniSat's, by Eén and Sörensson, with restarts after Luby, Sinclair and Zuckerman.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from solver.jit import entry_point, inline, kernel, leading_zeros
from solver.sat.decisions import backtrack, fill_heap, next_decision, note_target
from solver.sat.learning import analyse
from solver.sat.literals import EVENT_WORDS, FALSE, TRUE, later_word, negated, variable_of
from solver.sat.propagation import NO_CONFLICT, NO_ROOM, attach, propagate, propagate_adjacency
from solver.sat.trail import (
    DECISION,
    HEADER,
    SAT_STATE,
    SCRATCH_SIZE,
    SatState,
    assign,
    is_false,
    is_true,
    literal_in,
    size_of,
    wide,
)
from solver.structs import Indexes, Int32s, Int64s

PAUSED, SATISFIED, REFUTED, CROWDED = range(4)
RESTART_UNIT = 50  # conflicts
FIRST_LIMIT, LIMIT_STEP = 2000, 300  # on the number of learnt clauses
RANKS, IDLE_PENALTY = 64, 4
# A word of the clauses and a watch. With as many of one as of the other, neither overflows.
BYTES_PER_WORD = 12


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
    solver.watched[: solver.variables // 32 + 2] = sizes[: 2 * solver.variables + 128] = 0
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
    counts[:RANKS] = 0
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
def load(solvers: Any, clauses: Indexes, watches: Int64s, words: Int32s, numbers: Any) -> int:
    """Start on a formula. Gives REFUTED, or CROWDED so that `reduce` lays out the watches.

    The first `derived` plain variables are never decided: once the others are, propagation
    must find any conflict among them.
    """
    solver: SatState = solvers[0]
    events, chained, derived, variables = numbers
    solver.events, solver.chained, solver.variables = events, chained, variables
    solver.trail_size = solver.level = solver.heap_size = solver.taken_size = solver.stack_size = 0
    solver.learnt_count = solver.work = solver.conflicts = solver.restarts = solver.next_restart = 0
    solver.learnt_limit = FIRST_LIMIT - LIMIT_STEP
    solver.increment[0], solver.target_size = 1.0, 0
    used = variables // 32 + 2
    solver.true[:used] = solver.target[:used] = solver.phases[:used] = solver.marks[:used] = 0
    solver.activity[:variables] = solver.heap_place[:variables] = solver.level_mark[:variables] = 0
    solver.entry_hint[:] = 0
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
    fill_heap(solver, derived)
    solver.learnt_start = solver.clauses_end = clause
    return CROWDED


class SatSolver:
    """The CDCL solver with the memory that it owns. It can be loaded again and again."""

    def __init__(self, words: int) -> None:
        self._status, self.work = PAUSED, 0
        self._state = np.empty(1, SAT_STATE)
        self._arrays = self._state, np.empty(words, np.uint32), np.empty(words, np.int64)

    def load(self, words: Int32s, leanings: Int64s, *numbers: int) -> None:
        """`numbers` are the events, chained events, derived variables and variables."""
        self._state["leaning"][0, : len(leanings)] = leanings
        self._status = load(*self._arrays, words, numbers)

    def run(self, work_limit: int, on_learning: Callable[[list[int]], object] | None = None) -> int:
        """Go on until SATISFIED or REFUTED, or until `work` has reached the limit: PAUSED."""
        self._state["work_limit"] = work_limit
        while self._status in (PAUSED, CROWDED):
            if self._status == CROWDED:
                reduce(*self._arrays)
            start = self._state["clauses_end"].item()
            self._status = run(*self._arrays)
            if on_learning:
                for clause in self._clauses_from(start):
                    on_learning(clause)
            if self._status == PAUSED:
                break
        self.work = self._state["work"].item()
        return self._status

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
