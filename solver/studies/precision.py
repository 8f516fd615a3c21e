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
from solver.intervals import Interval
from solver.studies.reports.estimates import PairSummary, SettingSummary
from solver.studies.reports.prose import points, points_span
from solver.studies.reports.summary import Summary
from solver.studies.rows import Block, SeedIndex
from solver.studies.settings import Setting
from solver.studies.store import Snapshot
from solver.wording import counted

FIRST_STAGE = 25
# Stopping at the first narrow interval favours a sample with too few rare outcomes. So a study
# takes at least this many deals, divided by its precision.
MIN_DEALS = 5
# An interval on a few rare outcomes misses most often, so with fewer than these it takes more.
FEW_OUTCOMES, MIN_DEALS_WITH_FEW = 20, 25
# A size is planned as if undecided deals left this share of the precision, or more, to chance.
LEAST_ROOM = 0.25
_RETRY = "A larger --max-nodes or --timeout, or another --engine, retries them."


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
        room = np.maximum(aim - self.undecided, aim * LEAST_ROOM)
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
    deals, (low, high) = part.deals, part.interval
    if isinstance(part, SettingSummary):
        least, most = part.won, part.won + part.unknown + part.in_doubt
        outcomes = [part.won, part.lost]
    else:
        (least, most), outcomes = part.span, [part.counts.won_lost, part.counts.lost_won]
        outcomes.append(deals - sum(outcomes) - part.counts.undecided)
    return Estimate(deals, deals - max(outcomes), low, least / deals, most / deals, high)


def _estimates(summary: Summary) -> Estimate:
    """Of each difference, or else of the one rate."""
    return Estimate(*np.transpose([*map(_estimate, summary.pairs or summary.settings)]))


class Stages:
    """Ever more of some seeds, or all at once if there is no precision.

    Of the `seeds` taken so far, this stage added the `new` ones. `expected` is how many it will
    likely take in all, and `interval` the widest so far, as text.
    """

    def __init__(self, every: Seeds, settings: list[Setting], precision: float | None) -> None:
        self._every, self.settings, self._aim = every, settings, (precision or 0) / 100
        self.seeds, self.new, self.expected = every, every, every.count
        self.interval = ""
        self.shortfall: str | None = None
        if self._aim:
            self._summary = Summary(dict.fromkeys(settings, every.count))
            self._take(0, FIRST_STAGE, round(MIN_DEALS / self._aim))

    def advance(self, folder: Path) -> bool:
        """Look at the finished stage, and say whether there is another."""
        if not self._aim:
            return False
        aim, deals, stored = self._aim, self.seeds.count, Snapshot([folder])
        estimates = _estimates(self._summary.add(self._blocks(stored, self.new)))
        widest, needed = int(estimates.error.argmax()), int(estimates.deals_needed(aim).max())
        interval = Interval(estimates.low[widest], estimates.high[widest])
        span = points_span(interval, deals, sign="+" * bool(self._summary.pairs))
        self.interval = f"{span}, ±{estimates.error[widest] * 100:.3g}"
        if deals < min(needed, self._every.count) and not estimates.is_out_of_reach(aim).any():
            self._take(deals, int(next_stage(deals, needed)), needed)
            return True
        # The report has all that the folder holds, so that must be precise enough too.
        if (held := self.held(stored).count) > deals:
            self._take(deals, held, held)
            return True
        self.shortfall = self._why_short(estimates, needed, stored)
        return False

    def _why_short(self, estimates: Estimate, needed: int, stored: Snapshot) -> str | None:
        """Why the last stage leaves the study short of its precision, if it does."""
        aim, deals = self._aim, self.seeds.count
        error, undecided = f"±{estimates.error.max() * 100:.3g}", estimates.undecided.max()
        stopped = f"Stopped after {counted(deals, 'seed')} at {error} points, not ±{aim * 100:g}"
        blame = f"deals alone account for ±{points(undecided, deals)}. {_RETRY}"
        if estimates.is_out_of_reach(aim).any():
            return f"{stopped}: that precision is out of reach, as undecided {blame}"
        if estimates.error.max() > aim:
            size = f"That precision takes about {needed:,}."
            advice = size if aim - undecided >= aim * LEAST_ROOM else f"Undecided {blame}"
            return f"{stopped}: the seeds ran out. {advice}"
        if max(map(stored.manifest.deals().__getitem__, self.settings)) > deals:
            summary = Summary(dict.fromkeys(self.settings, 0)).add(self._blocks(stored, None))
            if (whole := _estimates(summary).error.max()) > aim:
                return (
                    f"These {deals:,} seeds give {error} points, but with the folder's others it "
                    f"is ±{whole * 100:.3g}. Give those as --seeds to retry any undecided ones."
                )
        return None

    def held(self, stored: Snapshot) -> Seeds:
        """The seeds taken so far, and any next ones that have a row under every setting."""
        counts = sum(rows["counted"].sum(axis=1) for _, rows in self._blocks(stored, self._every))
        return self._slice(0, max(int(np.min(counts)), self.seeds.count))

    def _blocks(self, stored: Snapshot, only: Seeds | None) -> Iterator[Block]:
        places = [*map(stored.manifest.settings.index, self.settings)]
        return (Block(seeds, rows[places]) for seeds, rows in stored.blocks(only))

    def _take(self, done: int, deals: int, needed: int) -> None:
        self.seeds, self.new = self._slice(0, deals), self._slice(done, deals)
        self.expected = min(max(deals, int(next_stage(needed, needed))), self._every.count)

    def _slice(self, start: int, stop: int) -> Seeds:
        index = SeedIndex(self._every)
        first, last = index.at(start), index.at(min(stop, index.count) - 1)
        ends = ((max(span[0], first), min(span[-1], last)) for span in self._every.ranges)
        text = ",".join(f"{seed_name(low)}-{seed_name(high)}" for low, high in ends if low <= high)
        return Seeds(text, self.settings[0].dealer)
