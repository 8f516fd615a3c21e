"""A search with the stack and the table that it owns, which grow within a memory limit."""

from typing import Any

import numpy as np

from solver.engine.board.packing import Packed
from solver.engine.board.state import NO_MOVE, Words
from solver.engine.search import depth_first
from solver.engine.search.depth_first import FRAME, REAL, SEARCH, STACK_FULL, TABLE_FULL
from solver.engine.search.play import add_forced_moves
from solver.engine.search.table import rehash
from solver.engine.structs import fill
from solver.engine.tuning import Tuning

OUT_OF_MEMORY = -1
# Plain indexes into the `Search` struct are ten times quicker than its field names.
_index = (SEARCH.names or ()).index
GOAL, INCUMBENT, NODES, NODE_LIMIT = map(_index, ("goal", "incumbent", "nodes", "node_limit"))
DEPTH, MOVES_END, MOST_MOVES = map(_index, ("depth", "moves_end", "most_moves"))
LEVEL, STEP, MOST_ENTRIES = map(_index, ("level", "prefix_step", "most_entries"))
# Ctrl-C waits for a kernel to return, so a large table is moved in pieces.
_ROWS_AT_ONCE = 1 << 20


class Workspace:
    def __init__(self, packed: Packed, memory: int, most_slots: int, tuning: Tuning) -> None:
        self.packed = packed
        self.memory = memory
        self.most_slots = min(most_slots, tuning.most_slots)
        self.nodes = 0
        self.has_forgotten = False
        self.table = empty_table(packed, tuning.first_slots)
        self.frames = np.empty(tuning.first_frames, FRAME)
        fill(
            self.frames, **packed.state._asdict(), level=REAL, hand=0, move=NO_MOVE, moves_start=0,
            listed=True, tried_level=REAL, in_time=0, too_late=0, child_was_cut=False,
        )  # fmt: skip
        self.moves = np.empty(packed.most_moves + 8 * tuning.first_frames, np.int64)
        self.moves[0] = NO_MOVE
        self.searches = np.zeros(1, SEARCH)
        self.fields = fields = self.searches.view(np.int64)
        fields[MOVES_END], fields[STEP] = 1, tuning.prefix_step
        fields[MOST_MOVES], fields[MOST_ENTRIES] = packed.most_moves, _capacity(len(self.table))

    def relax(self, level: int) -> None:
        """From now on, try each real position in this relaxation first."""
        self.fields[LEVEL] = level

    def advance(self, nodes: int, goal: int, incumbent: int) -> int:
        """Search at most that many more nodes. Returns the kernel's status, or OUT_OF_MEMORY."""
        fields = self.fields
        fields[GOAL], fields[INCUMBENT], fields[NODE_LIMIT] = goal, incumbent, self.nodes + nodes
        while True:
            status = depth_first.run(*self._arrays())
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
        depth_first.restart(*self._arrays())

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
        slots = min(grown(len(old), spare // old.strides[0]), self.most_slots)
        if slots <= len(old):
            return False
        self.table = empty_table(self.packed, slots)
        for start in range(0, len(old), _ROWS_AT_ONCE):
            rehash(old[start : start + _ROWS_AT_ONCE], self.table)
        self.fields[MOST_ENTRIES] = _capacity(slots)
        return True

    def _forget(self) -> bool:
        """Empty a table that cannot grow, but for the current line. That only repeats work."""
        if 2 * self.fields[DEPTH] + 1 >= self.fields[MOST_ENTRIES]:
            return False
        for start in range(0, len(self.table), _ROWS_AT_ONCE):
            self.table[start : start + _ROWS_AT_ONCE] = 0
        depth_first.restore_line(*self._arrays())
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
