"""From the engine's moves to a person's: draws, redeals and moves between twins are put back."""

from collections.abc import Iterable

from solver.cards import Card
from solver.engine.packing import CARDS
from solver.engine.state import JOIN, SPACE, UP
from solver.game import Game
from solver.moves import DRAW, REDEAL, Move
from solver.position import Position
from solver.rules import Rules


class RingError(Exception):
    """The line needs a column to move onto itself, which only real columns rule out."""


def unfold(position: Position, rules: Rules, line: Iterable[int]) -> list[Move]:
    player = _Player(position, rules)
    cards = CARDS[position.base]
    for move in line:
        card, place = cards[move & 63], move >> 6 & 63
        player.reach(card, position.redeals_used + (move >> 18 & 127))
        if place == UP:
            player.raise_card(card)
        elif place == SPACE:
            player.fill_space(card)
        elif place == JOIN:
            player.join(card)
        else:
            player.move_onto(card, cards[place])
    return player.moves


class _Player:
    def __init__(self, position: Position, rules: Rules) -> None:
        self.game = Game(position, rules)
        self.columns = self.game.columns
        self.rules = rules
        self.moves: list[Move] = []

    def play(self, move: Move) -> None:
        self.game.play(move)
        self.moves.append(move)

    def reach(self, card: Card, redeals: int) -> None:
        """If the card is in the stock or the waste, draw until it can be played."""
        game = self.game
        if card not in game.stock and card not in game.waste:
            return
        if self.rules.redeals == "unlimited":
            redeals = 0
        while game.redeals_used < redeals or game.source(card) is None:
            self.play(DRAW if game.stock else REDEAL)

    def raise_card(self, card: Card) -> None:
        column = self.column_of(card)
        if column and column[-1] != card:
            run = column[column.index(card) + 1]
            self.join(run)
        self.play(Move("foundation", card))

    def fill_space(self, card: Card) -> None:
        if all(self.columns):
            self.make_space(card)
        self.play(Move("column", card, self.columns.index([]) + 1))

    def move_onto(self, card: Card, parent: Card) -> None:
        tops = [column[-1] if column else None for column in self.columns]
        self.play(Move("column", card, tops.index(parent) + 1))

    def join(self, card: Card) -> None:
        """Move the card onto another column or, where spaces take any run, failing that to one."""
        if not self.try_to_join(card) and not self.try_to_join_own_top(card):
            if not self.is_fluid():
                raise RingError
            self.fill_space(card)

    def try_to_join(self, card: Card) -> bool:
        for number, column in enumerate(self.columns, 1):
            if column and self.fits(card, column[-1]) and card not in column:
                self.play(Move("column", card, number))
                return True
        return False

    def try_to_join_own_top(self, card: Card) -> bool:
        """A run of 26 cards fits on its own top, once that has moved to another column."""
        column = self.column_of(card)
        if not column or not self.fits(card, column[-1]):
            return False
        above = column[column.index(card) + 1 :]
        return any(map(self.try_to_join, reversed(above))) and self.try_to_join(card)

    def make_space(self, card: Card) -> None:
        for column in self.columns:
            if self.try_to_join(column[0]) or self.try_to_join_own_top(column[0]):
                return
        raise RingError

    def is_fluid(self) -> bool:
        spaces = self.rules.spaces
        return spaces == "free" or (spaces == "any" and not self.game.reserve)

    def fits(self, card: Card, parent: Card) -> bool:
        if ((card >> 2) + 1) % 13 != parent >> 2 or not (card ^ parent) & 1:
            return False
        return self.rules.last_on_base or parent >> 2 != self.game.base

    def column_of(self, card: Card) -> list[Card] | None:
        for column in self.columns:
            if card in column:
                return column
        return None
