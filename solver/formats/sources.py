"""Getting text out of a file, however an editor saved it."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from solver.errors import InputError
from solver.wording import quoted

MAX_FILE_SIZE = 10**6
MAX_DEPTH = 20

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LINE_END = re.compile("\r{1,2}\n|[\r\x85\u2028\u2029]")
_COLOUR_OR_FENCE = re.compile(r"\x1b\[[0-9;]*m|^```\w*$", re.MULTILINE)
_TYPOGRAPHY = str.maketrans("\u201c\u201d\xa0", '"" ')
_JSON_START = re.compile(r'(?:\s|(?:#|//).*)*+(?:\{|\[\s*+(?:["\[\]{]|$))')
_STRING = r'"(?:[^"\\]|\\.)*+"?'
# JSON has no comments and no comma before a closing bracket, but people write both.
_STRING_OR_EXTRA = re.compile(rf"({_STRING})|(?:#|//).*|,(?=\s*+[]}}])")
_STRING_OR_BRACKET = re.compile(rf"{_STRING}|[][{{}}]")


class Word(str):
    """A piece of a file that knows which line it came from."""

    line: int

    def __new__(cls, text: str, line: int) -> "Word":
        word = super().__new__(cls, text)
        word.line = line
        return word


class LineError(InputError):
    """A fault in a file. `errors_in` adds the file's name."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@contextmanager
def errors_in(name: str) -> Iterator[None]:
    """Start each error with the file's name, and its line where that is known."""
    try:
        yield
    except InputError as error:
        line = error.line if isinstance(error, LineError) else None
        raise InputError(f"{name}, line {line}: {error}" if line else f"{name}: {error}") from None


@contextmanager
def on_line(line: int | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise LineError(str(error), line) from None


def read_source(source: Source) -> tuple[str, str]:
    """A name for messages, and the text, of a path or an open file."""
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        name = name if name.isprintable() and 0 < len(name) < 300 else quoted(name)
    elif hasattr(source, "read"):
        name = str(getattr(source, "name", "the file")).replace("<stdin>", "standard input")
    else:
        raise InputError(f"expected a path or an open file, not {type(source).__name__}.")
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                data: bytes | str = file.read(MAX_FILE_SIZE + 1)
        else:
            data = source.read(MAX_FILE_SIZE + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: cannot be read: {cause}.") from None
    return name, clean_text(data, name)


def clean_text(data: bytes | str, name: str) -> str:
    """The text without what editors, terminals and chat windows add to it. No line moves."""
    if not isinstance(data, str | bytes):
        raise InputError(f"expected text for {name}, not {type(data).__name__}.")
    if len(data) > MAX_FILE_SIZE:
        raise InputError(f"{name}: over 1 MB, which is too large to be a file of this kind.")
    text = (data if isinstance(data, str) else _decode(data)).rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{name}: not a text file; save it as plain text.")
    text = _LINE_END.sub("\n", text.lstrip("\ufeff"))
    return _COLOUR_OR_FENCE.sub("", text).translate(_TYPOGRAPHY)


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def parse_json(text: str) -> Any:
    """The JSON value, with every string in it a Word."""
    text = _STRING_OR_EXTRA.sub(r"\1", text)
    depth, line, counted_to = 0, 1, 0
    lines = []
    for match in _STRING_OR_BRACKET.finditer(text):
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        if match[0].startswith('"'):
            lines.append(line)
        elif (depth := depth + (1 if match[0] in "[{" else -1)) > MAX_DEPTH:
            raise LineError("nested too deep to be a file of this kind.", line)
    try:
        # Objects stay pairs for now, so that a repeated key is noticed.
        value = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            raise LineError("more follows the JSON; give one game only.", error.lineno) from None
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        raise LineError(f"not valid JSON: {cause}.", error.lineno) from None
    except (ValueError, RecursionError):
        raise LineError("not valid JSON: a number is too long or a list too deep.") from None
    return _with_lines(value, iter(lines))


def _with_lines(value: Any, lines: Iterator[int]) -> Any:
    if isinstance(value, str):
        return Word(value, next(lines))
    if isinstance(value, list):
        return [_with_lines(item, lines) for item in value]
    if isinstance(value, tuple):
        table = {}
        for text, item in value:
            if (key := Word(text, next(lines))) in table:
                raise LineError(f"{quoted(key)} is given twice.", key.line)
            table[key] = _with_lines(item, lines)
        return table
    return value


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    # UTF-16 with no mark shows itself by the zero half of each ASCII character.
    for encoding, halves in (("utf-16-le", data[1::2]), ("utf-16-be", data[::2])):
        if halves.count(0) * 2 > len(halves):
            return data.decode(encoding, "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
