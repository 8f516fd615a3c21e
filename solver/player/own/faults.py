"""Whatever goes wrong in a user's code becomes one line, which says where."""

import textwrap
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from solver.errors import InputError
from solver.player.own.libraries import is_library_file

_LONGEST_MESSAGE = 200


class PlayerError(InputError):
    """A user's player failed. The cause, if it raised one, has the whole traceback."""


@contextmanager
def blamed_on(culprit: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise PlayerError(f"{culprit} {described(error)}.") from error


@contextmanager
def on_seed(seed: int | str | None) -> Iterator[None]:
    """Add the seed, which a game is never told, to the line about its failure."""
    try:
        yield
    except PlayerError as error:
        if seed is None:
            raise
        raise PlayerError(f"seed {seed}, {error}") from error.__cause__


def described(error: BaseException) -> str:
    """Such as `raised KeyError: 3 (mine.py, line 12)`."""
    if isinstance(error, SystemExit):
        return f"called exit({'' if error.code is None else repr(error.code)}){place_of(error)}"
    message = textwrap.shorten(str(error), _LONGEST_MESSAGE, placeholder="...").rstrip(".")
    return f"raised {type(error).__name__}{': ' * bool(message)}{message}{place_of(error)}"


def place_of(error: BaseException) -> str:
    """The last line of the user's own that was running, if any was."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not (frame.filename.startswith("<frozen") or is_library_file(frame.filename)):
            return f" ({Path(frame.filename).name}, line {frame.lineno})"
    return ""
