"""Running `game --json`, in this process or in one of its own."""

import json
import subprocess
import sys
from contextlib import contextmanager

from tests.samples import run


def replies(line, *lines):
    done = run(f"game --json {line}", stdin="".join(f"{typed}\n" for typed in lines))
    assert done.status == 0, done.err
    return list(map(json.loads, done.out.splitlines()))


@contextmanager
def process(*arguments):
    command = [sys.executable, "-m", "solver", "game", "--json", "--save", "kept.json", *arguments]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as game:

        def send(line):
            print(line, file=game.stdin, flush=True)
            return json.loads(game.stdout.readline())

        game.stdout.readline()
        yield game, send
        if game.poll() is None:
            game.communicate("")
