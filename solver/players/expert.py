"""The expert: it plans with a network, and plays an ending exactly where it can."""

import functools

import numpy as np

from solver.game.deals import deal
from solver.game.moves import Move
from solver.game.observation import observe
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.hidden.board import ALL_CARDS, TURN, card_moves, encode_move
from solver.hidden.endings import Expectimax, has_few_arrangements, is_stock_known, move_towards
from solver.hidden.network_files import Network, network_for
from solver.hidden.plan_search import ENOUGH, SCALES, encode_state, expand, new_tree, search
from solver.hidden.rollouts import CAPACITY, Rollouts, lead_error, successive_halving
from solver.structs import Records

MAX_CAPACITY = 300_000
# A node of expectimax takes a third as long as one of the network.
EXACT_NODES_PER_NODE = 3
# Unless the stock is at will, an exact search with more hidden cards seldom ends in time.
MAX_HIDDEN = 5


class Planner:
    """A search proposes plans, and rollouts choose between them.

    A node is one position judged by the network, in the search or in a rollout.
    """

    def __init__(
        self, rules: Rules, seed: int, effort: int, network: Network | None = None
    ) -> None:
        self.rules, self.effort, self.network = rules, effort, network or network_for(rules)
        # Unlike Generator's, this stream is the same in every release of numpy.
        self._random = np.random.RandomState([seed >> 32, seed & 0xFFFFFFFF])
        self.rollouts = Rollouts(rules, self.network)
        capacity = min(max(effort, CAPACITY), MAX_CAPACITY)
        self._tree = new_tree(rules, self.network, capacity, self.rollouts.tree.memo)
        self._steps: list[int] = []
        self.destination: Records  # where the present plan leads

    @property
    def nodes(self) -> int:
        return self.rollouts.nodes

    def choose(self, seen: PartialPosition) -> Move | None:
        """The next move, or None to stop. It must be played before the next call."""
        self._steps = self._steps or self._plan(seen)
        if not self._steps:
            return None
        move = move_towards(self._steps[0], seen, self.rules)
        if move.card is not None or self._steps[0] == TURN:
            del self._steps[0]
        return move

    def intentions(self, base: int) -> tuple[Move, ...]:
        """The card moves still to come in the present plan."""
        return card_moves(self._steps, base)

    def follow_favourite(self, state: Records) -> list[int]:
        """Move the state to the end of the plan that the network likes best. Returns its steps."""
        return self._follow(state, self._search(state)[0])

    def _plan(self, seen: PartialPosition) -> list[int]:
        """The steps up to the next card that comes into view. Each plan makes progress."""
        nodes, state = self._tree.nodes, encode_state(seen, self.rules)
        end, size = self._search(state)
        if nodes["up"][end] != ALL_CARDS and (steps := self._better_plan(seen)):
            return steps
        if size > 2 and nodes["exposed"][end]:
            seed = int(self._random.randint(2**62, dtype=np.int64))
            end = successive_halving(nodes[:size], self.rollouts, self.effort, seed)
        self.destination = state
        return self._follow(state, end)

    def _search(self, state: Records) -> tuple[int, int]:
        self._tree.nodes[0] = state[0]
        margin = self.rollouts.known_stock.margin * SCALES[self.network.goal]
        end, size = search(self._tree, max(self.effort // 8, ENOUGH), margin)
        self.rollouts.nodes += size
        return end, size

    def _follow(self, state: Records, end: int) -> list[int]:
        return [*self._tree.steps[: expand(self._tree, state, end)].tolist()]

    def _better_plan(self, seen: PartialPosition) -> list[int]:
        """Steps that are known to be best, where the search has found no win."""
        return []


class Expert(Planner):
    """A planner that plays an ending exactly, where that is within its effort."""

    _expectimax: Expectimax | None = None
    _is_lost = False

    @property
    def nodes(self) -> int:
        exact = self._expectimax.nodes if self._expectimax else 0
        return super().nodes + exact // EXACT_NODES_PER_NODE

    def _better_plan(self, seen: PartialPosition) -> list[int]:
        if self._is_lost or not _is_in_reach(seen, self.rules):
            return []
        most = EXACT_NODES_PER_NODE * self.effort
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
    return has_few_arrangements(seen, rules) if rules.stock_at_will else hidden <= MAX_HIDDEN


@functools.cache
def warm_up(rules: Rules) -> None:
    """Compile or load each kernel of the expert now, so that workers need not each do so."""
    seen, rollouts = observe(deal(0, rules), rules), Rollouts(rules, network_for(rules))
    Planner(rules, 0, 1).choose(seen)
    lead_error(rollouts.play_round(encode_state(seen, rules), 1, seed=0, first=0, layouts=1), 0, 0)
    Expectimax(rules, 1).chance(seen)
