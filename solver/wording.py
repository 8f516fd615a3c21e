"""Small pieces of text that messages share: English, and tables."""

import difflib
from collections.abc import Iterable, Sequence


def counted(number: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[object], last: str = "and", most: int | None = None) -> str:
    """`a, b and c`, cut short after `most` items."""
    words = [str(item) for item in items]
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(text: str) -> str:
    """Someone's own text, made short and safe to print on one line."""
    return repr(str(text) if len(text) <= 40 else text[:37] + "...")


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that this one is, or could be a misspelling of."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word[:60].lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[close[0]] if close else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question to end a message with, if the word is close to a known one."""
    return f" Did you mean {meant}?" if (meant := closest(word, known)) else ""


def table_lines(
    rows: Iterable[Sequence[str]],
    *,
    align: str = "",
    gap: int = 2,
    indent: int = 0,
    width: int = 10_000,
) -> list[str]:
    """The rows, with their columns lined up. A header is just the first row.

    `align` has `<` or `>` for each column, and any left out go left. Cells wrap to fit `width`.
    A cell is never read as markup, and has only the colour that `click.style` gave it.
    """
    # Imported here, so that a plain solve starts no slower.
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, gap))
    for row in rows:
        table.add_row(*map(Text.from_ansi, row))
    for number, column in enumerate(table.columns):
        column.justify = "right" if align[number : number + 1] == ">" else "left"
        column.overflow = "fold"
    console = Console(width=width - indent, height=1, color_system="standard", legacy_windows=False)
    with console.capture() as captured:
        console.print(table)
    return [(" " * indent + line).rstrip() for line in captured.get().splitlines()]
