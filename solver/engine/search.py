"""Depth-first search on an explicit stack. It can pause after any node."""

from typing import Any

import numpy as np

from solver.engine.moves import NO_MOVE, forced_move, list_moves, play
from solver.engine.records import record_type
from solver.engine.state import Setup, State, Words, cards_up
from solver.engine.table import visit
from solver.jit import entry_point, inline, popcount

FOUND, EXHAUSTED, PAUSED, TABLE_FULL, STACK_FULL = range(5)
FRAME_WORDS = 8
MOVES_START, MOVE_MADE = 6, 7


class Search:
    goal: int
    nodes: int
    node_limit: int
    depth: int
    moves_end: int
    entries: int
    score: int
    widest: int


SEARCH: "np.dtype[Any]" = record_type(Search)


@inline
def load(frames: Words, depth: int) -> State:
    f = frames
    return State(f[depth, 0], f[depth, 1], f[depth, 2], f[depth, 3], f[depth, 4], f[depth, 5])


@entry_point
def run(setups: Any, searches: Any, frames: Words, moves: Words, table: Words, line: Words) -> int:
    setup: Setup = setups[0]
    search: Search = searches[0]
    while True:
        depth = search.depth
        if depth + 2 >= len(frames) or search.moves_end + search.widest >= len(moves):
            return STACK_FULL
        if search.entries * 10 >= len(table) * 7:
            return TABLE_FULL
        state = load(frames, max(depth, 0))
        if depth >= 0:
            if search.moves_end == frames[depth, MOVES_START]:
                if depth == 0:
                    return EXHAUSTED
                search.depth -= 1
                continue
            if search.nodes >= search.node_limit:
                return PAUSED
            search.moves_end -= 1
            move = moves[search.moves_end]
            frames[depth + 1, MOVE_MADE] = move
        else:
            move = forced_move(setup, state)
            for word in range(6):
                frames[len(frames) - 1, word] = frames[0, word]
        while move != NO_MOVE:
            state = play(setup, state, move)
            move = forced_move(setup, state)
        used = visit(setup, table, state)
        if used < 0:
            continue
        search.entries += used
        search.nodes += 1
        depth += 1
        search.depth = depth
        for word in range(6):
            frames[depth, word] = state[word]
        frames[depth, MOVES_START] = search.moves_end
        search.moves_end = list_moves(setup, state, moves, search.moves_end)
        if popcount(cards_up(state)) >= search.goal:
            search.score = popcount(cards_up(state))
            state = load(frames, len(frames) - 1)
            count = 0
            for level in range(depth + 1):
                move = frames[level, MOVE_MADE] if level else forced_move(setup, state)
                while move != NO_MOVE:
                    count += 1
                    line[count] = move
                    state = play(setup, state, move)
                    move = forced_move(setup, state)
            line[0] = count
            return FOUND
