"""The cards as pictures and as text. shapes.svg has the shapes that the pictures use."""

from solver.game.cards import RANK_NAMES, SUIT_LETTERS, SUIT_NAMES, Card

_SUIT_SIGNS = "♣♥♠♦"
# Without this a phone draws the signs as emoji.
_AS_TEXT = "\ufe0e"
_COURTS = {"J": "Jack", "Q": "Queen", "K": "King"}
# For each count of pips, the heights of the pairs at the sides and of those in the middle.
_PIPS = {
    2: ((), (60, 114)),
    3: ((), (56, 87, 118)),
    4: ((60, 114), ()),
    5: ((58, 116), (87,)),
    6: ((56, 87, 118), ()),
    7: ((56, 87, 118), (71,)),
    8: ((56, 87, 118), (71, 103)),
    9: ((53, 76, 99, 122), (87,)),
    10: ((53, 76, 99, 122), (64, 110)),
}


def picture(card: Card | None) -> str:
    """The card's face, or a back for None."""
    if card is None:
        return '<div class="card back" role="img" aria-label="face down"></div>'
    rank = RANK_NAMES[card.rank]
    name = f"{(_COURTS | {'A': 'Ace'}).get(rank, rank)} of {SUIT_NAMES[card.suit]}"
    narrow = ' textLength="36" lengthAdjust="spacingAndGlyphs"' if rank == "10" else ""
    return (
        f'<div class="card {_colour(card)}" data-card="{card}" role="img" aria-label="{name}">'
        f'<svg viewBox="0 0 100 140"><text x="23" y="31"{narrow}>{rank}</text>'
        f'<g class="corner">{_suit(card, 79, 19, 1.25)}</g>'
        f'<g class="body">{_body(card)}</g></svg></div>'
    )


def text(card: Card | None) -> str:
    """The card as part of a sentence."""
    if card is None:
        return '<b class="chip">?</b>'
    name = RANK_NAMES[card.rank] + _SUIT_SIGNS[card.suit] + _AS_TEXT
    return f'<b class="chip {_colour(card)}">{name}</b>'


def outline(card: Card) -> str:
    """What an empty foundation shows of the card that starts it."""
    rank = f'<text x="50" y="56">{RANK_NAMES[card.rank]}</text>'
    return f'<svg viewBox="0 0 100 140" aria-hidden="true">{rank}{_suit(card, 50, 92, 2)}</svg>'


def _body(card: Card) -> str:
    if court := _COURTS.get(RANK_NAMES[card.rank]):
        return f'<use href="#canfield-{court}"/><g fill="#fff">{_suit(card, 50, 116, 1)}</g>'
    large = _suit(card, 50, 86, 3)
    if card.rank + 1 not in _PIPS:
        return large
    sides, middle = _PIPS[card.rank + 1]
    places = [(x, y) for y in sides for x in (27, 73)] + [(50, y) for y in middle]
    pips = "".join(_suit(card, x, y, 1.15 if card.rank < 6 else 1) for x, y in places)
    return f'<g class="pips">{pips}</g><g class="large">{large}</g>'


def _suit(card: Card, x: int, y: int, size: float) -> str:
    shape = SUIT_LETTERS[card.suit]
    return f'<use href="#canfield-{shape}" transform="matrix({size} 0 0 {size} {x} {y})"/>'


def _colour(card: Card) -> str:
    return "red" if card & 1 else "black"
