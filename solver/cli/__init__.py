"""The command line. Each command has a file, which is imported only when that command runs."""

import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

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
        # Imported here, so that Ctrl-C is handled from the first moment.
        from solver.cli.dispatch import dispatch

        return dispatch(list(arguments))
    except KeyboardInterrupt:
        from solver.cli.terminal import INTERRUPTED, say

        say("Interrupted.")
        return INTERRUPTED
