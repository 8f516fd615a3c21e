"""What every command shares about the terminal: exit statuses, messages, colour and waiting."""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import click

PROGRAM = "canfield-solve"

ANSWERED = 0
NOT_VERIFIED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130
# As a shell reports a program that SIGPIPE ended.
CLOSED_PIPE = 141


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def show(text: str = "") -> None:
    """Print a result. Styles from click.style survive only where colour is wanted."""
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    click.echo(text, color=wanted and is_terminal(sys.stdout))


def show_json(record: Any) -> None:
    """Print one line of JSON."""
    click.echo(json.dumps(record))


def say(message: str) -> None:
    """Print a message that is not a result."""
    with suppress(OSError):
        click.echo(message, err=True)


@contextmanager
def compiling_notice() -> Iterator[None]:
    """Say so, once, if kernels have to be compiled, and let Ctrl-C through while they are.

    This imports numba. Ctrl-C during compiling ends the process without any clean-up.
    """
    from solver.jit import watch_compiling

    told = False
    handlers: list[Any] = []

    def started() -> None:
        nonlocal told
        if not told:
            say("Compiling the solver for this machine. Later runs skip this step.")
            told = True
        if threading.current_thread() is threading.main_thread():
            handlers.append(signal.signal(signal.SIGINT, signal.SIG_DFL))

    def ended() -> None:
        if handlers:
            signal.signal(signal.SIGINT, handlers.pop())

    with watch_compiling(started, ended):
        yield
