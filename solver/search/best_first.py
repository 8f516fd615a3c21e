"""Greedy best-first search, with a novelty penalty. It may find a line, and never proves a loss.

Positions are queued by *stage*, how far the game has come, and it takes the best of each stage
in turn. So an early choice is reconsidered as often as a late one, as in the type-based
exploration of Xie, Müller, Holte and Imai (2014).
"""

from typing import Annotated, Any

import numpy as np

from solver.jit import entry_point, inline, leading_zeros, popcount
from solver.search.board import open_cards
from solver.search.features import FEATURES, describe
from solver.search.move_generation import advance, list_moves
from solver.search.reachability import finish_of
from solver.search.state import (
    EXHAUSTED,
    FOUND,
    PAUSED,
    TABLE_FULL,
    Progress,
    Setup,
    State,
    StoredState,
    cards_up,
    count_node,
    state_of,
    store_state,
)
from solver.search.stock import NEVER
from solver.search.switches import BEST_FIRST
from solver.search.transposition_table import REAL, VISITED, probe_and_store, slot_of
from solver.structs import Int32s, Int64s, struct_type

STAGES = 2 * 52 + 1
COSTS = 512
HIDDEN = 32
# The network works in integers, so that every machine searches the same positions.
SCALE_BITS = 10
NOVELTY_COST, NOVELTY_SLOTS = 6, 2**14
NOISE = 16


class Search(Progress):
    queued: int
    stage: int
    parent: int  # the node whose moves are being tried
    noise_seed: int
    features: Annotated[Int32s, FEATURES]
    similar: Annotated[Int32s, NOVELTY_SLOTS]  # by a hash, how many nodes are much alike
    queues: Annotated[Int32s, (STAGES, COSTS + 1)]


class Node:
    parent: int
    move: int  # that led here
    behind: int  # the next node in its queue, or 0
    state: StoredState


SEARCH = struct_type(Search)
NODE = struct_type(Node)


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
def evaluate(weights: Int32s, features: Int32s) -> int:
    """The network's cost for a position: the lower, the better."""
    cost = 0
    for unit in range(HIDDEN):
        total = np.int32(0)
        for index in range(FEATURES):
            total = np.int32(total + weights[unit, index] * features[index])
        cost += max(int(total), 0) * weights[unit, FEATURES]
    return cost >> 2 * SCALE_BITS


@inline
def novelty_penalty(setup: Setup, search: Search, state: State) -> int:
    """A cost for each doubling of the nodes that are much like this one."""
    reserve = state.undealt & setup.reserve_cards
    slot = slot_of(cards_up(state), reserve, popcount(state.tableau), NOVELTY_SLOTS)
    search.similar[slot] += 1
    return NOVELTY_COST * (63 - leading_zeros(int(search.similar[slot])))


@inline
def enqueue(search: Search, nodes: Any, stage: int, cost: int) -> None:
    """Add the latest node. A stage has a list for each cost, then a cost that none is below."""
    cost = min(max(cost + COSTS // 2, 0), COSTS - 1)
    queue = search.queues[stage]
    nodes[search.nodes].behind, queue[cost] = queue[cost], search.nodes
    queue[COSTS] = min(queue[COSTS], cost)
    search.queued += 1


@inline
def dequeue(search: Search, nodes: Any) -> int:
    """The best node of this stage, or of the next that has any."""
    while True:
        queue = search.queues[search.stage]
        cost = queue[COSTS]
        while cost < COSTS and not queue[cost]:
            cost += 1
        queue[COSTS] = cost
        if cost < COSTS:
            best = int(queue[cost])
            queue[cost] = nodes[best].behind
            search.queued -= 1
            return best
        search.stage = (search.stage + 1) % STAGES


@entry_point
def run(
    setups: Any, searches: Any, nodes: Any, moves: Int64s, table: Int64s, weights: Int32s
) -> int:
    """Go on from where the last call stopped. Node 0 holds the position, with one move."""
    setup: Setup = setups[0]
    search: Search = searches[0]
    setup.order_seed = 0
    while True:
        if not search.moves_end:
            if not search.queued:
                return EXHAUSTED
            search.parent = dequeue(search, nodes)
            state = state_of(nodes[search.parent].state)
            search.moves_end = list_moves(setup, state, moves, 0)
            search.stage = (search.stage + 1) % STAGES
            continue
        if search.nodes + 1 == len(nodes):
            return TABLE_FULL
        if search.nodes >= search.node_limit:
            return PAUSED
        search.moves_end -= 1
        move = moves[search.moves_end]
        state = advance(setup, state_of(nodes[search.parent].state), move)
        key = key_of(setup, state)
        if probe_and_store(setup, table, key, REAL, state.undealt & setup.stock, 52, 0) == VISITED:
            continue
        is_better = count_node(setup, search, state)
        node: Node = nodes[search.nodes]
        store_state(node.state, state)
        node.parent, node.move = search.parent, move
        finish = finish_of(setup, state, search.goal)
        if finish != NEVER:
            describe(setup, state, finish, search.features)
            cost = evaluate(weights, search.features) + novelty_penalty(setup, search, state)
            if search.noise_seed:
                cost += slot_of(state.undealt, state.tableau, search.noise_seed, NOISE)
            enqueue(search, nodes, stage_of(state), cost)
        if is_better:
            setup.fired |= BEST_FIRST
            return FOUND
