"""The cards as a player sees them. It is given only what is known, so it can give nothing away."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from rich import box
from rich.console import Console
from rich.text import Text

from solver.game.cards import RANK_NAMES, SUIT_LETTERS, Card
from solver.game.partial import PartialPile
from solver.session.history import History
from solver.session.tabletop import Tabletop

WIDTH = 80
# A column's label and borders, and a run of all 13 ranks.
FULL_HEIGHT = 16
LEAST_HEIGHT = 12

_FELT = "grey93 on dark_green"
_FACE = "on grey100"
_MARKED = "on light_goldenrod1"
_BACK = "grey85 on blue3"
_INK = ("grey0", "red3")
_CARD_WIDTH = 6
_PILES_WIDTH = 31
_WASTE_SHOWN = 3


def header(history: History) -> Text:
    table = history.table
    rules, passes = table.rules, table.seen.redeals_used + 1
    game = "Your deal" if table.truth else "Your game"
    if history.seed is not None:
        game = f"{'Game' if history.dealer == 'pysol' else 'Seed'} {history.seed}"
    limit = "" if rules.redeals == "unlimited" else f" of {rules.redeals + 1}"
    counts = f"   Moves {table.moves_made}   Pass {passes}{limit} "
    right = Text.assemble((f"  Score {table.score}", "bold"), counts)
    left = Text.assemble((f" {game}", "bold"), f", {history.difficulty}" * bool(history.difficulty))
    left.append(f", {rules.name}")
    left.truncate(WIDTH - len(right), overflow="crop", pad=True)
    return left + right


def board(
    table: Tabletop, console: Console, marked: Collection[Card | None], height: int | None = None
) -> Text:
    """`marked` cards stand out. With a `height`, a long column leaves out its middle."""
    painter, seen = _Painter(console, marked), table.seen
    foundations = [painter.pile(table.guess.foundation(n)[-1:], painter.suits[n]) for n in range(4)]
    piles = [
        Text(f"Foundations, from {RANK_NAMES[seen.base]}"),
        *_side_by_side(foundations, [_CARD_WIDTH + 1] * 4),
        Text(),
        *_side_by_side(painter.hand(table), [8, 8, _PILES_WIDTH - 16]),
        *painter.under_reserve(seen.reserve[:-1]),
    ]
    columns = [
        [Text(f"{number:^{_CARD_WIDTH}}"), *painter.pile(column, most=height and height - 3)]
        for number, column in enumerate(seen.columns, 1)
    ]
    pitch = min(_CARD_WIDTH + 3, (WIDTH - 1 - _PILES_WIDTH) // len(columns))
    widths = [1, _PILES_WIDTH, *[pitch] * len(columns)]
    blocks = [[Text()] * (height or 0), piles, *columns, []]
    lines = _side_by_side(blocks, [*widths, WIDTH - sum(widths)])
    return Text("\n", _FELT, no_wrap=True, overflow="crop").join(lines)


def _side_by_side(blocks: Sequence[Sequence[Text]], widths: Sequence[int]) -> list[Text]:
    """Each block is a list of lines, and gets its width."""
    return [
        Text().join(
            Text.assemble(cell, " " * (width - len(cell)))
            for cell, width in zip(row, widths, strict=True)
        )
        for row in zip_longest(*blocks, fillvalue=Text())
    ]


class _Painter:
    def __init__(self, console: Console, marked: Collection[Card | None]) -> None:
        self.marked = marked
        # Without colour, the red suits are the hollow ones.
        self.suits = "♣♥♠♦" if console.color_system else "♣♡♠♢"
        self.border, self.back = box.ROUNDED, "░"
        if console.options.ascii_only or not console.is_terminal:
            self.suits, self.border, self.back = SUIT_LETTERS, box.ASCII, "#"

    def pile(self, cards: PartialPile, empty: str = "", most: int | None = None) -> list[Text]:
        """Cards fanned downwards, in one border."""
        if not cards:
            return self._boxed([Text(f"{empty:^4}")], "dim")
        rows = list(map(self._face, cards))
        if most and len(rows) > most:
            rows[1 : 2 - most] = [Text(f"+{len(rows) - most + 1}".center(4), f"grey42 {_FACE}")]
        return self._boxed(rows, f"grey62 {_FACE}")

    def hand(self, table: Tabletop) -> list[list[Text]]:
        """The reserve, the stock and the waste, each with its count."""
        seen = table.seen
        stock = self.pile(seen.stock[-1:])
        if seen.stock and not table.rules.open_stock:
            stock = self._boxed([Text(self.back * 4)], _BACK)
        fanned = [self.pile((card,)) for card in seen.waste[-_WASTE_SHOWN:]] or [self.pile(())]
        waste = [
            Text().join([*(line[:4] for line in lines[:-1]), lines[-1]])
            for lines in zip(*fanned, strict=True)
        ]
        shown = {"Reserve": self.pile(seen.reserve[-1:]), "Stock": stock, "Waste": waste}
        return [
            [Text(f"{name:<7}"), *lines, Text(f"{len(getattr(seen, name.lower())):^6}")]
            for name, lines in shown.items()
        ]

    def under_reserve(self, cards: PartialPile) -> list[Text]:
        """The rest of the reserve, top first, if any of it is known."""
        if all(card is None for card in cards):
            return []
        words = [Text("Then"), *(self._face(card)[:3] for card in reversed(cards))]
        return [Text(" ").join(words[first : first + 7]) for first in range(0, len(words), 7)]

    def _face(self, card: Card | None) -> Text:
        name = "??" if card is None else RANK_NAMES[card.rank] + self.suits[card.suit]
        mark, ground = ("<", _MARKED) if card in self.marked else (" ", _FACE)
        return Text(f"{name:>3}{mark}", f"bold {_INK[(card or 0) & 1]} {ground}")

    def _boxed(self, rows: list[Text], style: str) -> list[Text]:
        border = self.border
        middle = [Text.assemble(border.mid_left, row, border.mid_right) for row in rows]
        lines = [Text(border.get_top([4])), *middle, Text(border.get_bottom([4]))]
        for line in lines:
            line.stylize_before(style)
        return lines
