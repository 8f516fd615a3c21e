"""Small pieces of English that messages share."""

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


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question to end a message with, if the word is close to a known one."""
    by_lower_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word[:60].lower(), by_lower_case, n=1, cutoff=0.7)
    return f" Did you mean {by_lower_case[close[0]]}?" if close else ""
