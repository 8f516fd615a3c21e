"""Putting right a card that was named wrongly in a followed game, keeping all that came after."""

import re
from dataclasses import replace
from typing import Any

from solver.errors import InputError
from solver.formats.notation import parse_card, parse_cards
from solver.game.cards import DECK, Card, PartialPile
from solver.game.partial import cards_up
from solver.session.history import History
from solver.session.refusals import ClashError, RefusalError
from solver.session.tabletop import Tabletop
from solver.wording import listed

_CARD = re.compile(r"\b(?:10|[2-9AJQK])[CHSD]\b")
Names = dict[Card, Card]


def fix(history: History, text: str) -> Names:
    """`text` has pairs of a wrong name and the right one. They all change, or nothing does.

    After a shuffle a card is named again, so the change starts at the latest naming that works.
    """
    cards = parse_cards(text)
    names = dict(zip(cards[::2], cards[1::2], strict=False))
    if not cards or len(cards) != 2 * len(names) or any(old == names[old] for old in names):
        raise InputError("give the wrong card and then the right one, as in `fix 7H 7D`.")
    if history.start.truth:
        raise RefusalError("nothing_to_do", "this game was dealt here, so no card was named.")
    namings = {old: _namings(history, old) for old in names}
    if never := [old for old, found in namings.items() if not found]:
        raise RefusalError("nothing_to_do", f"{listed(never)} was never named.")
    latest = min(found[-1] for found in namings.values())
    firsts = sorted({first for found in namings.values() for first in found if first <= latest})
    while True:
        try:
            mended = _mended(history, names, firsts.pop())
        except RefusalError:
            if not firsts:
                raise
        else:
            history.start, history.steps, history.undone = mended.start, mended.steps, []
            return names


def _namings(history: History, card: Card) -> list[int]:
    """The steps that name the card, from 0, and -1 if the start has it."""
    at_start = [] if card in history.start.seen.unseen else [-1]
    return at_start + [
        number
        for number, step in enumerate(history.steps)
        if any(part.startswith("saw ") and str(card) in part.split() for part in step.parts)
    ]


def _mended(history: History, names: Names, first: int) -> History:
    def renamed(match: re.Match[str]) -> str:
        return str(names.get(parse_card(match[0]), match[0]))

    start = _mended_start(history.start, names) if first < 0 else history.start
    mended = History(start=start, steps=history.steps[: max(first, 0)])
    for step in history.steps[len(mended.steps) :]:
        later = len(history.steps) - len(mended.steps)
        try:
            mended.replay([_CARD.sub(renamed, part) for part in step.parts])
        except ClashError as clash:
            raise _named_twice(history.table, names, clash) from None
        except InputError as error:
            why = f"then move {mended.table.moves_made + 1} could not be made: {error}"
            raise RefusalError("clash", f"{why} `undo {later}` goes back to before it.") from None
    return mended


def _mended_start(start: Tabletop, names: Names) -> Tabletop:
    def renamed(pile: PartialPile) -> Any:
        return tuple(card if card is None else names.get(card, card) for card in pile)

    seen, up = start.seen, cards_up(start.seen)
    if names.keys() & up:
        if up[1:]:
            raise RefusalError("clash", "other cards rest on that foundation; start with `new`.")
        first = names[up[0]]
        heights = tuple(int(suit == first.suit) for suit in range(4))
        seen = replace(seen, base=first.rank, foundations=heights)
    piles = {name: renamed(getattr(seen, name)) for name in ("reserve", "stock", "waste")}
    columns, loose = tuple(map(renamed, seen.columns)), renamed(seen.stock_any_order)
    placed = [card for pile in (cards_up(seen), loose, *columns, *piles.values()) for card in pile]
    if twice := [card for card in names.values() if placed.count(card) > 1]:
        raise _named_twice(start, names, ClashError(twice[0], f"{twice[0]} is on the table"))
    unseen = tuple(card for card in DECK if card not in placed)
    seen = replace(seen, columns=columns, stock_any_order=tuple(sorted(loose)), unseen=unseen)
    try:
        return Tabletop.laid_out(replace(seen, **piles), start.rules)
    except InputError as error:
        raise RefusalError("clash", f"that cannot be: {error}") from None


def _named_twice(table: Tabletop, names: Names, clash: ClashError) -> ClashError:
    card = clash.card
    old = next((old for old, new in names.items() if new == card), None)
    if old is None or not (story := table.naming_of(card)):
        return ClashError(card, clash.reason)
    swap = f"If the two changed places, `fix {old} {card} {card} {old}`."
    return ClashError(card, f"{card} was {story}", swap)
