"""A rule option. The table of options is the class `Rules`: each of its fields is one row."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, field
from typing import Any, NamedTuple

from solver.errors import InputError

YES_NO = (False, True)


class Option(NamedTuple):
    """All that the program knows of an option, but for how it is played."""

    values: Sequence[Any]  # a kernel gets a number as it is, and any other value by its place here
    help: str
    default: Any = MISSING  # for a rule set that does not give it
    is_layout: bool = False  # it changes the deal that a seed means
    is_later: bool = False  # newer than 0.2.0, so stored keys leave out its default
    looser: Sequence[Any] = ()  # each allows every move that those before it allow
    words: Mapping[Any, str] = {}  # above a deal
    notes: Mapping[Any, str] = {}  # in the list of presets
    metavar: str | None = None

    @property
    def is_number(self) -> bool:
        return type(self.values[0]) is int

    def checked(self, name: str, value: Any) -> Any:
        """A number from numpy becomes a plain one, which JSON can hold."""
        if self.is_number and hasattr(value, "__index__") and type(value) is not bool:
            value = int(value)
        # Python takes True and 1.0 for 1.
        if (isinstance(value, str) or type(value) is type(self.values[0])) and value in self.values:
            return value
        raise InputError(f"{spelt(name)} must be {self._allowed()}, not {value!r}.")

    def code(self, value: Any) -> int:
        return value if type(value) is int else self.values.index(value)

    def _allowed(self) -> str:
        if self.values == YES_NO:
            return "true or false"
        if not self.is_number:
            return f"one of {', '.join(map(repr, self.values))}"
        numbers = [value for value in self.values if type(value) is int]
        span = f"a whole number from {numbers[0]} to {numbers[-1]}"
        return " or ".join([span, *self.values[len(numbers) :]])


def option(values: Sequence[Any], help: str, **more: Any) -> Any:
    """A field of `Rules`."""
    row = Option(values, help, **more)
    return field(default=row.default, metadata={"option": row})


def spelt(name: str) -> str:
    """An option's name as the command line spells it."""
    return name.replace("_", "-")


def option_text(value: object) -> str:
    """An option's value as the command line spells it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
