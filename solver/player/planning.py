"""Planning: a search proposes plans, and games on guessed layouts choose between them."""

from collections import deque

import numpy as np

from solver.game.moves import DRAW, REDEAL, Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.planner.search import new_tree, search, unfold
from solver.planner.state import STATE, Records
from solver.planner.steps import TURN
from solver.player.encoding import ENOUGH, SCALES, card_move, encode_rules, encode_state
from solver.player.halving import CAPACITY, Rollouts, known_stock_schedule, successive_halving
from solver.player.networks import Network
from solver.player.observation import playable_cards

MAX_CAPACITY = 300_000
# Two for each card, and a look through the whole stock.
MAX_FORCED_STEPS = 4 * 52


class Planner:
    """A node is one position judged by the network, in the search or in a rollout."""

    def __init__(
        self,
        rules: Rules,
        seed: int,
        effort: int,
        network: Network,
        rollouts: Rollouts | None = None,
    ) -> None:
        self.rules = rules
        self.effort = effort
        self._searched = 0
        # Unlike Generator's, this stream is the same in every release of numpy.
        self._random = np.random.RandomState([seed >> 32, seed & 0xFFFFFFFF])
        self.network = network
        self._encoded = encode_rules(rules, network.goal)
        self._tree = new_tree(min(max(effort, CAPACITY), MAX_CAPACITY))
        self._rollouts = rollouts or Rollouts(rules, network)
        self._steps: deque[int] = deque()
        # Where the present plan leads.
        self.destination = np.empty(0, STATE)

    @property
    def nodes(self) -> int:
        return self._searched + self._rollouts.nodes

    def choose(self, seen: PartialPosition) -> Move | None:
        """The next move, or None to stop. It must be played before the next call."""
        if not self._steps:
            self._steps.extend(self._plan(seen))
        if not self._steps:
            return None
        turn = DRAW if seen.stock else REDEAL
        if self._steps[0] == TURN:
            self._steps.popleft()
            return turn
        move = card_move(self._steps[0], seen.base)
        in_hand = move.card in seen.stock + seen.waste + seen.stock_any_order
        if in_hand and move.card not in playable_cards(seen, self.rules):
            return turn
        self._steps.popleft()
        return move

    def intentions(self, base: int) -> list[Move]:
        """The card moves still to come in the present plan."""
        return [card_move(step, base) for step in self._steps if step != TURN]

    def follow_favourite(self, state: Records) -> list[int]:
        """Move the state to the end of the plan that the network likes best. Returns its steps."""
        return self._follow(state, self._search(state)[0])

    def _plan(self, seen: PartialPosition) -> list[int]:
        """The steps up to the next card that comes into view. Each plan makes progress."""
        nodes, state = self._tree.nodes, encode_state(seen, self.rules)
        end, size = self._search(state)
        is_won = int(nodes["up"][end]).bit_count() == 52
        if not is_won and (steps := self._better_plan(seen)):
            return steps
        if size > 2 and nodes["exposed"][end]:
            seed = int(self._random.randint(2**62, dtype=np.int64))
            end = successive_halving(nodes[:size], self._rollouts, self.effort, seed)
        self.destination = state
        return self._follow(state, end)

    def _search(self, state: Records) -> tuple[int, int]:
        self._tree.nodes[0] = state[0]
        enough = max(self.effort // 8, ENOUGH)
        margin = known_stock_schedule(self.rules).margin * SCALES[self.network.goal]
        end, size = search(self._tree, self._encoded, self.network.weights, enough, margin)
        self._searched += size
        return end, size

    def _follow(self, state: Records, end: int) -> list[int]:
        nodes, choices = self._tree.nodes, []
        while end:
            choices.append(nodes["step"][end])
            end = nodes["parent"][end]
        room = np.empty(2 * len(choices) + MAX_FORCED_STEPS, np.int16)
        count = unfold(state, self._encoded, np.array(choices[::-1], np.int16), room)
        return [int(step) for step in room[:count]]

    def _better_plan(self, seen: PartialPosition) -> list[int]:
        """Steps that are known to be best, where the search has found no win."""
        return []
