"""A line of play as a sketch: only its card moves, each of which bends to fit what came before.

Draws, redeals and forced fills follow from the card moves, so a sketch can be edited anywhere and
played again. That is done many thousand times for one line, and on the referee the default solve
took about twice as long, hence this quick game beside it. Nothing that it plays is shown until the
referee has replayed it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from solver.game.cards import DECK
from solver.game.deals import is_forced_fill
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game, sort_keys, why_cannot_build
from solver.game.rules import Rules

# Places that are not a column, which has its index, or a card to lie on.
UP, SPACE, ANYWHERE, RESERVE, HAND = range(60, 65)


class MacroMove(NamedTuple):
    """`onto` is UP, SPACE, ANYWHERE or the card to lie on. A stock card waits for `redeals`."""

    card: int
    onto: int
    redeals: int = 0
    comes_back: bool = False


def macro_moves(position: Position, rules: Rules, moves: Iterable[Move]) -> list[MacroMove]:
    """The steps of a legal line."""
    # Only a shuffle and a draw above 1 can make a later pass the better one.
    may_wait = rules.redeal_order == "shuffled" and rules.draw > 1
    game, steps = Game(position, rules), []
    for move in moves:
        if move.card is not None and not is_forced_fill(game, move):
            onto = UP if move.column is None else [SPACE, *game.columns[move.column - 1]][-1]
            redeals = game.redeals_used - position.redeals_used if may_wait else 0
            steps.append(MacroMove(move.card, onto, redeals, game.is_up(move.card)))
        game.play(move)
    return steps


class QuickGame:
    """A position that takes steps and counts the moves. If `moves` is a list, it lists them too.

    The hand is the waste from the bottom up, then the stock from the top down; `turned` cards of
    it are the waste. No step is taken that would need more than `max_redeals`.
    """

    __slots__ = (
        *("columns", "cost", "hand", "max_redeals", "moves", "parents", "places"),
        *("redeals", "reserve", "rules", "score", "start", "turned", "wanted"),
    )

    def __init__(self, position: Position, rules: Rules, max_redeals: int) -> None:
        self.start, self.rules = position, rules
        self.parents = [
            {
                parent
                for parent in DECK[(card.rank + 1) % 13 * 4 :][:4]
                if not why_cannot_build(card, parent, position.base, rules)
            }
            for card in DECK
        ]
        self.columns = [bytes(column) for column in position.columns]
        self.reserve = bytes(position.reserve)
        self.hand = bytes(position.waste + position.stock[::-1])
        self.turned = len(position.waste)
        self.wanted = [
            (position.base + height) % 13 * 4 + suit
            for suit, height in enumerate(position.foundations)
        ]
        self.places = [UP] * 52
        for place, pile in [*enumerate(self.columns), (RESERVE, self.reserve), (HAND, self.hand)]:
            for card in pile:
                self.places[card] = place
        self.score = position.score
        self.cost = self.redeals = 0
        self.max_redeals = max_redeals
        self.moves: list[Move] | None = None

    def copy(self) -> "QuickGame":
        other = object.__new__(QuickGame)
        other.start, other.rules, other.parents = self.start, self.rules, self.parents
        other.max_redeals, other.moves = self.max_redeals, None
        other.columns, other.wanted, other.places = self.columns[:], self.wanted[:], self.places[:]
        other.reserve, other.hand, other.turned = self.reserve, self.hand, self.turned
        other.score, other.cost, other.redeals = self.score, self.cost, self.redeals
        return other

    def take(self, step: MacroMove) -> bool:
        """Make the step, or the nearest thing to it. False if there is none."""
        if self.reserve:
            self.fill_spaces()
        card, onto, redeals, comes_back = step
        place = self.places[card]
        if place == UP and not (comes_back and self.wanted[card & 3] == (card + 4) % 52):
            return False
        if place == RESERVE and self.reserve[-1] != card:
            return False
        if onto == UP:
            return self._raise(card, place, redeals)
        target = self._column_for(card, place, onto)
        if target is None or (place == HAND and not self._take_from_hand(card, redeals)):
            return False
        self._build(card, place, target)
        return True

    def fill_spaces(self) -> None:
        """Make the fills that an app makes by itself."""
        while b"" in self.columns and self.reserve and self.rules.spaces != "free":
            self._build(self.reserve[-1], RESERVE, self.columns.index(b""))

    def cards_nearby(self) -> bytes:
        """The reserve's top card, each column's most buried one, and those of the next draws."""
        draw = self.rules.draw
        drawn = self.hand[self.turned - 1 if self.turned else draw - 1 :: draw][:4]
        return b"".join([self.reserve[-1:], drawn, *(column[:1] for column in self.columns)])

    def _raise(self, card: int, place: int, redeals: int) -> bool:
        if self.wanted[card & 3] != card:
            return False
        if place == RESERVE:
            self.reserve = self.reserve[:-1]
        elif place == HAND:
            if not self._take_from_hand(card, redeals):
                return False
        elif self.columns[place][-1] == card:
            self.columns[place] = self.columns[place][:-1]
        else:
            return False
        self.places[card] = UP
        self.wanted[card & 3] = (card + 4) % 52
        self.score += 1
        self.cost += 1
        if self.moves is not None:
            self.moves.append(Move("foundation", DECK[card]))
        return True

    def _column_for(self, card: int, place: int, onto: int) -> int | None:
        """The column that ends in `onto` or, failing that, another that takes the card."""
        runs, columns = self.rules.runs, self.columns
        may_fill = True
        if place < UP:
            column = columns[place]
            depth = column.index(card)
            if onto == (column[depth - 1] if depth else SPACE):
                return None
            if depth and not (runs == "any" or (runs == "whole-or-top" and column[-1] == card)):
                return None
            may_fill = self.rules.spaces != "waste" and depth > 0
        parents = self.parents[card]
        built = space = None
        for index, column in enumerate(columns):
            if not column:
                if may_fill and space is None:
                    space = index
            elif column[-1] in parents and index != place:
                if column[-1] == onto:
                    return index
                built = index
        return space if built is None or (onto == SPACE and space is not None) else built

    def _build(self, card: int, place: int, target: int) -> None:
        if place < UP:
            column = self.columns[place]
            depth = column.index(card)
            run, self.columns[place] = column[depth:], column[:depth]
        else:
            run = bytes((card,))
            if place == RESERVE:
                self.reserve = self.reserve[:-1]
            elif place == UP:
                self.wanted[card & 3] = card
                self.score -= 1
        self.columns[target] += run
        for moved in run:
            self.places[moved] = target
        self.cost += 1
        if self.moves is not None:
            self.moves.append(Move("column", DECK[card], target + 1))

    def _take_from_hand(self, card: int, waits_for: int) -> bool:
        """Draw and redeal until the card is in play."""
        rules, hand, turned, redeals = self.rules, self.hand, self.turned, self.redeals
        draw, size = rules.draw, len(hand)
        turns: list[Move] = []
        while True:
            index = hand.index(card)
            ahead = index + 1 - turned
            if ahead >= 0 and redeals >= waits_for and (ahead % draw == 0 or index == size - 1):
                break
            if redeals >= self.max_redeals:
                return False
            turns += [DRAW] * -((turned - size) // draw)
            turns.append(REDEAL)
            turned, redeals = 0, redeals + 1
            if rules.redeal_order == "shuffled":
                keys = sort_keys(self.start.shuffle_seed, self.start.redeals_used + redeals)
                hand = bytes(sorted(hand, key=keys.__getitem__))
        draws = ahead - 1 if ahead and rules.open_stock else -(-ahead // draw)
        self.hand, self.turned, self.redeals = hand[:index] + hand[index + 1 :], index, redeals
        self.cost += len(turns) + draws
        if self.moves is not None:
            self.moves += turns + [DRAW] * draws
        return True
