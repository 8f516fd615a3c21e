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
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import numpy as np

from solver.cli.options import COUNT
from solver.deals import deal
from solver.rule_text import named_rules
from solver.seeds import Seeds
from solver.solving import prepare, solve
from solver.studies import store
from solver.studies.manifest import Run
from solver.studies.rows import LOST, VERDICTS, WON, missing_rows
from solver.studies.run import Request, run_study, study_budget
from solver.studies.settings import Setting

CHUNK_ROWS = 10_000


def plain_loop(request: Request) -> tuple[float, Counter[str]]:
    rules, max_nodes = request.settings[0].rules, request.budget.max_nodes
    started = time.perf_counter()
    verdicts = Counter(
        solve(deal(seed, rules), rules, max_nodes=max_nodes).verdict for seed in request.seeds
    )
    return time.perf_counter() - started, Counter[str](verdicts)


def stored_study(request: Request) -> tuple[float, Counter[str]]:
    """Timed from an empty folder until the last row is on disk and the workers have gone."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run_study(Path(folder), request, tell=click.echo)
        seconds = time.perf_counter() - started
        blocks = store.Snapshot.of([folder]).blocks()
        return seconds, Counter(VERDICTS[code] for b in blocks for code in b.rows["verdict"][0])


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
    contenders: dict[str, Callable[[], tuple[float, Counter[str]]]] = {
        "plain loop": partial(plain_loop, request),
        "1 worker": partial(stored_study, replace(request, workers=1)),
        f"{workers} workers": partial(stored_study, replace(request, workers=workers)),
    }
    prepare(request.settings[0].rules)
    stored_study(replace(request, seeds=Seeds(1)))
    times: dict[str, list[float]] = {name: [] for name in contenders}
    verdicts = []
    # Taking turns spreads any drift in the machine's speed over all three.
    for _ in range(rounds):
        for name, contender in contenders.items():
            seconds, counts = contender()
            times[name].append(seconds)
            verdicts.append(counts)
    if any(counts != verdicts[0] for counts in verdicts):
        raise click.ClickException(f"the verdicts differ: {verdicts}")
    click.echo(f"{request.settings[0].name}, seeds {request.seeds}: {dict(verdicts[0])}")
    for name, each in times.items():
        rate, spread = request.seeds.count / min(each), " ".join(f"{s:.2f}" for s in each)
        click.echo(f"{name:>12}  {min(each):7.2f} s  {rate:8,.0f} deals/s   best of {spread}")
    loop, one, many = map(min, times.values())
    click.echo(f"The runner adds {one / loop - 1:.1%} to the plain loop.")
    click.echo(f"{workers} workers give {one / many:.2f} times the rate of one.")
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
