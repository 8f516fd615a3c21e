"""Tables as lines of text."""

from collections.abc import Iterable, Sequence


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
