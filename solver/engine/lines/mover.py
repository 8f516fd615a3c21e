"""Makes the moves that an engine's line leaves to be worked out, each checked by the referee."""

from solver.engine.lines.tidy import tidy
from solver.game.cards import DECK, Card
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game, objection_to_building
from solver.game.rules import MAX_COLUMNS, Rules

_RAISES = [Move("foundation", card) for card in DECK]
_PLACINGS = [[Move("column", card, index + 1) for index in range(MAX_COLUMNS)] for card in DECK]
# Only a fault comes near this: each shuffle shows a card with a chance of at least 1 in 51.
_MOST_PASSES = 10_000


class NoPlaceError(Exception):
    """The line counts on a parent or a space that real columns do not offer."""


class Mover:
    """Columns go by their index. A stock card waits until `redeals_due` redeals have been made."""

    def __init__(self, position: Position, rules: Rules) -> None:
        self.position, self.rules = position, rules
        self.game = Game(position, rules)
        self.columns = self.game.columns
        self.redeals_due = 0
        self.moves: list[Move] = []
        self._sources: dict[int, int] = {}  # by a move's index, the column it leaves, from 1

    def tidied(self, may_idle: bool = False) -> list[Move]:
        return tidy(self.position, self.rules, self.moves, self._sources, may_idle)

    def joins_are_final(self) -> bool:
        """False once a space takes any run, so that a join can be undone."""
        spaces = self.rules.spaces
        return spaces == "waste" or (spaces == "any" and bool(self.game.reserve))

    def raise_card(self, card: Card) -> None:
        for column in self.columns:
            if card in column:
                if column[-1] != card:
                    self.join(column[column.index(card) + 1])
                break
        self.play(card, None)

    def join(self, card: Card) -> None:
        """Onto a parent or, where that can be undone, failing that to a space."""
        if not self._try_to_join(card):
            if self.joins_are_final():
                raise NoPlaceError
            self.fill_space(card)

    def fill_space(self, card: Card) -> None:
        """Where joins can be undone, a head makes way if need be."""
        if all(self.columns) and (
            self.joins_are_final() or not any(self._try_to_join(run[0]) for run in self.columns)
        ):
            raise NoPlaceError
        self.play(card, self.columns.index([]))

    def fits(self, card: Card, parent: Card) -> bool:
        is_next = ((card >> 2) + 1) % 13 == parent >> 2
        return is_next and not objection_to_building(card, parent, self.game.base, self.rules)

    def parent_for(self, card: Card) -> int | None:
        """Another column whose top card can take this one."""
        for index, column in enumerate(self.columns):
            if column and self.fits(card, column[-1]) and card not in column:
                return index
        return None

    def play(self, card: Card, target: int | None) -> None:
        """Move the card to a column or else up, after any draws that it needs."""
        for number, column in enumerate(self.columns, 1):
            if card in column:
                self._sources[len(self.moves)] = number
                break
        else:
            if card in self.game.stock or card in self.game.waste:
                self._turn_up(card)
        move = _RAISES[card] if target is None else _PLACINGS[card][target]
        self.game.play(move)
        self.moves.append(move)

    def _try_to_join(self, card: Card) -> bool:
        target = self.parent_for(card)
        if target is None and (target := self._split_ring(card)) is None:
            return False
        self.play(card, target)
        return True

    def _split_ring(self, card: Card) -> int | None:
        """A run that ends in its own parent holds every kind, so its end fits another column."""
        for column in self.columns:
            if card in column and self.fits(card, column[-1]):
                for other in column[column.index(card) + 1 :]:
                    if (target := self.parent_for(other)) is not None:
                        self.play(other, target)
                        return target
        return None

    def _turn_up(self, card: Card) -> None:
        game = self.game
        for _ in range(_MOST_PASSES):
            if game.redeals_used >= self.redeals_due:
                if card in game.stock:
                    self._draw(len(game.stock) - game.stock.index(card) - self.rules.open_stock)
                if game.source(card):
                    return
            self._draw(len(game.stock))
            game.play(REDEAL)
            self.moves.append(REDEAL)

    def _draw(self, cards: int) -> None:
        if draws := -(-cards // self.rules.draw):
            self.game.draw(draws)
            self.moves += [DRAW] * draws
