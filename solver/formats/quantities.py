"""Counts, durations and sizes, as people write them."""

import re

from solver.errors import InputError
from solver.wording import quoted

_QUANTITY = re.compile(r"((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,2})?) ?([a-z]*)")
_THOUSANDS = re.compile(r"(?<=[0-9])[,_](?=[0-9]{3}(?![0-9]))")
_COUNT_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9}
_TIME_UNITS = {"": 1, "s": 1, "ms": 0.001, "m": 60, "min": 60, "h": 3600}
_SIZE_UNITS = {"": 1, "b": 1} | {
    prefix + suffix: step**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, step in (("", 1000), ("b", 1000), ("ib", 1024))
}


def parse_count(text: str) -> int:
    """A whole number above 0, such as `5000`, `5M` or `1e6`."""
    value = _parse(text, _COUNT_UNITS)
    if value < 1 or abs(value - round(value)) > value * 1e-12:
        raise InputError(f"{quoted(text)} is not a whole number above 0, such as 500, 5M or 1e6.")
    return round(value)


def parse_seconds(text: str) -> float:
    """A duration above 0, such as `90`, `0.5s` or `10min`."""
    if not (value := _parse(text, _TIME_UNITS)):
        raise InputError(f"{quoted(text)} is not a number of seconds above 0, such as 60 or 0.5.")
    return value


def parse_size(text: str) -> int:
    """A number of bytes, such as `512MB` or `2GiB`."""
    if (value := _parse(text, _SIZE_UNITS)) < 10**6:
        raise InputError(f"{quoted(text)} is not a size of at least 1MB, such as 512MB or 2GB.")
    return round(value)


def count_text(count: int) -> str:
    """The shortest exact spelling that parse_count reads."""
    for unit, size in (("G", 10**9), ("M", 10**6), ("k", 10**3)):
        if count and count % size == 0:
            return f"{count // size}{unit}"
    return str(count)


def size_text(size: int) -> str:
    return f"{size / 10**9:.4g}GB" if size >= 10**9 else f"{size / 10**6:.4g}MB"


def seconds_text(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _parse(text: str, units: dict[str, int] | dict[str, float]) -> float:
    """The value in the smallest unit, or 0 if the text is no such quantity."""
    match = _QUANTITY.fullmatch(_THOUSANDS.sub("", text.strip().lower()))
    return float(match[1]) * units.get(match[2], 0) if match and len(text) < 60 else 0
