"""What the study runner costs, and how it scales. Run it on a machine that is otherwise idle.

python scripts/benchmark_study.py                  # a plain loop, one worker, two workers
python scripts/benchmark_study.py --memory-rows 10M    # the memory to resume and to report
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click
import numpy as np

from solver.cli.options import COUNT
from solver.formats.rule_text import named_rules
from solver.game.deals import deal
from solver.game.seeds import Seeds
from solver.solving import prepare, solve
from solver.studies.running.request import Request, study_budget
from solver.studies.running.run import run_study
from solver.studies.settings import Setting
from solver.studies.store import folder as store
from solver.studies.store.manifest import Run
from solver.studies.store.rows import LOST, VERDICTS, WON, missing_rows

CHUNK_ROWS = 10_000


class Timing(NamedTuple):
    """The wall-clock seconds of a run, and the seconds that its searches report."""

    seconds: float
    searches: list[float]
    verdicts: Counter[str]


def plain_loop(request: Request) -> Timing:
    rules, max_nodes = request.settings[0].rules, request.budget.max_nodes
    searches, verdicts = [], Counter[str]()
    started = time.perf_counter()
    for seed in request.seeds:
        result = solve(deal(seed, rules), rules, max_nodes=max_nodes)
        searches.append(result.seconds)
        verdicts[result.verdict] += 1
    return Timing(time.perf_counter() - started, searches, verdicts)


def stored_study(request: Request) -> Timing:
    """Timed from an empty folder, with its workers started, until the last row is on disk."""
    with tempfile.TemporaryDirectory() as folder:
        # Enough that every worker gets some, and so loads its kernels.
        few = Seeds(range(10_000 * (request.workers or 1)))
        run_study(Path(folder), replace(request, seeds=few, budget=study_budget(1, None, None)))
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run_study(Path(folder), request, tell=click.echo)
        seconds = time.perf_counter() - started
        rows = np.concatenate([block.rows[0] for block in store.Snapshot.of([folder]).blocks()])
    verdicts = Counter(VERDICTS[code] for code in rows["verdict"])
    return Timing(seconds, rows["seconds"].tolist(), verdicts)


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


def measure_speed(request: Request, workers: int, rounds: int) -> None:
    contenders = {
        "plain loop": partial(plain_loop, request),
        "1 worker": partial(stored_study, replace(request, workers=1)),
        f"{workers} workers": partial(stored_study, replace(request, workers=workers)),
    }
    prepare(request.settings[0].rules)
    # Taking turns spreads any drift in the machine's speed over all three.
    turns = [[contender() for contender in contenders.values()] for _ in range(rounds)]
    first, runs = turns[0][0], list(zip(*turns, strict=True))
    if any(timing.verdicts != first.verdicts for turn in turns for timing in turn):
        raise click.ClickException("the runs disagree on the verdicts")
    click.echo(f"{request.settings[0].name}, seeds {request.seeds}: {dict(first.verdicts)}")
    click.echo(f"The longest search takes {max(first.searches):.2f} s.")
    best = [min(timing.seconds for timing in timings) for timings in runs]
    for name, seconds, timings in zip(contenders, best, runs, strict=True):
        every = " ".join(f"{timing.seconds:.2f}" for timing in timings)
        rate = request.seeds.count / seconds
        click.echo(f"{name:>12}  {seconds:7.2f} s  {rate:8,.0f} deals/s   best of {every}")
    # This cancels drift, but also any slowing of one core by the other.
    relative = [median(t.seconds / sum(t.searches) for t in timings) for timings in runs]
    for basis, (loop, one, many) in (("By the clock", best), ("Per second of search", relative)):
        click.echo(
            f"{basis}, the runner adds {one / loop - 1:.1%} to the plain loop, "
            f"and {workers} workers give {one / many:.2f} times the rate of one."
        )
    start_up, _ = command_cost("study", "--seeds", "1", "--max-nodes", "1")
    click.echo(f"Apart from that, a command takes {start_up:.1f} s to start and to report.")


def measure_memory(request: Request, rows: int) -> None:
    """On made-up rows under two settings, with a hundred real seeds still to solve."""
    rules = request.settings[0].rules
    settings = [Setting(rules.with_options(redeals=redeals)) for redeals in (2, "unlimited")]
    stored_seeds, random = rows // 2, np.random.default_rng(0)
    seeds = f"1-{stored_seeds + 100}"
    with tempfile.TemporaryDirectory() as folder:
        with store.opened(Path(folder), settings, Seeds(seeds)) as stored:
            writer = store.Writer(Path(folder), stored.manifest, Run("made-up", request.budget))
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
@click.option("--seeds", default="1-20000", show_default=True)
@click.option("--rules", default="classic", show_default=True)
@click.option("--max-nodes", type=COUNT, default="10M", show_default=True)
@click.option("--workers", type=click.IntRange(2), default=2, show_default=True)
@click.option("--rounds", type=COUNT, default=3, show_default=True)
@click.option("--memory-rows", type=COUNT, help="Measure memory on so many rows, and not speed.")
def main(
    seeds: str, rules: str, max_nodes: int, workers: int, rounds: int, memory_rows: int | None
) -> None:
    budget = study_budget(max_nodes, None, None)
    request = Request(seeds=Seeds(seeds), settings=[Setting(named_rules(rules))], budget=budget)
    if memory_rows:
        measure_memory(request, memory_rows)
    else:
        measure_speed(request, workers, rounds)


if __name__ == "__main__":
    main()
