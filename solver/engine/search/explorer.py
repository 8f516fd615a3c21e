"""The best-first search on a quest."""

from solver.engine.board.packing import Packed
from solver.engine.outcomes import PAUSE, Outcome, Unknown
from solver.engine.quest import Quest
from solver.engine.search import slices
from solver.engine.search.frontier import Frontier, shipped_weights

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
        nodes = self.quest.turns.explorer_nodes(searched)
        return self.advance(nodes) if nodes else PAUSE

    def advance(self, nodes: int) -> Outcome:
        """Go on until so many nodes have been explored in all."""
        weights = shipped_weights(self.quest.turns.network)
        while self.filled < _MOST_FRONTIERS:
            self.frontier = self.frontier or Frontier(
                self.packed, self.memory, weights, self.filled
            )
            outcome = slices.advance(self.frontier, self.quest, nodes - self.earlier_nodes)
            if outcome is PAUSE and not self.quest.reserve_can_empty:
                self.quest.reserve_can_empty = self.frontier.has_emptied_reserve
            if outcome != Unknown("memory"):
                return outcome
            self.earlier_nodes += self.frontier.nodes
            self.frontier = None
            self.filled += 1
        return Unknown()
