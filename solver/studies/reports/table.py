"""A table that keeps each value beside its text, so that it can be read or computed with."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

NO_VALUE = "-"
# The heading of a column that holds the interval of the one before.
INTERVAL = "95% interval"


class Cell(NamedTuple):
    value: Any
    text: str = NO_VALUE


def word(value: object) -> Cell:
    return Cell(value, str(value))


def count(number: int) -> Cell:
    return Cell(number, f"{number:,}")


class ReportTable(NamedTuple):
    """`header` and `rows` are for people, and leave out any column that has no text."""

    name: str
    title: str
    columns: list[str]
    cells: list[list[Cell]]

    @property
    def header(self) -> list[str]:
        return [self.columns[place] for place in self._shown()]

    @property
    def rows(self) -> list[list[str]]:
        shown = self._shown()
        return [[row[place].text for place in shown] for row in self.cells]

    def frame(self) -> "pd.DataFrame":
        """Every column's values. An interval makes two columns, such as `rate low`, `rate high`."""
        import pandas as pd

        columns: dict[str, Any] = {}
        for place, name in enumerate(self.columns):
            values = [row[place].value for row in self.cells]
            if name == INTERVAL:
                of = self.columns[place - 1]
                columns[f"{of} low"], columns[f"{of} high"] = zip(*values, strict=True)
            else:
                columns[name] = [float("nan") if value is None else value for value in values]
        frame = pd.DataFrame(columns)
        frame.attrs["title"] = self.title
        return frame

    def _shown(self) -> list[int]:
        places = range(len(self.columns))
        return [place for place in places if any(row[place].text != NO_VALUE for row in self.cells)]
