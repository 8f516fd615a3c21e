"""How often each interval for a score gap holds the truth, on real scores.

Each pair of settings in results/studies that has the same rules and scores on both sides stands
for a whole population. Studies of each size are drawn from it at random.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import click
import numpy as np

from solver.cli.options import COUNT
from solver.intervals import Interval, gap_interval, mean_interval
from solver.studies.reports.estimates import possible_gaps
from solver.studies.store import Snapshot
from solver.wording import table_lines

STUDIES = Path(__file__).parent.parent / "results" / "studies"
SIZES = (10, 30, 100, 500, 2000)
STUDENT = "Student's"
METHODS: dict[str, Callable[..., Interval]] = {
    STUDENT: partial(gap_interval, added=0),
    **{f"adding {part:g}": partial(gap_interval, added=part) for part in (0.1, 0.25, 0.5, 1)},
    "as for a mean": mean_interval,
}


def populations() -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each pair that ever differs, the possible gaps and the share of deals at each."""
    stored = Snapshot([STUDIES / "scores", STUDIES / "rare-gaps", *STUDIES.glob("players*")])
    rows = np.concatenate([block.rows for block in stored.blocks()], axis=1)
    scored = [item for item in enumerate(stored.manifest.settings) if item[1].task != "verdict"]
    for (one, a), (other, b) in itertools.combinations(scored, 2):
        both = rows[[one, other]]
        both = both[:, ((both["score"] >= 0) & (both["optimal"] != 0)).all(axis=0)]
        gaps = both["score"][1].astype(int) - both["score"][0]
        if a.rules == b.rules and gaps.any():
            least, most = possible_gaps(a, b)
            values = np.arange(least, most + 1)
            yield values, np.bincount(gaps - least, minlength=len(values)) / len(gaps)


def trial(method: Callable[..., Interval], deals: int, studies: int) -> np.ndarray:
    """For each population, the share of intervals that hold its mean, and their mean width."""
    random, found = np.random.default_rng(deals), []
    for values, shares in populations():
        drawn = random.multinomial(deals, shares, studies)
        low, high = np.transpose([method(values, counts, counts) for counts in drawn])
        truth = values @ shares
        found.append((np.mean((low <= truth) & (truth <= high)), np.mean(high - low)))
    return np.transpose(found)


@click.command(help=__doc__)
@click.option("--studies", type=COUNT, default="2000", help="For each pair and size.")
def main(studies: int) -> None:
    rows = [["deals", "method", "mean cover", "least cover", "median width", "greatest width"]]
    for deals in SIZES:
        trials = {name: trial(method, deals, studies) for name, method in METHODS.items()}
        for name, (cover, widths) in trials.items():
            ratios = widths / trials[STUDENT][1]
            shares = f"{cover.mean():.1%}", f"{cover.min():.1%}"
            rows.append(
                [str(deals), name, *shares, *(f"{f(ratios):.2f}" for f in (np.median, max))]
            )
    click.echo(f"{len(cover)} pairs. Widths are in multiples of Student's.")
    click.echo("\n".join(table_lines(rows, align="><>>>>")))


if __name__ == "__main__":
    main()
