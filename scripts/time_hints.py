"""Time hints as an app gets them: from writing `hint` to `game --json` until its reply is read.

The times in docs/apps.md are over whole games, with a tenth of the moves random:

python scripts/time_hints.py --seeds 1-20
python scripts/time_hints.py --seeds 1-12 --rules classic
python scripts/time_hints.py --seeds 1-10 --no-peek
"""

import json
import random
import statistics
import subprocess
import sys
import time
from typing import Any

import click

from solver.formats.rule_files import named_rules
from solver.game.deals import Seeds
from solver.wording import table_lines

MAX_MOVES = 400


@click.command()
@click.option("--seeds", default="1-30", show_default=True)
@click.option("--rules", default="whizz", show_default=True)
@click.option(
    "--peek/--no-peek", default=True, help="Exact hints, or those that see no hidden card."
)
@click.option("--slips", default=0.1, show_default=True, help="The share of moves made at random.")
def main(seeds: str, rules: str, peek: bool, slips: float) -> None:
    """Play each deal until the hints end, asking for one before every move."""
    times: dict[str, list[float]] = {"all": [], "won": [], "lost": [], "unknown": []}
    named_rules(rules)
    rng = random.Random(0)
    command = [sys.executable, "-m", "solver", "game", "--json", "--seed", "0"]
    command += ["--rules", rules, "--no-save", *["--peek"] * peek]
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, text=True) as game:

        def send(line: str) -> Any:
            assert game.stdout is not None
            print(line, file=game.stdin, flush=True)
            return json.loads(game.stdout.readline())

        # This reads the reply to the start, and the next line that to the first hint.
        send("hint")
        assert game.stdout is not None
        game.stdout.readline()
        print(f"Start-up and the first hint: {time.perf_counter() - started:.1f} s")
        for seed in Seeds(seeds):
            send(f"new {seed}")
            for _ in range(MAX_MOVES):
                asked = time.perf_counter()
                reply = send("hint")
                for kind in "all", reply["verdict"]:
                    times[kind].append((time.perf_counter() - asked) * 1000)
                if not reply["hint"]:
                    break
                send(rng.choice(reply["legal"]) if rng.random() < slips else reply["hint"])
    rows = [["verdict", "hints", "median ms", "90%", "99%", "most"]]
    for kind, found in times.items():
        if found[1:]:
            cuts = statistics.quantiles(found, n=100, method="inclusive")
            figures = cuts[49], cuts[89], cuts[98], max(found)
            rows.append([kind, f"{len(found):,}", *(f"{figure:.1f}" for figure in figures)])
    print(*table_lines(rows, align="<>>>>>"), sep="\n")


if __name__ == "__main__":
    main()
