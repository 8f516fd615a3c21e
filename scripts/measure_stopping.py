"""How often the interval of a study that `--precision` stopped holds the truth.

Made-up studies run the product's own stopping rule, at 30 true values of each kind. Beside them
run studies of a fixed size, the median of theirs, whose intervals no stopping can have spoilt.
"""

from collections.abc import Callable
from typing import Any

import click
import numpy as np

from solver.cli.options import COUNT
from solver.intervals import tango_excess, wilson_low
from solver.studies.precision import FIRST_STAGE, Estimate, next_stage
from solver.wording import table_lines

PRECISIONS = (0.5, 1, 2, 5)
_RARE, _EVEN = np.geomspace(0.0005, 0.05, 30), np.linspace(0.45, 0.55, 30)

Method = Callable[[Any, Any, Any], Estimate]


def rate(deals: Any, won: Any, _: Any) -> Estimate:
    """Also the difference between two settings where wins carry over."""
    low, high = wilson_low(won, deals), 1 - wilson_low(deals - won, deals)
    return Estimate(deals, np.minimum(won, deals - won), low, won / deals, won / deals, high)


def difference(deals: Any, gains: Any, losses: Any) -> Estimate:
    def low_end(gains: Any, losses: Any) -> Any:
        """Tango's, by halving."""
        low, high = np.full(len(gains), -1.0), (gains - losses) / deals
        for _ in range(22):
            middle = (low + high) / 2
            is_too_low = tango_excess(middle, deals, gains, losses) > 0
            low, high = np.where(is_too_low, middle, low), np.where(is_too_low, high, middle)
        return low

    found = (gains - losses) / deals
    rare = deals - np.max([gains, losses, deals - gains - losses], axis=0)
    return Estimate(deals, rare, low_end(gains, losses), found, found, -low_end(losses, gains))


# The shares of deals that are won, or that are gained and lost, at each true value.
KINDS: dict[str, tuple[Method, Any, Any]] = {
    "rate near 0": (rate, _RARE, 0),
    "rate near a half": (rate, _EVEN, 0),
    "rate near 1": (rate, 1 - _RARE, 0),
    "difference of rates near 0 or 1": (difference, _RARE, _RARE * np.resize([0.1, 0.5, 1], 30)),
    "difference of rates near a half": (difference, _EVEN - 0.3, 0.2),
    "difference near a half": (difference, _EVEN + 0.05, 0.05),
    "difference near 1": (difference, 1 - _RARE, _RARE / 4),
}


def stopped(method: Method, shares: Any, aim: float, random: np.random.Generator) -> Estimate:
    """The last estimate of a study for each row of shares: gained, lost and neither."""
    deals = np.full(len(shares), FIRST_STAGE)
    counts, going = random.multinomial(deals, shares), np.arange(len(shares))
    last = np.zeros((len(Estimate._fields), len(shares)))
    while len(going):
        last[:, going] = estimate = method(deals[going], *counts[going, :2].T)
        needed = estimate.deals_needed(aim).astype(int)
        going, needed = (part[needed > deals[going]] for part in (going, needed))
        more = next_stage(deals[going], needed) - deals[going]
        counts[going] += random.multinomial(more, shares[going])
        deals[going] += more
    return Estimate(*last)


def coverage(kind: str, points: float, studies: int) -> np.ndarray:
    """At each true value, the share of intervals that hold it: stopped, and of a fixed size."""
    method, gained, lost = KINDS[kind]
    random = np.random.default_rng([list(KINDS).index(kind), round(points * 1000)])
    shares = np.transpose(np.broadcast_arrays(gained, lost, 1 - gained - lost)).repeat(studies, 0)
    found = stopped(method, shares, points / 100, random)
    sizes = np.median(found.deals.reshape(-1, studies), axis=1).astype(int).repeat(studies)
    fixed = method(sizes, *random.multinomial(sizes, shares)[:, :2].T)
    truth = shares[:, 0] - shares[:, 1]
    held = [(one.low <= truth) & (truth <= one.high) for one in (found, fixed)]
    return np.asarray(np.reshape(held, (2, -1, studies)).mean(axis=2))


@click.command(help=__doc__)
@click.option("--studies", type=COUNT, default="2000", help="For each true value and precision.")
def main(studies: int) -> None:
    rows = [["", "stopped: mean", "least", "fixed size: mean", "least"]]
    for kind in KINDS:
        found = np.hstack([coverage(kind, points, studies) for points in PRECISIONS])
        rows.append([kind, *(f"{of(shares):.1%}" for shares in found for of in (np.mean, np.min))])
    click.echo(f"Precisions of {', '.join(map(str, PRECISIONS))} points.")
    click.echo("\n".join(table_lines(rows, align="<>>>>")))


if __name__ == "__main__":
    main()
