"""What every command shares about the terminal: exit statuses, messages, colour and waiting."""

import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import Any, TextIO

import click

from solver.errors import CompileError

PROGRAM = "canfield-solve"
Advance = Callable[[int], Any]

ANSWERED = 0
NOT_VERIFIED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130
# As a shell reports a program that SIGPIPE ended.
CLOSED_PIPE = 141

_ENDING_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP", "SIGQUIT")]
_NO_CACHE = "To keep it for later runs, set NUMBA_CACHE_DIR to a folder that you can write to."


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def show(text: str = "") -> None:
    """Print a result. Styles from click.style survive only where colour is wanted."""
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    click.echo(text, color=wanted and is_terminal(sys.stdout))


def show_blocks(*blocks: Sequence[str]) -> None:
    """Print blocks of lines, with an empty line between those that have any."""
    show("\n\n".join("\n".join(block) for block in blocks if block))


def show_json(record: Any, *remarks: str) -> None:
    """Print one line of JSON. Any remarks go to standard error."""
    click.echo(json.dumps(record))
    say(*remarks)


def say(*messages: str) -> None:
    """Print messages that are not results, leaving out any that is empty."""
    with suppress(OSError):
        for message in filter(None, messages):
            click.echo(message, err=True)


@contextmanager
def searching(unit: str = "nodes", total: int | None = None) -> Iterator[Advance]:
    """Around a command's work, with its progress. Lines for many deals show that themselves."""
    wanted = not (total and is_terminal(sys.stdout))
    with compiling_notice(), progress_bar(unit, total, wanted) as advance:
        yield advance


@contextmanager
def progress_bar(unit: str, total: int | None = None, wanted: bool = True) -> Iterator[Advance]:
    """Yields a function to call with the count so far. A bar shows on a terminal after a second."""
    if not (wanted and is_terminal(sys.stderr)):
        yield lambda _: None
        return
    from tqdm import tqdm

    style: dict[str, Any] = {"delay": 1, "leave": False, "miniters": 0, "dynamic_ncols": True}
    with tqdm(desc="Searching", total=total, unit=f" {unit}", unit_scale=not total, **style) as bar:
        yield lambda count: bar.update(max(count - bar.n, 0))


@contextmanager
def compiling_notice() -> Iterator[None]:
    """Say so if kernels have to be compiled, and let Ctrl-C through while they are.

    This imports numba. Ctrl-C during compiling ends the process without any clean-up.
    """
    try:
        import solver.solving  # noqa: F401 (a library that has changed may fail here already)
        from solver.jit import can_cache, watch_compiling
    except Exception as error:
        raise CompileError.of(error) from error

    told = False
    watch = ExitStack()

    def started() -> None:
        nonlocal told
        if not told:
            later = "Later runs reuse it." if can_cache() else _NO_CACHE
            say(f"Compiling a part of the solver for this machine. {later}")
            told = True
        if threading.current_thread() is threading.main_thread():
            watch.enter_context(_exit_on_interrupt())

    with watch, watch_compiling(started, watch.close):
        yield


@contextmanager
def _exit_on_interrupt() -> Iterator[None]:
    """Python handles a signal only once LLVM returns, so a second thread listens for it."""
    listener, bell = socket.socketpair()
    bell.setblocking(False)

    def listen() -> None:
        with listener:
            while signals := listener.recv(64):
                if signal.SIGINT in signals:
                    say("Interrupted.")
                    os._exit(INTERRUPTED)

    (thread := threading.Thread(target=listen, daemon=True)).start()
    with ExitStack() as undo:
        undo.callback(thread.join)
        undo.callback(bell.close)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(bell.fileno()))
        undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        yield


@contextmanager
def signals_as_exits() -> Iterator[None]:
    """`kill` and a closed terminal unwind the stack as Ctrl-C does, so that work is saved."""
    # One that is ignored, as under nohup, stays so.
    numbers = [number for number in _ENDING_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]

    def leave(number: int, _: object) -> None:
        # A closing terminal often sends two, and the second must not cut the save short.
        for each in numbers:
            signal.signal(each, signal.SIG_IGN)
        sys.exit(128 + number)

    with ExitStack() as undo:
        for number in numbers:
            undo.callback(signal.signal, number, signal.signal(number, leave))
        yield


@contextmanager
def printing_aside() -> Iterator[None]:
    """What a user's player prints, even through another program, goes to standard error."""
    results, kept = sys.stdout, None
    with suppress(OSError, AttributeError):
        results.flush()
        kept = os.dup(1)
        os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if kept is not None:
            with suppress(OSError):
                results.flush()
            os.dup2(kept, 1)
            os.close(kept)
