"""Depth-first search on an explicit stack. It can pause after any node.

The stack holds a line of the real game. Above it may lie a line of a relaxation, which asks
whether the position below is worth searching, and above that a line of a weaker one still.
"""

from typing import Any

from solver.jit import accessor, entry_point, inline, kernel, popcount
from solver.search import relaxation
from solver.search.bitboard import Cards
from solver.search.move_generation import NO_MOVE, advance, decode, list_moves, play
from solver.search.reachability import finish_of
from solver.search.state import (
    EXHAUSTED,
    FOUND,
    PAUSED,
    STACK_FULL,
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
from solver.search.stock import NEVER, pass_of
from solver.search.switches import RELAXATION, RESTARTS
from solver.search.transposition_table import (
    ADDED,
    REACHES_GOAL,
    REAL,
    UNFINISHED,
    VISITED,
    prefetch_slot,
    probe_and_store,
)
from solver.structs import Int64s, struct_type

CACHED_SLOTS = 1 << 16  # a larger table's slots are fetched ahead


class Search(Progress):
    max_moves: int  # that one position can have
    entries: int
    depth: int
    level: int  # of the relaxation that real positions are tried in; 0 for none
    frees_runs: int  # the relaxation is the whole game with any run free to move
    prefix_step: int
    order_seed: int


class Frame:
    level: int
    hand: Cards  # in a relaxation
    move: int  # that led here
    moves_start: int
    listed: int
    tried_level: int  # the relaxation in which this position has been tried
    in_time: int  # the latest stock position from which the goal is known to be in reach
    too_late: int  # the earliest from which it is not
    child_was_cut: int
    state: StoredState


SEARCH = struct_type(Search)
FRAME = struct_type(Frame)


@accessor
def capacity(slots: int) -> int:
    return slots * 2 // 3


@kernel
def visit(
    setup: Setup, search: Search, table: Int64s, state: State, level: int, hand: Cards, reaches: int
) -> int:
    left = state.undealt & setup.stock & ~hand
    outcome = probe_and_store(setup, table, state, level, left, search.goal, reaches)
    search.entries += outcome == ADDED
    return outcome


@inline
def push(search: Search, frames: Any, state: State, level: int, hand: Cards, move: int) -> None:
    search.depth += 1
    frame: Frame = frames[search.depth]
    store_state(frame.state, state)
    frame.level, frame.hand, frame.move = level, hand, move
    frame.moves_start, frame.listed, frame.tried_level = search.moves_end, False, 0
    frame.in_time, frame.too_late, frame.child_was_cut = state.stock_position, NEVER, False


@inline
def give_up(setup: Setup, search: Search, frame: Frame, level: int) -> None:
    """A position at this level is lost. If it was the frame's relaxed form, so is the frame."""
    if level < frame.level:
        setup.fired |= RELAXATION
        search.moves_end, frame.listed, frame.tried_level = frame.moves_start, True, REAL


@inline
def leave_relaxed_line(
    setup: Setup, search: Search, frames: Any, table: Int64s, level: int
) -> None:
    """A relaxation has reached the goal, and so does every position on the way there."""
    while frames[search.depth].level == level:
        frame: Frame = frames[search.depth]
        visit(setup, search, table, state_of(frame.state), level, frame.hand, search.goal)
        search.moves_end = frame.moves_start
        search.depth -= 1


@inline
def comes_too_late(setup: Setup, search: Search, frame: Frame, move: int) -> bool:
    """One test from a later stock position can rule out every move that waits until then."""
    if setup.endless:
        return False
    _, _, stock_position = decode(move)
    is_suspect = frame.child_was_cut or pass_of(stock_position) > pass_of(frame.in_time)
    if is_suspect and frame.in_time < stock_position < frame.too_late:
        tableau, heads, undealt, _, link_twin, link_chain = state_of(frame.state)
        waiting = State(tableau, heads, undealt, stock_position, link_twin, link_chain)
        if finish_of(setup, waiting, search.goal) == NEVER:
            frame.too_late = stock_position
        else:
            frame.in_time = stock_position
    frame.child_was_cut = False
    return stock_position >= frame.too_late


@inline
def enter_real(
    setup: Setup, search: Search, frames: Any, table: Int64s, state: State, move: int
) -> bool:
    """Make the move and those that it forces. True if that beats the incumbent."""
    state = advance(setup, state, move)
    if visit(setup, search, table, state, REAL, 0, 0) == VISITED:
        return False
    is_better = count_node(setup, search, state)
    if is_better or finish_of(setup, state, search.goal) != NEVER:
        push(search, frames, state, REAL, 0, move)
    else:
        frames[search.depth].child_was_cut = True
    return is_better


@inline
def enter_relaxed(
    setup: Setup, search: Search, frames: Any, table: Int64s, state: State, level: int, hand: Cards
) -> None:
    if search.frees_runs:
        is_open = popcount(cards_up(state)) < search.goal
    else:
        state = relaxation.settle(setup, state, hand)
        # Once the reserve is empty, the relaxation is too easy to be worth playing out.
        has_reserve = state.undealt & setup.reserve_cards != 0
        is_open = has_reserve and popcount(relaxation.up_with_hand(state, hand)) < search.goal
    outcome = visit(setup, search, table, state, level, hand, 0) if is_open else REACHES_GOAL
    if outcome == REACHES_GOAL:
        leave_relaxed_line(setup, search, frames, table, level)
        return
    search.nodes += outcome != VISITED
    if outcome == VISITED:
        give_up(setup, search, frames[search.depth], level)
    elif search.frees_runs and finish_of(setup, state, search.goal) == NEVER:
        frames[search.depth].child_was_cut = True
        give_up(setup, search, frames[search.depth], level)
    else:
        push(search, frames, state, level, hand, NO_MOVE)


@entry_point
def run(setups: Any, searches: Any, frames: Any, moves: Int64s, table: Int64s) -> int:
    """Search on from where the last call stopped. Frame 0 holds the position, with one move.

    Where the relaxation frees runs, its rules are the second of `setups`.
    """
    search: Search = searches[0]
    real: Setup = setups[0]
    relaxed: Setup = setups[search.frees_runs]
    real.order_seed = relaxed.order_seed = search.order_seed
    while True:
        if search.depth + 1 == len(frames) or search.moves_end + search.max_moves > len(moves):
            return STACK_FULL
        if search.entries + search.depth >= capacity(len(table)):
            return TABLE_FULL
        frame: Frame = frames[search.depth]
        state, level, hand = state_of(frame.state), frame.level, frame.hand
        setup = real if level == REAL else relaxed
        has_real_moves = level == REAL or search.frees_runs != 0
        weaker = search.level if level == REAL else level - 1
        if frame.listed and search.moves_end == frame.moves_start:
            if search.depth == 0:
                return EXHAUSTED
            search.depth -= 1
            give_up(setup, search, frames[search.depth], level)
            continue
        if search.nodes >= search.node_limit:
            return PAUSED
        if frame.tried_level < weaker:
            frame.tried_level = level = weaker
            if search.frees_runs:
                state = advance(relaxed, relaxation.with_free_runs(relaxed, state), NO_MOVE)
            else:
                hand = relaxation.hand_beyond(setup, (level - 1) * search.prefix_step)
                state = relaxation.relax(setup, state, hand)
        elif not frame.listed:
            frame.listed = True
            if has_real_moves:
                search.moves_end = list_moves(setup, state, moves, search.moves_end)
            else:
                search.moves_end = relaxation.list_moves(
                    setup, state, hand, moves, search.moves_end
                )
            if len(table) > CACHED_SLOTS:
                for index in range(frame.moves_start, search.moves_end):
                    if has_real_moves:
                        after = play(setup, state, moves[index])
                    else:
                        after = relaxation.play(setup, state, hand, moves[index])
                    prefetch_slot(table, after, level)
            continue
        else:
            search.moves_end -= 1
            move = moves[search.moves_end]
            if not has_real_moves:
                state = relaxation.play(setup, state, hand, move)
            elif move != NO_MOVE and comes_too_late(setup, search, frame, move):
                continue
            elif level != REAL:
                state = advance(setup, state, move)
            elif enter_real(setup, search, frames, table, state, move):
                return FOUND
            else:
                continue
        enter_relaxed(relaxed, search, frames, table, state, level, hand)


@entry_point
def restore_line(setups: Any, searches: Any, frames: Any, table: Int64s) -> None:
    """Enter the real line in a table that has been cleared, so that it cannot go in circles."""
    search: Search = searches[0]
    search.entries = 0
    for depth in range(1, search.depth + 1):
        if frames[depth].level == REAL:
            visit(setups[0], search, table, state_of(frames[depth].state), REAL, 0, 0)


@entry_point
def restart(setups: Any, searches: Any, frames: Any, moves: Int64s, table: Int64s) -> None:
    """Go back to the start, to try moves in another order. All that was refuted stays refuted."""
    setup: Setup = setups[0]
    search: Search = searches[0]
    search.order_seed += 1
    setup.fired |= RESTARTS
    while search.depth:
        frame: Frame = frames[search.depth]
        visit(setup, search, table, state_of(frame.state), frame.level, frame.hand, UNFINISHED)
        search.depth -= 1
    moves[0], search.moves_end = NO_MOVE, 1
