"""The best-first search on a quest."""

import math

from solver.engine.board.packing import Packed
from solver.engine.outcomes import PAUSE, Outcome, Unknown
from solver.engine.quest import Quest
from solver.engine.search import slices
from solver.engine.search.frontier import Frontier
from solver.game.rules import Rules

# A frontier that fills its memory makes way for a fresh one, with other noise.
_MOST_FRONTIERS = 60


class Explorer:
    def __init__(self, quest: Quest, packed: Packed, memory: int) -> None:
        self.quest, self.packed, self.memory = quest, packed, memory
        self.frontier: Frontier | None = None
        self.filled = 0
        self.earlier_nodes = 0  # of the frontiers that have filled

    def take_turn(self, searched: int) -> Outcome:
        """Catch up with an exact search that has used so many nodes."""
        if searched < self.quest.tuning.explore_after:
            return PAUSE
        nodes = _share(self.quest.rules, searched)
        while self.filled < _MOST_FRONTIERS:
            self.frontier = self.frontier or Frontier(self.packed, self.memory, self.filled)
            outcome = slices.advance(self.frontier, self.quest, nodes - self.earlier_nodes)
            if outcome != Unknown("memory"):
                return outcome
            self.earlier_nodes += self.frontier.nodes
            self.frontier = None
            self.filled += 1
        return Unknown()


def _share(rules: Rules, searched: int) -> int:
    """A hard loss must not pay much for the best-first search, so its nodes grow more slowly."""
    # Building by any suit has so many positions that few hard deals are decided without it.
    if rules.build == "any":
        return searched
    # Square roots are rounded alike on every machine, which other powers are not.
    root = math.sqrt(searched)
    return int(3.5 * root * math.sqrt(root))
