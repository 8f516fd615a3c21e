"""A study with one worker, against another release. Run it on a machine that is otherwise idle.

    python scripts/compare_release.py PYTHON --seeds 3000001-3050000 --rules classic

PYTHON is an interpreter that has the other release, best of the same version as this one. The other
options go to `study`. The two studies take turns of a second, so that a slow spell of the machine
falls on both. Times are the CPU time of all their processes, with start-up and the report.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import click
import psutil

from solver import load_study

LOOKS_A_TURN = 20


@dataclass
class Side:
    python: str
    folder: Path
    seconds: dict[int, float] = field(default_factory=dict)  # by process
    peak: int = 0  # the most bytes that all its processes held at once

    def turns(self, options: tuple[str, ...]) -> Iterator[None]:
        command = [self.python, "-P", "-m", "solver", "study", "--workers", "1", *options]
        with psutil.Popen([*command, "--out", self.folder], stdout=subprocess.DEVNULL) as study:
            while study.poll() is None:
                family = self._watch(study)
                try:
                    _tell(family, "suspend")
                    yield
                finally:
                    _tell(family, "resume")
        if study.returncode:
            raise click.ClickException(f"the study failed under {self.python}")

    def _watch(self, study: psutil.Process) -> list[psutil.Process]:
        family = []
        for _ in range(LOOKS_A_TURN):
            time.sleep(1 / LOOKS_A_TURN)
            with suppress(psutil.Error):
                family = [study, *study.children(recursive=True)]
                self.seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
                self.peak = max(self.peak, sum(member.memory_info().rss for member in family))
        return family


def _tell(family: list[psutil.Process], order: str) -> None:
    for member in family:
        with suppress(psutil.Error):
            getattr(member, order)()


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.argument("other", metavar="PYTHON", type=click.Path(exists=True, dir_okay=False))
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(other: str, options: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sides = Side(other, Path(folder, "theirs")), Side(sys.executable, Path(folder, "ours"))
        for _ in zip_longest(*(side.turns(options) for side in sides)):
            pass
        theirs, ours = (load_study(side.folder) for side in sides)
    seconds = [sum(side.seconds.values()) for side in sides]
    for side, rows, taken in zip(sides, (theirs, ours), seconds, strict=True):
        click.echo(
            f"{side.folder.name:>6}: {taken:.1f} s, {1000 * taken / rows.seed.nunique():.2f} ms a "
            f"deal, {side.peak / 1e6:.0f} MB at peak, {(rows.verdict == 'unknown').sum()} undecided"
        )
    pairs = zip(theirs.verdict, ours.verdict, strict=True)
    differing = sum({*pair} == {"won", "lost"} for pair in pairs)
    click.echo(f"{seconds[0] / seconds[1]:.2f} times faster; {differing} verdicts differ")
    if (played := ours.player.notna()).any():
        games = [rows[played][["score", "nodes"]] for rows in (theirs, ours)]
        changed = (games[0] != games[1]).any(axis=1).sum()
        click.echo(f"{changed} of {played.sum():,} games differ in their score or nodes")
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
