"""Whether a game is dead, judged by what has been seen.

A game is live while some moves would put one more card up, or take one from the reserve, the
stock or the waste. Until then the columns and the stock do not affect each other. So it is enough
to match the cards that the columns could come to take with those that turning could bring up.
"""

from collections.abc import Iterator, Sequence

from solver.game.cards import DECK, Card, Pile
from solver.game.lines import children_of
from solver.game.moves import Move
from solver.game.position import PartialPosition, Position
from solver.game.referee import legal_moves, replay
from solver.game.rules import Rules

# With more ways than this to arrange the columns, a game is taken to be live.
_MAX_WAYS = 200
_NO_CARD = -1


class DeadEnds:
    """For the positions of one deal."""

    def __init__(self, base: int, rules: Rules) -> None:
        self._base, self._rules, self._children = base, rules, children_of(base, rules)
        # For each arrangement that was found live, the card that it waits for, if it needs one.
        self._awaited: dict[object, Card | None] = {}

    def is_dead(self, seen: PartialPosition, moves: Sequence[Move]) -> bool:
        """Never true of a game in which anything can be gained, wherever the hidden cards lie."""
        if not moves:
            return True
        # There are cards still to see, or the first move, as they are listed, gains at once.
        if seen.stock and not seen.redeals_used:
            return False
        first = moves[0]
        if first.kind == "foundation" or first.card in seen.reserve[-1:] + seen.waste[-1:]:
            return False
        key = seen.foundations, seen.columns, len(seen.reserve)
        if (card := self._awaited.get(key, _NO_CARD)) is None:
            return False
        if card in (within_reach := self._within_reach(seen)):
            return False
        reachable = set(within_reach)
        for wanted in self._ever_wanted(seen):
            if wanted is None or wanted in reachable:
                self._awaited[key] = wanted
                return False
        return True

    def is_wanted(self, card: Card, seen: PartialPosition) -> bool:
        """False only if the card could go nowhere from the top of the waste."""
        for column in seen.columns:
            if not column or card in self._children[column[-1]]:
                return True
        return card >> 2 == (self._base + seen.foundations[card & 3]) % 13

    def _within_reach(self, seen: PartialPosition) -> Sequence[Card | None]:
        """The cards of the stock and the waste that draws and redeals might make playable."""
        rules, draws = self._rules, self._rules.draws_after(seen.redeals_used)
        talon, turned = seen.waste + seen.stock[::-1], len(seen.waste)
        may_redeal = seen.redeals_used != rules.redeals
        if may_redeal and rules.redeal_order == "shuffled":
            return talon + seen.stock_any_order
        cards = talon[-1:] + seen.stock_any_order
        later = [(0, draw) for draw in draws[1:] or draws] if may_redeal else []
        for start, draw in [(turned, draws[0]), *later]:
            cards += talon[(start or draw) - 1 :: draw]
            if rules.open_stock:
                cards += talon[start::draw]
        return cards

    def _ever_wanted(self, seen: PartialPosition) -> Iterator[Card | None]:
        """The cards that could leave the waste in some arrangement that moves can lead to.

        None says that such moves gain by themselves.
        """
        yield from self._wanted(seen.foundations, seen.columns)
        top = tuple(card for card in seen.reserve[-1:] if card is not None)
        start = Position(
            base=seen.base,
            foundations=seen.foundations,
            columns=seen.columns,
            reserve=top,
            stock=(),
        )
        queue, known = [start], {(seen.foundations, frozenset(seen.columns))}
        for position in queue:
            for move in legal_moves(position, self._rules):
                after = replay(position, self._rules, [move])
                if after.score > start.score or after.reserve != top or len(known) > _MAX_WAYS:
                    yield None
                if (key := (after.foundations, frozenset(after.columns))) not in known:
                    known.add(key)
                    queue.append(after)
                    yield from self._wanted(after.foundations, after.columns)

    def _wanted(self, foundations: tuple[int, ...], columns: tuple[Pile, ...]) -> Iterator[Card]:
        for suit, up in enumerate(foundations):
            yield DECK[(self._base + up) % 13 * 4 + suit]
        for column in columns:
            yield from self._children[column[-1]] if column else DECK
