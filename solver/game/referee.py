"""The referee, who knows the rules and no shortcut. No win is shown until it has replayed it."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from solver.errors import IllegalMoveError
from solver.game.cards import DECK, SUIT_NAMES, Card
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules

_MASK = 2**64 - 1
_BLOCK = 24  # redeals whose keys are made together


def mix(state: Any) -> Any:
    """The first output of SplitMix64 (Steele, Lea and Flood) from a state, or an array of them."""
    value = (state + 0x9E3779B97F4A7C15) & _MASK
    value = ((value ^ (value >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    value = ((value ^ (value >> 27)) * 0x94D049BB133111EB) & _MASK
    return value ^ (value >> 31)


def shuffled(cards: Iterable[Card], shuffle_seed: int, redeal: int) -> list[Card]:
    """The cards in the order that redeal number `redeal` (from 1) gives, first drawn first.

    Each card has its own sort key, so playing one more card never reorders the others.
    """
    return sorted(cards, key=sort_keys(shuffle_seed, redeal).__getitem__)


def sort_keys(shuffle_seed: int, redeal: int) -> Sequence[int]:
    """By card."""
    block, row = divmod(redeal, _BLOCK)
    return keys_of_block(shuffle_seed, block)[64 * row : 64 * row + 52]


@functools.lru_cache(maxsize=256)
def keys_of_block(shuffle_seed: int, block: int) -> memoryview:
    """The keys of many redeals, which numpy mixes sooner than Python does those of one."""
    import numpy as np

    start = np.uint64((mix(shuffle_seed) + 64 * _BLOCK * block) & _MASK)
    return memoryview(mix(start + np.arange(64 * _BLOCK, dtype=np.uint64)))


class Game:
    """A position that changes as moves are played on it. Piles have their top card last."""

    def __init__(self, position: Position, rules: Rules) -> None:
        self.rules = rules
        self.base = position.base
        self.foundations = list(position.foundations)
        self.columns = [list(column) for column in position.columns]
        self.reserve = list(position.reserve)
        self.stock = list(position.stock)
        self.waste = list(position.waste)
        self.redeals_used = position.redeals_used
        self.shuffle_seed = position.shuffle_seed

    def copy(self) -> "Game":
        return Game(self.position(), self.rules)

    def position(self) -> Position:
        return Position(
            base=self.base,
            foundations=tuple(self.foundations),
            columns=tuple(map(tuple, self.columns)),
            reserve=tuple(self.reserve),
            stock=tuple(self.stock),
            waste=tuple(self.waste),
            redeals_used=self.redeals_used,
            shuffle_seed=self.shuffle_seed,
        )

    @property
    def draw_size(self) -> int:
        """How many cards a draw turns in this pass."""
        return self.rules.draw_after(self.redeals_used)

    def legal_moves(self) -> list[Move]:
        cards = self.reserve[-1:] + self.waste[-1:]
        if self.rules.open_stock:
            cards += self.stock[-1:]
        cards += [card for column in self.columns for card in column]
        # Most moves fail on rank alone. Only the others are put to `why_illegal`.
        moves = [
            Move("foundation", card)
            for card in cards
            if card >> 2 == (self.base + self.foundations[card & 3]) % 13
        ]
        if self.rules.from_foundations:
            cards += [self._foundation_top(suit) for suit in range(4) if self.foundations[suit]]
        takers: list[tuple[int, ...]] = [()] * 13
        for number, column in enumerate(self.columns, 1):
            for rank in [((column[-1] >> 2) - 1) % 13] if column else range(13):
                takers[rank] += (number,)
        moves += [Move("column", card, number) for card in cards for number in takers[card >> 2]]
        return [move for move in (*moves, DRAW, REDEAL) if self.why_illegal(move) is None]

    def why_illegal(self, move: Move) -> str | None:
        """Why the move is illegal, or None if it is legal."""
        if move.kind == "draw":
            return None if self.stock else "the stock is empty"
        if move.kind == "redeal":
            return self._why_cannot_redeal(move)
        if move.card is None:
            return "the move names no card"
        return self._why_cannot_move(move, move.card, self.source(move.card))

    def play(self, move: Move) -> None:
        """Make the move, or raise IllegalMoveError and change nothing."""
        kind, card, column, order = move
        if kind == "draw":
            self.draw()
            return
        if card is None or kind == "redeal":
            if reason := self.why_illegal(move):
                raise IllegalMoveError(str(move), reason)
            self._redeal(order)
            return
        source = self.source(card)
        if (reason := self._why_cannot_move(move, card, source)) or source is None:
            raise IllegalMoveError(str(move), str(reason))
        if kind == "foundation" or column is None:
            source.pop()
            self.foundations[card & 3] += 1
        else:
            if self.rules.from_foundations and self.is_up(card):
                self.foundations[card & 3] -= 1
            depth = source.index(card)
            self.columns[column - 1] += source[depth:]
            del source[depth:]

    def draw(self, times: int = 1) -> None:
        """So many draws, or IllegalMoveError if the stock is empty before the last."""
        size = self.draw_size
        count = times * size
        if len(self.stock) <= count - size:
            raise IllegalMoveError(str(DRAW), "the stock is empty")
        self.waste += self.stock[: -count - 1 : -1]
        del self.stock[-count:]

    def source(self, card: Card) -> list[Card] | None:
        """The pile that the card could be played from, or None if it is out of reach.

        A foundation is only a count, so a card that may come back gets a pile of its own.
        """
        if self.waste and self.waste[-1] == card:
            return self.waste
        if self.stock and self.stock[-1] == card and self.rules.open_stock:
            return self.stock
        if self.reserve and self.reserve[-1] == card:
            return self.reserve
        for column in self.columns:
            if card in column:
                return column
        may_return = self.rules.from_foundations and self.is_up(card)
        return [card] if may_return and not self._why_cannot_return(card) else None

    def is_up(self, card: Card) -> bool:
        return ((card >> 2) - self.base) % 13 < self.foundations[card & 3]

    def _foundation_top(self, suit: int) -> Card:
        return DECK[(self.base + self.foundations[suit] - 1) % 13 * 4 + suit]

    def _why_cannot_return(self, card: Card) -> str | None:
        if not self.rules.from_foundations:
            return f"{card} is already on its foundation"
        if card.rank == self.base:
            return f"{card} is a base card, and those stay on their foundations"
        if card != (top := self._foundation_top(card.suit)):
            return f"{card} is under {top} on its foundation"
        return "the game is already won" if sum(self.foundations) == 52 else None

    def _redeal(self, order: Sequence[Card] | None) -> None:
        self.redeals_used += 1
        if order is None:
            order = self.waste
            if self.rules.redeal_order == "shuffled":
                order = shuffled(order, self.shuffle_seed, self.redeals_used)
        self.stock = [*reversed(order)]
        self.waste = []

    def _why_cannot_redeal(self, move: Move) -> str | None:
        limit = self.rules.redeals
        if self.stock:
            return "the stock is not empty yet"
        if not self.waste:
            return "the waste is empty"
        if limit != "unlimited" and self.redeals_used >= limit:
            return f"no redeal is left; these rules allow {limit}"
        if move.order is None:
            return None
        if missing := [card for card in self.waste if card not in move.order]:
            return f"the order leaves out {missing[0]}, which is in the waste"
        if extra := [card for card in move.order if card not in self.waste]:
            return f"the order has {extra[0]}, which is not in the waste"
        if twice := [card for card in move.order if move.order.count(card) > 1]:
            return f"the order has {twice[0]} twice"
        if self.rules.redeal_order == "kept" and list(move.order) != self.waste:
            return "these rules keep the order of the stock at a redeal"
        return None

    def _why_cannot_move(self, move: Move, card: Card, source: list[Card] | None) -> str | None:
        if source is None:
            return self._why_out_of_reach(move, card)
        if move.kind == "foundation":
            if source[-1] != card:
                return f"{card} is covered by {source[source.index(card) + 1]}"
            wanted = (self.base + self.foundations[card & 3]) % 13
            if card >> 2 != wanted:
                if self.is_up(card):
                    return self._why_out_of_reach(move, card)
                return f"the {SUIT_NAMES[card & 3]} need {DECK[wanted * 4 + card.suit]} next"
            return None
        if move.column is None or not 1 <= move.column <= len(self.columns):
            return f"there is no column {move.column}; the last is {len(self.columns)}"
        target = self.columns[move.column - 1]
        if target is source:
            return f"{card} is already in column {move.column}"
        from_column = source in self.columns
        if self.rules.runs == "top" and source[-1] != card:
            return "only a column's top card may move to another"
        if from_column and source[0] != card:
            if self.rules.runs == "whole":
                return "only a whole column may move to another"
            if self.rules.runs == "whole-or-top" and source[-1] != card:
                return "only a whole column or its top card may move to another"
        if target:
            return why_cannot_build(card, target[-1], self.base, self.rules)
        if self.rules.spaces != "free" and self.reserve and source is not self.reserve:
            return f"only the reserve's top card, {self.reserve[-1]}, may fill a space"
        if self.rules.spaces == "waste" and from_column:
            return "a space may not be filled from another column"
        return None

    def _why_out_of_reach(self, move: Move, card: Card) -> str:
        if card in self.reserve:
            return f"{card} is buried in the reserve"
        if card in self.waste:
            return f"{card} is buried in the waste"
        if card in self.stock:
            return f"{card} is still in the stock"
        reason = self._why_cannot_return(card) if move.kind == "column" else None
        return reason or f"{card} is already on its foundation"


def why_cannot_build(card: Card, parent: Card, base: int, rules: Rules) -> str | None:
    """Why `card` cannot lie on `parent` in a column, or None if it can."""
    if ((card >> 2) + 1) % 13 != parent >> 2:
        why = "columns build down by one rank"
    elif rules.build == "alternate" and not (card ^ parent) & 1:
        why = "columns alternate colours"
    elif rules.build == "suit" and (card ^ parent) & 3:
        why = "columns build in suit"
    elif parent >> 2 == base and not rules.last_on_base:
        why = "the last rank may not lie on the base rank"
    else:
        return None
    return f"{card} cannot lie on {parent}; {why}"


def legal_moves(position: Position, rules: Rules = DEFAULT_RULES) -> list[Move]:
    """Every move that the rules allow in the position."""
    return Game(position, rules).legal_moves()


def replay(position: Position, rules: Rules, moves: Iterable[Move]) -> Position:
    """The position after the moves. Raises IllegalMoveError, naming the first illegal one."""
    game = Game(position, rules)
    for number, move in enumerate(moves, 1):
        try:
            game.play(move)
        except IllegalMoveError as error:
            raise IllegalMoveError(error.move, error.reason, number) from None
    return game.position()
