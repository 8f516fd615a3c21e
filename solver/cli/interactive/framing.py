"""A view of the game, fitted to a window of any size."""

import re
from collections.abc import Collection, Sequence

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from solver.cli.interactive.board import (
    FULL_HEIGHT,
    LEAST_HEIGHT,
    LEAST_WIDTH,
    WIDTH,
    board,
    header,
)
from solver.game.cards import Card
from solver.session.history import History

# The prompt, and two for completions.
PROMPT_ROWS = 3
_MESSAGE_ROWS = 3
# Each key, and what it does.
Keys = Sequence[tuple[str, str]]


def frame(
    console: Console,
    history: History,
    said: Sequence[str],
    keys: Keys,
    marked: Collection[Card | None] = (),
) -> RenderableType:
    """All that stands above the prompt. Its height holds still, so that the prompt does too."""
    width, table = min(console.width, WIDTH), history.table
    lines = [line for text in said for line in Text.from_ansi(text).wrap(console, width - 2)]
    for line in lines:
        line.apply_meta({"said": True})
        for word in re.finditer(r"\w+-\w", line.plain):
            if word[0] in map(str, table.legal):
                line.apply_meta({"click": word[0]}, *word.span())
    lines += [Text()] * (_MESSAGE_ROWS - len(lines)) + _key_lines(keys, width - 2)
    below = Padding(Group(*lines), (0, 1))
    if width < LEAST_WIDTH:
        notice = f"The board needs {LEAST_WIDTH} columns, not {width}. Widen this, or type cards."
        return Group(Padding(Text(notice, "yellow"), (0, 1)), below)
    above = header(history, width)
    room = console.height - PROMPT_ROWS - len(lines) - len(above.split())
    height = max(LEAST_HEIGHT, min(FULL_HEIGHT, room))
    return Group(above, board(table, console, marked, height, width), below)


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
