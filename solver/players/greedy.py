"""The casual player, who makes every move that looks like progress as soon as it appears."""

from collections.abc import Iterator, Sequence

from solver.game.cards import Card, Pile
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import playable_cards
from solver.game.position import PartialPosition
from solver.game.referee import why_cannot_build
from solver.game.rules import Rules


class GreedyPlayer:
    """It is written as a user's own player is. Every card move is one that cannot be undone."""

    def __init__(self) -> None:
        self._passed_over: set[Card] = set()
        self._idle_redeals = 0

    def __call__(self, seen: PartialPosition, moves: Sequence[Move], rules: Rules) -> Move | None:
        if move := next(_card_moves(seen, rules), None):
            self._passed_over.clear()
            self._idle_redeals = 0
            return move
        self._passed_over.update(playable_cards(seen, rules))
        if seen.stock:
            return DRAW
        if not seen.waste or seen.redeals_used == rules.redeals or self._tried_all(seen, rules):
            return None
        self._idle_redeals += 1
        return REDEAL

    def _tried_all(self, seen: PartialPosition, rules: Rules) -> bool:
        """True if another pass could show no card that has not just been passed over."""
        is_steady = len(rules.draws_after(seen.redeals_used)) == 1
        if rules.redeal_order == "kept" and self._idle_redeals and is_steady:
            return True
        return len(self._passed_over) == len(seen.waste)


class Greedy:
    """The same player without the cost of a guard, or of a list of moves that it never reads.

    A node is one position looked at.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.nodes = 0
        self._player = GreedyPlayer()

    def choose(self, seen: PartialPosition) -> Move | None:
        self.nodes += 1
        return self._player(seen, (), self.rules)


def _card_moves(seen: PartialPosition, rules: Rules) -> Iterator[Move]:
    """The moves it would make, best first."""
    reserve = [card for card in seen.reserve[-1:] if card is not None]
    playable = playable_cards(seen, rules)
    columns = [column for column in seen.columns if column]
    spaces = [number for number, column in enumerate(seen.columns, 1) if not column]
    if spaces and reserve:
        yield Move("column", reserve[0], spaces[0])
    for card in (*reserve, *(column[-1] for column in columns), *playable):
        if _goes_up(card, seen):
            yield Move("foundation", card)
    heads = [column[0] for column in columns if rules.runs != "top" or len(column) == 1]
    for card in (*reserve, *heads, *playable):
        yield from _builds(card, seen, rules)
    if spaces and playable:
        yield Move("column", playable[0], spaces[0])
    for column in columns:
        yield from _uncoverings(column, seen, spaces, rules)


def _builds(card: Card, seen: PartialPosition, rules: Rules) -> Iterator[Move]:
    for number, column in enumerate(seen.columns, 1):
        if (
            column
            and (card.rank + 1) % 13 == column[-1].rank
            and card not in column
            and why_cannot_build(card, column[-1], seen.base, rules) is None
        ):
            yield Move("column", card, number)


def _uncoverings(
    column: Pile, seen: PartialPosition, spaces: list[int], rules: Rules
) -> Iterator[Move]:
    """Moves of part of a column that free a card for its foundation."""
    if rules.runs == "whole":
        return
    first = 1 if rules.runs == "any" else max(1, len(column) - 1)
    for depth in range(first, len(column)):
        if _goes_up(column[depth - 1], seen):
            yield from _builds(column[depth], seen, rules)
            if spaces and rules.spaces != "waste":
                yield Move("column", column[depth], spaces[0])


def _goes_up(card: Card, seen: PartialPosition) -> bool:
    return (card.rank - seen.base) % 13 == seen.foundations[card.suit]
