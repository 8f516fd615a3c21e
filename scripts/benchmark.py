"""How fast the engine is on fixed seeds. Run it on a machine that is otherwise idle.

python scripts/benchmark.py                                   # the standard sets
python scripts/benchmark.py "whizz redeals=1" --seeds 1-2000 --max-nodes 100M
python scripts/benchmark.py classic --seeds 1-300 --solvitaire PATH
python scripts/benchmark.py classic --seeds 1-300 --without each
python scripts/benchmark.py classic --verdicts tests/data/verdicts/classic.csv

The total of nodes is the same on every machine, so it shows whether a change altered the search.
"""

import csv
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
from tqdm import tqdm

from solver.budget import Budget
from solver.cli.options import COUNT
from solver.engine.meter import Meter
from solver.engine.switches import ALL_SHORTCUTS, SHORTCUTS, Tuning
from solver.errors import InputError
from solver.formats.rule_text import rules_from
from solver.game.deals import deal
from solver.game.rules import Rules
from solver.game.seeds import Seeds
from solver.solving import prepare, solve_tuned

STANDARD_SETS = {"classic": "1-2000", "whizz": "1-300", "whizz redeals=unlimited": "1-1000"}
SOLVITAIRE_GAMES = {Rules.preset("classic"): "canfield", Rules.preset("strict"): "canfield-strict"}
SOLVITAIRE_VERDICTS = {"solved": "won", "unsolvable": "lost"}


class Row(NamedTuple):
    seed: int
    verdict: str
    nodes: int
    cpu: float  # seconds
    search_cpu: float = 0.0
    proved: bool = False  # the best score


def solve_seed(rules: Rules, budget: Budget, best_score: bool, switches: int, seed: int) -> Row:
    position, meter, started = deal(seed, rules), Meter(budget), time.process_time()
    result, _ = solve_tuned(position, rules, meter, best_score, Tuning(switches=switches), "auto")
    cpu = time.process_time() - started
    return Row(seed, result.verdict, result.nodes, cpu, cpu, bool(result.optimal))


def run_solvitaire(binary: Path, game: str, timeout: float, seed: int) -> Row:
    """Its verdict and CPU time, less the time it takes to start and to deal."""

    def timed(*options: str) -> tuple[str, float]:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [str(binary.resolve()), "--type", game, "--random", str(seed), *options]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    _, start_up = timed("--deal-only")
    output, cpu = timed("--classify", "--timeout", str(round(timeout * 1000)))
    fields = [field.strip() for field in output.splitlines()[-1].split(",")]
    verdict = SOLVITAIRE_VERDICTS.get(fields[-1], "unknown")
    return Row(seed, verdict, int(fields[3]), max(cpu - start_up, 0.0))


def measure(
    label: str, solve: Callable[[int], Row], seeds: Iterable[int], log: Path | None
) -> list[Row]:
    """A row for each seed. Rows in the log under this label are reused, and new ones added."""
    saved = {}
    if log and log.exists():
        for line in log.read_text().splitlines():
            name, *fields = json.loads(line)
            if name == label:
                saved[fields[0]] = Row(*fields)
    rows = []
    for seed in tqdm(seeds, desc=label, leave=False, disable=None):
        rows.append(saved.get(seed) or solve(seed))
        if log and seed not in saved:
            with log.open("a") as file:
                print(json.dumps([label, *rows[-1]]), file=file)
    return rows


def report(label: str, rows: list[Row], best_score: bool) -> None:
    verdicts = Counter(row.verdict for row in rows)
    nodes, cpu = sum(row.nodes for row in rows), sum(row.cpu for row in rows)
    search_cpu = sum(row.search_cpu for row in rows)
    hardest = max(rows, key=lambda row: row.nodes)
    undecided = [str(row.seed) for row in rows if row.verdict == "unknown"]
    print(f"{label}: {len(rows):,} deals, {verdicts['won']:,} won, {verdicts['lost']:,} lost,",
          f"{len(undecided):,} undecided", *undecided[:20])  # fmt: skip
    print(f"  nodes: {nodes:,} in all, {nodes / len(rows):,.0f} a deal,",
          f"most {hardest.nodes:,} (seed {hardest.seed})")  # fmt: skip
    print(f"  CPU: {cpu:.3f} s, {1000 * cpu / len(rows):.2f} ms a deal, {len(rows) / cpu:,.1f}",
          f"deals/s, {nodes / (search_cpu or cpu):,.0f} nodes/s")  # fmt: skip
    if best_score:
        proved = sum(row.proved and row.verdict == "lost" for row in rows)
        print(f"  best score proved for {proved:,} of the {verdicts['lost']:,} lost deals")


def contradictions(source: str, rows: list[Row], verdicts: dict[int, str]) -> int:
    differing = [row.seed for row in rows if {row.verdict, verdicts[row.seed]} == {"won", "lost"}]
    print(f"  {len(differing)} contradict {source}", *differing)
    return len(differing)


def named_setting(name: str) -> Rules:
    """The rules for a name such as `whizz redeals=unlimited`."""
    preset, *changes = name.split() or [""]
    options = {option: value for option, _, value in (text.partition("=") for text in changes)}
    return rules_from({"preset": preset, **options})


def peak_memory() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("settings", nargs=-1)
@click.option("--seeds", help="Such as 1-300.")
@click.option("--max-nodes", type=COUNT, default="10M", show_default=True)
@click.option("--best-score", is_flag=True)
@click.option("--without", type=click.Choice([*SHORTCUTS, "each"]), multiple=True,
              help="Run again with this pruning rule off.")  # fmt: skip
@click.option("--verdicts", type=FILE, help="Take the seeds from a CSV of verdicts, and compare.")
@click.option("--solvitaire", type=FILE, help="Run this Solvitaire binary on the same deals.")
@click.option("--solvitaire-timeout", default=60.0, show_default=True, help="Seconds a deal.")
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path),
              help="Save each deal's result here, and reuse those already saved.")  # fmt: skip
@click.option("--solvitaire-log", type=click.Path(dir_okay=False, path_type=Path),
              help="The same for Solvitaire, while tuning.")  # fmt: skip
def main(
    settings: tuple[str, ...],
    seeds: str | None,
    max_nodes: int,
    best_score: bool,
    without: tuple[str, ...],
    verdicts: Path | None,
    solvitaire: Path | None,
    solvitaire_timeout: float,
    log: Path | None,
    solvitaire_log: Path | None,
) -> None:
    known = {}
    if verdicts:
        with verdicts.open() as file:
            known = {int(row["seed"]): row["verdict"] for row in csv.DictReader(file)}
    wrong = 0
    for name in settings or (["classic"] if solvitaire else STANDARD_SETS):
        try:
            rules = named_setting(name)
            usual = "1-300" if solvitaire else STANDARD_SETS.get(name, "1-300")
            chosen = Seeds(list(known) or seeds or usual)
        except InputError as error:
            raise click.UsageError(str(error)) from None
        if solvitaire and rules not in SOLVITAIRE_GAMES:
            raise click.UsageError(f"Solvitaire plays classic and strict, not {name}.")
        prepare(rules)
        solve = partial(solve_seed, rules, Budget.of(max_nodes, None, None), best_score)
        label = f"{rules.name}{' best score' * best_score} at {max_nodes:,} nodes"
        rows = measure(label, partial(solve, ALL_SHORTCUTS), chosen, log)
        report(label, rows, best_score)
        ours = {row.seed: row.verdict for row in rows}
        if verdicts:
            wrong += contradictions(verdicts.name, rows, known)
        for rule in SHORTCUTS if "each" in without else without:
            variant = f"{label} without {rule}"
            others = measure(variant, partial(solve, ALL_SHORTCUTS & ~SHORTCUTS[rule]), chosen, log)
            report(variant, others, best_score)
            wrong += contradictions("the run with every rule", others, ours)
        if solvitaire:
            game = SOLVITAIRE_GAMES[rules]
            peer = f"Solvitaire {game} at {solvitaire_timeout:g} s"
            run = partial(run_solvitaire, solvitaire, game, solvitaire_timeout)
            theirs = measure(peer, run, chosen, solvitaire_log)
            report(peer, theirs, False)
            wrong += contradictions("our verdicts", theirs, ours)
            cpu = sum(row.cpu for row in theirs)
            search, whole = sum(row.search_cpu for row in rows), sum(row.cpu for row in rows)
            print(f"  {cpu / search:,.0f} times the CPU time of our search")
            print(f"  {cpu / whole:,.0f} times ours with every win unfolded and replayed")
    print(f"peak memory: {peak_memory() / 1e6:,.0f} MB")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
