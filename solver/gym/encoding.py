"""What is seen as a vector, and moves as numbers.

A card's slot is `4 * height + suit`, where the height counts from the base rank. So slots 0 to 3
start the foundations in every deal, and nothing has to be learnt once for each base.

An observation is planes of 52 slots and then four counts, all from 0 to 1:

    up | unseen | any order | reserve | stock | waste | column 1 | ... | top | depth | counts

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
from solver.game.rules import MAX_COLUMNS, Rules, check_rules

Observation = NDArray[np.float32]
# The only type of mask that Gymnasium's spaces sample with.
Mask = NDArray[np.int8]

# An unknown card gets a slot beyond the planes.
_SLOTS = [{None: 52} | {card: (card - 4 * base) % 52 for card in DECK} for base in range(13)]
_CARDS = [DECK[4 * base :] + DECK[: 4 * base] for base in range(13)]
# A loop over the cards would be a third of a step's time, so `bytes.translate` does the looking up.
_PLACES = [bytes([place]) for place in range(1, 6 + MAX_COLUMNS)]
_COUNTDOWNS = [bytes(range(size, 0, -1)) for size in range(53)]
_EQUALS = [bytes(value == wanted for value in range(256)) for wanted in range(6 + MAX_COLUMNS)]
_LESS_ONE = bytes([0, *range(255)])
_EVERY_SLOT, _ZEROS = bytes(range(52)), bytes(52)


class Encoding:
    """Between the game and an agent's numbers, under one rule set."""

    def __init__(self, rules: Rules) -> None:
        check_rules(rules)
        self.rules = rules
        self.actions = 2 + 52 * (1 + rules.columns)
        self.size = 52 * (8 + rules.columns) + 4
        self._is_in_place = _EQUALS[: 6 + rules.columns]
        self._scale = np.ones(self.size, np.float32)
        self._scale[-56:-1] = 52
        self._scale[-1] = 1 if rules.redeals == "unlimited" else max(rules.redeals, 1)

    def observation(self, seen: PartialPosition) -> Observation:
        loose = seen.unseen, seen.stock_any_order
        piles = seen.reserve, seen.stock, seen.waste, *seen.columns
        sizes = [*map(len, loose + piles)]
        slot_of = _SLOTS[seen.base]
        slots = bytes([slot_of[card] for pile in loose + piles for card in pile])
        # Place 0 is left for the cards that are up, and level 1 is the top of a pile.
        place = _by_slot(slots, map(operator.mul, _PLACES, sizes))
        level = _by_slot(slots[sum(sizes[:2]) :], map(_COUNTDOWNS.__getitem__, sizes[2:]))
        planes = [*map(place.translate, self._is_in_place)]
        planes += level.translate(_EQUALS[1]), level.translate(_LESS_ONE)
        limit = self.rules.redeals
        redeals_left = 1 if limit == "unlimited" else limit - seen.redeals_used
        cells = b"".join([*planes, bytes([*sizes[2:5], redeals_left])])
        return np.divide(np.frombuffer(cells, np.uint8), self._scale, dtype=np.float32)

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


def _by_slot(slots: bytes, values: Iterable[bytes]) -> bytes:
    """52 bytes: the value that goes with each of the slots, and 0 for the others."""
    return bytes.maketrans(_EVERY_SLOT + slots, _ZEROS + b"".join(values))[:52]
