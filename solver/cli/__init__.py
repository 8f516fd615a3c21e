"""The command line. Each command has a file, which is imported only when that command runs."""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from solver.cli.terminal import BAD_INPUT, CLOSED_PIPE, INTERRUPTED, PROGRAM, say
from solver.errors import InputError

COMMANDS = {
    "deal": "Print a deal as a deal file.",
    "verify": "Replay a moves file and check every move.",
    "hint": "Show each legal move, and whether it keeps the win.",
    "review": "Find the move that threw a game away.",
    "play": "Let a program play without seeing hidden cards.",
    "study": "Measure win rates over many seeds and rule settings.",
    "report": "Report on stored studies.",
    "rules": "List the presets.",
}


def main() -> NoReturn:
    """Run the command line and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file name that the terminal cannot spell must not cost the answer.
            stream.reconfigure(errors="backslashreplace")
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except (OSError, AttributeError):
        # Python would try again on the way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status, which a command gives by returning it."""
    try:
        return _dispatch(list(arguments))
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        return _refuse(error.format_message())
    except InputError as error:
        return _refuse(str(error))
    except (KeyboardInterrupt, click.Abort):
        say("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _refuse(f"{place}{error.strerror or error}.")


def _dispatch(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    name, title = "solve", PROGRAM
    if arguments and arguments[0] in (name, *COMMANDS):
        name = arguments.pop(0)
        title = f"{PROGRAM} {name}"
    command: click.Command = importlib.import_module(f"solver.cli.{name}").command
    with command.make_context(title, arguments, help_option_names=["-h", "--help"]) as context:
        status = command.invoke(context)
    return status if isinstance(status, int) else 0


def _refuse(message: str) -> int:
    say(f"Error: {' '.join(message.splitlines())}")
    return BAD_INPUT
