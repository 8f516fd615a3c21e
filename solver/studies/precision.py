"""A study that runs until its answer is known well enough.

It looks at its intervals only when every seed of a stage has its rows, so where it stops depends
on the verdicts alone, and not on which of them came first. scripts/measure_stopping.py runs this
rule on arrays of made-up studies.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from solver.game.deals import Seeds, seed_name
from solver.studies.reports.prose import points, points_span
from solver.studies.reports.summary import PairSummary, SettingSummary, summarise
from solver.studies.request import Request
from solver.studies.rows import NONE, Block, SeedIndex
from solver.studies.store import Snapshot
from solver.wording import counted

FIRST_STAGE = 25
# Stopping at the first narrow interval favours a sample with too few rare outcomes. So a study
# takes at least this many deals, divided by its precision.
MIN_DEALS = 5
# An interval on a few rare outcomes misses most often, so with fewer than these it takes more.
FEW_OUTCOMES, MIN_DEALS_WITH_FEW = 20, 25


class Estimate(NamedTuple):
    """A rate or a difference, as fractions, with its interval. Each field may be an array.

    On the deals themselves, it lies from `least` to `most`, as the undecided ones turn out.
    `rare` counts the deals that lack the commonest outcome.
    """

    deals: Any
    rare: Any
    low: Any
    least: Any
    most: Any
    high: Any

    @property
    def by_chance(self) -> Any:
        """The part of the error that more deals make smaller."""
        return np.maximum(self.least - self.low, self.high - self.most)

    @property
    def undecided(self) -> Any:
        """The part that they do not."""
        return (self.most - self.least) / 2

    @property
    def error(self) -> Any:
        """How far the interval reaches from the middle of that span, on its longer side."""
        return self.by_chance + self.undecided

    def deals_needed(self, aim: float) -> Any:
        """In all, by the look of these. No more than there are, once the aim is met."""
        room = np.maximum(aim - self.undecided, aim / 4)
        more = np.maximum(self.deals * (self.by_chance / room) ** 2, self.deals + 1)
        has_few = (self.rare > 0) & (self.rare < FEW_OUTCOMES)
        fewest = np.round(np.where(has_few, MIN_DEALS_WITH_FEW, MIN_DEALS) / aim)
        return np.maximum(np.where(self.error > aim, more, self.deals), fewest)

    def is_out_of_reach(self, aim: float) -> Any:
        """True if, even with far fewer deals undecided, it would take over (4 / aim) ** 2 deals."""
        count = 2 * self.undecided * self.deals
        room = aim - (count - 3 * np.sqrt(count)) / (2 * self.deals)
        return (self.error > aim) & (self.by_chance * np.sqrt(self.deals) * aim > 4 * room)


def next_stage(deals: Any, needed: Any) -> Any:
    """At most twice the deals, rounded up to two digits."""
    wanted = np.ceil(np.minimum(needed, 2 * deals))
    unit = 10 ** np.maximum(np.floor(np.log10(wanted - 0.5)) - 1, 0)
    return (np.ceil(wanted / unit) * unit).astype(np.int64)


def _estimate(part: SettingSummary | PairSummary) -> Estimate:
    if isinstance(part, SettingSummary):
        deals, outcomes = part.tally.deals, [part.tally.won, part.tally.lost]
    else:
        deals, outcomes = part.counts.deals, [part.counts.won_lost, part.counts.lost_won]
        outcomes.append(deals - sum(outcomes) - part.counts.undecided)
    (low, high), (least, most) = part.interval, part.span
    return Estimate(deals, deals - max(outcomes), low, least / deals, most / deals, high)


class Stages:
    """Ever more of a request's seeds, or all at once if it has no precision.

    `expected` is how many it will likely take in all, and `interval` the widest so far, as text.
    """

    def __init__(self, request: Request) -> None:
        self.request, self.seeds, self.expected = request, request.seeds, request.seeds.count
        self.interval = ""
        self.shortfall: str | None = None
        self._aim = float(request.precision or 0) / 100
        if self._aim:
            self._take(FIRST_STAGE, round(MIN_DEALS / self._aim))

    def advance(self, folder: Path) -> bool:
        """Look at the finished stage, and say whether there is another."""
        if not self._aim:
            return False
        aim, deals = self._aim, self.seeds.count
        summary = summarise(dict.fromkeys(self.request.settings, deals), self._blocks(folder))
        parts = summary.pairs or summary.settings
        estimates = Estimate(*np.transpose([*map(_estimate, parts)]))
        widest, needed = int(estimates.error.argmax()), int(estimates.deals_needed(aim).max())
        error = f"±{estimates.error[widest] * 100:.3g}"
        span = points_span(parts[widest].interval, deals, sign="+" * bool(summary.pairs))
        self.interval = f"{span}, {error}"
        stopped = f"Stopped after {counted(deals, 'seed')} at {error} points, not ±{aim * 100:g}"
        if estimates.is_out_of_reach(aim).any():
            self.shortfall = (
                f"{stopped}: that precision is out of reach, as undecided deals alone account for "
                f"±{points(estimates.undecided.max(), deals)}. A larger --max-nodes or --timeout "
                "retries them."
            )
        elif needed > deals and deals < self.request.seeds.count:
            self._take(int(next_stage(deals, needed)), needed)
            return True
        elif estimates.error[widest] > aim:
            self.shortfall = f"{stopped}: the seeds ran out. That precision takes about {needed:,}."
        return False

    def _take(self, deals: int, needed: int) -> None:
        every = self.request.seeds
        last = SeedIndex(every).at(min(deals, every.count) - 1)
        ends = ((span[0], min(span[-1], last)) for span in every.ranges if span[0] <= last)
        text = ",".join(f"{seed_name(first)}-{seed_name(end)}" for first, end in ends)
        self.seeds = Seeds(text, self.request.settings[0].dealer)
        self.expected = min(max(deals, int(next_stage(needed, needed))), every.count)

    def _blocks(self, folder: Path) -> Iterator[Block]:
        """The rows of this stage, and no others that the folder holds."""
        index = SeedIndex(self.seeds)
        stored = Snapshot.of([folder]).around(index.first, index.last)
        places = [*map(stored.manifest.settings.index, self.request.settings)]
        for block in stored.blocks():
            inside = index.places(block.seeds) != NONE
            rows = block.rows[places][:, inside]
            present = rows["verdict"] != NONE
            yield Block(block.seeds[inside], rows, present, present, present)
