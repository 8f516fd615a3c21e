"""Greedy best-first search, with a novelty penalty. It may find a line, and never proves a loss.

Positions are queued by *stage*, how far the game has come, and it takes the best of each stage
in turn. So an early choice is reconsidered as often as a late one, as in the type-based
exploration of Xie, Müller, Holte and Imai (2014).
"""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from solver.jit import entry_point, inline, leading_zeros, popcount
from solver.search.board import NEVER, open_cards
from solver.search.depth_first import (
    EXHAUSTED,
    FOUND,
    OUT_OF_MEMORY,
    PAUSED,
    REAL,
    TABLE_FULL,
    empty_table,
    grown,
    score_at,
    with_forced_moves,
)
from solver.search.features import FEATURES, Numbers, describe
from solver.search.move_generation import advance, list_moves
from solver.search.reachability import finish_of
from solver.search.state import (
    NO_MOVE,
    Packed,
    Setup,
    State,
    StoredState,
    Words,
    cards_up,
    state_of,
    store_state,
)
from solver.search.switches import BEST_FIRST
from solver.search.transposition_table import VISITED, probe_and_store, rehash, slot_of
from solver.structs import fill, struct_type

STAGES = 2 * 52 + 1
COSTS = 512
HIDDEN = 32
# The network works in integers, so that every machine searches the same positions.
SCALE_BITS = 10
NOVELTY_COST = 6
NOISE = 16


class Exploration:
    goal: int
    incumbent: int
    node_limit: int
    stored: int  # the position itself, and one for each node
    queued: int
    stage: int
    parent: int  # the node whose moves are being tried
    moves_end: int
    noise_seed: int


class Node(StoredState):
    parent: int
    move: int  # that led here
    behind: int  # the next node in its queue, or 0


EXPLORATION: "np.dtype[Any]" = struct_type(Exploration)
NODE: "np.dtype[Any]" = struct_type(Node)


@inline
def stage_of(state: State) -> int:
    return 2 * popcount(cards_up(state)) + popcount(state.tableau)


@inline
def key_of(setup: Setup, state: State) -> State:
    """Real columns pass for the same if their heads and their tops are, whatever lies between.

    That spares a plateau of hops from parent to parent. It may miss a win, which proves nothing.
    """
    tops = open_cards(setup, state) if setup.real_columns else 0
    return State(state.tableau, state.heads, state.undealt, state.stock_position, tops, 0)


@inline
def evaluate(weights: Numbers, features: Numbers) -> int:
    """The network's cost for a position: the lower, the better."""
    cost = 0
    for unit in range(HIDDEN):
        total = np.int32(0)
        for index in range(FEATURES):
            total = np.int32(total + weights[unit, index] * features[index])
        cost += max(int(total), 0) * weights[unit, FEATURES]
    return cost >> 2 * SCALE_BITS


@inline
def novelty_penalty(setup: Setup, similar: Numbers, state: State) -> int:
    """A cost for each doubling of the nodes that are much like this one."""
    reserve = state.undealt & setup.reserve_cards
    slot = slot_of(cards_up(state), reserve, popcount(state.tableau), len(similar))
    similar[slot] += 1
    return NOVELTY_COST * (63 - leading_zeros(int(similar[slot])))


@inline
def enqueue(exploration: Exploration, queues: Numbers, nodes: Any, stage: int, cost: int) -> None:
    """A stage has a list for each cost, and in its last place a cost that none is below."""
    cost = min(max(cost + COSTS // 2, 0), COSTS - 1)
    nodes[exploration.stored].behind = queues[stage, cost]
    queues[stage, cost] = exploration.stored
    queues[stage, COSTS] = min(queues[stage, COSTS], cost)
    exploration.queued += 1


@inline
def dequeue(exploration: Exploration, queues: Numbers, nodes: Any) -> int:
    """The best node of this stage, or of the next that has any."""
    while True:
        queue = queues[exploration.stage]
        cost = queue[COSTS]
        while cost < COSTS and not queue[cost]:
            cost += 1
        queue[COSTS] = cost
        if cost < COSTS:
            best = int(queue[cost])
            queue[cost] = nodes[best].behind
            exploration.queued -= 1
            return best
        exploration.stage = (exploration.stage + 1) % STAGES


@entry_point
def explore(
    setups: Any,
    explorations: Any,
    nodes: Any,
    moves: Words,
    table: Words,
    queues: Numbers,
    similar: Numbers,
    weights: Numbers,
    features: Numbers,
) -> int:
    """Go on from where the last call stopped. Node 0 holds the position, with one move."""
    setup: Setup = setups[0]
    exploration: Exploration = explorations[0]
    setup.order_seed = 0
    while True:
        if not exploration.moves_end:
            if not exploration.queued:
                return EXHAUSTED
            exploration.parent = dequeue(exploration, queues, nodes)
            state = state_of(nodes[exploration.parent])
            exploration.moves_end = list_moves(setup, state, moves, 0)
            exploration.stage = (exploration.stage + 1) % STAGES
            continue
        if exploration.stored == len(nodes):
            return TABLE_FULL
        if exploration.stored > exploration.node_limit:
            return PAUSED
        exploration.moves_end -= 1
        move = moves[exploration.moves_end]
        state = advance(setup, state_of(nodes[exploration.parent]), move)
        key = key_of(setup, state)
        if probe_and_store(setup, table, key, REAL, state.undealt & setup.stock, 52, 0) == VISITED:
            continue
        node: Node = nodes[exploration.stored]
        store_state(node, state)
        node.parent, node.move = exploration.parent, move
        finish = finish_of(setup, state, exploration.goal)
        if finish != NEVER:
            describe(setup, state, finish, features)
            cost = evaluate(weights, features) + novelty_penalty(setup, similar, state)
            if exploration.noise_seed:
                cost += slot_of(state.undealt, state.tableau, exploration.noise_seed, NOISE)
            enqueue(exploration, queues, nodes, stage_of(state), cost)
        exploration.stored += 1
        if popcount(cards_up(state)) > exploration.incumbent:
            setup.fired |= BEST_FIRST
            return FOUND


# A best-first search with the memory that it owns. Its interface is that of a `Workspace`.

WEIGHTS_FOLDER = Path(__file__).with_name("weights")
_index = (EXPLORATION.names or ()).index
GOAL, INCUMBENT, NODE_LIMIT = map(_index, ("goal", "incumbent", "node_limit"))
STORED, MOVES_END, NOISE_SEED = map(_index, ("stored", "moves_end", "noise_seed"))
# With its slots in the table, and while old and new arrays both exist.
BYTES_PER_NODE = 200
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
        self.max_nodes = max(memory // BYTES_PER_NODE, 2)
        self.store = np.empty(min(_FIRST_NODES, self.max_nodes), NODE)
        fill(self.store, **packed.state._asdict(), parent=0, move=NO_MOVE, behind=0)
        self.table = empty_table(packed, 2 * len(self.store))
        self.moves = np.empty(packed.max_moves, np.int64)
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
            status = explore(
                self.packed.setups, self.explorations, self.store, self.moves, self.table,
                self.queues, self.similar, self.weights, self.features,
            )  # fmt: skip
            self.nodes = fields.item(STORED) - 1
            if status != TABLE_FULL:
                return status
            if len(self.store) == self.max_nodes:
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
        size = grown(len(self.store), self.max_nodes)
        store, table = np.empty(size, NODE), empty_table(self.packed, 2 * size)
        store.view(np.int64)[: self.store.nbytes // 8] = self.store.view(np.int64)
        rehash(self.table, table)
        self.store, self.table = store, table
