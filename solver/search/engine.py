"""The Python around the two searches: their memory, their slices, and their lines as moves.

No kernel imports this file, so a change here compiles nothing.
"""

import functools
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import numpy as np

from solver.game.lines import LineBuilder
from solver.game.position import Position
from solver.game.rules import Rules
from solver.limits import MAX_NODES
from solver.search import best_first, depth_first
from solver.search.move_generation import JOIN, NO_MOVE, SPACE, UP, add_forced_moves, decode
from solver.search.state import (
    CARDS,
    EXHAUSTED,
    FOUND,
    PASSES,
    PAUSED,
    STACK_FULL,
    TABLE_FULL,
    Packed,
)
from solver.search.stock import pass_of
from solver.search.switches import BEST_FIRST, RELAXATION, RESTARTS
from solver.search.transposition_table import REAL, rehash
from solver.structs import Int32s, Int64s
from solver.task import PAUSE, Lost, Outcome, Reached, SearchTask, Tuning, Unknown

WEIGHTS_FOLDER = Path(__file__).with_name("weights")
OUT_OF_MEMORY = -1  # beside the statuses of the kernels
# Of a frontier, with its slots in the table, and while old and new arrays both exist.
BYTES_PER_NODE = 200
# Ctrl-C waits for a kernel to return, so a large table is moved in pieces.
_ROWS_AT_ONCE = 1 << 20
# Each run between restarts is longer than the first by this share of all the nodes so far.
_RESTART_DIVISOR = 20
_BEST_FIRST_MEMORY_DIVISOR = 8
# A frontier that fills its memory makes way for a fresh one, with other noise.
_MAX_FRONTIERS = 60
_FIRST_NODES = 2048


class Workspace(ABC):
    """A search's kernel with the arrays that it owns, which grow within a memory limit."""

    is_exact = False  # only then is running out of positions a loss

    def __init__(self, packed: Packed, record: "np.dtype[Any]", slots: int, moves: int) -> None:
        self.packed, self.nodes = packed, 0
        self.table = np.zeros((slots, 4 if packed.real_columns else 2), np.int64)
        self.search, self.moves = np.zeros(1, record), np.empty(moves, np.int64)
        self.moves[0], self.search["moves_end"] = NO_MOVE, 1

    @abstractmethod
    def choices(self) -> Int64s:
        """The moves to the latest position, but for the forced ones."""

    @abstractmethod
    def _run(self) -> int: ...

    @abstractmethod
    def _make_room(self, status: int) -> bool: ...

    def advance(self, nodes: int, goal: int, incumbent: int) -> int:
        """Search at most that many more nodes. Returns the kernel's status, or OUT_OF_MEMORY."""
        search = self.search
        search["goal"], search["incumbent"] = goal, incumbent
        search["node_limit"] = self.nodes + nodes
        while (status := self._run()) in (TABLE_FULL, STACK_FULL):
            if not self._make_room(status):
                status = OUT_OF_MEMORY
                break
        self.nodes = search["nodes"].item()
        return status

    def run_until(self, task: SearchTask, until_nodes: int) -> Outcome:
        """Search in slices, whose size changes no result, to an answer or so many nodes in all."""
        meter, choices, score = task.meter, None, task.score
        slice_nodes = max(task.tuning.slice_nodes // self.packed.passes_open**2, 1)
        while score < 52:
            before, allowed = self.nodes, meter.nodes_left()
            status = self.advance(
                min(allowed, slice_nodes, until_nodes - before),
                goal=52 if task.to_win else score + 1,
                incumbent=score if task.keep_best else 51,
            )
            meter.spend(self.nodes - before, slice_nodes)
            if status == FOUND:
                choices, score = self.choices(), self.search["score"].item()
            elif status != PAUSED or self.nodes >= until_nodes or not allowed:
                break
        # Only the last line is worth expanding. The next call gives the status that followed it.
        if choices is not None:
            moves, end = expand(task, self.packed, choices).finish(tidied=task.tuning.simplify)
            if end.score != score:
                raise AssertionError("the referee does not confirm the search's line")
            return Reached(moves, score, "search")
        if status == EXHAUSTED and self.is_exact:
            return Lost("search")
        if status == PAUSED:
            task.reserve_played = max(task.reserve_played, self.search["reserve_played"].item())
            return PAUSE if self.nodes >= until_nodes else Unknown(meter.limit_reached)
        return Unknown("memory" if status == OUT_OF_MEMORY else None)

    def _resize_table(self, slots: int) -> None:
        old, self.table = self.table, np.zeros((slots, self.table.shape[1]), np.int64)
        for start in range(0, len(old), _ROWS_AT_ONCE):
            rehash(old[start : start + _ROWS_AT_ONCE], self.table)


def expand(task: SearchTask, packed: Packed, choices: Int64s) -> LineBuilder:
    """Play a line as a person would: with forced moves, draws, redeals and moves between twins.

    Raises NoPlaceError if the only column must move onto itself, which only real columns rule out.
    """
    line = np.empty(len(choices) + 2 * 52, np.int64)  # each card can be forced to a space, then up
    length = add_forced_moves(packed.setups, tuple(packed.state), choices, line)
    builder, cards = LineBuilder(task.position, task.rules), CARDS[task.position.base]
    last_due = len(packed.draws) - 1 if packed.endless else PASSES
    for move in line[:length].tolist():
        number, place, stock_position = decode(move)
        card = cards[number]
        if last_due:  # a stock card waits for the pass that its move names
            due = min(pass_of(stock_position), last_due)
            builder.redeals_due = task.position.redeals_used + due
        if place == UP:
            builder.raise_card(card)
        elif place == SPACE:
            builder.fill_space(card)
        elif place == JOIN:
            builder.join(card)
        else:
            builder.place(card, [cards[place] in column for column in builder.columns].index(True))
    return builder


def _grown(size: int, max_size: int) -> int:
    """Fourfold, or straight to the limit if there would be no room to do that again."""
    return 4 * size if 16 * size <= max_size else max_size


class DepthFirst(Workspace):
    """The exact search, with relaxations and restarts at set node counts.

    It leaves `spare_memory` to the best-first search, and none where that would not pay.
    """

    is_exact = True

    def __init__(self, task: SearchTask, packed: Packed, memory: int) -> None:
        position, rules, tuning = task.position, task.rules, task.tuning
        moves = packed.max_moves + 8 * tuning.first_frames
        super().__init__(packed, depth_first.SEARCH, tuning.first_slots, moves)
        self.search["max_moves"], self.search["prefix_step"] = packed.max_moves, tuning.prefix_step
        self.frames = np.zeros(tuning.first_frames, depth_first.FRAME)
        root = self.frames[0]
        root["state"], root["listed"] = packed.state, True
        root["level"] = root["tried_level"] = REAL
        is_hurried = _is_hurried(position, rules, packed, tuning)
        self.top_level = 0 if is_hurried else _top_level(position, rules, packed, tuning)
        self.search["frees_runs"] = len(packed.setups) - 1
        # Where relaxations keep part of the stock, they do the best-first search's work better.
        wants_help = not is_hurried and (self.top_level < 2 or packed.real_columns)
        has_help = wants_help and packed.switches & BEST_FIRST
        self.spare_memory = memory // _BEST_FIRST_MEMORY_DIVISOR if has_help else 0
        self.task, self.memory = task, memory - self.spare_memory
        # A table of this size cannot fill before the nodes run out.
        self.max_slots = min(3 * (task.meter.budget.max_nodes or MAX_NODES) + 64, tuning.max_slots)
        self.level, self.next_level = 0, tuning.relax_after if self.top_level else MAX_NODES
        self.next_restart = tuning.restart_after if packed.switches & RESTARTS else MAX_NODES

    def run_slice(self, searched: int) -> Outcome:
        """Go on until so many nodes have been searched in all."""
        tuning = self.task.tuning
        while True:
            stop = min(self.next_level, self.next_restart, searched)
            if (outcome := self.run_until(self.task, stop)) is not PAUSE:
                return outcome
            while self.nodes >= self.next_level:
                self.search["level"] = self.level = self.level + 1
                self.next_level *= tuning.relax_growth if self.level < self.top_level else MAX_NODES
            if self.nodes >= self.next_restart:
                depth_first.restart(*self._arrays())
                self.next_restart += tuning.restart_after + self.nodes // _RESTART_DIVISOR
            if self.nodes >= searched:
                return PAUSE

    def choices(self) -> Int64s:
        return np.array(self.frames["move"][1 : self.search["depth"].item() + 1])

    def _arrays(self) -> tuple[Any, Any, Any, Int64s, Int64s]:
        return self.packed.setups, self.search, self.frames, self.moves, self.table

    def _run(self) -> int:
        return depth_first.run(*self._arrays())

    def _make_room(self, status: int) -> bool:
        stack_bytes = self.frames.nbytes + self.moves.nbytes
        spare = self.memory - self.table.nbytes - stack_bytes
        if status == TABLE_FULL:
            # Both tables exist while entries move, and a little is kept back for the stack.
            return self._grow_table(spare - self.memory // 16) or self._forget()
        if 2 * stack_bytes > spare:
            return False
        self.frames = np.resize(self.frames, 2 * len(self.frames))
        self.moves = np.resize(self.moves, 2 * len(self.moves))
        return True

    def _grow_table(self, spare: int) -> bool:
        slots = min(_grown(len(self.table), spare // self.table.strides[0]), self.max_slots)
        if slots <= len(self.table):
            return False
        self._resize_table(slots)
        return True

    def _forget(self) -> bool:
        """Empty a table that cannot grow, but for the current line. That only repeats work."""
        if 2 * self.search["depth"].item() + 1 >= depth_first.capacity(len(self.table)):
            return False
        for start in range(0, len(self.table), _ROWS_AT_ONCE):
            self.table[start : start + _ROWS_AT_ONCE] = 0
        depth_first.restore_line(self.packed.setups, self.search, self.frames, self.table)
        self.next_restart = MAX_NODES  # or a restart could lose the same work for ever
        return True


def _is_hurried(position: Position, rules: Rules, packed: Packed, tuning: Tuning) -> bool:
    """With few passes left and a draw above 1, reachability alone cuts more for its cost."""
    if rules.redeals == "unlimited" or rules.from_foundations or rules.build != "alternate":
        return False
    left = rules.redeals - position.redeals_used
    return packed.draws[-1] > 1 and left < tuning.relax_from_redeals


def _top_level(position: Position, rules: Rules, packed: Packed, tuning: Tuning) -> int:
    """How many relaxations are sound under these rules, and worth their cost."""
    if not packed.switches & RELAXATION:
        return 0
    if len(packed.setups) > 1:
        return 1
    *earlier, draw = packed.draws
    if draw > 1 and not earlier and rules.redeal_order == "kept":
        # A game with less than a step of cards at will is no cheaper than the real one.
        stock_size = len(position.stock) + len(position.waste)
        return max(1, min(stock_size // tuning.prefix_step, REAL - 1))
    # With a draw of 1 and limited redeals, games are lost for lack of time, which it cannot see.
    return int(packed.at_will or draw > 1)


class Frontier(Workspace):
    """One best-first search. Each `number` but 0 adds a noise of its own to the network's costs."""

    def __init__(self, packed: Packed, memory: int, weights: Int32s, number: int = 0) -> None:
        self.weights, self.max_nodes = weights, max(memory // BYTES_PER_NODE, 2)
        self.store = np.empty(min(_FIRST_NODES, self.max_nodes), best_first.NODE)
        self.store[0] = 0, NO_MOVE, 0, packed.state
        super().__init__(packed, best_first.SEARCH, 2 * len(self.store), packed.max_moves)
        self.search["noise_seed"] = number
        self.search["queues"][0, :, -1] = best_first.COSTS

    def path(self) -> list[int]:
        """The nodes that lead to the latest."""
        parents, path = self.store["parent"], [self.nodes]
        while parent := parents.item(path[-1]):
            path.append(parent)
        return path[::-1]

    def choices(self) -> Int64s:
        return np.asarray(self.store["move"][self.path()])

    def _run(self) -> int:
        arrays = self.packed.setups, self.search, self.store, self.moves, self.table
        return best_first.run(*arrays, self.weights)

    def _make_room(self, status: int) -> bool:
        if len(self.store) == self.max_nodes:
            return False
        store = np.empty(_grown(len(self.store), self.max_nodes), best_first.NODE)
        store.view(np.int64)[: self.store.nbytes // 8] = self.store.view(np.int64)
        self._resize_table(2 * len(store))
        self.store = store
        return True


class BestFirst:
    """The exact search's helper: one frontier after another, each until it fills its memory."""

    def __init__(self, task: SearchTask, packed: Packed, memory: int) -> None:
        self.task, self.packed, self.memory = task, packed, memory
        self.frontier: Frontier | None = None
        self.filled = 0
        self.earlier_nodes = 0  # of the frontiers that have filled

    def run_slice(self, searched: int) -> Outcome:
        """Catch up with an exact search that has used so many nodes."""
        if not (nodes := self.task.schedule.best_first_nodes(searched)):
            return PAUSE
        weights = shipped_weights(self.task.schedule.network)
        while self.filled < _MAX_FRONTIERS:
            if not self.frontier:
                self.frontier = Frontier(self.packed, self.memory, weights, self.filled)
            outcome = self.frontier.run_until(self.task, nodes - self.earlier_nodes)
            if outcome != Unknown("memory"):
                return outcome
            self.earlier_nodes += self.frontier.nodes
            self.frontier = None
            self.filled += 1
        return Unknown()


@functools.cache
def shipped_weights(network: str) -> Int32s:
    return np.asarray(np.load(WEIGHTS_FOLDER / f"{network}.npy"), np.int32)
