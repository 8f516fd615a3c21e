"""The expert: a planner that plays an ending exactly, where that is within its effort."""

import functools

from solver.game.deals import deal
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.planner.rollouts import take_lone_step
from solver.planner.steps import TURN
from solver.player.encoding import encode_move, encode_rules, encode_state
from solver.player.endings import Expectimax, has_few_arrangements, is_stock_known, load_kernels
from solver.player.halving import Rollouts
from solver.player.networks import Network, network_for
from solver.player.observation import observe
from solver.player.planning import Planner

# A node of expectimax takes a third as long as one of the network.
EXACT_NODES_A_NODE = 3
# Unless the stock is at will, a search with more hidden cards than this seldom ends in time.
MOST_HIDDEN = 5


class Expert(Planner):
    def __init__(
        self, rules: Rules, seed: int, effort: int, network: Network | None = None
    ) -> None:
        super().__init__(rules, seed, effort, network or network_for(rules))
        self._expectimax: Expectimax | None = None
        self._is_lost = False

    @property
    def nodes(self) -> int:
        exact = self._expectimax.nodes if self._expectimax else 0
        return super().nodes + exact // EXACT_NODES_A_NODE

    def _better_plan(self, seen: PartialPosition) -> list[int]:
        if self._is_lost or not _is_in_reach(seen, self.rules):
            return []
        most = EXACT_NODES_A_NODE * self.effort
        # One table serves the whole game, so that an ending is searched about once.
        search = self._expectimax = self._expectimax or Expectimax(self.rules, 4 * most)
        search.max_nodes = search.nodes + most
        if not (ending := search.ending(seen)):
            return []
        self._is_lost = not ending.chance
        if not ending.best or (self.network.goal == "score" and ending.chance < 1):
            return []
        moves = [move for move in (ending.best, *ending.then) if move.card is not None]
        return [encode_move(move, seen.base) for move in moves] or [TURN]


def _is_in_reach(seen: PartialPosition, rules: Rules) -> bool:
    hidden = seen.reserve.count(None)
    if len(seen.unseen) > hidden or not is_stock_known(seen, rules):
        return False
    return has_few_arrangements(seen, rules) if rules.stock_at_will else hidden <= MOST_HIDDEN


@functools.cache
def warm_up(rules: Rules) -> None:
    """Call each kernel of the planner and of the endings once, and read the weights."""
    seen, network = observe(deal(0, rules), rules), network_for(rules)
    Planner(rules, 0, 1, network).choose(seen)
    state = encode_state(seen, rules)
    take_lone_step(state, encode_rules(rules), TURN)
    Rollouts(rules, network).play_round(state, beats=1, seed=0, first=0, layouts=1)
    load_kernels()
