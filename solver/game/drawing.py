"""Cards and positions as HTML, for a page and for a notebook alike. shapes.svg has the shapes."""

from importlib.resources import files
from typing import Protocol, cast

from solver.game.cards import DECK, RANK_NAMES, SUIT_NAMES, Card, PartialPile, foundation_cards
from solver.game.rules import Rules
from solver.wording import counted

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
# How much shows of a covered card, face up and face down, in card widths, as in board.css.
_FACE_STEP, _BACK_STEP = 0.37, 0.1
_MAX_FANNED = 3

# What each part of the board holds. The page's script only swaps those contents.
Scene = dict[str, PartialPile | str]


class Drawable(Protocol):
    """A `Position` or a `PartialPosition`. They draw themselves, so this file cannot name them."""

    @property
    def base(self) -> int: ...
    @property
    def foundations(self) -> tuple[int, ...]: ...
    @property
    def columns(self) -> tuple[PartialPile, ...]: ...
    @property
    def reserve(self) -> PartialPile: ...
    @property
    def stock(self) -> PartialPile: ...
    @property
    def waste(self) -> PartialPile: ...
    @property
    def redeals_used(self) -> int: ...


def card_picture(card: Card | None) -> str:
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


def card_chip(card: Card | None) -> str:
    """The card as part of a sentence."""
    if card is None:
        return '<b class="chip">?</b>'
    name = RANK_NAMES[card.rank] + _SUIT_SIGNS[card.suit] + _AS_TEXT
    return f'<b class="chip {_colour(card)}">{name}</b>'


def _outline(card: Card) -> str:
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
    shape = SUIT_NAMES[card.suit]
    return f'<use href="#canfield-{shape}" transform="matrix({size} 0 0 {size} {x} {y})"/>'


def _colour(card: Card) -> str:
    return "red" if card & 1 else "black"


def asset(name: str) -> str:
    return files("solver").joinpath(name).read_text(encoding="utf-8")


def position_html(view: Drawable) -> str:
    """The board alone. It runs no script, and its style touches nothing else in a notebook."""
    return f"<style>{asset('game/board.css')}</style>{board(view, [scene(view)])}"


def scene(view: Drawable, rules: Rules | None = None) -> Scene:
    redeals = counted(view.redeals_used, "redeal")
    if rules and rules.redeals != "unlimited":
        redeals = f"{view.redeals_used} of {counted(rules.redeals, 'redeal')}"
    stock: PartialPile = (None,) * len(view.stock[:_MAX_FANNED])
    if rules and rules.open_stock:
        stock = stock[1:] + view.stock[-1:]
    order_is_known = None not in view.stock or any(card is not None for card in view.stock[:-1])
    return {
        "stock": stock,
        "waste": view.waste[-_MAX_FANNED:],
        "reserve": view.reserve,
        # The card below the top shows while another is on its way there.
        **{
            SUIT_NAMES[suit]: foundation_cards(view.base, suit, height)[-2:]
            for suit, height in enumerate(view.foundations)
        },
        **{str(number): column for number, column in enumerate(view.columns, 1)},
        "in-stock": str(len(view.stock)),
        "in-waste": str(len(view.waste)),
        "in-reserve": str(len(view.reserve)),
        "up": str(sum(view.foundations)),
        "redeals": redeals,
        "to-come": view.stock[::-1] if order_is_known else (),
        "turned": view.waste[::-1],
    }


def board(start: Drawable, scenes: list[Scene]) -> str:
    """The first scene, with room for the longest pile in any, so that nothing jumps later."""
    now = scenes[0]
    numbers = [str(number + 1) for number in range(len(start.columns))]
    depth = max(_depth(each[name]) for each in scenes for name in ("reserve", *numbers))

    def text(name: str) -> str:
        return f'<b data-part="{name}">{now[name]}</b>'

    def pile(name: str, kind: str) -> str:
        cards = map(card_chip if kind == "chips" else card_picture, cast(PartialPile, now[name]))
        return f'<div class="{kind}" data-part="{name}">{" ".join(cards)}</div>'

    def place(name: str, kind: str, label: str = "", under: str = "") -> str:
        spoken = f"column {name}" if name in numbers else name
        if f"in-{name}" in now:
            label = f"{name.title()} {text(f'in-{name}')}"
        return (
            f'<div class="place" role="group" aria-label="{spoken}"><div class="label">{label}'
            f'</div><div class="slot">{under}</div>{pile(name, kind)}</div>'
        )

    score = f"Foundations {text('up')} of 52"
    foundations = "".join(
        place(name, "heap", "" if suit else score, _outline(DECK[start.base * 4 + suit]))
        for suit, name in enumerate(SUIT_NAMES)
    )
    columns = "".join(place(number, "fan", number) for number in numbers)
    return (
        f'<div class="canfield">{asset("game/shapes.svg")}'
        f'<div class="felt" style="--columns:{len(numbers)};--depth:{depth:.2f}">'
        f'<div class="row">{place("stock", "heap stock")}{place("waste", "spread")}'
        f'<div class="gap"></div>{foundations}</div>'
        f'<div class="row">{place("reserve", "fan")}<div class="gap"></div>{columns}</div>'
        f'<div class="label">{text("redeals")} used</div>'
        f'<div class="order"><span>Stock, next card first</span>{pile("to-come", "chips")}</div>'
        f'<div class="order"><span>Waste, top card first</span>{pile("turned", "chips")}</div>'
        "</div></div>"
    )


def _depth(pile: PartialPile | str) -> float:
    return sum(_BACK_STEP if card is None else _FACE_STEP for card in pile[:-1])
