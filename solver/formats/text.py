"""Getting text out of a file, however an editor saved it."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from solver.errors import InputError
from solver.wording import quoted

MAX_FILE_SIZE = 10**6
# Given a wider choice, a detector misreads files as short as ours.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

_LINE_END = re.compile("\r{1,2}\n|[\r\x85\u2028\u2029]")
_COLOUR_OR_FENCE = re.compile(r"\x1b\[[0-9;]*m|^```\w*$", re.MULTILINE)
_TYPOGRAPHY = str.maketrans("\u201c\u201d\xa0", '"" ')
_JSON_START = re.compile(r'(?:\s|(?:#|//).*)*+(?:\{|\[\s*+(?:["\[\]{]|$))')


class LineError(InputError):
    """A fault in a file. `errors_in` adds the file's name."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@contextmanager
def on_line(line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise LineError(str(error), line) from None


@contextmanager
def errors_in(name: str) -> Iterator[None]:
    """Start each error with the file's name, and its line where that is known."""
    try:
        yield
    except InputError as error:
        line = error.line if isinstance(error, LineError) else None
        raise InputError(f"{name}, line {line}: {error}" if line else f"{name}: {error}") from None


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
        with nullcontext(source) if hasattr(source, "read") else Path(source).open("rb") as file:
            data = file.read(MAX_FILE_SIZE + 1)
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
    if isinstance(data, bytes):
        import chardet  # slow to load, and a solve of a seed reads no file

        found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_SIZE)
        data = data.decode(found["encoding"] or "utf-8", "replace")
    if "\0" in data:
        raise InputError(f"{name}: not a text file; save it as plain text.")
    text = _LINE_END.sub("\n", data.lstrip("\ufeff").rstrip("\x1a"))
    return _COLOUR_OR_FENCE.sub("", text).translate(_TYPOGRAPHY)


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def parse_json(text: str) -> Any:
    """The JSON value. Comments and spare commas are allowed."""
    import hjson

    try:
        return hjson.loads(text, object_pairs_hook=_each_key_once)
    except InputError:
        raise
    except hjson.HjsonDecodeError as error:
        if error.msg == "Extra data":
            raise LineError("more follows the JSON; give one game only.", error.lineno) from None
        cause = "a quote, comma, colon or bracket is missing or out of place"
        raise LineError(f"not valid JSON: {cause}.", error.lineno) from None
    except IndexError:  # hjson's answer to a comment or a text that never ends
        raise InputError("not valid JSON: it ends too soon.") from None
    except (RecursionError, ValueError, OverflowError):
        raise InputError("not valid JSON: nested too deep, or a number is too long.") from None


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise InputError(f"{quoted(key)} is given twice.")
    return dict(pairs)
