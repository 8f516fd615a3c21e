"""What is seen as a vector, and moves as numbers.

A card's slot is `4 * height + suit`, where the height counts from the base rank. So slots 0 to 3
start the foundations in every deal, and nothing has to be learnt once for each base.

An observation is planes of 52 slots and then four counts, all from 0 to 1:

    up | unseen | any order | reserve | stock | waste | top | depth | column 1 | ... | counts

The actions are:

    draw | redeal | 52 slots to their foundation | 52 slots to column 1 | ...
"""

import operator
from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from solver.errors import InputError
from solver.game.cards import DECK
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules, check_rules

Observation = NDArray[np.float32]
# The only type of mask that Gymnasium's spaces sample with.
Mask = NDArray[np.int8]

_UP, _UNSEEN, _ANY_ORDER, _RESERVE, _STOCK, _WASTE, _TOP, _DEPTH, _COLUMNS = range(0, 9 * 52, 52)
_SLOTS = [[(card - 4 * base) % 52 for card in DECK] for base in range(13)]
_CARDS = [DECK[4 * base :] + DECK[: 4 * base] for base in range(13)]


class Encoding:
    """Between the game and an agent's numbers, under one rule set."""

    def __init__(self, rules: Rules) -> None:
        check_rules(rules)
        self.rules = rules
        self.actions = 2 + 52 * (1 + rules.columns)
        counts = _COLUMNS + 52 * rules.columns
        self.size = counts + 4
        self._planes = (_RESERVE, _STOCK, _WASTE, *range(_COLUMNS, counts, 52))
        self._scale = np.ones(self.size, np.float32)
        self._scale[_DEPTH:_COLUMNS] = self._scale[counts:-1] = 52
        self._scale[-1] = 1 if rules.redeals == "unlimited" else max(rules.redeals, 1)

    def observation(self, seen: PartialPosition) -> Observation:
        slots = _SLOTS[seen.base]
        cells = bytearray(self.size)
        for suit, height in enumerate(seen.foundations):
            cells[_UP + suit : _UP + 4 * height + suit : 4] = b"\1" * height
        for unseen in seen.unseen:
            cells[_UNSEEN + slots[unseen]] = 1
        for loose in seen.stock_any_order:
            cells[_ANY_ORDER + slots[loose]] = 1
        piles = (seen.reserve, seen.stock, seen.waste, *seen.columns)
        for plane, pile in zip(self._planes, piles, strict=True):
            depth = len(pile)
            for card in pile:
                depth -= 1
                if card is not None:
                    slot = slots[card]
                    cells[plane + slot] = 1
                    cells[_DEPTH + slot if depth else _TOP + slot] = depth or 1
        limit = self.rules.redeals
        redeals_left = 1 if limit == "unlimited" else limit - seen.redeals_used
        cells[-4:] = len(seen.reserve), len(seen.stock), len(seen.waste), redeals_left
        return np.frombuffer(cells, np.uint8).astype(np.float32) / self._scale

    def action(self, move: Move, base: int) -> int:
        """The number of a move, in a deal with that base rank."""
        if move.card is None:
            return int(move.kind == "redeal")
        return 2 + 52 * (move.column or 0) + _SLOTS[base][move.card]

    def move(self, action: SupportsIndex, base: int) -> Move:
        """The move with that number, legal or not."""
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.actions:
            raise InputError(
                f"an action must be a whole number from 0 to {self.actions - 1}, not {action!r}."
            )
        if number < 2:
            return REDEAL if number else DRAW
        column, slot = divmod(number - 2, 52)
        card = _CARDS[base][slot]
        return Move("column", card, column) if column else Move("foundation", card)

    def mask(self, moves: Iterable[Move], base: int) -> Mask:
        """1 for the action of each of the moves."""
        mask = np.zeros(self.actions, np.int8)
        for move in moves:
            mask[self.action(move, base)] = 1
        return mask
