"""A best-first search with the memory that it owns. Its interface is that of a `Workspace`."""

import functools
from pathlib import Path

import numpy as np

from solver.engine.board.packing import Packed
from solver.engine.board.state import NO_MOVE
from solver.engine.search import best_first
from solver.engine.search.best_first import COSTS, EXPLORATION, NODE, STAGES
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
from solver.engine.structs import fill

WEIGHTS_FOLDER = Path(__file__).with_name("weights")
_index = (EXPLORATION.names or ()).index
GOAL, INCUMBENT, NODE_LIMIT = map(_index, ("goal", "incumbent", "node_limit"))
STORED, MOVES_END, NOISE_SEED = map(_index, ("stored", "moves_end", "noise_seed"))
# With its slots in the table, and while old and new arrays both exist.
BYTES_A_NODE = 200
_FIRST_NODES = 2048
_NOVELTY_SLOTS = 2**14


@functools.cache
def shipped_weights(network: str) -> Numbers:
    return np.load(WEIGHTS_FOLDER / f"{network}.npy").astype(np.int32)  # type: ignore[no-any-return]


class Frontier:
    def __init__(self, packed: Packed, memory: int, weights: Numbers, number: int = 0) -> None:
        """Each `number` but 0 adds a noise of its own to the network's costs."""
        self.packed = packed
        self.nodes = 0
        self.weights = weights
        self.most_nodes = max(memory // BYTES_A_NODE, 2)
        self.store = np.empty(min(_FIRST_NODES, self.most_nodes), NODE)
        fill(self.store, **packed.state._asdict(), parent=0, move=NO_MOVE, behind=0)
        self.table = empty_table(packed, 2 * len(self.store))
        self.moves = np.empty(packed.most_moves, np.int64)
        self.moves[0] = NO_MOVE
        self.queues = np.zeros((STAGES, COSTS + 1), np.int32)
        self.queues[:, COSTS] = COSTS
        self.similar = np.zeros(_NOVELTY_SLOTS, np.int32)
        self.features = np.empty(FEATURES, np.int32)
        self.explorations = np.zeros(1, EXPLORATION)
        self.fields = fields = self.explorations.view(np.int64)
        fields[STORED], fields[MOVES_END], fields[NOISE_SEED] = 1, 1, number

    def advance(self, nodes: int, goal: int, incumbent: int) -> int:
        """Search at most that many more nodes. Returns the kernel's status, or OUT_OF_MEMORY."""
        fields = self.fields
        fields[GOAL], fields[INCUMBENT], fields[NODE_LIMIT] = goal, incumbent, self.nodes + nodes
        while True:
            status = best_first.explore(
                self.packed.setups, self.explorations, self.store, self.moves, self.table,
                self.queues, self.similar, self.weights, self.features,
            )  # fmt: skip
            self.nodes = fields.item(STORED) - 1
            if status != TABLE_FULL:
                return status
            if len(self.store) == self.most_nodes:
                return OUT_OF_MEMORY
            self._grow()

    @property
    def has_emptied_reserve(self) -> bool:
        in_reserve = self.store["undealt"][1 : self.nodes + 1] & self.packed.setups["reserve_cards"]
        return not in_reserve.all()

    def path(self) -> list[int]:
        """The nodes that lead to the latest."""
        parents, path = self.store["parent"], [self.nodes]
        while parent := parents.item(path[-1]):
            path.append(parent)
        return path[::-1]

    def line(self) -> list[int]:
        return with_forced_moves(self.packed, self.store["move"][self.path()])

    def score(self) -> int:
        return score_at(self.store, self.nodes)

    def _grow(self) -> None:
        size = grown(len(self.store), self.most_nodes)
        store, table = np.empty(size, NODE), empty_table(self.packed, 2 * size)
        store.view(np.int64)[: self.store.nbytes // 8] = self.store.view(np.int64)
        rehash(self.table, table)
        self.store, self.table = store, table
