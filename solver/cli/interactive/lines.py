"""Reading a pipe a line at a time."""

import sys


def read_line() -> str:
    """Raises EOFError at the end of input. Bytes that are not UTF-8 only make a bad line."""
    if sys.stdin is None or not (data := sys.stdin.buffer.readline()):
        raise EOFError
    return data.decode("utf-8-sig", "replace").strip()
