"""How fast the engine is on fixed seeds. Run it on a machine that is otherwise idle.

python scripts/benchmark.py                                   # the standard sets
python scripts/benchmark.py "whizz redeals=1" --seeds 1-2000 --max-nodes 100M
python scripts/benchmark.py classic --seeds 1-300 --solvitaire PATH
python scripts/benchmark.py classic --seeds 1-300 --without each

The total of nodes is the same on every machine, so it shows whether a change altered the search.
"""

import json
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
from tqdm import tqdm

from solver.cli.options import COUNT
from solver.errors import InputError
from solver.formats.rule_files import rules_from
from solver.game.deals import Seeds, deal
from solver.game.referee import keys_of_block
from solver.game.rules import Rules
from solver.limits import Limits, Meter
from solver.result import ENGINE_CHOICES, EngineChoice
from solver.search.switches import ALL_SHORTCUTS, SWITCHES
from solver.solving import prepare, solve_tuned
from solver.task import Tuning

STANDARD_SETS = {"classic": "1-2000", "whizz": "1-300", "whizz redeals=unlimited": "1-1000"}
SOLVITAIRE_GAMES = {Rules.preset("classic"): "canfield", Rules.preset("strict"): "canfield-strict"}
SOLVITAIRE_VERDICTS = {"solved": "won", "unsolvable": "lost"}
DEALS_A_TURN = 20


class Row(NamedTuple):
    seed: int
    verdict: str
    nodes: int
    cpu: float  # seconds
    proved: bool = False  # the best score


def solve_seed(
    rules: Rules, budget: Limits, best_score: bool, engine: EngineChoice, switches: int, seed: int
) -> Row:
    keys_of_block.cache_clear()  # or only the first solver of a turn would pay for the shuffles
    started, tuning = time.process_time(), Tuning(switches=switches)
    result, _ = solve_tuned(deal(seed, rules), rules, Meter(budget), best_score, tuning, engine)
    cpu = time.process_time() - started
    return Row(seed, result.verdict, result.nodes, cpu, bool(result.optimal))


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
    solvers: dict[str, Callable[[int], Row]], seeds: list[int], log: Path | None
) -> dict[str, list[Row]]:
    """Each solver's rows. They take turns, so that a slow spell of the machine falls on all alike.

    Rows that the log has under a solver's label are reused, and new ones are added.
    """
    saved = {label: read_log(log, label) for label in solvers}
    for start in tqdm(range(0, len(seeds), DEALS_A_TURN), leave=False, disable=None):
        turn = seeds[start : start + DEALS_A_TURN]
        for label, solve in solvers.items():
            for seed in [seed for seed in turn if seed not in saved[label]]:
                row = saved[label][seed] = solve(seed)
                if log:
                    with log.open("a") as file:
                        print(json.dumps([label, *row]), file=file)
    return {label: [saved[label][seed] for seed in seeds] for label in solvers}


def read_log(log: Path | None, label: str) -> dict[int, Row]:
    lines = map(json.loads, log.read_text().splitlines() if log and log.exists() else ())
    return {fields[0]: Row(*fields) for name, *fields in lines if name == label}


def report(label: str, rows: list[Row], best_score: bool) -> None:
    verdicts = Counter(row.verdict for row in rows)
    nodes, cpu = sum(row.nodes for row in rows), sum(row.cpu for row in rows)
    hardest = max(rows, key=lambda row: row.nodes)
    undecided = [str(row.seed) for row in rows if row.verdict == "unknown"]
    print(f"{label}: {len(rows):,} deals, {verdicts['won']:,} won, {verdicts['lost']:,} lost,",
          f"{len(undecided):,} undecided", *undecided[:20])  # fmt: skip
    print(f"  nodes: {nodes:,} in all, {nodes / len(rows):,.0f} a deal,",
          f"most {hardest.nodes:,} (seed {hardest.seed})")  # fmt: skip
    print(f"  CPU: {cpu:.3f} s, {1000 * cpu / len(rows):.2f} ms a deal, {len(rows) / cpu:,.1f}",
          f"deals/s, {nodes / cpu:,.0f} nodes/s")  # fmt: skip
    if best_score:
        proved = sum(row.proved and row.verdict == "lost" for row in rows)
        print(f"  best score proved for {proved:,} of the {verdicts['lost']:,} lost deals")


def compare(label: str, theirs: list[Row], ours: list[Row]) -> int:
    """Report on another run of the same deals. Gives the number of verdicts that differ."""
    report(label, theirs, any(row.proved for row in theirs))
    ratio = sum(row.cpu for row in theirs) / sum(row.cpu for row in ours)
    print(f"  {ratio:,.2f} times our CPU time")
    pairs = zip(theirs, ours, strict=True)
    differing = [one.seed for one, two in pairs if {one.verdict, two.verdict} == {"won", "lost"}]
    print(f"  {len(differing)} contradict our verdicts", *differing)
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
@click.option("--engine", type=click.Choice(ENGINE_CHOICES), default="auto")
@click.option("--without", type=click.Choice([*SWITCHES, "each"]), multiple=True,
              help="Run again with this shortcut off.")  # fmt: skip
@click.option("--solvitaire", type=FILE, help="Run this Solvitaire binary on the same deals.")
@click.option("--solvitaire-timeout", default=60.0, show_default=True, help="Seconds a deal.")
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path),
              help="Save each deal's result here, and reuse those already saved.")  # fmt: skip
def main(
    settings: tuple[str, ...],
    seeds: str | None,
    max_nodes: int,
    best_score: bool,
    engine: EngineChoice,
    without: tuple[str, ...],
    solvitaire: Path | None,
    solvitaire_timeout: float,
    log: Path | None,
) -> None:
    wrong = 0
    for name in settings or (["classic"] if solvitaire else STANDARD_SETS):
        try:
            rules = named_setting(name)
            usual = "1-300" if solvitaire else STANDARD_SETS.get(name, "1-300")
            chosen = Seeds(seeds or usual)
        except InputError as error:
            raise click.UsageError(str(error)) from None
        if solvitaire and rules not in SOLVITAIRE_GAMES:
            raise click.UsageError(f"Solvitaire plays classic and strict, not {name}.")
        prepare(sat=True)
        solve = partial(solve_seed, rules, Limits.of(max_nodes, None, None), best_score, engine)
        label = f"{rules.name}{' best score' * best_score} at {max_nodes:,} nodes, {engine}"
        solvers: dict[str, Callable[[int], Row]] = {label: partial(solve, ALL_SHORTCUTS)}
        for shortcut in SWITCHES if "each" in without else without:
            switches = ALL_SHORTCUTS & ~SWITCHES[shortcut]
            solvers[f"{label} without {shortcut}"] = partial(solve, switches)
        if solvitaire:
            game = SOLVITAIRE_GAMES[rules]
            peer = f"Solvitaire {game} at {solvitaire_timeout:g} s"
            solvers[peer] = partial(run_solvitaire, solvitaire, game, solvitaire_timeout)
        others = measure(solvers, list(chosen), log)
        rows = others.pop(label)
        report(label, rows, best_score)
        wrong += sum(compare(other, theirs, rows) for other, theirs in others.items())
    print(f"peak memory: {peak_memory() / 1e6:,.0f} MB")
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
