"""The true chance and the best move, once few arrangements of the hidden cards are left."""

import math
from collections.abc import Callable, Collection
from itertools import chain
from typing import NamedTuple

from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import playable_cards
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.game.scopes import STANDARD_RULES, LastDraw
from solver.hidden import board
from solver.hidden.board import ALL_CARDS, NO_CARD, NO_STEP, TURN, card_set, encode_setup
from solver.hidden.expectimax import FINISHED, PAUSED, TWINS_FAILED, advance, new_workspace, search
from solver.hidden.expectimax_moves import IN_HAND, MOVE_BITS, NOWHERE, Node, Switches
from solver.limits import DEFAULT_MEMORY, clock
from solver.structs import Records

EXPECTIMAX_SCOPE = STANDARD_RULES
_ENDLESS = STANDARD_RULES.but(redeals=["unlimited"])
_ONE_WAY = STANDARD_RULES.but(from_foundations=[False])
# A shortcut is on within any of its scopes. Its argument stands beside it in expectimax_moves.py.
SHORTCUTS = {
    "forced_fill": [STANDARD_RULES.but(spaces=["waste", "any"])],
    "safe_moves": [STANDARD_RULES],
    "lazy_hand": [_ENDLESS.but(draw=LastDraw(1)), _ENDLESS.but(redeal_order=["shuffled"])],
    "twins": [_ONE_WAY.but(build=["alternate"], runs=["any"])],
    "traps": [_ONE_WAY.but(spaces=["waste"]), _ONE_WAY.but(runs=["whole"])],
}

# What the hint, the game and the review each give to a proof, so that they agree.
EXACT_NODES = 3_200_000
# Enough to see that a game is over or decided, however much of it is hidden.
NODES_WITH_MANY_HIDDEN = 20_000
MAX_ARRANGEMENTS = math.factorial(8)
MAX_BYTES_PER_ENTRY = 200
NODES_PER_SLICE = 100_000


class Ending(NamedTuple):
    """`best` is None if the game is won or cannot be. `then` is as in Advice."""

    chance: float
    best: Move | None
    then: tuple[Move, ...]


def nodes_worth_trying(seen: PartialPosition, rules: Rules, most: float) -> float:
    return most if has_few_arrangements(seen, rules) else min(most, NODES_WITH_MANY_HIDDEN)


def is_stock_known(seen: PartialPosition, rules: Rules) -> bool:
    """True if no draw can bring a surprise that matters."""
    is_shuffled = rules.redeal_order == "shuffled" and seen.redeals_used != rules.redeals
    return rules.stock_at_will or not (is_shuffled or None in seen.stock)


def has_few_arrangements(seen: PartialPosition, rules: Rules) -> bool:
    """Whether a search is worth trying, by the orders that the hidden cards could come in."""
    hidden = seen.reserve.count(None)
    orders = math.perm(len(seen.unseen), hidden)
    if not rules.stock_at_will:
        hand = seen.stock + seen.waste
        orders *= math.factorial(hand.count(None))
        if rules.redeal_order == "shuffled" and seen.redeals_used != rules.redeals:
            # A game that is going well is won before most of the hand is shuffled again.
            orders *= math.factorial(len(hand) // 2)
    return orders <= MAX_ARRANGEMENTS


class Expectimax:
    """Searches under one rule set that share a table and a budget. A node is one state reached.

    Each answers None unless it was completed.
    """

    def __init__(
        self,
        rules: Rules,
        max_nodes: float,
        deadline: float = math.inf,
        progress: Callable[[int], None] | None = None,
        memory: int = DEFAULT_MEMORY,
        without: Collection[str] = (),
    ) -> None:
        EXPECTIMAX_SCOPE.check(rules, "expectimax")
        self.rules = rules
        self.max_nodes = max_nodes
        self.nodes = 0
        self._capacity = int(min(max_nodes, memory // MAX_BYTES_PER_ENTRY, 2**30))
        self.deadline = deadline
        self._progress = progress
        self._start_afresh(proved_shortcuts(rules).difference(without))

    def chance(self, seen: PartialPosition, move: Move | None = None) -> float | None:
        """The chance under best play, after the move if one is given and before its surprise."""
        state = _encode_node(seen, self.rules)
        if move:
            advance(state, self._work.rules, board.encode_move(move, seen.base))
        state["placed"] = NO_CARD
        self._settle(state, NO_STEP)
        return self._search(state, 0.0)

    def ending(self, seen: PartialPosition) -> Ending | None:
        """None too if a card in view has not been named, since the best move may depend on it.

        Taking `best` again and again makes progress.
        """
        state = _encode_node(seen, self.rules)
        steps, where = self._settle(state, NO_STEP)
        if where not in (NOWHERE, IN_HAND) and not steps:
            return None
        if (chance := self._search(state, 0.0)) is None:
            return None
        # `then` takes each card when it first shows, which may not suit a pass with another draw.
        draw_changes = self._work.rules["draw_changes"][0, state["redeals"][0]]
        while chance and not where and state["up"][0] != ALL_CARDS:
            step = int(self._work.frames["best_step"][0])
            if draw_changes and step == TURN and state["turned"][0] == state["hand_size"][0]:
                steps.append(TURN)
                break
            forced, where = self._settle(state, step)
            steps += [step, *forced]
            # The table has these answers, as a rule. If not, the plan is just shorter.
            if where or self._search(state, chance * (1 - 1e-6)) is None:
                break
        if where == IN_HAND and not steps:
            steps.append(TURN)
        if not (chance and steps):
            return Ending(chance=chance, best=None, then=())
        steps = [step % (1 << MOVE_BITS) for step in steps]
        best = move_towards(steps[0], seen, self.rules)
        then = board.card_moves(steps if best.card is None else steps[1:], seen.base)
        return Ending(chance=chance, best=best, then=then)

    def _start_afresh(self, shortcuts: frozenset[str]) -> None:
        self._shortcuts = shortcuts
        switches = dict.fromkeys(shortcuts, True) | {"hand_is_set": self.rules.stock_at_will}
        self._work = new_workspace(encode_setup(self.rules, Switches, **switches), self._capacity)

    def _settle(self, state: Records, step: int) -> tuple[list[int], int]:
        """Take the step and those that it forces. Returns the latter, and what is then in view."""
        steps: list[int] = []
        while True:
            step, where = advance(state, self._work.rules, step)
            if step == NO_STEP:
                return steps, where
            steps.append(int(step))

    def _search(self, state: Records, bar: float) -> float | None:
        """The chance, which must not be below the bar."""
        if state["up"][0] == ALL_CARDS:
            return 1.0
        counts = self._work.counts[0]
        self._work.states[0], counts.depth = state[0], -1
        outcome = PAUSED
        while outcome == PAUSED:
            if self.nodes >= self.max_nodes or clock() >= self.deadline:
                return None
            counts.nodes = 0
            nodes = math.ceil(min(self.max_nodes - self.nodes, NODES_PER_SLICE))
            outcome = search(self._work, bar, nodes)
            self.nodes += int(counts.nodes)
            if self._progress:
                self._progress(self.nodes)
        if outcome == TWINS_FAILED:
            self._start_afresh(self._shortcuts - {"twins"})
            return self._search(state, bar)
        return round(float(self._work.frames["best"][0]), 12) if outcome == FINISHED else None


def proved_shortcuts(rules: Rules) -> frozenset[str]:
    return frozenset(
        name for name, scopes in SHORTCUTS.items() if any(each.holds_for(rules) for each in scopes)
    )


def move_towards(step: int, seen: PartialPosition, rules: Rules) -> Move:
    """The step's own move, or else a draw or redeal on the way to it."""
    if step != TURN:
        move = board.card_move(step, seen.base)
        out_of_play = seen.stock + seen.waste + seen.stock_any_order + seen.unseen
        if move.card not in out_of_play or move.card in playable_cards(seen, rules):
            return move
    return DRAW if seen.stock else REDEAL


def _encode_node(seen: PartialPosition, rules: Rules) -> Records:
    nodes = board.encode_board(seen, rules, Node)
    node = nodes[0]
    if rules.stock_at_will:
        node.in_hand |= node.loose
        node.hand_size = node.hidden_in_hand - len(seen.stock_any_order)
        node.loose = node.turned = 0
        if None not in seen.reserve:
            node.in_hand |= node.unseen
            node.hand_size = node.unseen = 0
    node.tableau = card_set(map(board.card_numbers(seen.base).__getitem__, chain(*seen.columns)))
    node.head_cards = card_set(node.heads.tolist())
    node.follow_up, node.placed, node.goal = NO_STEP, NO_CARD, NO_CARD
    return nodes
