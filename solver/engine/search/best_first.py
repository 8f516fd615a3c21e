"""The prospector searches promising positions first. It may find a line, and never proves a loss.

Positions are queued by *stage*, how far the game has come, and it takes the best of each stage
in turn. So an early choice is reconsidered as often as a late one.
"""

from typing import Any

import numpy as np

from solver.engine.board.state import (
    Setup,
    State,
    StoredState,
    Words,
    cards_up,
    state_of,
    store_state,
)
from solver.engine.pruning.reachability import is_swept
from solver.engine.search.depth_first import EXHAUSTED, FOUND, PAUSED, REAL, TABLE_FULL
from solver.engine.search.features import FEATURES, Numbers, describe
from solver.engine.search.moves import list_moves
from solver.engine.search.play import advance
from solver.engine.search.table import VISITED, home, visit
from solver.engine.structs import record_type
from solver.jit import entry_point, inline, leading_zeros, popcount

STAGES = 2 * 52 + 1
COSTS = 512
HIDDEN = 32
# The network works in integers, so that every machine searches the same positions.
SCALE_BITS = 10
CROWD_COST = 6
NOISE = 16


class Prospecting:
    goal: int
    record: int
    node_limit: int
    finds: int  # how many are stored: the position itself, and one for each node
    queued: int
    stage: int
    parent: int  # the find whose moves are being tried
    moves_end: int
    noise_seed: int


class Find(StoredState):
    parent: int
    move: int  # that led here
    behind: int  # the next find in its queue, or 0


PROSPECTING: "np.dtype[Any]" = record_type(Prospecting)
FIND: "np.dtype[Any]" = record_type(Find)


@inline
def stage_of(state: State) -> int:
    return 2 * popcount(cards_up(state)) + popcount(state.tableau)


@inline
def judge(weights: Numbers, features: Numbers) -> int:
    """The network's cost for a position: the lower, the better."""
    cost = 0
    for unit in range(HIDDEN):
        total = np.int32(0)
        for index in range(FEATURES):
            total = np.int32(total + weights[unit, index] * features[index])
        cost += max(int(total), 0) * weights[unit, FEATURES]
    return cost >> 2 * SCALE_BITS


@inline
def crowding(setup: Setup, crowds: Numbers, state: State) -> int:
    """A cost for each doubling of the finds that are much like this one."""
    reserve = state.undealt & setup.reserve_cards
    slot = home(cards_up(state), reserve, popcount(state.tableau), len(crowds))
    crowds[slot] += 1
    return CROWD_COST * (63 - leading_zeros(int(crowds[slot])))


@inline
def enqueue(prospecting: Prospecting, queues: Numbers, finds: Any, stage: int, cost: int) -> None:
    """A stage has a list for each cost, and in its last place a cost that none is below."""
    cost = min(max(cost + COSTS // 2, 0), COSTS - 1)
    finds[prospecting.finds].behind = queues[stage, cost]
    queues[stage, cost] = prospecting.finds
    queues[stage, COSTS] = min(queues[stage, COSTS], cost)
    prospecting.queued += 1


@inline
def dequeue(prospecting: Prospecting, queues: Numbers, finds: Any) -> int:
    """The best find of this stage, or of the next that has any."""
    while True:
        queue = queues[prospecting.stage]
        cost = queue[COSTS]
        while cost < COSTS and not queue[cost]:
            cost += 1
        queue[COSTS] = cost
        if cost < COSTS:
            best = int(queue[cost])
            queue[cost] = finds[best].behind
            prospecting.queued -= 1
            return best
        prospecting.stage = (prospecting.stage + 1) % STAGES


@entry_point
def explore(
    setups: Any,
    prospectings: Any,
    finds: Any,
    moves: Words,
    table: Words,
    queues: Numbers,
    crowds: Numbers,
    weights: Numbers,
    features: Numbers,
) -> int:
    """Go on from where the last call stopped. Find 0 holds the position, with one move."""
    setup: Setup = setups[0]
    prospecting: Prospecting = prospectings[0]
    setup.order_seed = 0
    while True:
        if not prospecting.moves_end:
            if not prospecting.queued:
                return EXHAUSTED
            prospecting.parent = dequeue(prospecting, queues, finds)
            state = state_of(finds[prospecting.parent])
            if not is_swept(setup, state, prospecting.goal):
                prospecting.moves_end = list_moves(setup, state, moves, 0)
                prospecting.stage = (prospecting.stage + 1) % STAGES
            continue
        if prospecting.finds == len(finds):
            return TABLE_FULL
        if prospecting.finds > prospecting.node_limit:
            return PAUSED
        prospecting.moves_end -= 1
        move = moves[prospecting.moves_end]
        state = advance(setup, state_of(finds[prospecting.parent]), move)
        if visit(setup, table, state, REAL, state.undealt & setup.stock, 52, 0) == VISITED:
            continue
        find: Find = finds[prospecting.finds]
        store_state(find, state)
        find.parent, find.move = prospecting.parent, move
        describe(setup, state, features)
        cost = judge(weights, features) + crowding(setup, crowds, state)
        if prospecting.noise_seed:
            cost += home(state.undealt, state.tableau, prospecting.noise_seed, NOISE)
        enqueue(prospecting, queues, finds, stage_of(state), cost)
        prospecting.finds += 1
        if popcount(cards_up(state)) > prospecting.record:
            return FOUND
