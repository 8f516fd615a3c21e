"""The search engine on a task: the exact search and its best-first helper, run in slices."""

from collections.abc import Iterable

from solver.game.lines import LineBuilder
from solver.game.position import Position
from solver.game.rules import Rules
from solver.limits import MAX_NODES
from solver.search.best_first import Frontier, shipped_weights
from solver.search.depth_first import EXHAUSTED, FOUND, OUT_OF_MEMORY, PAUSED, REAL, Workspace
from solver.search.state import (
    CARDS,
    JOIN,
    SPACE,
    UP,
    Packed,
    card_of,
    pass_of,
    place_of,
    stock_position_of,
)
from solver.search.switches import BEST_FIRST, RELAXATION, RESTARTS
from solver.task import PAUSE, Lost, Outcome, Reached, SearchTask, Tuning, Unknown

# From the search's moves to a person's: draws, redeals and moves between twins are put back.


def expand(position: Position, rules: Rules, line: Iterable[int], by_pass: bool) -> LineBuilder:
    """Play the line. With `by_pass`, a stock card waits for the pass its move names.

    Raises NoPlaceError if the only column must move onto itself, which only real columns rule out.
    """
    builder, cards = LineBuilder(position, rules), CARDS[position.base]
    for move in line:
        card, place = cards[card_of(move)], place_of(move)
        if by_pass:
            builder.redeals_due = position.redeals_used + pass_of(stock_position_of(move))
        if place == UP:
            builder.raise_card(card)
        elif place == SPACE:
            builder.fill_space(card)
        elif place == JOIN:
            builder.join(card)
        else:
            builder.place(card, [cards[place] in column for column in builder.columns].index(True))
    return builder


# Runs either search in slices against a budget. The size of a slice changes no result.


def run_slices(space: Workspace | Frontier, task: SearchTask, until_nodes: int) -> Outcome:
    """Search until there is an answer, or the space has so many nodes."""
    meter, line, score = task.meter, None, task.score
    slice_nodes = max(task.tuning.slice_nodes // space.packed.passes_open**2, 1)
    while score < 52:
        before, allowed = space.nodes, meter.nodes_left()
        status = space.advance(
            min(allowed, slice_nodes, until_nodes - before),
            goal=52 if task.to_win else score + 1,
            incumbent=score if task.keep_best else 51,
        )
        meter.spend(space.nodes - before, slice_nodes)
        if status == FOUND:
            line, score = space.line(), space.score()
        elif status != PAUSED or space.nodes >= until_nodes or not allowed:
            break
    # Only the last line is worth unfolding. The next call gives the status that followed it.
    if line is not None:
        builder = expand(task.position, task.rules, line, not space.packed.endless)
        moves, end = builder.finish(tidied=task.tuning.simplify)
        if end.score != score:
            raise AssertionError("the referee does not confirm the search's line")
        return Reached(moves, score, "search")
    # The best-first search may find a line, and never proves a loss.
    if status == EXHAUSTED and isinstance(space, Workspace):
        return Lost("exhausted")
    if status == PAUSED:
        return PAUSE if space.nodes >= until_nodes else Unknown(meter.limit_reached)
    return Unknown("memory" if status == OUT_OF_MEMORY else None)


# The exact search on a quest: depth first, with relaxations and restarts at set node counts.

# Each run between restarts is longer than the first by this share of all the nodes so far.
_RESTART_DIVISOR = 20
_BEST_FIRST_MEMORY_DIVISOR = 8


class DepthFirst:
    """It leaves `spare_memory` to the best-first search, and none where that would not pay."""

    def __init__(self, task: SearchTask, packed: Packed, memory: int) -> None:
        position, rules, tuning = task.position, task.rules, task.tuning
        self.task = task
        is_hurried = _is_hurried(position, rules, tuning)
        self.top_level = 0 if is_hurried else _top_level(position, rules, packed, tuning)
        # Where relaxations keep part of the stock, they do the best-first search's work better.
        wants_help = not is_hurried and (self.top_level < 2 or packed.real_columns)
        has_help = wants_help and packed.switches & BEST_FIRST
        self.spare_memory = memory // _BEST_FIRST_MEMORY_DIVISOR if has_help else 0
        # A table of this size cannot fill before the nodes run out.
        max_slots = 3 * (task.meter.budget.max_nodes or MAX_NODES) + 64
        self.space = Workspace(packed, memory - self.spare_memory, max_slots, tuning)
        self.level, self.next_level = 0, tuning.relax_after if self.top_level else MAX_NODES
        self.next_restart = tuning.restart_after if packed.switches & RESTARTS else MAX_NODES

    def run_slice(self, searched: int) -> Outcome:
        """Go on until so many nodes have been searched in all."""
        space, tuning = self.space, self.task.tuning
        while True:
            stop = min(self.next_level, self.next_restart, searched)
            if (outcome := run_slices(space, self.task, stop)) is not PAUSE:
                return outcome
            while space.nodes >= self.next_level:
                self.level += 1
                space.relax(self.level)
                self.next_level *= tuning.relax_growth if self.level < self.top_level else MAX_NODES
            # Once the table has been emptied, a restart could lose the same work for ever.
            if space.has_forgotten:
                self.next_restart = MAX_NODES
            elif space.nodes >= self.next_restart:
                space.restart()
                self.next_restart += tuning.restart_after + space.nodes // _RESTART_DIVISOR
            if space.nodes >= searched:
                self.task.reserve_can_empty |= space.has_emptied_reserve
                return PAUSE


def _is_hurried(position: Position, rules: Rules, tuning: Tuning) -> bool:
    """With few passes left and a draw above 1, reachability alone cuts more for its cost."""
    if rules.redeals == "unlimited" or rules.from_foundations or rules.build != "alternate":
        return False
    return rules.draw > 1 and rules.redeals - position.redeals_used < tuning.relax_from_redeals


def _top_level(position: Position, rules: Rules, packed: Packed, tuning: Tuning) -> int:
    """How many relaxations are sound under these rules, and worth their cost."""
    if not packed.switches & RELAXATION:
        return 0
    if rules.draw > 1 and rules.redeal_order == "kept":
        # A game with less than a step of cards at will is no cheaper than the real one.
        stock_size = len(position.stock) + len(position.waste)
        return max(1, min(stock_size // tuning.prefix_step, REAL - 1))
    # With a draw of 1 and limited redeals, games are lost for lack of time, which it cannot see.
    return int(packed.at_will or rules.draw > 1)


# The best-first search on a quest.

# A frontier that fills its memory makes way for a fresh one, with other noise.
_MAX_FRONTIERS = 60


class BestFirst:
    def __init__(self, task: SearchTask, packed: Packed, memory: int) -> None:
        self.task, self.packed, self.memory = task, packed, memory
        self.frontier: Frontier | None = None
        self.filled = 0
        self.earlier_nodes = 0  # of the frontiers that have filled

    def run_slice(self, searched: int) -> Outcome:
        """Catch up with an exact search that has used so many nodes."""
        nodes = self.task.turns.explorer_nodes(searched)
        return self.advance(nodes) if nodes else PAUSE

    def advance(self, nodes: int) -> Outcome:
        """Go on until so many nodes have been explored in all."""
        weights = shipped_weights(self.task.turns.network)
        while self.filled < _MAX_FRONTIERS:
            self.frontier = self.frontier or Frontier(
                self.packed, self.memory, weights, self.filled
            )
            outcome = run_slices(self.frontier, self.task, nodes - self.earlier_nodes)
            if outcome is PAUSE and not self.task.reserve_can_empty:
                self.task.reserve_can_empty = self.frontier.has_emptied_reserve
            if outcome != Unknown("memory"):
                return outcome
            self.earlier_nodes += self.frontier.nodes
            self.frontier = None
            self.filled += 1
        return Unknown()
