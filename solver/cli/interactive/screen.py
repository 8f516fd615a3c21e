"""The board, fitted to a window, and the plain screen that prints it through a pipe.

It draws only what is known, so it can give nothing away. For the mouse, a cell's style may name
its `card`, its `pile`, and the line that a `click` types.
"""

import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from solver.analysis.searches import Progress
from solver.cli.terminal import compiling_notice, progress_bar
from solver.game.cards import RANK_NAMES, SUIT_LETTERS, Card, PartialPile
from solver.session.history import History
from solver.session.state import GameState
from solver.wording import table_lines

WIDTH = 80
MIN_WIDTH = 40
# A column's label and borders, and a run of all 13 ranks.
FULL_HEIGHT = 16
MIN_HEIGHT = 10
# The prompt, and two for completions.
PROMPT_ROWS = 3
_MESSAGE_ROWS = 3

_FELT = "grey93 on dark_green"
_FACE = "on grey100"
_MARKED = "on light_goldenrod1"
_BACK = "grey85 on blue3"
_INK = ("grey0", "red3")
_FACE_WIDTH = 4
_CARD_WIDTH = 6
_PILES_WIDTH = 31
_WASTE_SHOWN = 3

_Block = list[Text]
# Each key, and what it does.
Keys = Sequence[tuple[str, str]]
# The cards that stand out. None is for those that wait for their names.
Marked = Collection[Card | None]
# Called again whenever the window changes its size.
View = Callable[[], RenderableType]


class Screen:
    """Prints each view after the last, and reads standard input."""

    is_live = False

    def __init__(self) -> None:
        self.console = Console(force_terminal=False, color_system=None, width=WIDTH)

    @property
    def width(self) -> int:
        return min(self.console.width, WIDTH)

    def show(self, history: History, said: Sequence[str], keys: Keys, marked: Marked = ()) -> None:
        cards = _board(history.state, self.console, marked)
        self._show(lambda: Group(_header(history), cards, _paragraphs(said)))

    def show_lines(self, lines: Sequence[str]) -> None:
        self._show(lambda: _paragraphs(lines), end=True)

    def show_table(self, rows: Sequence[Sequence[str]]) -> None:
        self._show(lambda: _paragraphs(table_lines(rows, width=self.width - 2)))

    def ask(self, prompt: str = "", choices: Sequence[str] = ()) -> str:
        """The next line. Raises EOFError at the end of input."""
        if sys.stdin is None or not (data := sys.stdin.buffer.readline()):
            raise EOFError
        # Bytes that are not UTF-8 only make a bad line.
        return data.decode("utf-8-sig", "replace").strip()

    @contextmanager
    def thinking(self) -> Iterator[Progress]:
        """Goes around anything that may take a while."""
        with compiling_notice(), progress_bar("nodes") as advance:
            yield advance

    def _show(self, view: View, end: bool = False) -> None:
        """With `end`, the last lines matter most."""
        with self.console.capture() as captured:
            self.console.print(view())
        print(*map(str.rstrip, captured.get().splitlines()), "", sep="\n", flush=True)


def _paragraphs(lines: Sequence[str]) -> RenderableType:
    return Group(*(Padding(Text.from_ansi(text), (0, 1)) for text in lines))


def frame(
    console: Console, history: History, said: Sequence[str], keys: Keys, marked: Marked = ()
) -> RenderableType:
    """All that stands above the prompt. Its height holds still, so that the prompt does too."""
    width, state = min(console.width, WIDTH), history.state
    lines = [line for text in said for line in Text.from_ansi(text).wrap(console, width - 2)]
    for line in lines:
        line.apply_meta({"said": True})
        for word in re.finditer(r"\w+-\w", line.plain):
            if word[0] in map(str, state.legal):
                line.apply_meta({"click": word[0]}, *word.span())
    lines += [Text()] * (_MESSAGE_ROWS - len(lines)) + _key_lines(keys, width - 2)
    below = Padding(Group(*lines), (0, 1))
    if width < MIN_WIDTH:
        notice = f"The board needs {MIN_WIDTH} columns, not {width}. Widen this, or type cards."
        return Group(Padding(Text(notice, "yellow"), (0, 1)), below)
    above = _header(history, width)
    room = console.height - PROMPT_ROWS - len(lines) - len(above.split())
    height = max(MIN_HEIGHT, min(FULL_HEIGHT, room))
    return Group(above, _board(state, console, marked, height, width), below)


def _key_lines(keys: Keys, width: int) -> list[Text]:
    lines: list[Text] = []
    for key, does in keys:
        item = Text.assemble((key, "bold cyan"), f" {does}")
        # A card is only an example.
        if not key[0].isdigit():
            item.apply_meta({"click": "" if key == "Enter" else key})
        if lines and len(lines[-1]) + 2 + len(item) <= width:
            item = Text("  ").join([lines.pop(), item])
        lines.append(item)
    return lines


def _header(history: History, width: int = WIDTH) -> Text:
    state = history.state
    rules, passes = state.rules, state.seen.redeals_used + 1
    game = "Your deal" if state.truth else "Your game"
    if history.seed is not None:
        game = f"{'Game' if history.dealer == 'pysol' else 'Seed'} {history.seed}"
    left = Text.assemble((f" {game}", "bold"), f", {history.difficulty}" * bool(history.difficulty))
    left.append(f", {rules.name}")
    limit = "" if rules.redeals == "unlimited" else f" of {rules.redeals + 1}"
    counts = f"   Moves {state.moves_made}   Pass {passes}{limit} "
    right = Text.assemble((f" Score {state.score}", "bold"), counts)
    if width < 60:
        left.truncate(width, overflow="ellipsis")
        return Text("\n").join([left, right])
    left.truncate(width - len(right) - 1, overflow="crop", pad=True)
    return left + " " + right


def _board(
    state: GameState,
    console: Console,
    marked: Marked,
    height: int | None = None,
    width: int = WIDTH,
) -> Text:
    """With a `height`, a long column leaves out its middle.

    Where the columns do not fit beside the other piles, they go below them, without borders.
    """
    pitch = min(_CARD_WIDTH + 3, (width - 1 - _PILES_WIDTH) // state.rules.columns)
    painter = _Painter(state, console, marked, has_borders=pitch >= _CARD_WIDTH)
    title = Text(f"Foundations, from {RANK_NAMES[state.seen.base]}")
    hand = _side_by_side(painter.piles(), [8, 8, _PILES_WIDTH - 16])
    if painter.has_borders:
        foundations = _side_by_side(painter.foundations(), [_CARD_WIDTH + 1] * 4)
        piles = [title, *foundations, Text(), *hand, *painter.under_reserve(7)]
        columns = painter.columns(height and height - 3, height or 0)
        lines = _side_by_side([piles, *columns], [_PILES_WIDTH, *[pitch] * len(columns)])
    else:
        lines = _side_by_side([[title], *painter.foundations()], [20, *[_FACE_WIDTH + 1] * 4])
        lines += _side_by_side(painter.piles(), [12, 10, 17]) + painter.under_reserve(9)
        most = height and max(height - len(lines) - 1, 3)
        columns = painter.columns(most, (height or 0) - len(lines))
        pitch = min(_CARD_WIDTH + 2, width // len(columns))
        lines += _side_by_side(columns, [pitch] * len(columns))
    lines = [Text.assemble(" ", line) for line in lines]
    for line in lines:
        line.truncate(width, overflow="crop", pad=True)
    return Text("\n", _FELT, no_wrap=True, overflow="crop").join(lines)


def _side_by_side(blocks: Sequence[_Block], widths: Sequence[int]) -> _Block:
    return [
        Text().join(
            Text.assemble(cell, " " * (width - len(cell)))
            for cell, width in zip(row, widths, strict=True)
        )
        for row in zip_longest(*blocks, fillvalue=Text())
    ]


def _tagged(lines: _Block, **meta: str) -> _Block:
    for line in lines:
        line.apply_meta(meta)
    return lines


class _Painter:
    def __init__(
        self, state: GameState, console: Console, marked: Marked, has_borders: bool
    ) -> None:
        self.state = state
        self.marked = marked
        self.has_borders = has_borders
        self.width = _CARD_WIDTH if has_borders else _FACE_WIDTH
        # Without colour, the red suits are the hollow ones.
        self.suits = "♣♥♠♦" if console.color_system else "♣♡♠♢"
        self.border, self.back = box.ROUNDED, "░"
        if console.options.ascii_only or not console.is_terminal:
            self.suits, self.border, self.back = SUIT_LETTERS, box.ASCII, "#"

    def foundations(self) -> list[_Block]:
        tops = [self.state.guess.foundation(suit)[-1:] for suit in range(4)]
        return [_tagged(self._pile(top, self.suits[n]), pile="F") for n, top in enumerate(tops)]

    def columns(self, most: int | None, height: int) -> list[_Block]:
        """Each reaches down to `height`, so that a card can be dropped anywhere below it."""
        blocks = []
        for number, column in enumerate(self.state.seen.columns, 1):
            lines = [Text(f"{number:^{self.width}}"), *self._pile(column, most=most)]
            lines += [Text(" " * self.width) for _ in range(height - len(lines))]
            blocks.append(_tagged(lines, pile=str(number)))
        return blocks

    def piles(self) -> list[_Block]:
        """The reserve, the stock and the waste, each with its count."""
        seen = self.state.seen
        stock = self._pile(seen.stock[-1:])
        if seen.stock and not self.state.rules.open_stock:
            stock = self._boxed([Text(self.back * _FACE_WIDTH)], _BACK)
        if not any(
            move.card in seen.stock[-1:] for move in self.state.legal if move.kind != "draw"
        ):
            _tagged(stock, click="")
        fanned = [self._pile((card,)) for card in seen.waste[-_WASTE_SHOWN:]] or [self._pile(())]
        waste = [
            Text().join([*(line[:_FACE_WIDTH] for line in lines[:-1]), lines[-1]])
            for lines in zip(*fanned, strict=True)
        ]
        shown = {"reserve": self._pile(seen.reserve[-1:]), "stock": stock, "waste": waste}
        blocks = []
        for name, lines in shown.items():
            label, count = name.capitalize(), len(getattr(seen, name))
            labels = [Text(f"{label} {count}")]
            if self.has_borders:
                labels = [Text(f"{label:<7}"), Text(f"{count:^{_CARD_WIDTH}}")]
            if name == "stock":
                _tagged(labels, click="")
            blocks.append(_tagged([labels[0], *lines, *labels[1:]], pile=name))
        return blocks

    def under_reserve(self, a_line: int) -> _Block:
        """The rest of the reserve, top first, if any of it is known."""
        cards = self.state.seen.reserve[:-1]
        if all(card is None for card in cards):
            return []
        words = [Text("Then"), *(self._face(card)[:3] for card in reversed(cards))]
        return [Text(" ").join(words[at : at + a_line]) for at in range(0, len(words), a_line)]

    def _pile(self, cards: PartialPile, empty: str = "", most: int | None = None) -> _Block:
        """Cards fanned downwards, in one border."""
        if not cards:
            return self._boxed([Text(f"{empty:^4}" if self.has_borders else f"[{empty:2}]")], "dim")
        rows, shown = list(map(self._face, cards)), list(cards)
        if most and len(rows) > most:
            rows[1 : 2 - most] = [Text(f"+{len(rows) - most + 1}".center(4), f"grey42 {_FACE}")]
            shown[1 : 2 - most] = [None]
        lines = self._boxed(rows, f"grey62 {_FACE}")
        for line, card in zip(
            lines, [shown[0], *shown, shown[-1]] if self.has_borders else shown, strict=True
        ):
            # While a card waits for its name, a click must not give it one.
            if card is not None and not self.state.unnamed:
                line.apply_meta({"card": str(card)})
        return lines

    def _face(self, card: Card | None) -> Text:
        name = "??" if card is None else RANK_NAMES[card.rank] + self.suits[card.suit]
        mark, ground = ("<", _MARKED) if card in self.marked else (" ", _FACE)
        return Text(f"{name:>3}{mark}", f"bold {_INK[(card or 0) & 1]} {ground}")

    def _boxed(self, rows: _Block, style: str) -> _Block:
        border, lines = self.border, [Text.assemble(row) for row in rows]
        if self.has_borders:
            middle = [Text.assemble(border.mid_left, row, border.mid_right) for row in rows]
            lines = [Text(border.get_top([4])), *middle, Text(border.get_bottom([4]))]
        for line in lines:
            line.stylize_before(style)
        return lines
