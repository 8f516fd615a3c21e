"""The exact search on a quest: depth first, with relaxations and restarts at set node counts."""

from solver.budget import MAX_NODES
from solver.engine.board.packing import Packed
from solver.engine.outcomes import PAUSE, Outcome
from solver.engine.quest import Quest
from solver.engine.search import slices
from solver.engine.search.depth_first import REAL
from solver.engine.search.workspace import Workspace
from solver.engine.switches import BEST_FIRST, RELAXATION, RESTARTS
from solver.engine.tuning import Tuning
from solver.game.position import Position
from solver.game.rules import Rules

# Each run between restarts is longer than the first by this share of all the nodes so far.
_RESTART_DIVISOR = 20
_BEST_FIRST_MEMORY_DIVISOR = 8


class ExactSearch:
    """It leaves `spare_memory` to the best-first search, and none where that would not pay."""

    def __init__(self, quest: Quest, packed: Packed, memory: int) -> None:
        position, rules, tuning = quest.position, quest.rules, quest.tuning
        self.quest = quest
        is_hurried = _is_hurried(position, rules, tuning)
        self.top_level = 0 if is_hurried else _top_level(position, rules, packed, tuning)
        # Where relaxations keep part of the stock, they do the best-first search's work better.
        wants_help = not is_hurried and (self.top_level < 2 or packed.real_columns)
        has_help = wants_help and packed.switches & BEST_FIRST
        self.spare_memory = memory // _BEST_FIRST_MEMORY_DIVISOR if has_help else 0
        # A table of this size cannot fill before the nodes run out.
        most_slots = 3 * (quest.meter.budget.max_nodes or MAX_NODES) + 64
        self.space = Workspace(packed, memory - self.spare_memory, most_slots, tuning)
        self.level, self.next_level = 0, tuning.relax_after if self.top_level else MAX_NODES
        self.next_restart = tuning.restart_after if packed.switches & RESTARTS else MAX_NODES

    def take_turn(self, searched: int) -> Outcome:
        """Go on until so many nodes have been searched in all."""
        space, tuning = self.space, self.quest.tuning
        while True:
            stop = min(self.next_level, self.next_restart, searched)
            if (outcome := slices.advance(space, self.quest, stop)) is not PAUSE:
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
                self.quest.reserve_can_empty |= space.has_emptied_reserve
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
