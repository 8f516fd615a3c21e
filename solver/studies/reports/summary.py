"""A study's estimates and their intervals: all that its tables and figures are drawn from."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from solver.game.seeds import Seeds
from solver.intervals import (
    Interval,
    Paired,
    mcnemar,
    mean_interval,
    share_gained,
    tango,
    wilson,
)
from solver.studies.reports.tallies import PairTally, SettingTally, Spread
from solver.studies.settings import Setting, distinct_names, labels
from solver.studies.store.folder import Snapshot
from solver.studies.store.manifest import Run
from solver.studies.store.rows import Block

CASINO_STAKE = 52
CASINO_PAY = 5


@dataclass(frozen=True)
class Mean:
    value: float
    interval: Interval

    @staticmethod
    def of(spread: Spread | None) -> "Mean | None":
        if spread is None or not spread.found.any():
            return None
        value = float(np.average(spread.values, weights=spread.found))
        return Mean(value, mean_interval(spread.values, spread.at_least, spread.at_most))

    def casino_return(self) -> "Mean":
        """For a mean score, the mean profit on a game."""
        value, low, high = (CASINO_PAY * up - CASINO_STAKE for up in (self.value, *self.interval))
        return Mean(value, Interval(low, high))


@dataclass(frozen=True)
class SettingSummary:
    """`asked` is the number of seeds that the finished study will have."""

    setting: Setting
    name: str
    label: str
    asked: int
    tally: SettingTally

    @property
    def rate(self) -> float | None:
        return self.tally.won / self.tally.deals if self.tally.deals else None

    @cached_property
    def interval(self) -> Interval:
        return wilson(self.tally.won, self.tally.deals, self.tally.unknown)

    @cached_property
    def score(self) -> Mean | None:
        return Mean.of(self.tally.scores)

    def to_dict(self) -> dict[str, Any]:
        tally = self.tally
        record = {
            "name": self.name,
            **self.setting.to_dict(),
            "rules": self.setting.rules.to_dict(),
            **{count: getattr(tally, count) for count in ("deals", "won", "lost", "unknown")},
            "rate": self.rate,
            **self.interval._asdict(),
            "asked": self.asked,
            "in_doubt": tally.in_doubt,
            **{
                cost: getattr(tally, cost) for cost in ("set_aside", "inferred", "nodes", "seconds")
            },
            "hardest": [deal._asdict() for deal in tally.hardest],
        }
        if self.setting.task != "verdict":
            record |= _mean_fields("mean_score", "score", self.score)
            casino = self.score and self.score.casino_return()
            record |= _mean_fields("casino_return", "casino", casino)
            record |= {"unproved": tally.unproved, "histogram": tally.scores.found.tolist()}
        return record


@dataclass(frozen=True)
class PairSummary:
    """Two settings on the seeds that both have. Differences are b's less a's."""

    a: SettingSummary
    b: SettingSummary
    counts: Paired
    score: Mean | None

    @property
    def difference(self) -> float | None:
        return self.counts.net_wins / self.counts.deals if self.counts.deals else None

    @cached_property
    def _implied(self) -> tuple[bool, bool]:
        """Whether a's wins imply b's, and whether b's imply a's."""
        return self.a.setting.wins_imply(self.b.setting), self.b.setting.wins_imply(self.a.setting)

    @property
    def contradictions(self) -> int:
        """Deals won under one setting and lost under another that allows the same win."""
        return self._implied[0] * self.counts.won_lost + self._implied[1] * self.counts.lost_won

    @property
    def nested(self) -> bool:
        return any(self._implied) and not self.contradictions

    @cached_property
    def interval(self) -> Interval:
        if self.difference is None:
            return Interval(-1.0, 1.0)
        if not self.nested:
            return tango(self.counts)
        if self._implied[0]:
            low, high = share_gained(self.counts)
        else:
            low, high = share_gained(self.counts.swapped()).negated()
        # Where verdicts were not shared, the looser rules may have had fewer wins found.
        return Interval(min(low, self.difference), max(high, self.difference))

    @cached_property
    def p_value(self) -> float | None:
        return None if self.nested or not self.counts.deals else mcnemar(self.counts)

    def to_dict(self) -> dict[str, Any]:
        record = {
            "a": self.a.name,
            "b": self.b.name,
            "deals": self.counts.deals,
            "only_a": self.counts.won_lost,
            "only_b": self.counts.lost_won,
            "undecided": self.counts.undecided,
            "difference": self.difference,
            **self.interval._asdict(),
            "p_value": self.p_value,
            "method": "wilson" if self.nested else "tango",
        }
        if "verdict" not in (self.a.setting.task, self.b.setting.task):
            record |= _mean_fields("score_difference", "score", self.score)
        return record


@dataclass(frozen=True)
class Summary:
    settings: list[SettingSummary]
    pairs: list[PairSummary]
    runs: Sequence[Run] = ()
    # The seeds asked for, by dealer, if they are known.
    seeds: Mapping[str, Seeds] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        return all(entry.tally.deals == entry.asked for entry in self.settings)


def summarise(
    settings: Sequence[Setting], blocks: Iterable[Block], asked: Mapping[Setting, int] | None = None
) -> tuple[list[SettingSummary], list[PairSummary]]:
    """Summaries of each setting, and of each pair that has one dealer. Blocks must ascend."""
    tallies = [SettingTally() for _ in settings]
    pairs = {
        (a, b): PairTally(scored="verdict" not in (settings[a].task, settings[b].task))
        for a, b in itertools.combinations(range(len(settings)), 2)
        if settings[a].dealer == settings[b].dealer
    }
    for block in blocks:
        for tally, rows, counted in zip(tallies, block.rows, block.counted, strict=True):
            tally.add(block.seeds, rows, counted)
        for (a, b), pair in pairs.items():
            pair.add(block.rows[a], block.rows[b], block.counted[a] & block.counted[b])
    names = zip(distinct_names(settings), labels(settings), strict=True)
    entries = [
        SettingSummary(setting, *name, asked[setting] if asked else tally.deals, tally)
        for setting, name, tally in zip(settings, names, tallies, strict=True)
    ]
    return entries, [
        PairSummary(entries[a], entries[b], pair.counts(), Mean.of(pair.scores))
        for (a, b), pair in pairs.items()
    ]


def summarise_stored(stored: Snapshot) -> Summary:
    manifest = stored.manifest
    asked = {setting: manifest.seeds(setting).count for setting in manifest.settings}
    settings, pairs = summarise(manifest.settings, stored.blocks(), asked)
    return Summary(settings, pairs, manifest.runs, manifest.seeds_by_dealer())


def _mean_fields(name: str, prefix: str, mean: Mean | None) -> dict[str, float | None]:
    values = (mean.value, *mean.interval) if mean else (None, None, None)
    return dict(zip((name, f"{prefix}_low", f"{prefix}_high"), values, strict=True))
