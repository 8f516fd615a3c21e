"""Greedy best-first search, with a novelty penalty. It may find a line, and never proves a loss.

Positions are queued by *stage*, how far the game has come, and it takes the best of each stage
in turn. So an early choice is reconsidered as often as a late one, as in the type-based
exploration of Xie, Müller, Holte and Imai (2014).
"""

from typing import Any

import numpy as np

from solver.engine.board.building import open_cards
from solver.engine.board.state import (
    Setup,
    State,
    StoredState,
    Words,
    cards_up,
    state_of,
    store_state,
)
from solver.engine.board.stock import NEVER
from solver.engine.pruning.reachability import finish_of
from solver.engine.search.depth_first import EXHAUSTED, FOUND, PAUSED, REAL, TABLE_FULL
from solver.engine.search.features import FEATURES, Numbers, describe
from solver.engine.search.moves import list_moves
from solver.engine.search.play import advance
from solver.engine.search.table import VISITED, probe_and_store, slot_of
from solver.engine.structs import struct_type
from solver.engine.switches import BEST_FIRST
from solver.jit import entry_point, inline, leading_zeros, popcount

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
