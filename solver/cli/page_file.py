"""--html FILE: a game as one page, which takes the place of no file but another such page."""

import functools
import io
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

import click

import solver
from solver.cli.options import Callback
from solver.cli.terminal import say
from solver.errors import InputError
from solver.files import STANDARD_OUTPUT, OutputFile, is_page, sealed
from solver.formats.records import GameSoFar
from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.render.text import heading


class PageFile:
    """Where the page goes. It is checked at once, not after the search."""

    def __init__(self, target: str) -> None:
        from solver.render.page import PAGE_START

        self._file = OutputFile(target, "a game's page", lambda file: is_page(file, PAGE_START))
        self._stream = sys.stdout

    def write(
        self,
        so_far: GameSoFar,
        moves: Sequence[Move],
        notes: Sequence[str | Sequence[str]],
        seen: Sequence[PartialPosition] | None = None,
        **options: Any,
    ) -> None:
        """A note may be lines wrapped for the terminal. `options` are those of `game_page`."""
        title, *rules = heading(so_far)
        given = click.get_current_context().params
        names = [Path(given[key]).name for key in ("deal_file", "moves_file") if given.get(key)]
        files = ", ".join(name for name in dict.fromkeys(names) if name != "-")
        options["title"] = click.unstyle(title) + (f" ({files})" if files else "")
        options["notes"] = [_unwrapped(note) for note in (*notes, rules) if note]
        page = solver.game_page(seen or so_far.position, so_far.rules, moves, **options).encode()
        if self._file.target == STANDARD_OUTPUT:
            click.echo(sealed(page, "html").decode(), self._stream, nl=False)
        else:
            self._file.write(page, "html")
            say(f"The page is in {self._file.target}.")


def html_option(callback: Callback) -> Callback:
    """Passes `page`, a PageFile or None. It goes below `game_options`."""

    @functools.wraps(callback)
    def with_page(html: str | None, **given: Any) -> Any:
        if html is not None and given["choice"].seeds is not None:
            raise InputError("--html draws one game; use --seed, not --seeds.")
        if html == STANDARD_OUTPUT and given["as_json"]:
            raise InputError("--json prints JSON alone; give --html a file, not -.")
        page = None if html is None else PageFile(html)
        with redirect_stdout(io.StringIO()) if html == STANDARD_OUTPUT else nullcontext():
            return callback(page=page, **given)

    help_text = "Write the game as one page to step through; - is standard output."
    return click.option("--html", metavar="FILE", help=help_text)(with_page)


def _unwrapped(note: str | Sequence[str]) -> str:
    """The items of a list, and the orders of redeals, keep lines of their own."""
    lines = [note] if isinstance(note, str) else note
    text = "".join(("\n" if line.startswith(("- ", "Redeal ")) else " ") + line for line in lines)
    return click.unstyle(text).strip()
