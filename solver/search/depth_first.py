"""Depth-first search on an explicit stack. It can pause after any node.

The stack holds a line of the real game. Above it may lie a line of a relaxation, which asks
whether the position below is worth searching, and above that a line of a weaker one still.
"""

from typing import Any

import numpy as np

from solver.jit import entry_point, inline, kernel, popcount
from solver.search.bitboard import Cards
from solver.search.board import NEVER
from solver.search.move_generation import add_forced_moves, advance, list_moves, play
from solver.search.reachability import is_out_of_reach
from solver.search.relaxation import (
    hand_beyond,
    list_relaxed_moves,
    play_relaxed,
    relax,
    settle_relaxed,
    up_with_hand,
)
from solver.search.state import (
    NO_MOVE,
    Packed,
    Setup,
    State,
    StoredState,
    Words,
    cards_up,
    pass_of,
    state_of,
    stock_position_of,
    store_state,
)
from solver.search.switches import RELAXATION, RESTARTS
from solver.search.transposition_table import (
    ADDED,
    REACHES_GOAL,
    UNFINISHED,
    VISITED,
    prefetch_slot,
    probe_and_store,
    rehash,
)
from solver.structs import fill, struct_type
from solver.task import Tuning

PAUSED, FOUND, EXHAUSTED, TABLE_FULL, STACK_FULL = range(5)
# Level n, from 1, is the relaxation that keeps (n - 1) * prefix_step stock cards.
REAL = 15
CACHED_SLOTS = 1 << 16


class Search:
    goal: int  # positions that cannot get this many cards up are cut
    incumbent: int  # the search returns FOUND at each score above this
    nodes: int
    node_limit: int
    max_moves: int  # that one position can have
    entries: int
    max_entries: int
    depth: int
    moves_end: int
    level: int  # of the relaxation that real positions are tried in; 0 for none
    prefix_step: int
    order_seed: int
    has_emptied_reserve: int


class Frame(StoredState):
    level: int
    hand: Cards  # in a relaxation
    move: int  # that led here
    moves_start: int
    listed: int
    tried_level: int  # the relaxation in which this position has been tried
    in_time: int  # the latest stock position from which the goal is known to be in reach
    too_late: int  # the earliest from which it is not
    child_was_cut: int


SEARCH: "np.dtype[Any]" = struct_type(Search)
FRAME: "np.dtype[Any]" = struct_type(Frame)


@kernel
def visit(
    setup: Setup, search: Search, table: Words, state: State, level: int, hand: Cards, reaches: int
) -> int:
    left = state.undealt & setup.stock & ~hand
    outcome = probe_and_store(setup, table, state, level, left, search.goal, reaches)
    search.entries += outcome == ADDED
    return outcome


@inline
def push(search: Search, frames: Any, state: State, level: int, hand: Cards, move: int) -> None:
    search.depth += 1
    frame: Frame = frames[search.depth]
    store_state(frame, state)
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
def leave_relaxed_line(setup: Setup, search: Search, frames: Any, table: Words, level: int) -> None:
    """A relaxation has reached the goal, and so does every position on the way there."""
    while frames[search.depth].level == level:
        frame: Frame = frames[search.depth]
        visit(setup, search, table, state_of(frame), level, frame.hand, search.goal)
        search.moves_end = frame.moves_start
        search.depth -= 1


@inline
def comes_too_late(setup: Setup, search: Search, frame: Frame, move: int) -> bool:
    """One test from a later stock position can rule out every move that waits until then."""
    if setup.endless:
        return False
    stock_position = stock_position_of(move)
    is_suspect = frame.child_was_cut or pass_of(stock_position) > pass_of(frame.in_time)
    if is_suspect and frame.in_time < stock_position < frame.too_late:
        tableau, heads, undealt, _, link_twin, link_chain = state_of(frame)
        waiting = State(tableau, heads, undealt, stock_position, link_twin, link_chain)
        if is_out_of_reach(setup, waiting, search.goal):
            frame.too_late = stock_position
        else:
            frame.in_time = stock_position
    frame.child_was_cut = False
    return stock_position >= frame.too_late


@inline
def enter_real(
    setup: Setup, search: Search, frames: Any, table: Words, state: State, move: int
) -> bool:
    """Make the move and those that it forces. True if that beats the incumbent."""
    state = advance(setup, state, move)
    if visit(setup, search, table, state, REAL, 0, 0) == VISITED:
        return False
    search.nodes += 1
    search.has_emptied_reserve |= not state.undealt & setup.reserve_cards
    is_better = popcount(cards_up(state)) > search.incumbent
    if is_better or not is_out_of_reach(setup, state, search.goal):
        push(search, frames, state, REAL, 0, move)
    else:
        frames[search.depth].child_was_cut = True
    return is_better


@inline
def enter_relaxed(
    setup: Setup, search: Search, frames: Any, table: Words, state: State, level: int, hand: Cards
) -> None:
    state = settle_relaxed(setup, state, hand)
    outcome = REACHES_GOAL
    # Once the reserve is empty, the relaxation is too easy to be worth playing out.
    if state.undealt & setup.reserve_cards and popcount(up_with_hand(state, hand)) < search.goal:
        outcome = visit(setup, search, table, state, level, hand, 0)
    if outcome == REACHES_GOAL:
        leave_relaxed_line(setup, search, frames, table, level)
    elif outcome == VISITED:
        give_up(setup, search, frames[search.depth], level)
    else:
        search.nodes += 1
        push(search, frames, state, level, hand, NO_MOVE)


@entry_point
def run(setups: Any, searches: Any, frames: Any, moves: Words, table: Words) -> int:
    """Search on from where the last call stopped. Frame 0 holds the position, with one move."""
    setup: Setup = setups[0]
    search: Search = searches[0]
    setup.order_seed = search.order_seed
    while True:
        if search.depth + 1 == len(frames) or search.moves_end + search.max_moves > len(moves):
            return STACK_FULL
        if search.entries + search.depth >= search.max_entries:
            return TABLE_FULL
        frame: Frame = frames[search.depth]
        state, level, hand = state_of(frame), frame.level, frame.hand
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
            hand = hand_beyond(setup, (level - 1) * search.prefix_step)
            state = relax(setup, state, hand)
        elif not frame.listed:
            frame.listed = True
            if level == REAL:
                search.moves_end = list_moves(setup, state, moves, search.moves_end)
            else:
                search.moves_end = list_relaxed_moves(setup, state, hand, moves, search.moves_end)
            if len(table) > CACHED_SLOTS:
                for index in range(frame.moves_start, search.moves_end):
                    if level == REAL:
                        prefetch_slot(table, play(setup, state, moves[index]), level)
                    else:
                        prefetch_slot(table, play_relaxed(setup, state, hand, moves[index]), level)
            continue
        else:
            search.moves_end -= 1
            move = moves[search.moves_end]
            if level == REAL:
                late = move != NO_MOVE and comes_too_late(setup, search, frame, move)
                if not late and enter_real(setup, search, frames, table, state, move):
                    return FOUND
                continue
            state = play_relaxed(setup, state, hand, move)
        enter_relaxed(setup, search, frames, table, state, level, hand)


@entry_point
def restore_line(setups: Any, searches: Any, frames: Any, moves: Words, table: Words) -> None:
    """Enter the real line in a table that has been cleared, so that it cannot go in circles."""
    search: Search = searches[0]
    search.entries = 0
    for depth in range(1, search.depth + 1):
        if frames[depth].level == REAL:
            visit(setups[0], search, table, state_of(frames[depth]), REAL, 0, 0)


@entry_point
def restart(setups: Any, searches: Any, frames: Any, moves: Words, table: Words) -> None:
    """Go back to the start, to try moves in another order. All that was refuted stays refuted."""
    setup: Setup = setups[0]
    search: Search = searches[0]
    search.order_seed += 1
    setup.fired |= RESTARTS
    while search.depth:
        frame: Frame = frames[search.depth]
        visit(setup, search, table, state_of(frame), frame.level, frame.hand, UNFINISHED)
        search.depth -= 1
    moves[0], search.moves_end = NO_MOVE, 1


# A search with the stack and the table that it owns, which grow within a memory limit.

OUT_OF_MEMORY = -1
# Plain indexes into the `Search` struct are ten times quicker than its field names.
_index = (SEARCH.names or ()).index
GOAL, INCUMBENT, NODES, NODE_LIMIT = map(_index, ("goal", "incumbent", "nodes", "node_limit"))
DEPTH, MOVES_END, MAX_MOVES = map(_index, ("depth", "moves_end", "max_moves"))
LEVEL, STEP, MAX_ENTRIES = map(_index, ("level", "prefix_step", "max_entries"))
# Ctrl-C waits for a kernel to return, so a large table is moved in pieces.
_ROWS_AT_ONCE = 1 << 20


class Workspace:
    def __init__(self, packed: Packed, memory: int, max_slots: int, tuning: Tuning) -> None:
        self.packed = packed
        self.memory = memory
        self.max_slots = min(max_slots, tuning.max_slots)
        self.nodes = 0
        self.has_forgotten = False
        self.table = empty_table(packed, tuning.first_slots)
        self.frames = np.empty(tuning.first_frames, FRAME)
        fill(
            self.frames, **packed.state._asdict(), level=REAL, hand=0, move=NO_MOVE, moves_start=0,
            listed=True, tried_level=REAL, in_time=0, too_late=0, child_was_cut=False,
        )  # fmt: skip
        self.moves = np.empty(packed.max_moves + 8 * tuning.first_frames, np.int64)
        self.moves[0] = NO_MOVE
        self.searches = np.zeros(1, SEARCH)
        self.fields = fields = self.searches.view(np.int64)
        fields[MOVES_END], fields[STEP] = 1, tuning.prefix_step
        fields[MAX_MOVES], fields[MAX_ENTRIES] = packed.max_moves, _capacity(len(self.table))

    def relax(self, level: int) -> None:
        """From now on, try each real position in this relaxation first."""
        self.fields[LEVEL] = level

    def advance(self, nodes: int, goal: int, incumbent: int) -> int:
        """Search at most that many more nodes. Returns the kernel's status, or OUT_OF_MEMORY."""
        fields = self.fields
        fields[GOAL], fields[INCUMBENT], fields[NODE_LIMIT] = goal, incumbent, self.nodes + nodes
        while True:
            status = run(*self._arrays())
            self.nodes = fields.item(NODES)
            if status == TABLE_FULL:
                has_room = self._grow_table() or self._forget()
            elif status == STACK_FULL:
                has_room = self._grow_stack()
            else:
                return status
            if not has_room:
                return OUT_OF_MEMORY

    @property
    def has_emptied_reserve(self) -> bool:
        return bool(self.searches["has_emptied_reserve"][0])

    def restart(self) -> None:
        restart(*self._arrays())

    def line(self) -> list[int]:
        """The engine's moves to the position on top of the stack."""
        choices = np.array(self.frames["move"][1 : self.fields.item(DEPTH) + 1])
        return with_forced_moves(self.packed, choices)

    def score(self) -> int:
        """The number of cards up in the position on top of the stack."""
        return score_at(self.frames, self.fields.item(DEPTH))

    def _arrays(self) -> tuple[Any, Any, Any, Any, Any]:
        return self.packed.setups, self.searches, self.frames, self.moves, self.table

    def _spare_bytes(self) -> int:
        return self.memory - self.table.nbytes - self.frames.nbytes - self.moves.nbytes

    def _grow_stack(self) -> bool:
        if 2 * (self.frames.nbytes + self.moves.nbytes) > self._spare_bytes():
            return False
        self.frames = np.resize(self.frames, 2 * len(self.frames))
        self.moves = np.resize(self.moves, 2 * len(self.moves))
        return True

    def _grow_table(self) -> bool:
        old = self.table
        # Both tables exist while entries move, and a little is kept back for the stack.
        spare = self._spare_bytes() - self.memory // 16
        slots = min(grown(len(old), spare // old.strides[0]), self.max_slots)
        if slots <= len(old):
            return False
        self.table = empty_table(self.packed, slots)
        for start in range(0, len(old), _ROWS_AT_ONCE):
            rehash(old[start : start + _ROWS_AT_ONCE], self.table)
        self.fields[MAX_ENTRIES] = _capacity(slots)
        return True

    def _forget(self) -> bool:
        """Empty a table that cannot grow, but for the current line. That only repeats work."""
        if 2 * self.fields[DEPTH] + 1 >= self.fields[MAX_ENTRIES]:
            return False
        for start in range(0, len(self.table), _ROWS_AT_ONCE):
            self.table[start : start + _ROWS_AT_ONCE] = 0
        restore_line(*self._arrays())
        self.has_forgotten = True
        return True


def empty_table(packed: Packed, slots: int) -> Words:
    return np.zeros((slots, 4 if packed.real_columns else 2), np.int64)


def grown(size: int, most: int) -> int:
    """Fourfold, or straight to the most if there would be no room to do that again."""
    return 4 * size if 16 * size <= most else most


def score_at(stored_states: Any, index: int) -> int:
    tableau, _, undealt, *_ = stored_states.item(index)
    return 52 - int(tableau | undealt).bit_count()


def with_forced_moves(packed: Packed, choices: Words) -> list[int]:
    # Each card can be forced into a space, and then up.
    line = np.empty(len(choices) + 2 * 52, np.int64)
    length = add_forced_moves(packed.setups, np.array(packed.state), choices, line)
    moves: list[int] = line[:length].tolist()
    return moves


def _capacity(slots: int) -> int:
    return slots * 2 // 3
