"""Running counts over blocks of rows. Their size does not depend on the number of seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from solver.game.deals import seed_name
from solver.studies.rows import ENGINES, LOST, NONE, STUCK, UNKNOWN, VERDICTS, WON, Block, is_final
from solver.studies.settings import Setting, without

TOP_SCORE = 52
# As many as a figure shows of all settings together, since one setting may have them all.
HARDEST_KEPT = 12
# Twenty steps a decade, for the running estimate and for the spread of nodes.
STEPS = np.unique(np.round(10 ** (np.arange(361) / 20))).astype(np.int64)


class Checkpoint(NamedTuple):
    """The counts among the first `deals` seeds. A stale loss is `unknown` here."""

    deals: int
    won: int
    unknown: int


class HardDeal(NamedTuple):
    seed: int | str
    verdict: str
    nodes: int
    seconds: float | None


class Spread:
    """Histograms of a whole number, with each deal at the least and at the most it may be."""

    def __init__(self, least: int, most: int) -> None:
        self.values = np.arange(least, most + 1)
        self._counts = np.zeros((3, len(self.values)), int)
        self.found, self.at_least, self.at_most = self._counts

    def add(self, found: np.ndarray, at_least: np.ndarray, at_most: np.ndarray) -> None:
        for total, values in zip(self._counts, (found, at_least, at_most), strict=True):
            total += np.bincount(values - self.values[0], minlength=len(self.values))

    def within(self, least: int, most: int) -> "Spread":
        """With each deal moved into what is possible, unless the rows prove one to lie outside."""
        if self.at_most[self.values < least].any() or self.at_least[self.values > most].any():
            return self
        moved, places = Spread(least, most), self.values.clip(least, most) - least
        np.add.at(moved._counts.T, places, self._counts.T)
        return moved


@dataclass
class SettingTally:
    """`lost` takes in the games in which a player got stuck."""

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
    scores: Spread = field(default_factory=lambda: Spread(0, TOP_SCORE))
    # Entry i counts the searches of at least STEPS[i - 1] nodes and fewer than STEPS[i].
    effort: np.ndarray = field(default_factory=lambda: np.zeros(len(STEPS) + 1, int))
    checkpoints: list[Checkpoint] = field(default_factory=list)
    hardest: list[HardDeal] = field(default_factory=list)
    # Among the searches that ended within their budget.
    hardest_finished: list[HardDeal] = field(default_factory=list)

    @property
    def lost(self) -> int:
        return self.deals - self.won - self.unknown

    def add(self, seeds: np.ndarray, rows: np.ndarray, counted: np.ndarray) -> None:
        self.set_aside += int(((rows["verdict"] != NONE) & ~counted).sum())
        self.contradicted += map(seed_name, seeds[rows["confirmed"] == 0].tolist())
        seeds, rows = seeds[counted], rows[counted]
        if not len(rows):
            return
        won = self.won + np.cumsum(rows["verdict"] == WON)
        undecided, stale = rows["verdict"] == UNKNOWN, rows["in_doubt"] == 1
        unknown = self.unknown + self.in_doubt + np.cumsum(undecided | stale)
        for deals in STEPS[(self.deals < STEPS) & (self.deals + len(rows) >= STEPS)].tolist():
            last = deals - self.deals - 1
            self.checkpoints.append(Checkpoint(deals, int(won[last]), int(unknown[last])))
        self.deals += len(rows)
        self.won = int(won[-1])
        self.unknown += int(undecided.sum())
        self.inferred += int((rows["inferred_from"] != NONE).sum())
        self.unproved += int((rows["optimal"] == 0).sum())
        self.in_doubt += int(stale.sum())
        confirmed, by_sat = rows["confirmed"] == 1, rows["engine"] == ENGINES.index("sat")
        tried = ((rows["cross_checked"] == 1) | confirmed) & (rows["verdict"] == LOST)
        self.cross_checked += int(tried.sum())
        self.confirmed += int(confirmed.sum())
        self.sat_cross_checked += int((tried & by_sat).sum())
        self.sat_confirmed += int((confirmed & by_sat).sum())
        scored = rows[rows["score"] != NONE]
        self.scores.add(scored["score"], scored["score"], _score_bound(scored))
        searched = rows["nodes"] != NONE
        self._add_effort(seeds[searched], rows[searched])

    def _add_effort(self, seeds: np.ndarray, rows: np.ndarray) -> None:
        self.nodes += int(rows["nodes"].sum())
        self.seconds += float(rows["seconds"].clip(0).sum())
        steps = np.searchsorted(STEPS, rows["nodes"], "right")
        self.effort += np.bincount(steps, minlength=len(self.effort))
        self.hardest = _hardest(self.hardest, seeds, rows)
        final = is_final(rows)
        self.hardest_finished = _hardest(self.hardest_finished, seeds[final], rows[final])


class RedealsNeeded:
    """The fewest redeals that each deal needs, among settings that differ only in redeals.

    `needing` counts the deals won under each setting, fewest first, and lost under the one before.
    """

    def __init__(self, settings: Sequence[Setting], places: list[int], name: str) -> None:
        self._places, self.settings = places, [settings[place] for place in places]
        self.name = without(name, "redeals")
        self.needing = np.zeros(len(places), int)
        self.deals = self.lost = self.undecided = 0

    def add(self, block: Block) -> None:
        verdicts = block.rows["verdict"][self._places][:, block.counted[self._places].all(axis=0)]
        won, lost = verdicts == WON, verdicts == LOST
        first_win = won & (won.cumsum(axis=0) == 1)
        first_win[1:] &= lost[:-1]
        self.needing += first_win.sum(axis=1)
        self.lost += int((lost[-1] & ~won.any(axis=0)).sum())
        self.deals += verdicts.shape[1]
        self.undecided = self.deals - self.lost - int(self.needing.sum())

    def counts(self) -> dict[str, int]:
        """Deals by the fewest redeals that win them, as far as the settings tell."""
        counts, least = {}, 0
        for setting, deals in zip(self.settings, self.needing.tolist(), strict=True):
            most = setting.rules.redeals
            if most == "unlimited":
                counts[f"{least} or more"] = deals
            else:
                counts[f"{least} to {most}" if least < most else str(most)] = deals
                least = most + 1
        lost = "never won" if most == "unlimited" else f"lost with {most}"
        return counts | {lost: self.lost, "undecided": self.undecided}

    def to_dict(self) -> dict[str, object]:
        return {
            "name": self.name,
            "redeals": [setting.rules.redeals for setting in self.settings],
            "needing": self.needing.tolist(),
            **{count: getattr(self, count) for count in ("deals", "lost", "undecided")},
        }


class PairTally:
    """Two settings on the seeds that both have. `verdicts` is the table that `Paired` takes.

    In `proved`, the same table, a stale loss is undecided.
    """

    def __init__(self, scored: bool) -> None:
        self.verdicts, self.proved = np.zeros((2, 3, 3), int)
        self.scores = Spread(-TOP_SCORE, TOP_SCORE) if scored else None

    def add(self, a: np.ndarray, b: np.ndarray, both: np.ndarray) -> None:
        if not both.any():
            return
        one, other = (np.where(rows["verdict"] == STUCK, LOST, rows["verdict"]) for rows in (a, b))
        self.verdicts += np.bincount((3 * one + other)[both], minlength=9).reshape(3, 3)
        one[a["in_doubt"] == 1], other[b["in_doubt"] == 1] = UNKNOWN, UNKNOWN
        self.proved += np.bincount((3 * one + other)[both], minlength=9).reshape(3, 3)
        if self.scores is not None:
            a, b = a[both], b[both]
            least, most = b["score"] - _score_bound(a), _score_bound(b) - a["score"]
            self.scores.add(b["score"] - a["score"], least, most)


def _hardest(so_far: list[HardDeal], seeds: np.ndarray, rows: np.ndarray) -> list[HardDeal]:
    deals = list(so_far)
    for place in np.argsort(-rows["nodes"], kind="stable")[:HARDEST_KEPT]:
        seed, row = seed_name(int(seeds[place])), rows[place]
        seconds = None if row["seconds"] == NONE else float(row["seconds"])
        deals.append(HardDeal(seed, VERDICTS[row["verdict"]], int(row["nodes"]), seconds))
    return sorted(deals, key=lambda deal: -deal.nodes)[:HARDEST_KEPT]


def _score_bound(rows: np.ndarray) -> np.ndarray:
    """The most that each score may be: itself, unless it is a best score that was not proved."""
    most = np.where(rows["optimal"] == 0, TOP_SCORE - (rows["verdict"] == LOST), rows["score"])
    return np.where(rows["in_doubt"] == 1, TOP_SCORE, most)
