"""The sample deal files, and a way to run the command line in this process."""

import io
import json
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from solver import cli

DEALS = Path(__file__).parent / "data" / "deals"
SEED_42 = (DEALS / "seed-42.txt").read_text()


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def prose(self):
        """The output without its line wrapping."""
        return " ".join(self.out.split())


def run(line, *more, stdin=""):
    """Run `canfield-solve LINE MORE...`. The name of a sample file stands for that file."""
    words = [DEALS / word if (DEALS / word).is_file() else word for word in shlex.split(line)]
    out, err = io.StringIO(), io.StringIO()
    given = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    given.buffer.name = "<stdin>"
    with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", given):
        status = cli.run([str(word) for word in (*words, *more)])
    # Which test is the first to need a kernel is a matter of chance.
    return Run(status, out.getvalue(), re.sub(r"Compiling a part .*\n", "", err.getvalue()))
