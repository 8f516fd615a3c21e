"""Where a game is shown and its lines are read: a whole terminal, or plain text through pipes."""

import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from solver.cli.interactive.board import FULL_HEIGHT, LEAST_HEIGHT, WIDTH, board, header
from solver.cli.terminal import compiling_notice, is_terminal, say
from solver.game.cards import Card
from solver.session.history import History

_MESSAGE_ROWS = 3
# The header, the keys, the prompt, and two for completions.
_OTHER_ROWS = 5


class Screen:
    """Prints each view after the last, and reads standard input."""

    is_live = False

    def __init__(self) -> None:
        self.console = Console(force_terminal=False, color_system=None, width=WIDTH)

    def show(
        self, history: History, said: Sequence[str], keys: str, marked: Collection[Card | None] = ()
    ) -> None:
        self.show_lines(said, header(history), board(history.table, self.console, marked))

    def show_lines(self, lines: Sequence[str], *above: RenderableType) -> None:
        with self.console.capture() as captured:
            self.console.print(*above, *map(_paragraph, lines), sep="\n")
        print(*map(str.rstrip, captured.get().splitlines()), "", sep="\n", flush=True)

    def ask(self, prompt: str = "", choices: Sequence[str] = ()) -> str:
        """The next line. Raises EOFError at the end of input."""
        if sys.stdin is None or not (data := sys.stdin.buffer.readline()):
            raise EOFError
        # Bytes that are not UTF-8 only make a bad line.
        return data.decode("utf-8-sig", "replace").strip()

    def thinking(self) -> AbstractContextManager[None]:
        """Goes around anything that may take a while."""
        if self.is_live:
            self.console.print(" Thinking...", style="dim", end="\r")
        return compiling_notice()

    def tell(self, message: str) -> None:
        """Say something that must not be missed."""
        say(message)


class LiveScreen(Screen):
    """Redraws the terminal for each view, and gives the prompt completion and history."""

    is_live = True

    def __init__(self) -> None:
        from prompt_toolkit.shortcuts import CompleteStyle, PromptSession

        self.console = Console(color_system=None if os.environ.get("NO_COLOR") else "auto")
        # Each view starts at the top, so there is no need to ask the terminal where its cursor is.
        os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"
        self._prompt: PromptSession[str] = PromptSession(
            complete_while_typing=False,
            reserve_space_for_menu=3,
            complete_style=CompleteStyle.MULTI_COLUMN,
        )
        self.told: list[str] = []
        self._shown = 0

    def show(
        self, history: History, said: Sequence[str], keys: str, marked: Collection[Card | None] = ()
    ) -> None:
        news, self._shown = self.told[self._shown :], len(self.told)
        self._draw(frame(self.console, history, [*news, *said], keys, marked))

    def show_lines(self, lines: Sequence[str], *above: RenderableType) -> None:
        self._draw(Group(*above, *map(_paragraph, lines)))

    def ask(self, prompt: str = "", choices: Sequence[str] = ()) -> str:
        from prompt_toolkit.completion import WordCompleter

        completer = WordCompleter(list(choices), ignore_case=True, WORD=True)
        return self._prompt.prompt(f" {prompt}> ", completer=completer)

    def tell(self, message: str) -> None:
        """It shows in the next view, and again once the screen has closed."""
        self.told.append(message)

    def _draw(self, view: RenderableType) -> None:
        with self.console:
            self.console.clear()
            self.console.print(view, width=min(self.console.width, WIDTH))


def frame(
    console: Console,
    history: History,
    said: Sequence[str],
    keys: str,
    marked: Collection[Card | None] = (),
) -> RenderableType:
    """All that stands above the prompt. Its height holds still, so that the prompt does too."""
    width = min(console.width, WIDTH) - 2
    lines = [line for text in said for line in Text.from_ansi(text).wrap(console, width)]
    lines += [Text()] * (_MESSAGE_ROWS - len(lines))
    height = max(LEAST_HEIGHT, min(FULL_HEIGHT, console.height - _OTHER_ROWS - len(lines)))
    cards = board(history.table, console, marked, height)
    return Group(header(history), cards, Padding(Group(*lines, Text.from_ansi(keys)), (0, 1)))


@contextmanager
def open_screen(plain: bool) -> Iterator[Screen]:
    if plain or not all(map(is_terminal, (sys.stdin, sys.stdout))) or os.getenv("TERM") == "dumb":
        yield Screen()
        return
    screen = LiveScreen()
    try:
        with screen.console.screen(hide_cursor=False):
            yield screen
    finally:
        for message in screen.told:
            say(message)


def _paragraph(text: str) -> RenderableType:
    return Padding(Text.from_ansi(text), (0, 1))
