"""Asks the kernel whether a goal can be reached, in slices against a budget."""

import functools
import threading
from typing import Any, Literal

import numpy as np

from solver.budget import clock_stopped
from solver.engine.meter import Meter
from solver.engine.sat.decoding import Model, decode
from solver.engine.sat.encoding.events import WIN, Goal, events_of
from solver.engine.sat.encoding.formula import FORMULA, MAX_WORDS
from solver.engine.sat.encoding.whole import encode
from solver.engine.sat.kernel.cdcl import PAUSED, REFUTED
from solver.engine.sat.kernel.sat_solver import BYTES_A_WORD, SatSolver
from solver.engine.sat.kernel.state import KERNEL
from solver.engine.sat.literals import MAX_VARIABLES
from solver.game.deals import deal
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import DEFAULT_RULES, Rules

# So many of the kernel's steps take about as long as a node of the search.
WORK_A_NODE = 50
_FIXED_BYTES = KERNEL.itemsize + FORMULA.itemsize
LEAST_BYTES, MOST_BYTES = _FIXED_BYTES + 10**7, _FIXED_BYTES + 8 * 10**7

# `beyond` is a model that real columns cannot follow, which says nothing either way.
Status = Literal["open", "reached", "refuted", "beyond"]

_this_thread = threading.local()


class Prover:
    """Once `status` is `reached`, `moves` lead there. If it is `beyond`, they are a beginning."""

    def __init__(
        self, position: Position, rules: Rules, goal: Goal, meter: Meter, memory: int
    ) -> None:
        if memory < LEAST_BYTES:
            raise MemoryError
        self.position, self.rules, self.goal, self.meter = position, rules, goal, meter
        self.status: Status = "open"
        self.moves: list[Move] = []
        self.nodes = 0
        self._events: Any = None
        words = (min(memory, MOST_BYTES) - _FIXED_BYTES) // BYTES_A_WORD
        # Fresh memory costs more than an easy formula, so the last prover's is taken over.
        size, *buffers = vars(_this_thread).pop("spare", (0,))
        self.solver: SatSolver
        self._formulas, self.solver = buffers if size == words else _new_buffers(words)
        self._words = words

    def close(self) -> None:
        self.solver.proof = None
        _this_thread.spare = self._words, self._formulas, self.solver

    @property
    def formula(self) -> Any:
        return self._formulas[0]

    def advance(self, until_nodes: int, slice_nodes: int) -> None:
        """Go on until `nodes` has reached that number, the status is settled or the budget ends."""
        while self.status == "open" and self.nodes < until_nodes:
            if not (allowed := self.meter.allowance()):
                return
            if self._events is None:
                load_kernels()
                self._events = events_of(self.position, self.rules, self.goal)
                _load(self._formulas, self._events, self.solver)
            limit = min(self.nodes + min(allowed, slice_nodes), until_nodes)
            self.solver.run(limit * WORK_A_NODE)
            before, self.nodes = self.nodes, self.solver.work // WORK_A_NODE
            self.meter.spend(min(self.nodes - before, allowed), slice_nodes)
            if self.solver.status == REFUTED:
                self.status = "refuted"
            elif self.solver.status != PAUSED:
                self._read_model()

    def _read_model(self) -> None:
        def lies_on(card: int, parent: int) -> bool:
            return self.solver.is_true(self.formula.lies_on[card, parent])

        def hops(card: int) -> bool:
            return self.solver.is_true(self.formula.hops[card])

        model = Model(self.solver.event_order(), lies_on, hops)
        self.moves, is_whole = decode(self.position, self.rules, self._events[0], model)
        reached = replay(self.position, self.rules, self.moves)
        if is_whole and not self.goal.is_met(self.position, reached):
            raise AssertionError("the referee does not confirm the second engine's line")
        self.status = "reached" if is_whole else "beyond"


def goals_of_a_win(position: Position) -> list[Goal]:
    """A win empties the reserve. Most lost deals fail on that alone, a far smaller question."""
    return [Goal(leave_reserve=len(position.reserve))] * bool(position.reserve) + [WIN]


def _new_buffers(words: int) -> tuple[Any, SatSolver]:
    return np.empty(1, FORMULA), SatSolver(words)


def _load(formulas: Any, events: Any, solver: SatSolver) -> None:
    size, count, chained, derived, variables = encode(formulas, events)
    if size >= MAX_WORDS or variables > MAX_VARIABLES - 128:
        raise MemoryError
    solver.load(formulas["words"][0, :size], count, chained, derived, variables)


@functools.cache
def load_kernels() -> None:
    """Compile the second engine, or load it from the cache. No timeout counts that."""
    with clock_stopped():
        formulas, solver = _new_buffers(10**6)
        _load(formulas, events_of(deal(0), DEFAULT_RULES, Goal(leave_reserve=1)), solver)
        solver.run(1)
        solver.reduce()
