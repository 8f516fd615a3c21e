"""From the engine's moves to a person's: draws, redeals and moves between twins are put back."""

from collections.abc import Iterable

from solver.engine.board.packing import CARDS
from solver.engine.board.state import JOIN, SPACE, UP, card_of, pass_of, place_of, stock_position_of
from solver.engine.lines.tidy import tidy
from solver.game.cards import DECK, Card
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import MAX_COLUMNS, Rules

_RAISES = [Move("foundation", card) for card in DECK]
_PLACINGS = [[Move("column", card, index + 1) for index in range(MAX_COLUMNS)] for card in DECK]


class RingError(Exception):
    """The line needs the only column to move onto itself, which only real columns rule out."""


def unfold(position: Position, rules: Rules, line: Iterable[int], by_pass: bool) -> list[Move]:
    """Plain moves for the line. With `by_pass`, a stock card waits for the pass its move names."""
    player = _Player(position, rules)
    cards = CARDS[position.base]
    for move in line:
        card, place = cards[card_of(move)], place_of(move)
        player.redeals_due = (
            position.redeals_used + pass_of(stock_position_of(move)) if by_pass else 0
        )
        if place == UP:
            player.raise_card(card)
        elif place == SPACE:
            player.fill_space(card)
        elif place == JOIN:
            player.join(card)
        else:
            player.place(card, player.column_of[cards[place]])
    return tidy(position, rules, player.moves, player.sources)


class _Player:
    """Moves cards without checks, for speed: the referee replays the result."""

    def __init__(self, position: Position, rules: Rules) -> None:
        self.game = Game(position, rules)
        self.rules = rules
        self.columns = self.game.columns
        self.column_of = {card: index for index, pile in enumerate(self.columns) for card in pile}
        self.redeals_due = 0
        self.moves: list[Move] = []
        self.sources: dict[int, int] = {}  # by a move's index, the column it leaves, from 1

    def raise_card(self, card: Card) -> None:
        if card in self.column_of:
            column = self.columns[self.column_of[card]]
            if column[-1] != card:
                self.join(column[column.index(card) + 1])
        self.pick_up(card)
        self.column_of.pop(card, None)
        self.moves.append(_RAISES[card])

    def fill_space(self, card: Card) -> None:
        if all(self.columns) and not any(self.try_to_join(pile[0]) for pile in self.columns):
            raise RingError
        self.place(card, self.columns.index([]))

    def join(self, card: Card) -> None:
        """Move the card onto another column or, where spaces take any run, failing that to one."""
        if not self.try_to_join(card):
            spaces = self.rules.spaces
            if spaces == "waste" or (spaces == "any" and self.game.reserve):
                raise RingError
            self.fill_space(card)

    def try_to_join(self, card: Card) -> bool:
        rank = ((card >> 2) + 1) % 13
        if rank == self.game.base and not self.rules.last_on_base:
            return False
        own = self.column_of.get(card)
        targets = [
            index
            for index, column in enumerate(self.columns)
            if column and column[-1] >> 2 == rank and (column[-1] ^ card) & 1
        ]
        for index in targets:
            if index != own:
                self.place(card, index)
                return True
        return bool(targets) and self.try_to_join_own_top(card)

    def try_to_join_own_top(self, card: Card) -> bool:
        """A run that ends in its own parent holds every kind, so its end fits any other column."""
        column = self.columns[self.column_of[card]]
        for index, other in enumerate(self.columns):
            if other and other is not column:
                self.place(column[column.index(DECK[other[-1] ^ 2]) + 1], index)
                self.place(card, index)
                return True
        return False

    def place(self, card: Card, index: int) -> None:
        run = self.pick_up(card)
        self.columns[index] += run
        for moved in run:
            self.column_of[moved] = index
        self.moves.append(_PLACINGS[card][index])

    def pick_up(self, card: Card) -> list[Card]:
        """Take the card from its pile with those that lie on it, after any draws that it needs."""
        game = self.game
        if card in self.column_of:
            self.sources[len(self.moves)] = self.column_of[card] + 1
            column = self.columns[self.column_of[card]]
            run = column[column.index(card) :]
            del column[-len(run) :]
            return run
        if game.reserve and game.reserve[-1] == card:
            return [game.reserve.pop()]
        if self.rules.from_foundations and card not in game.stock + game.waste:
            return [card]
        while True:
            if game.redeals_used >= self.redeals_due:
                if game.waste and game.waste[-1] == card:
                    return [game.waste.pop()]
                if self.rules.open_stock and game.stock and game.stock[-1] == card:
                    return [game.stock.pop()]
            if game.stock:
                self.draw_towards(card)
            else:
                game.play(REDEAL)
                self.moves.append(REDEAL)

    def draw_towards(self, card: Card) -> None:
        """Make at once all the draws before which the card cannot show."""
        game = self.game
        cards = len(game.stock)
        if card in game.stock and game.redeals_used >= self.redeals_due:
            cards = max(cards - game.stock.index(card) - self.rules.open_stock, 1)
        draws = -(-cards // self.rules.draw)
        game.draw(draws)
        self.moves += [DRAW] * draws
