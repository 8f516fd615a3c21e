"""The kernel with the memory that it owns."""

from collections.abc import Callable, Iterator

import numpy as np

from solver.engine.sat.kernel import cdcl
from solver.engine.sat.kernel.cdcl import CROWDED, PAUSED
from solver.engine.sat.kernel.state import HEADER, KERNEL
from solver.engine.sat.literals import EVENT_WORDS, later_word
from solver.engine.structs import Int32s

# A word of the clauses and a watch. With as many of one as of the other, neither overflows.
BYTES_A_WORD = 12
_index = (KERNEL.names or ()).index
_WORK, _WORK_LIMIT, _CLAUSES_END = map(_index, ("work", "work_limit", "clauses_end"))


def words_needed(formula_words: int, variables: int) -> int:
    """The least that a solver must have for a formula, which leaves room to learn."""
    return 2 * formula_words + 8 * variables


class SatSolver:
    """It can be loaded again and again."""

    def __init__(self, words: int) -> None:
        self._status = PAUSED
        self._kernels = np.empty(1, KERNEL)
        self._kernel = self._kernels.view(np.int64)
        self._arrays = self._kernels, np.empty(words, np.uint32), np.empty(words, np.int64)

    @property
    def work(self) -> int:
        return int(self._kernel.item(_WORK))

    def load(self, words: Int32s, events: int, chained: int, derived: int, variables: int) -> None:
        self._status = cdcl.load(*self._arrays, words, events, chained, derived, variables)

    def run(self, work_limit: int, on_learning: Callable[[list[int]], object] | None = None) -> int:
        """Go on until SATISFIED or REFUTED, or until `work` has reached the limit: PAUSED."""
        self._kernel[_WORK_LIMIT] = work_limit
        while self._status == PAUSED:
            start = self._kernel.item(_CLAUSES_END)
            status = cdcl.run(*self._arrays)
            if on_learning:
                for clause in self._clauses_from(start):
                    on_learning(clause)
            if status != CROWDED:
                self._status = status
                break
            self.reduce()
        return self._status

    def reduce(self) -> None:
        cdcl.reduce(*self._arrays)

    def is_true(self, literal: int) -> bool:
        return bool(self._kernels["true"][0, literal >> 6] >> (literal & 63) & 1)

    def event_order(self) -> list[int]:
        """The events of a model, earliest first. Any order that keeps the known ones will do."""
        events = int(self._kernels["events"][0])
        words = self._kernels["true"][0, later_word(0, 0) + 1 : later_word(events, 0) : 2]
        bits = np.unpackbits(words.reshape(events, EVENT_WORDS).copy().view(np.uint8), axis=1)
        order: list[int] = np.argsort(bits.sum(axis=1), kind="stable").tolist()
        return order

    def _clauses_from(self, start: int) -> Iterator[list[int]]:
        words = self._arrays[1][start : self._kernel.item(_CLAUSES_END)].tolist()
        place = 0
        while place < len(words):
            first, place = place + HEADER, place + HEADER + words[place]
            yield words[first:place]
