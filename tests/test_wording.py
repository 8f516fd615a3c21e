import click

from solver.wording import table_lines


def test_columns_line_up_with_no_blanks_at_the_end():
    rows = [["name", "won", "note"], ["classic", "7", ""], ["whizz", "1,204", "open"]]
    assert table_lines(rows, align="<>", indent=2) == [
        "  name       won  note",
        "  classic      7",
        "  whizz    1,204  open",
    ]


def test_a_cell_is_not_markup():
    assert table_lines([["[b]a[/b]", ":smile:", "[/x]"]], gap=1) == ["[b]a[/b] :smile: [/x]"]


def test_cells_wrap_to_the_width_and_lose_nothing(monkeypatch):
    monkeypatch.setenv("COLUMNS", "5")
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setenv("FORCE_COLOR", "1")
    lines = table_lines([["5S-F", "from the waste to its foundation"]], indent=2, width=24)
    assert lines == ["  5S-F  from the waste", "        to its", "        foundation"]


def test_colour_takes_no_room(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    red = click.style("5H", fg="red")
    assert table_lines([[red, "a"], ["10S", "b"]]) == [f"{red}   a", "10S  b"]
