"""The command line."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn


def main() -> NoReturn:
    """Run the command line and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file name that the terminal cannot spell must not cost the answer.
            stream.reconfigure(errors="backslashreplace")
    # Importing numba makes so many objects that, by default, a tenth of a solve is collecting.
    gc.set_threshold(100_000)
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except (OSError, AttributeError):
        # Python would try again on the way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.freeze()  # collecting numba's objects on the way out would add a tenth to a plain solve
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status, which a command gives by returning it."""
    try:
        # Imported here, so that Ctrl-C is handled from the first moment.
        from solver.cli.commands import dispatch

        return dispatch(list(arguments))
    except KeyboardInterrupt:
        from solver.cli.terminal import INTERRUPTED, say

        say("Interrupted.")
        return INTERRUPTED
