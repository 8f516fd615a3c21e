"""Comparisons for far longer than the tests can wait. Exits with 1 if any differs.

\b
python -m tests.engine.soak shortcuts    each against its absence, in lost games where it fires
python -m tests.engine.soak sat          the second engine alone against the naive solver
python -m tests.engine.soak hops         it against the search, where a top card must change column
python -m tests.engine.soak returns      both against the naive solver, where cards may come back
"""

import itertools
import sys
from collections import Counter

import click

from solver.engine.switches import SHORTCUTS
from tests.engine.checks import compare_hops, compare_returns, compare_sat
from tests.engine.search.aimed import tally

GAMES = {"shortcuts": 200_000, "sat": 100_000, "hops": 3000, "returns": 20_000}
COMPARISONS = {"sat": compare_sat, "hops": compare_hops, "returns": compare_returns}


def compare_until(compare, seeds, wanted):
    counts, differing = Counter(), []
    for seed in seeds:
        outcomes = list(compare(seed))
        counts.update(outcomes)
        differing += [seed] * ("differing" in outcomes)
        if counts["compared"] == wanted:
            break
    return counts, differing


@click.command(help=__doc__)
@click.argument("kind", type=click.Choice(list(GAMES)))
@click.option("--games", type=int, help=f"How many to compare. The defaults are {GAMES}.")
@click.option("--first-seed", default=10**6, show_default=True, help="Raise it to carry on.")
def main(kind, games, first_seed):
    games, failed = games or GAMES[kind], False
    for name in SHORTCUTS if kind == "shortcuts" else [kind]:
        seeds = itertools.count(first_seed)
        if kind == "shortcuts":
            counts, differing = tally(name, seeds, -(-games // len(SHORTCUTS)), nodes=1500)
        else:
            counts, differing = compare_until(COMPARISONS[kind], seeds, games)
        shown = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
        click.echo(f"{name}, seeds {first_seed:,} to {next(seeds) - 1:,}: {shown}")
        if differing:
            failed = True
            click.echo(f"  these differ: {differing}")
    sys.exit(failed)


if __name__ == "__main__":
    main()
