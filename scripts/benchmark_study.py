"""The time and the memory that a large study takes to resume and to report.

python scripts/benchmark_study.py --memory-rows 10M
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

from solver.cli.options import COUNT
from solver.game.deals import Seeds
from solver.game.rules import Rules
from solver.studies.request import Method, Run
from solver.studies.rows import LOST, WON, missing_rows
from solver.studies.settings import Setting
from solver.studies.store import opened

CHUNK_ROWS = 10_000


def command_cost(*arguments: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of one whole command."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "solver", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{' '.join(arguments)} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def measure_memory(rows: int) -> None:
    """On made-up rows under two settings, with a hundred real seeds still to solve."""
    rules = Rules.preset("classic")
    settings = [Setting(rules.with_options(redeals=redeals)) for redeals in (2, "unlimited")]
    stored_seeds, random = rows // 2, np.random.default_rng(0)
    seeds = f"1-{stored_seeds + 100}"
    with tempfile.TemporaryDirectory() as folder:
        with opened(Path(folder), settings, Run("made-up", Method())) as writer:
            writer.ask(settings, Seeds(seeds))
            for start in range(1, stored_seeds + 1, CHUNK_ROWS // 2):
                span = range(start, min(start + CHUNK_ROWS // 2, stored_seeds + 1))
                luck = random.random(len(span))
                for place, rate in enumerate((0.1, 0.7)):
                    made = missing_rows(len(span))
                    made["setting"], made["verdict"] = place, np.where(luck < rate, WON, LOST)
                    made["nodes"], made["seconds"] = random.lognormal(6, 2, len(span)), luck
                    writer.add(span, made)
                writer.flush()
        resume = ["--seeds", seeds, "--rules", rules.preset_name, "--redeals", "2,unlimited"]
        commands = {
            "resume and report": ["study", *resume, "--max-nodes", "10k", "--out", folder],
            "report": ["report", folder],
            "report --html --csv": ["report", folder, "--html", os.devnull, "--csv", "-"],
        }
        for name, arguments in commands.items():
            seconds, megabytes = command_cost(*arguments)
            click.echo(f"{name:>20} on {rows:,} rows: {seconds:5.1f} s, {megabytes:.0f} MB at peak")


@click.command(help=__doc__)
@click.option("--memory-rows", type=COUNT, default="1M", show_default=True)
def main(memory_rows: int) -> None:
    measure_memory(memory_rows)


if __name__ == "__main__":
    main()
