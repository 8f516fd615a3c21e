"""Makes the moves that an engine's line leaves to be worked out, each checked by the referee."""

from solver.engine.lines.tidy import tidy
from solver.game.cards import DECK, Card
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game, objection_to_building, replay
from solver.game.rules import MAX_COLUMNS, Rules

_RAISES = [Move("foundation", card) for card in DECK]
_PLACINGS = [[Move("column", card, index + 1) for index in range(MAX_COLUMNS)] for card in DECK]
# Only a fault comes near this: each shuffle shows a card with a chance of at least 1 in 51.
_MOST_PASSES = 10_000


class NoPlaceError(Exception):
    """The line counts on a parent or a space that real columns do not offer."""


class Mover:
    """Columns go by their index. A stock card waits until `redeals_due` redeals have been made.

    Nothing but the referee changes `game`, and each of `moves` is one that it has just accepted.
    """

    def __init__(self, position: Position, rules: Rules) -> None:
        self.position, self.rules = position, rules
        self.game = Game(position, rules)
        self.columns = self.game.columns
        self.redeals_due = 0
        self.moves: list[Move] = []
        self._stock_cards = {*position.stock, *position.waste}
        self._sources: dict[int, int] = {}  # by a move's index, the column it leaves, from 1

    def finish(self, *, tidied: bool, may_idle: bool = False) -> tuple[list[Move], Position]:
        """The moves, and where the referee says that they lead."""
        if tidied:
            moves = tidy(self.position, self.rules, self.moves, self._sources, may_idle)
            if moves is not self.moves:
                return moves, replay(self.position, self.rules, moves)
        return self.moves, self.game.position()

    def joins_are_final(self) -> bool:
        """False once a space takes any run, so that a join can be undone."""
        spaces = self.rules.spaces
        return spaces == "waste" or (spaces == "any" and bool(self.game.reserve))

    def raise_card(self, card: Card) -> None:
        if card not in self._stock_cards and (number := self._column_of(card)):
            column = self.columns[number - 1]
            if column[-1] != card:
                self.join(column[column.index(card) + 1])
                number = self._column_of(card)
            self._sources[len(self.moves)] = number
        self._move(_RAISES[card], card)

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
        self.place(card, self.columns.index([]))

    def fits(self, card: Card, parent: Card) -> bool:
        is_next = ((card >> 2) + 1) % 13 == parent >> 2
        return is_next and not objection_to_building(card, parent, self.game.base, self.rules)

    def parent_for(self, card: Card) -> int | None:
        """Another column whose top card can take this one."""
        rank = ((card >> 2) + 1) % 13
        for index, column in enumerate(self.columns):
            # The referee is slow to say why a card does not fit, so most are passed over first.
            may_fit = column and column[-1] >> 2 == rank and card not in column
            if may_fit and self.fits(card, column[-1]):
                return index
        return None

    def place(self, card: Card, target: int) -> None:
        if card not in self._stock_cards and (number := self._column_of(card)):
            self._sources[len(self.moves)] = number
        self._move(_PLACINGS[card][target], card)

    def _column_of(self, card: Card) -> int:
        """From 1, or 0 if it is in none."""
        for number, column in enumerate(self.columns, 1):
            if card in column:
                return number
        return 0

    def _move(self, move: Move, card: Card) -> None:
        """Make the move, after any draws that it needs."""
        game = self.game
        if card in self._stock_cards:
            self._stock_cards.remove(card)
            if game.redeals_used < self.redeals_due or not game.waste or game.waste[-1] != card:
                self._turn_up(card)
        game.play(move)
        self.moves.append(move)

    def _try_to_join(self, card: Card) -> bool:
        target = self.parent_for(card)
        if target is None and (target := self._split_ring(card)) is None:
            return False
        self.place(card, target)
        return True

    def _split_ring(self, card: Card) -> int | None:
        """A run that ends in its own parent holds every kind, so its end fits another column."""
        for column in self.columns:
            if card in column and self.fits(card, column[-1]):
                for other in column[column.index(card) + 1 :]:
                    if (target := self.parent_for(other)) is not None:
                        self.place(other, target)
                        return target
        return None

    def _turn_up(self, card: Card) -> None:
        game, moves, rules = self.game, self.moves, self.rules
        for _ in range(_MOST_PASSES):
            stock = game.stock
            is_due = game.redeals_used >= self.redeals_due and card in stock
            cards = len(stock) - (stock.index(card) + rules.open_stock if is_due else 0)
            if draws := -(-cards // rules.draw):
                game.draw(draws)
                moves += [DRAW] * draws
            if is_due and (rules.draw == 1 or game.waste[-1] == card):
                return
            if not stock:
                game.play(REDEAL)
                moves.append(REDEAL)
