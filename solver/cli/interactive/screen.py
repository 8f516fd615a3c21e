"""The board, fitted to a window, and the plain screen that prints it through a pipe.

It draws only what is known, so it can give nothing away. For the mouse, a cell's style may name
its `card`, its `pile`, and the line that a `click` types.
"""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from itertools import zip_longest

import click
from rich import box
from rich.console import Console
from rich.text import Text

from solver.analysis.searches import Progress
from solver.cli.terminal import searching
from solver.game.cards import RANK_NAMES, SUIT_LETTERS, Card, PartialPile
from solver.game.moves import DRAW, Move
from solver.session.history import History
from solver.session.state import GameState
from solver.wording import table_lines

WIDTH = 80
MIN_WIDTH = 40
# A column's label and borders, and a run of all 13 ranks.
FULL_HEIGHT = 16
# With less room than this for the board, a window is short.
MIN_HEIGHT = 10
# The other piles, and below them columns that are cut to three rows.
_LEAST_HEIGHT = 7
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
_PILES_WIDTH = 35
_WASTE_SHOWN = 3

Lines = list[Text]
# Each key, and what it does.
Keys = Sequence[tuple[str, str]]
# Called again whenever the window changes its size.
View = Callable[[], Lines]


class Screen:
    """Prints each view after the last, and reads standard input."""

    is_live = False

    def __init__(self) -> None:
        self.console = Console(force_terminal=False, color_system=None, width=WIDTH)

    def show(self, history: History, said: Sequence[str], keys: Keys, marked: Move = DRAW) -> None:
        self._show(lambda: frame(self.console, history, said, keys, marked))

    def show_lines(self, lines: Sequence[str]) -> None:
        self._show(lambda: _wrapped(self.console, lines), end=True)

    def show_table(self, rows: Sequence[Sequence[str]]) -> None:
        console = self.console
        self._show(lambda: _wrapped(console, table_lines(rows, width=_width(console) - 2)))

    def ask(self, prompt: str = "", choices: Sequence[str] = ()) -> str:
        """The next line. Raises EOFError at the end of input."""
        if sys.stdin is None or not (data := sys.stdin.buffer.readline()):
            raise EOFError
        # Bytes that are not UTF-8 only make a bad line.
        return data.decode("utf-8-sig", "replace").strip()

    def thinking(self) -> AbstractContextManager[Progress]:
        """Goes around anything that may take a while."""
        return searching()

    def _show(self, view: View, end: bool = False) -> None:
        """With `end`, the last lines matter most."""
        print(*(line.plain.rstrip() for line in view()), "", sep="\n", flush=True)


def frame(
    console: Console, history: History, said: Sequence[str], keys: Keys, marked: Move = DRAW
) -> Lines:
    """All that stands above the prompt. Its height holds still, so that the prompt does too.

    The card of the `marked` move stands out, and so do those that wait for their names.
    """
    width, state = _width(console), history.state
    header, message = _header(history, width), _wrapped(console, said)
    if not console.is_terminal:
        return header + _Board(state, console, marked, is_short=False).lines() + message
    for line in message:
        for word in re.finditer(r"\w+-\w", line.plain):
            if word[0] in map(str, state.legal):
                line.apply_meta({"click": word[0]}, *word.span())
    footer = _key_lines(keys, width)
    if width < MIN_WIDTH:
        notice = f"The board needs {MIN_WIDTH} columns, not {width}. Widen this, or type cards."
        return _wrapped(console, [click.style(notice, fg="yellow")]) + message + footer
    padding = [Text()] * (_MESSAGE_ROWS - len(message))
    room = console.height - PROMPT_ROWS - len(header + message + padding + footer)
    board = _Board(state, console, marked, is_short=room < MIN_HEIGHT)
    if room < MIN_HEIGHT:
        # The cards come first, and then the message. The rest shows only where it fits.
        room, padding = console.height - 1 - len(message), []
        header = header[-1:] if room > _LEAST_HEIGHT else []
        footer = footer if room >= len(header + board.lines() + footer) else []
        room = max(room - len(header + footer), 1)
    return header + board.lines(min(room, FULL_HEIGHT)) + message + padding + footer


def _width(console: Console) -> int:
    return min(console.width, WIDTH)


def _wrapped(console: Console, paragraphs: Sequence[str]) -> Lines:
    wrapped = (Text.from_ansi(text).wrap(console, _width(console) - 2) for text in paragraphs)
    return [Text.assemble(" ", line) for lines in wrapped for line in lines]


def _key_lines(keys: Keys, width: int) -> Lines:
    lines: Lines = []
    for key, does in keys:
        item = Text.assemble(" ", (key, "bold cyan"), f" {does}")
        # A card is only an example.
        if not key[0].isdigit():
            item.apply_meta({"click": "" if key == "Enter" else key})
        if lines and len(lines[-1]) + 1 + len(item) < width:
            item = Text(" ").join([lines.pop(), item])
        lines.append(item)
    return lines


def _header(history: History, width: int) -> Lines:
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
        return [left, right]
    left.truncate(width - len(right) - 1, overflow="crop", pad=True)
    return [left + " " + right]


def _side_by_side(blocks: Sequence[Lines], widths: Sequence[int]) -> Lines:
    return [
        Text().join(
            Text.assemble(cell, " " * (width - len(cell)))
            for cell, width in zip(row, widths, strict=True)
        )
        for row in zip_longest(*blocks, fillvalue=Text())
    ]


def _tagged(lines: Lines, **meta: str) -> Lines:
    for line in lines:
        line.apply_meta(meta)
    return lines


class _Board:
    """The columns stand beside the other piles, or else below. Cards have borders if they fit."""

    def __init__(self, state: GameState, console: Console, marked: Move, is_short: bool) -> None:
        self.state, self.marked, self.width = state, marked, _width(console)
        self.room_per_column = (self.width - 1 - _PILES_WIDTH) // state.rules.columns
        self.has_borders = self.room_per_column >= _CARD_WIDTH and not is_short
        self.card_width = _CARD_WIDTH if self.has_borders else _FACE_WIDTH
        # Without colour, the red suits are the hollow ones.
        self.suits = "♣♥♠♦" if console.color_system else "♣♡♠♢"
        self.border, self.back = box.ROUNDED, "░"
        if console.options.ascii_only or not console.is_terminal:
            self.suits, self.border, self.back = SUIT_LETTERS, box.ASCII, "#"

    def lines(self, height: int = 0) -> Lines:
        """With a `height`, a long column leaves out its middle."""
        title = [Text(f"Foundations, from {RANK_NAMES[self.state.seen.base]}")]
        tops = [self.state.guess.foundation(suit)[-1:] for suit in range(4)]
        piles = [_tagged(self._pile(top, self.suits[n]), pile="F") for n, top in enumerate(tops)]
        foundations = _side_by_side(piles, [self.card_width + 1] * 4)
        hand = _side_by_side(self._hand(), [12, 9, 14]) + self._under_reserve()
        if self.room_per_column > _FACE_WIDTH:
            left = title + foundations + [Text()] * self.has_borders + hand
            right = self._columns(self.room_per_column, height)
            lines = _side_by_side([left, right], [_PILES_WIDTH, 0])
        else:
            lines = _side_by_side([title, foundations], [20, 0]) + hand
            below = height and max(height - len(lines), 1)
            lines += self._columns(self.width // self.state.rules.columns, below)
        lines = [Text.assemble(" ", line, style=_FELT) for line in lines]
        for line in lines:
            line.truncate(self.width, overflow="crop", pad=True)
        return lines

    def _columns(self, pitch: int, height: int) -> Lines:
        """Each reaches down to `height`, so that a card can be dropped anywhere below it."""
        blocks, most = [], height and max(height - 1 - 2 * self.has_borders, 3)
        for number, column in enumerate(self.state.seen.columns, 1):
            lines = [Text(f"{number:^{self.card_width}}"), *self._pile(column, most=most)]
            lines += [Text(" " * self.card_width) for _ in range(height - len(lines))]
            blocks.append(_tagged(lines, pile=str(number)))
        return _side_by_side(blocks, [min(pitch, _CARD_WIDTH + 3)] * len(blocks))

    def _hand(self) -> list[Lines]:
        """The reserve, the stock and the waste, each with its count."""
        seen = self.state.seen
        stock = self._pile(seen.stock[-1:])
        if seen.stock and not self.state.rules.open_stock:
            stock = self._boxed([Text(self.back * _FACE_WIDTH)], _BACK)
        playable = {move.card for move in self.state.legal} - {None}
        if playable.isdisjoint(seen.stock[-1:]):
            _tagged(stock, click="")
        fanned = [self._pile((card,)) for card in seen.waste[-_WASTE_SHOWN:]] or [self._pile(())]
        waste = [
            Text().join([*(line[:_FACE_WIDTH] for line in lines[:-1]), lines[-1]])
            for lines in zip(*fanned, strict=True)
        ]
        reserve = [Text(f"Reserve {len(seen.reserve)}"), *self._pile(seen.reserve[-1:])]
        stock = _tagged([Text(f"Stock {len(seen.stock)}")], click="") + stock
        waste = [Text(f"Waste {len(seen.waste)}"), *waste]
        return [reserve, _tagged(stock, pile="stock"), _tagged(waste, pile="waste")]

    def _under_reserve(self) -> Lines:
        """The rest of the reserve, top first, if any of it is known."""
        cards = self.state.seen.reserve[:-1]
        if all(card is None for card in cards):
            return []
        words = [Text("Then"), *(self._face(card)[:3] for card in reversed(cards))]
        return [Text(" ").join(words[at : at + 8]) for at in range(0, len(words), 8)]

    def _pile(self, cards: PartialPile, empty: str = "", most: int = 0) -> Lines:
        """Cards fanned downwards, in one border."""
        if not cards:
            return self._boxed([Text(f"{empty:^4}" if self.has_borders else f"[{empty:2}]")], "dim")
        rows, shown = list(map(self._face, cards)), list(cards)
        if most and len(rows) > most:
            rows[1 : 2 - most] = [Text(f"+{len(rows) - most + 1}".center(4), f"grey42 {_FACE}")]
            shown[1 : 2 - most] = [None]
        lines = self._boxed(rows, f"grey62 {_FACE}")
        shown = [shown[0], *shown, shown[-1]] if self.has_borders else shown
        for line, card in zip(lines, shown, strict=True):
            # While a card waits for its name, a click must not give it one.
            if card is not None and not self.state.unnamed:
                line.apply_meta({"card": str(card)})
        return lines

    def _face(self, card: Card | None) -> Text:
        name = "??" if card is None else RANK_NAMES[card.rank] + self.suits[card.suit]
        is_marked = self.state.unnamed if card is None else card == self.marked.card
        mark, ground = ("<", _MARKED) if is_marked else (" ", _FACE)
        return Text(f"{name:>3}{mark}", f"bold {_INK[(card or 0) & 1]} {ground}")

    def _boxed(self, rows: Lines, style: str) -> Lines:
        border, lines = self.border, [Text.assemble(row) for row in rows]
        if self.has_borders:
            middle = [Text.assemble(border.mid_left, row, border.mid_right) for row in rows]
            lines = [Text(border.get_top([4])), *middle, Text(border.get_bottom([4]))]
        for line in lines:
            line.stylize_before(style)
        return lines
