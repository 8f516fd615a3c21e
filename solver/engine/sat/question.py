"""Asks the kernel whether a goal can be reached, in slices against a budget."""

import functools
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from solver.budget import MAX_NODES
from solver.engine.meter import Meter
from solver.engine.outcomes import PAUSE, Lead, Lost, Outcome, Reached, Unknown
from solver.engine.sat.decoding import Model, decode
from solver.engine.sat.encoding.events import WIN, Goal, events_of
from solver.engine.sat.encoding.formula import FORMULA, MAX_WORDS
from solver.engine.sat.encoding.whole import encode
from solver.engine.sat.kernel.cdcl import PAUSED, REFUTED, SATISFIED
from solver.engine.sat.kernel.sat_solver import BYTES_A_WORD, SatSolver, words_needed
from solver.engine.sat.kernel.state import KERNEL
from solver.engine.sat.literals import MAX_VARIABLES
from solver.game.deals import deal
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules

# So many of the kernel's steps take about as long as a node of the search.
WORK_A_NODE = 50
_FIXED_BYTES = KERNEL.itemsize + FORMULA.itemsize
LEAST_BYTES, MOST_BYTES = _FIXED_BYTES + 10**7, _FIXED_BYTES + 8 * 10**7

_this_thread = threading.local()


class Question:
    """One formula. `on_learning`, if set, is given each clause that is learnt.

    With `tidy`, a line that it finds is fit to be shown.
    """

    def __init__(
        self, position: Position, rules: Rules, goal: Goal, meter: Meter, memory: int
    ) -> None:
        self.position, self.rules, self.goal, self.meter = position, rules, goal, meter
        self.memory = min(memory, MOST_BYTES)
        self.on_learning: Callable[[list[int]], object] | None = None
        self.tidy = False
        self.nodes = 0
        self.events: Any = None
        self._formulas: Any = None
        self._solver: SatSolver

    def close(self) -> None:
        """Fresh memory costs more than an easy formula, so the next question takes this over."""
        if self._formulas is not None:
            _this_thread.spare = self.memory, self._formulas, self._solver

    @property
    def formula(self) -> Any:
        return self._formulas[0]

    def advance(self, until_nodes: int = MAX_NODES, slice_nodes: int = 50_000) -> Outcome:
        """Go on until there is an answer, or `nodes` has reached that number."""
        while self.nodes < until_nodes:
            if not (allowed := self.meter.allowance()):
                return Unknown(self.meter.limit_reached)
            if self.events is None and (obstacle := self._load()):
                return obstacle
            limit = min(self.nodes + min(allowed, slice_nodes), until_nodes)
            status = self._solver.run(limit * WORK_A_NODE, self.on_learning)
            before, self.nodes = self.nodes, self._solver.work // WORK_A_NODE
            self.meter.spend(min(self.nodes - before, allowed), slice_nodes)
            if status == REFUTED:
                return Lost("refuted")
            if status != PAUSED:
                return self._read_model() if status == SATISFIED else Unknown()
        return PAUSE

    def _load(self) -> Unknown | None:
        if self.memory < LEAST_BYTES:
            return Unknown("memory")
        try:
            memory, *buffers = vars(_this_thread).pop("spare", (0,))
            if memory != self.memory:
                buffers = [np.empty(1, FORMULA), SatSolver(_words_in(self.memory))]
        except MemoryError:
            return Unknown("memory")
        self._formulas, self._solver = buffers
        events = events_of(self.position, self.rules, self.goal)
        size, count, chained, derived, variables = encode(self._formulas, events)
        if not _fits(size, variables, self.memory):
            return Unknown("memory" if _fits(size, variables, MOST_BYTES) else "formula_size")
        self._solver.load(self._formulas["words"][0, :size], count, chained, derived, variables)
        self.events = events[0]
        return None

    def _read_model(self) -> Reached | Lead:
        def lies_on(card: int, parent: int) -> bool:
            return self._solver.is_true(self.formula.lies_on[card, parent])

        def hops(card: int) -> bool:
            return self._solver.is_true(self.formula.hops[card])

        model = Model(self._solver.event_order(), lies_on, hops)
        mover, is_whole = decode(self.position, self.rules, self.events, model)
        if not is_whole:
            return Lead(mover.moves, is_cut=True)
        moves, reached = mover.finish(tidied=self.tidy, may_idle=True)
        if not self.goal.is_met(self.position, reached):
            raise AssertionError("the referee does not confirm the SAT engine's line")
        return Reached(moves, reached.score, "sat")


def goals_of_a_win(position: Position) -> list[Goal]:
    """A win empties the reserve. Most lost deals fail on that alone, a far smaller question."""
    return [Goal(leave_reserve=len(position.reserve))] * bool(position.reserve) + [WIN]


def formula_of(position: Position, rules: Rules, goal: Goal) -> Any:
    """A `Formula` with no solver, or None if it is too large."""
    formulas = np.empty(1, FORMULA)
    size, *_, variables = encode(formulas, events_of(position, rules, goal))
    return formulas[0] if _fits(size, variables, MOST_BYTES) else None


def _fits(size: int, variables: int, memory: int) -> bool:
    is_whole = size < MAX_WORDS and variables <= MAX_VARIABLES - 128
    return is_whole and words_needed(size, variables) <= _words_in(memory)


def _words_in(memory: int) -> int:
    return (memory - _FIXED_BYTES) // BYTES_A_WORD


@functools.cache
def load_kernels() -> None:
    """Run every kernel once, so that a worker finds it in the cache."""
    formulas, solver = np.empty(1, FORMULA), SatSolver(10**6)
    size, *numbers = encode(formulas, events_of(deal(0), DEFAULT_RULES, Goal(leave_reserve=1)))
    solver.load(formulas["words"][0, :size], *numbers)
    solver.run(1)
    solver.reduce()
