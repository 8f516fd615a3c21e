"""Whether a game is won, over or still in play, as far as its player can tell."""

import functools
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Literal

from solver.game.cards import Card
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.session.tabletop import Tabletop

Status = Literal["playing", "won", "over"]
# Every reply waits for this search. A game with more idle builds than this counts as in play.
_MOST_LAYOUTS = 1500


@functools.lru_cache(maxsize=4)
def status(table: Tabletop) -> Status:
    if table.score == 52:
        return "won"
    return "playing" if table.unnamed or _may_gain(table) else "over"


def _may_gain(table: Tabletop) -> bool:
    """False only if no line raises the score or uncovers an unknown card, however those lie."""
    start, loose = _loosened(table)
    # The last unknown card of the reserve is no secret.
    secret = set(start.reserve + start.waste) & table.unknown
    if len(table.seen.unseen) == 1 and None in table.seen.reserve:
        secret -= set(start.reserve)
    waiting = deque([(start, loose)])
    reached: set[Hashable] = set()
    while waiting and len(reached) < _MOST_LAYOUTS:
        position, loose = waiting.popleft()
        for move, after in _card_moves(position, loose, table.rules):
            if after.score > start.score or secret & {*after.reserve[-1:], *after.waste[-1:]}:
                return True
            left = loose - {move.card}
            used = 0 if table.rules.redeals == "unlimited" else after.redeals_used
            layout = replace(after, columns=tuple(sorted(after.columns)), redeals_used=used), left
            if layout not in reached:
                reached.add(layout)
                waiting.append(layout)
    return bool(waiting)


def _loosened(table: Tabletop) -> tuple[Position, frozenset[Card]]:
    """The position without the cards whose turn is unknown, and every card that may be one."""
    seen, rules, guess = table.seen, table.rules, table.guess
    can_redeal = seen.redeals_used != rules.redeals
    hand = seen.stock + seen.waste if can_redeal else seen.stock
    will_shuffle = can_redeal and rules.redeal_order == "shuffled"
    if not (None in hand or will_shuffle or rules.stock_at_will):
        return guess, frozenset()
    loose = {card for card in hand if card is not None}
    if None in hand:
        is_all_seen = (seen.stock + seen.waste).count(None) == len(table.in_hand)
        loose |= table.in_hand if is_all_seen else table.unknown
    return replace(guess, stock=(), waste=() if can_redeal else guess.waste), frozenset(loose)


def _card_moves(
    position: Position, loose: frozenset[Card], rules: Rules
) -> Iterator[tuple[Move, Position]]:
    """Each move of a card, at once or after any number of draws, and where it leads."""
    game = Game(position, rules)

    def made(moves: list[Move]) -> Iterator[tuple[Move, Position]]:
        for move in moves:
            if move.card is not None and not game.objection(move):
                (after := game.copy()).play(move)
                yield move, after.position()

    def anywhere(card: Card) -> list[Move]:
        builds = [Move("column", card, number) for number in range(1, rules.columns + 1)]
        return [Move("foundation", card), *builds]

    yield from made(game.legal_moves())
    for card in loose:
        game.waste.append(card)
        yield from made(anywhere(card))
        game.waste.pop()
    # Every pass after the next is like the next.
    while game.stock or (game.redeals_used == position.redeals_used and not game.objection(REDEAL)):
        game.play(DRAW if game.stock else REDEAL)
        for card in game.waste[-1:] + (game.stock[-1:] if rules.open_stock else []):
            yield from made(anywhere(card))
