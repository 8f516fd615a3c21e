"""The kernel with the memory that it owns."""

from collections.abc import Iterator

import numpy as np

from solver.engine.sat.kernel import cdcl
from solver.engine.sat.kernel.cdcl import CROWDED, PAUSED
from solver.engine.sat.kernel.state import HEADER, KERNEL
from solver.engine.sat.literals import EVENT_WORDS, Int32s, later_word

# A word of the clauses and a watch. With as many of one as of the other, neither overflows.
BYTES_A_WORD = 12
_index = (KERNEL.names or ()).index
_WORK, _WORK_LIMIT, _CLAUSES_END = map(_index, ("work", "work_limit", "clauses_end"))


class SatSolver:
    """`status` is PAUSED, SATISFIED or REFUTED. It can be loaded again and again."""

    def __init__(self, words: int) -> None:
        self.status = PAUSED
        self.proof: list[list[int]] | None = None  # a list here gathers the learnt clauses
        self._kernels = np.empty(1, KERNEL)
        self._kernel = self._kernels.view(np.int64)
        self._arrays = self._kernels, np.empty(words, np.uint32), np.empty(words, np.int64)

    @property
    def work(self) -> int:
        return int(self._kernel.item(_WORK))

    def load(self, words: Int32s, events: int, chained: int, derived: int, variables: int) -> None:
        """Raises MemoryError unless the formula leaves room to learn."""
        if 2 * len(words) + 8 * variables > len(self._arrays[1]):
            raise MemoryError
        if self.proof:
            self.proof.clear()
        self.status = cdcl.load(*self._arrays, words, events, chained, derived, variables)

    def run(self, work_limit: int) -> None:
        """Go on until there is an answer, or until `work` has reached the limit."""
        self._kernel[_WORK_LIMIT] = work_limit
        while self.status == PAUSED:
            start = self._kernel.item(_CLAUSES_END)
            status = cdcl.run(*self._arrays)
            if self.proof is not None:
                self.proof += self._clauses_from(start)
            if status != CROWDED:
                self.status = status
                return
            self.reduce()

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
