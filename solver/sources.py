"""Getting text out of a file, however an editor saved it."""

import codecs
import json
import os
import re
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
_LINE_END = re.compile("\r+\n|[\r\x85\u2028\u2029]")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[][{}]', re.DOTALL)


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
    """The text with no byte-order mark and with plain line ends."""
    if len(data) > MAX_FILE_SIZE:
        raise InputError(f"{name}: over 1 MB, which is too large to be a file of this kind.")
    text = (data if isinstance(data, str) else _decode(data)).rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{name}: not a text file; save it as plain text.")
    return _LINE_END.sub("\n", text.lstrip("\ufeff"))


def parse_json(text: str, name: str) -> Any:
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        depth += (match[0] in "[{") - (match[0] in "]}")
        if depth > MAX_DEPTH:
            raise InputError(f"{name}: nested too deep to be a file of this kind.")
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            cause = "more follows the JSON; give one game at a time"
        else:
            cause = f"not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
        raise InputError(f"{name}, line {error.lineno}: {cause}.") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except ValueError:
        raise InputError(f"{name}: a number in it is far too long.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"{quoted(key)} is given twice.")
        table[key] = value
    return table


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
