"""Where a game is shown and its lines are read: plain text through pipes, or a whole terminal."""

import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from solver.analysis.searches import Progress
from solver.cli.interactive.board import WIDTH, Keys, board, header
from solver.cli.terminal import compiling_notice, is_terminal, progress_bar, say
from solver.game.cards import Card
from solver.session.history import History
from solver.wording import table_lines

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

    def show(
        self,
        history: History,
        said: Sequence[str],
        keys: Keys,
        marked: Collection[Card | None] = (),
    ) -> None:
        cards = board(history.state, self.console, marked)
        self._show(lambda: Group(header(history), cards, _paragraphs(said)))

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

    def thinking(self) -> AbstractContextManager[Progress]:
        """Goes around anything that may take a while."""
        return _waiting()

    def tell(self, message: str) -> None:
        """Say something that must not be missed."""
        say(message)

    def _show(self, view: View, end: bool = False) -> None:
        """With `end`, the last lines matter most."""
        with self.console.capture() as captured:
            self.console.print(view())
        print(*map(str.rstrip, captured.get().splitlines()), "", sep="\n", flush=True)


def is_live_terminal() -> bool:
    return all(map(is_terminal, (sys.stdin, sys.stdout))) and os.getenv("TERM") != "dumb"


@contextmanager
def _waiting() -> Iterator[Progress]:
    with compiling_notice(), progress_bar("nodes") as advance:
        yield advance


def _paragraphs(lines: Sequence[str]) -> RenderableType:
    return Group(*(Padding(Text.from_ansi(text), (0, 1)) for text in lines))
