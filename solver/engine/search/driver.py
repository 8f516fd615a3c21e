"""Runs a search in slices against a budget, and decides when to relax, restart and explore.

Those choices depend on node counts alone, so the size of a slice changes no result.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from solver.budget import MAX_NODES, Budget
from solver.engine.board.packing import Packed, pack
from solver.engine.meter import Meter
from solver.engine.search.depth_first import EXHAUSTED, FOUND, PAUSED, REAL
from solver.engine.search.frontier import Frontier
from solver.engine.search.workspace import OUT_OF_MEMORY, Workspace
from solver.engine.switches import BEST_FIRST, FREE_REDEALS, RELAXATION, RESTARTS, Tuning
from solver.game.position import Position
from solver.game.rules import Rules

# Each run between restarts is longer than the first by this share of all the nodes so far.
_RESTART_DIVISOR = 20
_BEST_FIRST_MEMORY_DIVISOR = 8
# A best-first search that fills its memory starts afresh, with other noise.
_MOST_FRESH_STARTS = 60
_FREE_REDEALS_NODES = 30_000
_STOPPED = -2  # by a win or by the budget


class Driver:
    """Searches one position. `line` holds the engine's moves to `score`, the best found so far."""

    def __init__(
        self, position: Position, rules: Rules, meter: Meter, tuning: Tuning, memory: int
    ) -> None:
        self.packed = pack(position, rules, tuning.switches)
        self.position = position
        self.rules = rules
        self.meter = meter
        self.tuning = tuning
        self.line: list[int] = []
        self.score = position.score
        self.memory = memory
        self.pause_at = MAX_NODES
        self.space: Workspace | None = None
        self.is_hurried = _is_hurried(position, rules, tuning)
        self.top_level = 0 if self.is_hurried else _top_level(position, rules, self.packed, tuning)
        self.to_win, self.keep_best = True, False
        self.frontier: Frontier | None = None
        self.explored = self.fresh_starts = 0
        self._fired = 0

    @property
    def fired(self) -> int:
        """The shortcuts that have cut something."""
        return self._fired | int(self.packed.setups["fired"][0])

    @property
    def has_emptied_reserve(self) -> bool:
        return self.space is not None and self.space.has_emptied_reserve

    def search(self, *, to_win: bool, keep_best: bool) -> Iterator[None]:
        """Look for a win, or for ever higher scores, until none is left or a budget runs out.

        It yields whenever the exact search has used `pause_at` nodes.
        """
        tuning = self.tuning
        self.to_win, self.keep_best = to_win, keep_best
        next_exploration = tuning.explore_after if self._may_explore() else MAX_NODES
        spare = self.memory // _BEST_FIRST_MEMORY_DIVISOR if self._may_explore() else 0
        # A table of this size cannot fill before the nodes run out.
        ample_slots = 3 * (self.meter.budget.max_nodes or MAX_NODES) + 64
        space = self.space = Workspace(self.packed, self.memory - spare, ample_slots, tuning)
        level, next_level = 0, tuning.relax_after if self.top_level else MAX_NODES
        next_restart = tuning.restart_after if tuning.switches & RESTARTS else MAX_NODES
        next_check = tuning.free_redeals_after if self._may_free_redeals() else MAX_NODES
        while True:
            status = self._advance(
                space, min(next_level, next_restart, next_check, next_exploration, self.pause_at)
            )
            if status in (EXHAUSTED, OUT_OF_MEMORY):
                self.meter.ran_out = None if status == EXHAUSTED else "memory"
            if status != PAUSED:
                return
            if space.nodes >= next_check:
                next_check = MAX_NODES
                if self._is_lost_with_free_redeals():
                    self._fired |= FREE_REDEALS
                    return
            while space.nodes >= next_level:
                level += 1
                space.relax(level)
                next_level *= tuning.relax_growth if level < self.top_level else MAX_NODES
            # Once the table has been emptied, a restart could lose the same work for ever.
            if space.has_forgotten:
                next_restart = MAX_NODES
            elif space.nodes >= next_restart:
                space.restart()
                self._fired |= RESTARTS
                next_restart += tuning.restart_after + space.nodes // _RESTART_DIVISOR
            if space.nodes >= next_exploration:
                next_exploration += next_exploration // 4 + 1
                if not self._explore(space.nodes, spare):
                    return
            if space.nodes >= self.pause_at:
                yield

    def _may_free_redeals(self) -> bool:
        """Only with every stock card at hand is that game cheaper than the real one."""
        if self.packed.endless or not (self.to_win and self.tuning.switches & FREE_REDEALS):
            return False
        return replace(self.rules, redeals="unlimited").stock_at_will

    def _is_lost_with_free_redeals(self) -> bool:
        nodes = min(self.meter.allowance(), _FREE_REDEALS_NODES)
        if not nodes:
            return False
        meter = Meter(Budget.of(nodes, None, self.meter.budget.memory))
        rules = replace(self.rules, redeals="unlimited")
        easier = Driver(self.position, rules, meter, self.tuning, self.memory)
        next(easier.search(to_win=True, keep_best=False), None)
        self.meter.spend(meter.nodes, self.tuning.slice_nodes)
        return easier.score < 52 and not meter.ran_out

    def _may_explore(self) -> bool:
        """Where relaxations keep part of the stock, they do the best-first search's work better."""
        is_needed = self.top_level < 2 or self.packed.real_columns
        return is_needed and not self.is_hurried and self.tuning.switches & BEST_FIRST != 0

    def _explore(self, exact_nodes: int, memory: int) -> bool:
        """Let the best-first search catch up with its share of the nodes. False ends the search."""
        nodes = _best_first_share(self.rules, exact_nodes)
        while self.explored < nodes and self.fresh_starts < _MOST_FRESH_STARTS:
            self.frontier = self.frontier or Frontier(self.packed, memory, self.fresh_starts)
            before, score = self.frontier.nodes, self.score
            status = self._advance(self.frontier, before + nodes - self.explored)
            self.explored += self.frontier.nodes - before
            self._fired |= BEST_FIRST * (self.score > score)
            if self.score == 52 or self.meter.ran_out:
                return False
            if status != PAUSED:
                self.frontier = None
                self.fresh_starts += 1 if status == OUT_OF_MEMORY else _MOST_FRESH_STARTS
        return True

    def _advance(self, space: Workspace | Frontier, nodes: int) -> int:
        """Search until the workspace has so many nodes, which gives PAUSED, or cannot go on."""
        meter = self.meter
        slice_nodes = max(self.tuning.slice_nodes // self.packed.passes_open**2, 1)
        while self.score < 52:
            before, allowed = space.nodes, meter.allowance()
            status = space.advance(
                min(allowed, slice_nodes, nodes - before),
                goal=52 if self.to_win else self.score + 1,
                incumbent=self.score if self.keep_best else 51,
            )
            meter.spend(space.nodes - before, slice_nodes)
            if status == FOUND:
                self.line, self.score = space.line(), space.score()
            elif status != PAUSED or space.nodes >= nodes:
                return status
            elif not allowed:
                break
        return _STOPPED


def _best_first_share(rules: Rules, exact_nodes: int) -> int:
    """A hard loss must not pay much for the best-first search, so its nodes grow more slowly."""
    # Building by any suit has so many positions that few hard deals are decided without it.
    if rules.build == "any":
        return exact_nodes
    # Square roots are rounded alike on every machine, which other powers are not.
    root = math.sqrt(exact_nodes)
    return int(3.5 * root * math.sqrt(root))


def _is_hurried(position: Position, rules: Rules, tuning: Tuning) -> bool:
    """With few passes left and a draw above 1, reachability alone cuts more for its cost."""
    if rules.redeals == "unlimited" or rules.from_foundations or rules.build != "alternate":
        return False
    return rules.draw > 1 and rules.redeals - position.redeals_used < tuning.relax_from_redeals


def _top_level(position: Position, rules: Rules, packed: Packed, tuning: Tuning) -> int:
    """How many relaxations are sound under these rules, and worth their cost."""
    if rules.build != "alternate" or not tuning.switches & RELAXATION:
        return 0
    if rules.draw > 1 and rules.redeal_order == "kept":
        # A game with less than a step of cards at hand is no cheaper than the real one.
        stock_size = len(position.stock) + len(position.waste)
        return max(1, min(stock_size // tuning.prefix_step, REAL - 1))
    # With a draw of 1 and limited redeals, games are lost for lack of time, which it cannot see.
    return int(packed.at_will or rules.draw > 1)
