"""The CPU time of `canfield-solve --seed 42`, in turns with another release. It needs POSIX.

    python scripts/time_first_answer.py PYTHON

PYTHON is an interpreter that has the other release. Each turn starts with an empty kernel cache.
"""

import os
import statistics
import subprocess
import sys
import tempfile

import click

WARM_RUNS = 7


def cpu_seconds(python: str, cache: str) -> float:
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    before = os.times()
    command = [python, "-P", "-m", "solver", "--seed", "42"]
    subprocess.run(command, env=environment, capture_output=True, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


@click.command(help=__doc__)
@click.argument("other", metavar="PYTHON", type=click.Path(exists=True, dir_okay=False))
@click.option("--turns", default=3, show_default=True)
def main(other: str, turns: int) -> None:
    pythons = (other, sys.executable)
    times: dict[str, tuple[list[float], ...]] = {"empty": ([], []), "warm": ([], [])}
    for _ in range(turns):
        with tempfile.TemporaryDirectory() as theirs, tempfile.TemporaryDirectory() as ours:
            for cache in ["empty", *["warm"] * WARM_RUNS]:
                for side, folder in enumerate((theirs, ours)):
                    times[cache][side].append(cpu_seconds(pythons[side], folder))
    for cache, sides in times.items():
        old, new = map(statistics.median, sides)
        click.echo(f"{cache} cache: {new:.2f} s against {old:.2f} s, a ratio of {new / old:.2f}")


if __name__ == "__main__":
    main()
