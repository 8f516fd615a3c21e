"""A prospector with the memory that it owns. Its interface is that of a `Workspace`."""

import functools
from pathlib import Path

import numpy as np

from solver.engine.board.packing import Packed
from solver.engine.board.state import NO_MOVE
from solver.engine.search import best_first as prospector
from solver.engine.search.best_first import COSTS, FIND, PROSPECTING, STAGES
from solver.engine.search.depth_first import TABLE_FULL
from solver.engine.search.features import FEATURES, Numbers
from solver.engine.search.table import rehash
from solver.engine.search.workspace import (
    OUT_OF_MEMORY,
    empty_table,
    grown,
    score_at,
    with_forced_moves,
)

WEIGHTS_FILE = Path(__file__).with_name("evaluation_weights.npy")
_index = (PROSPECTING.names or ()).index
GOAL, RECORD, NODE_LIMIT = map(_index, ("goal", "record", "node_limit"))
FINDS, MOVES_END, NOISE_SEED = map(_index, ("finds", "moves_end", "noise_seed"))
# With its slots in the table, and while old and new arrays both exist.
BYTES_A_FIND = 200
_FIRST_FINDS = 2048
_CROWDS = 2**14


@functools.cache
def shipped_weights() -> Numbers:
    return np.load(WEIGHTS_FILE).astype(np.int32)  # type: ignore[no-any-return]


class Prospector:
    def __init__(
        self, packed: Packed, memory: int, number: int = 0, weights: Numbers | None = None
    ) -> None:
        """Each `number` but 0 adds a noise of its own to the network's costs."""
        self.packed = packed
        self.nodes = 0
        self.weights = shipped_weights() if weights is None else weights
        self.most_finds = max(memory // BYTES_A_FIND, 2)
        self.finds = np.empty(min(_FIRST_FINDS, self.most_finds), FIND)
        self.finds[0] = (*packed.state, 0, NO_MOVE, 0)
        self.table = empty_table(packed, 2 * len(self.finds))
        self.moves = np.empty(packed.most_moves, np.int64)
        self.moves[0] = NO_MOVE
        self.queues = np.zeros((STAGES, COSTS + 1), np.int32)
        self.queues[:, COSTS] = COSTS
        self.crowds = np.zeros(_CROWDS, np.int32)
        self.features = np.empty(FEATURES, np.int32)
        self.prospectings = np.zeros(1, PROSPECTING)
        self.fields = fields = self.prospectings.view(np.int64)
        fields[FINDS], fields[MOVES_END], fields[NOISE_SEED] = 1, 1, number

    def advance(self, nodes: int, goal: int, record: int) -> int:
        """Search at most that many more nodes. Returns the kernel's status, or OUT_OF_MEMORY."""
        fields = self.fields
        fields[GOAL], fields[RECORD], fields[NODE_LIMIT] = goal, record, self.nodes + nodes
        while True:
            status = prospector.explore(
                self.packed.setups, self.prospectings, self.finds, self.moves, self.table,
                self.queues, self.crowds, self.weights, self.features,
            )  # fmt: skip
            self.nodes = fields.item(FINDS) - 1
            if status != TABLE_FULL:
                return status
            if len(self.finds) == self.most_finds:
                return OUT_OF_MEMORY
            self._grow()

    def path(self) -> list[int]:
        """The finds that lead to the latest."""
        parents, path = self.finds["parent"], [self.nodes]
        while parent := parents.item(path[-1]):
            path.append(parent)
        return path[::-1]

    def line(self) -> list[int]:
        return with_forced_moves(self.packed, self.finds["move"][self.path()])

    def score(self) -> int:
        return score_at(self.finds, self.nodes)

    def _grow(self) -> None:
        size = grown(len(self.finds), self.most_finds)
        finds, table = np.empty(size, FIND), empty_table(self.packed, 2 * size)
        finds.view(np.int64)[: self.finds.nbytes // 8] = self.finds.view(np.int64)
        rehash(self.table, table)
        self.finds, self.table = finds, table
