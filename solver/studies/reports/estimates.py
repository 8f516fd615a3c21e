"""Counts over blocks of rows, and their estimates. None grows with the number of seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solver.game.deals import seed_name
from solver.game.rules import OPTIONS, PAY, STAKE, is_for_money
from solver.intervals import Interval, Paired, gap_interval, mcnemar, mean_interval, tango, wilson
from solver.studies.rows import ENGINES, LOST, NONE, STUCK, UNKNOWN, VERDICTS, WON, is_final
from solver.studies.settings import PLAYER, PRESET, Setting, without

TOP_SCORE = 52
# As many as a figure shows of all settings together, since one setting may have them all.
MAX_HARD = 12
# Twenty steps a decade, for the running estimate and for the spread of nodes.
STEPS = np.unique(np.round(10 ** (np.arange(361) / 20))).astype(np.int64)
# A smaller p-value is given as this, since it would soon underflow to 0.
MIN_P_VALUE = 1e-300


class HardDeal(NamedTuple):
    seed: int | str
    verdict: str
    nodes: int
    seconds: float | None


class Mean(NamedTuple):
    value: float
    interval: Interval

    def paid(self, stake: int) -> "Mean":
        """What the casino pays for so many cards, less a stake."""
        value, low, high = (PAY * up - stake for up in (self.value, *self.interval))
        return Mean(value, Interval(low, high))


class Spread(NamedTuple):
    """Histograms over the values, with each deal as found, at its least and at its most."""

    values: np.ndarray
    found: np.ndarray
    at_least: np.ndarray
    at_most: np.ndarray

    @staticmethod
    def over(least: int, most: int) -> "Spread":
        return Spread(np.arange(least, most + 1), *np.zeros((3, most + 1 - least), int))

    def add(self, *deals: np.ndarray) -> None:
        for total, values in zip(self[1:], deals, strict=True):
            total += np.bincount(values - self.values[0], minlength=len(self.values))

    def within(self, least: int, most: int) -> "Spread":
        """With each deal moved into what is possible, unless the rows prove one to lie outside."""
        if self.at_most[self.values < least].any() or self.at_least[self.values > most].any():
            return self
        return self._replace(values=self.values.clip(least, most))

    def mean(self, interval: Callable[..., Interval]) -> Mean | None:
        if not self.found.any():
            return None
        value = float(np.average(self.values, weights=self.found))
        return Mean(value, interval(self.values, self.at_least, self.at_most))


@dataclass(eq=False)
class SettingSummary:
    """`asked` is the number of seeds that the finished study will have."""

    setting: Setting
    name: str
    label: str
    asked: int
    deals: int = 0
    won: int = 0
    unknown: int = 0
    inferred: int = 0
    unproved: int = 0
    in_doubt: int = 0
    cross_checked: int = 0
    confirmed: int = 0
    # Of those two, the losses that the SAT engine found. The search found the rest.
    sat_cross_checked: int = 0
    sat_confirmed: int = 0
    # The seeds whose loss a cross-check refuted. There should never be one.
    contradicted: list[int | str] = field(default_factory=list)
    set_aside: int = 0
    nodes: int = 0
    seconds: float = 0.0
    scores: Spread = field(default_factory=lambda: Spread.over(0, TOP_SCORE))
    # Entry i counts the searches of at least STEPS[i - 1] nodes and fewer than STEPS[i].
    effort: np.ndarray = field(default_factory=lambda: np.zeros(len(STEPS) + 1, int))
    # Among the first deals, at each of the STEPS: those won, and those undecided or stale.
    checkpoints: dict[int, tuple[int, int]] = field(default_factory=dict)
    hardest: list[HardDeal] = field(default_factory=list)
    # Among the searches that ended within their budget.
    hardest_finished: list[HardDeal] = field(default_factory=list)

    def add(self, seeds: np.ndarray, rows: np.ndarray) -> None:
        self.set_aside += int(((rows["verdict"] != NONE) & ~rows["counted"]).sum())
        self.contradicted += map(seed_name, seeds[rows["confirmed"] == 0].tolist())
        seeds, rows = seeds[rows["counted"]], rows.compress(rows["counted"])
        won, unknown, stale = rows["verdict"] == WON, rows["verdict"] == UNKNOWN, rows["in_doubt"]
        for step in STEPS[(self.deals < STEPS) & (self.deals + len(rows) >= STEPS)].tolist():
            more = [part[: step - self.deals].sum() for part in (won, unknown | stale)]
            self.checkpoints[step] = self.won + more[0], self.unknown + self.in_doubt + more[1]
        self.deals += len(rows)
        self.won += int(won.sum())
        self.unknown += int(unknown.sum())
        self.inferred += int((rows["inferred_from"] != NONE).sum())
        self.unproved += int((rows["optimal"] == 0).sum())
        self.in_doubt += int(stale.sum())
        confirmed, by_sat = rows["confirmed"] == 1, rows["engine"] == ENGINES.index("sat")
        tried = (rows["cross_checked"] | confirmed) & (rows["verdict"] == LOST)
        self.cross_checked += int(tried.sum())
        self.confirmed += int(confirmed.sum())
        self.sat_cross_checked += int((tried & by_sat).sum())
        self.sat_confirmed += int((confirmed & by_sat).sum())
        scored = rows.compress(rows["score"] != NONE)
        self.scores.add(scored["score"], scored["score"], _score_bound(scored))
        searched = rows["nodes"] != NONE
        self.nodes += int((nodes := rows["nodes"][searched]).sum())
        self.seconds += float(rows["seconds"][searched].clip(0).sum())
        self.effort += np.bincount(STEPS.searchsorted(nodes, "right"), minlength=len(self.effort))
        self.hardest = _hardest(self.hardest, seeds, rows, searched)
        finished = searched & is_final(rows)
        self.hardest_finished = _hardest(self.hardest_finished, seeds, rows, finished)

    @property
    def lost(self) -> int:
        """This takes in the games in which a player got stuck."""
        return self.deals - self.won - self.unknown

    @property
    def rate(self) -> float | None:
        return self.won / self.deals if self.deals else None

    @property
    def interval(self) -> Interval:
        return wilson(self.won, self.deals, self.unknown + self.in_doubt)

    @property
    def score(self) -> Mean | None:
        return self.scores.mean(mean_interval)

    @property
    def profit(self) -> Mean:
        """On a game at the casino, for a setting with scores."""
        assert self.score
        return self.score.paid(STAKE)

    @property
    def is_casino(self) -> bool:
        return is_for_money(self.setting.rules)

    def to_dict(self) -> dict[str, Any]:
        record = {
            "name": self.name,
            **self.setting.to_dict(),
            "rules": self.setting.rules.to_dict(),
            **_fields(self, "deals", "won", "lost", "unknown", "rate"),
            **self.interval._asdict(),
            **_fields(self, "asked", "in_doubt", "confirmed", "contradicted", "set_aside"),
            **_fields(self, "inferred", "nodes", "seconds", "cross_checked"),
            "hardest": [deal._asdict() for deal in self.hardest],
        }
        if self.setting.task != "verdict":
            record |= _mean_fields("mean_score", "score", self.score)
            record |= _mean_fields("casino_return", "casino", self.score and self.profit)
            record |= {"unproved": self.unproved, "histogram": self.scores.found.tolist()}
        return record | _fields(self, "sat_cross_checked", "sat_confirmed")


class PairSummary:
    """Two settings on the seeds that both have. Differences are b's less a's.

    The interval and the test rest on `proved`: the `counts`, but with a stale loss undecided.
    """

    def __init__(self, a: SettingSummary, b: SettingSummary) -> None:
        self.a, self.b = a, b
        self.counts = self.proved = Paired(np.zeros((3, 3), int))
        self._gaps = Spread.over(-TOP_SCORE, TOP_SCORE)
        self._is_scored = "verdict" not in (a.setting.task, b.setting.task)
        # Whether a's wins imply b's, and whether b's imply a's.
        self._implied = a.setting.wins_imply(b.setting), b.setting.wins_imply(a.setting)

    def add(self, a: np.ndarray, b: np.ndarray) -> None:
        if not (both := a["counted"] & b["counted"]).any():
            return
        one, other = (np.where(rows["verdict"] == STUCK, LOST, rows["verdict"]) for rows in (a, b))
        self.counts = self.counts.plus(one[both], other[both])
        one[a["in_doubt"]], other[b["in_doubt"]] = UNKNOWN, UNKNOWN
        self.proved = self.proved.plus(one[both], other[both])
        if self._is_scored:
            a, b = a.compress(both), b.compress(both)
            least, most = b["score"] - _score_bound(a), _score_bound(b) - a["score"]
            self._gaps.add(b["score"] - a["score"], least, most)

    def flipped(self) -> "PairSummary":
        other, gaps = PairSummary(self.b, self.a), self._gaps
        other.counts, other.proved = self.counts.swapped(), self.proved.swapped()
        other._gaps = Spread(-gaps.values, gaps.found, gaps.at_most, gaps.at_least)
        return other

    @property
    def deals(self) -> int:
        return self.counts.deals

    @property
    def difference(self) -> float | None:
        return self.counts.net_wins / self.deals if self.deals else None

    @property
    def score(self) -> Mean | None:
        return self._gaps.within(*possible_gaps(self.a.setting, self.b.setting)).mean(gap_interval)

    @property
    def profit(self) -> Mean | None:
        """The difference in money a game, if both are played for it."""
        score = self.score if self.a.is_casino and self.b.is_casino else None
        return score and score.paid(stake=0)

    @cached_property
    def changed(self) -> str | None:
        """What tells the two apart, if just one thing does: an option, PLAYER or PRESET."""
        a, b = self.a.setting, self.b.setting
        differing = {thing for thing in (*OPTIONS, PLAYER) if a.value(thing) != b.value(thing)}
        if "draw" in differing:
            # An open stock lapses with a larger draw.
            differing.discard("open_stock")
        if len(differing) == 1:
            return differing.pop()
        chosen = {PLAYER, *a.changed_options, *b.changed_options}
        return PRESET if differing and not differing & chosen else None

    @property
    def is_main_question(self) -> bool:
        """True for 2 redeals against unlimited ones, with all else alike."""
        redeals = {self.a.setting.rules.redeals, self.b.setting.rules.redeals}
        return redeals == {2, "unlimited"} and self.changed == "redeals"

    @property
    def contradictions(self) -> int:
        """Deals won under one setting and lost under another that allows the same win."""
        return self._implied[0] * self.proved.won_lost + self._implied[1] * self.proved.lost_won

    @property
    def nested(self) -> bool:
        return any(self._implied) and not self.contradictions

    @property
    def interval(self) -> Interval:
        if self.difference is None:
            return Interval(-1.0, 1.0)
        if not self.nested:
            return tango(self.proved)
        if not self._implied[0]:
            low, high = self.flipped().interval
            return Interval(0.0 - high, 0.0 - low)
        low, high = self.proved.share_gained()
        # Where verdicts were not shared, the looser rules may have had fewer wins found.
        return Interval(min(low, self.difference), max(high, self.difference))

    @property
    def span(self) -> tuple[int, int]:
        """The least and the most that b's wins less a's may be, on these deals."""
        proved, net_wins = self.proved, self.counts.net_wins
        decided = proved.lost_won - proved.won_lost
        a_may_lead, b_may_lead = (not (self.nested and implied) for implied in self._implied)
        least = decided - a_may_lead * proved.swapped().possible_gains
        return min(least, net_wins), max(decided + b_may_lead * proved.possible_gains, net_wins)

    @property
    def p_value(self) -> float | None:
        return max(mcnemar(self.proved), MIN_P_VALUE) if self.deals and not self.nested else None

    def to_dict(self) -> dict[str, Any]:
        record = {
            "a": self.a.name,
            "b": self.b.name,
            "deals": self.deals,
            "only_a": self.counts.won_lost,
            "only_b": self.counts.lost_won,
            "undecided": self.counts.undecided,
            "difference": self.difference,
            **self.interval._asdict(),
            "p_value": self.p_value,
            "method": "wilson" if self.nested else "tango",
        }
        if self._is_scored:
            record |= _mean_fields("score_difference", "score", self.score)
        return record


class RedealsNeeded:
    """The fewest redeals that each deal needs, among settings that differ only in redeals.

    `needing` counts the deals won under each setting, fewest first, and lost under the one before.
    """

    def __init__(self, family: Sequence[SettingSummary]) -> None:
        names = dict.fromkeys(without(entry.name, "redeals") for entry in family)
        self.family, self.name = family, " and ".join(names)
        self.redeals = [entry.setting.rules.redeals for entry in family]
        self.needing = [0] * len(family)
        self.deals = self.lost = self.undecided = 0

    def add(self, rows: Sequence[np.ndarray]) -> None:
        counted = np.all([part["counted"] for part in rows], axis=0)
        verdicts = np.array([part["verdict"][counted] for part in rows])
        won, lost = verdicts == WON, verdicts == LOST
        first_win = won & (won.cumsum(axis=0) == 1)
        first_win[1:] &= lost[:-1]
        self.needing = (first_win.sum(axis=1) + self.needing).tolist()
        self.lost += int((lost[-1] & ~won.any(axis=0)).sum())
        self.deals += verdicts.shape[1]
        self.undecided = self.deals - self.lost - sum(self.needing)

    def counts(self) -> dict[str, int]:
        """Deals by the fewest redeals that win them, as far as the settings tell."""
        counts, least = {}, 0
        for most, deals in zip(self.redeals, self.needing, strict=True):
            if most == "unlimited":
                counts[f"{least} or more"] = deals
            else:
                counts[f"{least} to {most}" if least < most else str(most)] = deals
                least = most + 1
        lost = "never won" if most == "unlimited" else f"lost with {most}"
        return counts | {lost: self.lost, "undecided": self.undecided}

    def to_dict(self) -> dict[str, Any]:
        return _fields(self, "name", "redeals", "needing", "deals", "lost", "undecided")


def possible_gaps(a: Setting, b: Setting) -> tuple[int, int]:
    """The least and the most that b's score less a's can be, on any one deal."""
    # Whatever carries a win carries any line, and a best score is that of the best line.
    a_leads, b_leads = (
        0 if one.wins_imply(other) else TOP_SCORE - (1 if other.rules.base == "dealt" else 4)
        for one, other in ((a, b), (b, a))
    )
    return -a_leads, b_leads


def _hardest(
    so_far: list[HardDeal], seeds: np.ndarray, rows: np.ndarray, among: np.ndarray
) -> list[HardDeal]:
    deals, places = list(so_far), np.flatnonzero(among)
    for place in places[np.argsort(-rows["nodes"][places], kind="stable")[:MAX_HARD]]:
        seed, row = seed_name(int(seeds[place])), rows[place]
        seconds = None if row["seconds"] == NONE else float(row["seconds"])
        deals.append(HardDeal(seed, VERDICTS[row["verdict"]], int(row["nodes"]), seconds))
    return sorted(deals, key=lambda deal: -deal.nodes)[:MAX_HARD]


def _score_bound(rows: np.ndarray) -> np.ndarray:
    """The most that each score may be: itself, unless it is a best score that was not proved."""
    most = np.where(rows["optimal"] == 0, TOP_SCORE - (rows["verdict"] == LOST), rows["score"])
    return np.where(rows["in_doubt"], TOP_SCORE, most)


def _fields(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _mean_fields(name: str, prefix: str, mean: Mean | None) -> dict[str, float | None]:
    values = (mean.value, *mean.interval) if mean else (None, None, None)
    return dict(zip((name, f"{prefix}_low", f"{prefix}_high"), values, strict=True))
