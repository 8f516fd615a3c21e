"""A study with one worker, against another release. Run it on a machine that is otherwise idle.

    python scripts/compare_release.py PYTHON --seeds 3000001-3050000 --rules classic

PYTHON is an interpreter that has the other release, and further options go to `study`. The two
take turns on parts of the seeds. Times are the CPU time of all its processes, with start-up and the
report included.
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click
import numpy as np
import psutil

from solver import load_study
from solver.game.deals import Seeds


def run_study(python: str, arguments: list[str]) -> tuple[float, int]:
    """Its CPU seconds, and the most bytes that all its processes held at once."""
    seconds: dict[int, float] = {}
    peak = 0
    command = [python, "-P", "-m", "solver", "study", "--workers", "1", *arguments]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
    if process.returncode:
        raise click.ClickException(f"the study failed under {python}")
    return sum(seconds.values()), peak


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("other", metavar="PYTHON", type=click.Path(exists=True, dir_okay=False))
@click.option("--seeds", required=True)
@click.option("--turns", default=2, show_default=True)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(other: str, seeds: str, turns: int, options: tuple[str, ...]) -> None:
    pythons = {"theirs": other, "ours": sys.executable}
    seconds, peaks = dict.fromkeys(pythons, 0.0), dict.fromkeys(pythons, 0)
    verdicts: Counter[tuple[str, str]] = Counter()
    games: Counter[bool] = Counter()
    for turn, part in enumerate(np.array_split(list(Seeds(seeds)), turns)):
        with tempfile.TemporaryDirectory() as folder:
            for name in sorted(pythons, reverse=turn % 2 == 1):
                place = ["--seeds", str(Seeds(part.tolist())), "--out", str(Path(folder, name))]
                taken, peak = run_study(pythons[name], [*place, *options])
                seconds[name], peaks[name] = seconds[name] + taken, max(peaks[name], peak)
            theirs, ours = (load_study(Path(folder, name)) for name in pythons)
            verdicts.update(zip(theirs.verdict, ours.verdict, strict=True))
            if "player" in ours:
                played = [rows[rows.player.notna()][["score", "nodes"]] for rows in (theirs, ours)]
                games.update((played[0] == played[1]).all(axis=1))
    for side, name in enumerate(pythons):
        undecided = sum(count for pair, count in verdicts.items() if pair[side] == "unknown")
        click.echo(
            f"{name:>6}: {seconds[name]:.1f} s, {1000 * seconds[name] / Seeds(seeds).count:.2f} ms "
            f"a deal, {peaks[name] / 1e6:.0f} MB at peak, {undecided} undecided"
        )
    differing = verdicts["won", "lost"] + verdicts["lost", "won"]
    click.echo(
        f"{seconds['theirs'] / seconds['ours']:.2f} times faster; {differing} verdicts differ"
    )
    if games:
        click.echo(f"{games[False]} of {games.total():,} games differ in their score or nodes")
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
