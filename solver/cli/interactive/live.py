"""The game on a whole terminal: redrawn for each view, with the mouse, completion and history."""

import os
import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys as Key
from prompt_toolkit.shortcuts import CompleteStyle, PromptSession
from rich.console import Console, Group
from rich.segment import Segment, SegmentLines
from rich.style import Style

from solver.analysis.searches import Progress
from solver.cli.interactive.screen import PROMPT_ROWS, Keys, Marked, Screen, View, frame
from solver.session.history import History

_MOUSE = re.compile(r"\x1b\[<(\d+);(\d+);(\d+)([Mm])")
_LEFT_BUTTON, _WHEEL_UP, _WHEEL_DOWN = "0", "64", "65"
_Cell = dict[str, Any]


class _RedrawError(Exception):
    """Ends the prompt, which starts again under the new view with what was typed."""


class LiveScreen(Screen):
    is_live = True

    def __init__(self) -> None:
        self.console = Console(color_system=None if os.environ.get("NO_COLOR") else "auto")
        # Each view starts at the top, so there is no need to ask the terminal where its cursor is.
        os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"
        self._prompt: PromptSession[str] = PromptSession(
            complete_while_typing=False,
            reserve_space_for_menu=PROMPT_ROWS,
            complete_style=CompleteStyle.MULTI_COLUMN,
            mouse_support=True,
            key_bindings=self._bindings(),
        )
        self._prompt.app.before_render += self._notice_resizing
        self._view: View = Group
        # The first line shown, or None for that of the message.
        self._top: int | None = 0
        self._lines: list[list[Segment]] = []
        self._pressed: _Cell = {}
        self._wants_to_suspend = False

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

    def show(self, history: History, said: Sequence[str], keys: Keys, marked: Marked = ()) -> None:
        self._show(lambda: frame(self.console, history, said, keys, marked), end=True)

    def ask(self, prompt: str = "", choices: Sequence[str] = ()) -> str:
        completer, typed = WordCompleter(list(choices), ignore_case=True, WORD=True), ""
        while True:
            try:
                return self._prompt.prompt(f" {prompt}> ", completer=completer, default=typed)
            except _RedrawError:
                typed = self._prompt.default_buffer.text
            if self._wants_to_suspend:
                self._wants_to_suspend = False
                # To the whole job, as the terminal itself would send it.
                os.kill(0, signal.SIGTSTP)
            self._draw()

    @contextmanager
    def thinking(self) -> Iterator[Progress]:
        self.console.print(" Thinking...", style="dim", end="\r")
        with super().thinking() as advance:
            yield advance

    def _show(self, view: View, end: bool = False) -> None:
        self._view, self._top = view, None if end else 0
        self._draw()

    def _size(self) -> tuple[int, int]:
        rows, columns = self._prompt.app.output.get_size()
        return max(columns, 4), rows

    def _draw(self) -> None:
        """As much of the view as fits, with a notice if that is not all."""
        console = self.console
        console.size = self._size()
        options = console.options.update(width=self.width, height=None)
        lines = console.render_lines(self._view(), options, pad=False)
        if self._top is None:
            said = (y for y, line in enumerate(lines) if "said" in cell_at(line, 1))
            self._top = next(said, len(lines))
        if len(lines) > (rows := max(console.height - PROMPT_ROWS, 2)):
            self._top = max(0, min(self._top, len(lines) - rows + 1))
            hidden = {"PgUp": self._top, "PgDn": len(lines) - rows + 1 - self._top}
            notice = " " + ", ".join(f"{key}: {n} more" for key, n in hidden.items() if n)
            lines = [*lines[self._top :][: rows - 1], [Segment(notice, Style(dim=True))]]
        self._lines, self._pressed = lines, {}
        with console:
            console.clear()
            console.print(SegmentLines(lines, new_lines=True))

    def _notice_resizing(self, _: object) -> None:
        if self._size() != self.console.size:
            self._end_prompt(exception=_RedrawError)

    def _end_prompt(self, **how: Any) -> None:
        if not (app := self._prompt.app).is_done:
            app.exit(**how)

    def _suspend(self, *_: object) -> None:
        """Give the shell its screen back until `fg`."""
        self.console.set_alt_screen(False)
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, self._suspend)
        self.console.set_alt_screen(True)

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()
        bindings.add("c-l")(lambda _: self._scroll(0))
        bindings.add("pageup")(lambda _: self._scroll(1 - len(self._lines)))
        bindings.add("pagedown")(lambda _: self._scroll(len(self._lines) - 1))
        bindings.add(Key.Vt100MouseEvent)(self._on_mouse)

        @bindings.add("c-z")
        def _(_: KeyPressEvent) -> None:
            self._wants_to_suspend = hasattr(signal, "SIGTSTP")
            self._scroll(0)

        return bindings

    def _scroll(self, lines: int) -> None:
        self._top = (self._top or 0) + lines
        self._end_prompt(exception=_RedrawError)

    def _on_mouse(self, event: KeyPressEvent) -> None:
        if not (match := _MOUSE.fullmatch(event.data)):
            return
        button, x, y, kind = match.groups()
        if button in (_WHEEL_UP, _WHEEL_DOWN):
            self._scroll(-3 if button == _WHEEL_UP else 3)
        elif button == _LEFT_BUTTON and kind == "M":
            self._pressed = self._cell(int(x) - 1, int(y) - 1)
        elif button == _LEFT_BUTTON:
            pressed, self._pressed = self._pressed, {}
            if (line := line_for(pressed, self._cell(int(x) - 1, int(y) - 1))) is not None:
                self._end_prompt(result=line)

    def _cell(self, x: int, y: int) -> _Cell:
        return cell_at(self._lines[y], x) if 0 <= y < len(self._lines) else {}


def cell_at(line: Sequence[Segment], x: int) -> _Cell:
    for segment in line:
        if (x := x - segment.cell_length) < 0:
            return segment.style.meta if segment.style else {}
    return {}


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
