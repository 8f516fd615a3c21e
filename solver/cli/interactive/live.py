"""The game on a whole terminal: redrawn for each view, with the mouse, completion and history."""

import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from prompt_toolkit.application import run_in_terminal
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.shortcuts import CompleteStyle, PromptSession
from rich.console import Console
from rich.text import Text

from solver.analysis.searches import Progress
from solver.cli.interactive.screen import PROMPT_ROWS, Lines, Screen, View

_MOUSE = re.compile(r"\x1b\[<(\d+);(\d+);(\d+)([Mm])")
_LEFT_BUTTON, _WHEEL_UP, _WHEEL_DOWN = "0", "64", "65"
_Cell = dict[str, Any]


class LiveScreen(Screen):
    is_live = True

    def __init__(self) -> None:
        self.console = Console(color_system=None if os.environ.get("NO_COLOR") else "auto")
        # Each view starts at the top, so there is no need to ask the terminal where its cursor is.
        os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"
        keys = KeyBindings()
        keys.add("c-l")(lambda _: self._scroll(0))
        keys.add("pageup")(lambda _: self._scroll(1 - len(self._lines)))
        keys.add("pagedown")(lambda _: self._scroll(len(self._lines) - 1))
        keys.add(Keys.Vt100MouseEvent)(self._on_mouse)
        self._prompt: PromptSession[str] = PromptSession(
            complete_while_typing=False,
            complete_style=CompleteStyle.MULTI_COLUMN,
            mouse_support=True,
            enable_suspend=True,
            erase_when_done=True,
            key_bindings=keys,
        )
        self._prompt.app.before_render += self._notice_resizing
        self._view: View = list
        self._top = 0  # the first line of the view that is shown
        self._lines: Lines = []
        self._pressed: _Cell = {}

    @contextmanager
    def opened(self) -> Iterator[Screen]:
        stop = getattr(signal, "SIGTSTP", None)
        before = stop and signal.signal(stop, self._suspend)
        try:
            with self.console.screen(hide_cursor=False):
                yield self
        finally:
            if stop:
                signal.signal(stop, before)

    def ask(self, prompt: str = "", choices: Sequence[str] = ()) -> str:
        completer = WordCompleter(list(choices), ignore_case=True, WORD=True)
        return self._prompt.prompt(f" {prompt}> ", completer=completer)

    def thinking(self) -> AbstractContextManager[Progress]:
        self.console.print(" Thinking...", style="dim", end="\r")
        return super().thinking()

    def _show(self, view: View, end: bool = False) -> None:
        self._view, self._top = view, sys.maxsize if end else 0
        self._draw()

    def _size(self) -> tuple[int, int]:
        rows, columns = self._prompt.app.output.get_size()
        return max(columns, 4), rows

    def _draw(self) -> None:
        """As much of the view as fits above the prompt, with a notice if that is not all."""
        console = self.console
        console.size = self._size()
        if len(lines := self._view()) > (rows := max(console.height - 1, 2)):
            self._top = max(0, min(self._top, last := len(lines) - rows + 1))
            hidden = {"PgUp": self._top, "PgDn": last - self._top}
            notice = " " + ", ".join(f"{key}: {n} more" for key, n in hidden.items() if n)
            lines = [*lines[self._top :][: rows - 1], Text(notice, "dim")]
        self._lines, self._pressed = lines, {}
        # More would scroll the view away from where the mouse finds it.
        self._prompt.reserve_space_for_menu = min(console.height - len(lines), PROMPT_ROWS)
        with console:
            console.clear()
            console.print(*lines, sep="\n", no_wrap=True, overflow="crop")

    def _scroll(self, lines: int) -> None:
        self._top += lines
        run_in_terminal(self._draw)

    def _notice_resizing(self, _: object) -> None:
        if self._size() != self.console.size:
            self._scroll(0)

    def _suspend(self, *_: object) -> None:
        """Give the shell its screen back until `fg`."""
        self.console.set_alt_screen(False)
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, self._suspend)
        self.console.set_alt_screen(True)
        self._draw()

    def _on_mouse(self, event: KeyPressEvent) -> None:
        if not (match := _MOUSE.fullmatch(event.data)):
            return
        button, x, y, kind = match.groups()
        cell = cell_at(self.console, self._lines, int(x) - 1, int(y) - 1)
        if button in (_WHEEL_UP, _WHEEL_DOWN):
            self._scroll(-3 if button == _WHEEL_UP else 3)
        elif button == _LEFT_BUTTON and kind == "M":
            self._pressed = cell
        elif button == _LEFT_BUTTON:
            pressed, self._pressed = self._pressed, {}
            if (line := line_for(pressed, cell)) is not None:
                event.app.exit(result=line)


def cell_at(console: Console, lines: Lines, x: int, y: int) -> _Cell:
    return lines[y].get_style_at_offset(console, x).meta if 0 <= y < len(lines) else {}


def line_for(pressed: _Cell, released: _Cell) -> str | None:
    """What a click or a drag would have typed, if anything."""
    if pressed == released:
        return pressed.get("click", pressed.get("card"))
    source, target = pressed.get("pile"), released.get("pile", "")
    if (source, target) == ("stock", "waste"):
        return ""
    if "card" in pressed and source != target and (target == "F" or target.isdigit()):
        return f"{pressed['card']}-{target}"
    return None
