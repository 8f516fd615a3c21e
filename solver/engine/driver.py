"""Runs a search in slices against a budget, and decides when to loosen, restart and scout.

Those choices depend on node counts alone, so the size of a slice changes no result.
"""

import time
from collections.abc import Callable

from solver.budget import MAX_NODES, Budget, Limit
from solver.engine.packing import Packed, pack
from solver.engine.search import EXHAUSTED, FOUND, PAUSED, REAL
from solver.engine.switches import LOOSENED, RESTARTS, SCOUTS, Tuning
from solver.engine.workspace import OUT_OF_MEMORY, Workspace
from solver.position import Position
from solver.rules import Rules

# What the interpreter and the compiler take before any search begins.
_PROCESS_BYTES = 300 * 10**6
# Each run between restarts is longer than the first by this share of all the nodes so far.
_RESTART_DIVISOR = 20
# A hard loss must not pay much for scouts, so their nodes grow as this power of the search's.
_SCOUT_POWER = 0.87
_SCOUT_MEMORY_DIVISOR = 8
_MOST_SCOUTS = 60
_STOPPED = -2  # by a win or by the budget


class Meter:
    """Counts nodes and time against a budget."""

    def __init__(self, budget: Budget, progress: Callable[[int], None] | None = None) -> None:
        self.budget = budget
        self.progress = progress
        self.nodes = 0
        self.started = time.perf_counter()
        self.ran_out: Limit | None = None
        self.search_cpu = 0.0  # seconds, without the unfolding and the replay
        self._reported = 0

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started

    def allowance(self) -> int:
        """How many more nodes may be searched: none once a limit has been reached."""
        nodes = (self.budget.max_nodes or MAX_NODES) - self.nodes
        if nodes <= 0:
            self.ran_out = "max_nodes"
        elif self.nodes and self.budget.timeout and self.seconds >= self.budget.timeout:
            self.ran_out = "timeout"
        return 0 if self.ran_out else nodes

    def spend(self, nodes: int, report_every: int) -> None:
        self.nodes += nodes
        if self.progress and self.nodes - self._reported >= report_every:
            self._reported = self.nodes
            self.progress(self.nodes)


class Driver:
    """Searches one position. `line` holds the engine's moves to `score`, the best found so far."""

    def __init__(self, position: Position, rules: Rules, meter: Meter, tuning: Tuning) -> None:
        self.packed = pack(position, rules, tuning.switches)
        self.meter = meter
        self.tuning = tuning
        self.line: list[int] = []
        self.score = position.score
        self.memory = max(meter.budget.memory - _PROCESS_BYTES, meter.budget.memory // 4)
        self.top_level = _top_level(position, rules, self.packed, tuning)
        # Where loosened games keep part of the stock, they do a scout's work better.
        self.has_scouts = tuning.switches & SCOUTS and (
            self.top_level < 2 or self.packed.real_columns
        )
        self.to_win, self.keep_best = True, False
        self.scout: Workspace | None = None
        self.scout_nodes = self.scouts_ended = 0
        self._fired = 0

    @property
    def fired(self) -> int:
        """The switches whose rules have cut something."""
        return self._fired | int(self.packed.setups["fired"][0])

    def search(self, *, to_win: bool, keep_best: bool) -> None:
        """Look for a win, or for ever higher scores, until none is left or a budget runs out."""
        tuning = self.tuning
        self.to_win, self.keep_best = to_win, keep_best
        scout_memory = self.memory // _SCOUT_MEMORY_DIVISOR if self.has_scouts else 0
        space = self._workspace(self.memory - scout_memory)
        self.scout, self.scout_nodes, self.scouts_ended = None, 0, 0
        level, next_level = 0, tuning.loosen_after if self.top_level else MAX_NODES
        next_restart = tuning.restart_after if tuning.switches & RESTARTS else MAX_NODES
        next_scout = tuning.scout_after if self.has_scouts else MAX_NODES
        while True:
            status = self._advance(space, min(next_level, next_restart, next_scout), level)
            if status in (EXHAUSTED, OUT_OF_MEMORY):
                self.meter.ran_out = None if status == EXHAUSTED else "memory"
            if status != PAUSED:
                return
            while space.nodes >= next_level:
                level += 1
                next_level *= tuning.loosen_growth if level < self.top_level else MAX_NODES
            # Once the table has been emptied, a restart could lose the same work for ever.
            if space.has_forgotten:
                next_restart = MAX_NODES
            elif space.nodes >= next_restart:
                space.restart()
                self._fired |= RESTARTS
                next_restart += tuning.restart_after + space.nodes // _RESTART_DIVISOR
            if space.nodes >= next_scout:
                next_scout += next_scout // 4 + 1
                if not self._scout_until(int(2 * space.nodes**_SCOUT_POWER), scout_memory):
                    return

    def _scout_until(self, nodes: int, memory: int) -> bool:
        """Run one scout after another, to so many nodes in all. False ends the search."""
        while self.scout_nodes < nodes and self.scouts_ended < _MOST_SCOUTS:
            scout = self.scout = self.scout or self._workspace(memory, self.scouts_ended)
            before, score = scout.nodes, self.score
            status = self._advance(scout, before + nodes - self.scout_nodes, 0)
            self.scout_nodes += scout.nodes - before
            self._fired |= SCOUTS * (self.score > score)
            if self.score == 52 or self.meter.ran_out:
                return False
            if status != PAUSED:
                self.scout, self.scouts_ended = None, self.scouts_ended + 1
        return True

    def _advance(self, space: Workspace, nodes: int, level: int) -> int:
        """Search until the workspace has so many nodes, which gives PAUSED, or cannot go on."""
        meter = self.meter
        slice_nodes = max(self.tuning.slice_nodes // self.packed.passes_open**2, 1)
        while self.score < 52:
            before, allowed = space.nodes, meter.allowance()
            status = space.advance(
                min(allowed, slice_nodes, nodes - before),
                goal=52 if self.to_win else self.score + 1,
                record=self.score if self.keep_best else 51,
                level=level,
            )
            meter.spend(space.nodes - before, slice_nodes)
            if status == FOUND:
                self.line, self.score = space.line(), space.score()
            elif status != PAUSED or space.nodes >= nodes:
                return status
            elif not allowed:
                break
        return _STOPPED

    def _workspace(self, memory: int, scout: int | None = None) -> Workspace:
        # A table of this size cannot fill before the nodes run out.
        ample_slots = 3 * (self.meter.budget.max_nodes or MAX_NODES) + 64
        return Workspace(self.packed, memory, ample_slots, self.tuning, scout)


def _top_level(position: Position, rules: Rules, packed: Packed, tuning: Tuning) -> int:
    """How many loosened games are sound under these rules, and worth their cost."""
    if rules.build != "alternate" or not tuning.switches & LOOSENED:
        return 0
    if rules.draw > 1 and rules.redeal_order == "kept":
        # A game with less than a step of cards at hand is no cheaper than the real one.
        stock_size = len(position.stock) + len(position.waste)
        return max(1, min(stock_size // tuning.prefix_step, REAL - 1))
    # With a draw of 1 and limited redeals, games are lost for lack of time, which it cannot see.
    return int(packed.at_will or rules.draw > 1)
