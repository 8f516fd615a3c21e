"""A study's comparisons and estimates: all that its tables and figures are drawn from."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from solver.errors import InputError
from solver.formats.rule_files import parse_option
from solver.game.deals import Seeds
from solver.game.rules import OPTIONS, PRESETS, option_text, spelt
from solver.intervals import Interval, Paired, gap_interval, mcnemar, mean_interval, tango, wilson
from solver.studies.reports.tallies import TOP_SCORE, PairTally, RedealsNeeded, SettingTally, Spread
from solver.studies.rows import UNKNOWN, Block, Run
from solver.studies.settings import (
    MAX_FULLY_PAIRED,
    Setting,
    distinct_names,
    families,
    labels,
    without,
)
from solver.studies.store import Snapshot
from solver.wording import listed, quoted, suggestion

CASINO_STAKE = 52
CASINO_PAY = 5
# Finding a deal's features means dealing it again, so their figure rests on no more deals.
SAMPLE_DEALS = 50_000
# A smaller p-value is given as this, since it would soon underflow to 0.
MIN_P_VALUE = 1e-300
SAT_COUNTS = ("sat_cross_checked", "sat_confirmed")
PLAYER, PRESET = "player", "preset"
_NUMBERS = ("draw", "columns", "reserve_size")


@dataclass(frozen=True)
class Mean:
    value: float
    interval: Interval

    @staticmethod
    def of(spread: Spread | None, interval: Callable[..., Interval]) -> "Mean | None":
        if spread is None or not spread.found.any():
            return None
        value = float(np.average(spread.values, weights=spread.found))
        return Mean(value, interval(spread.values, spread.at_least, spread.at_most))

    def paid(self, stake: int) -> "Mean":
        """What the casino pays for so many cards, less a stake."""
        value, low, high = (CASINO_PAY * up - stake for up in (self.value, *self.interval))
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
        return wilson(self.tally.won, self.tally.deals, self.tally.unknown + self.tally.in_doubt)

    @property
    def span(self) -> tuple[int, int]:
        """The fewest and the most wins among these deals, however the undecided ones turn out."""
        return self.tally.won, self.tally.won + self.tally.unknown + self.tally.in_doubt

    @cached_property
    def score(self) -> Mean | None:
        return Mean.of(self.tally.scores, mean_interval)

    @property
    def profit(self) -> Mean:
        """On a game at the casino, for a setting with scores."""
        assert self.score
        return self.score.paid(CASINO_STAKE)

    @property
    def is_casino(self) -> bool:
        """True if its rules are played for money."""
        return self.setting.rules.preset_name == "casino" or self.setting.rules == PRESETS["casino"]

    def to_dict(self) -> dict[str, Any]:
        tally, doubts = self.tally, ("in_doubt", "confirmed", "contradicted", "set_aside")
        costs = ("inferred", "nodes", "seconds")
        record = {
            "name": self.name,
            **self.setting.to_dict(),
            "rules": self.setting.rules.to_dict(),
            **{count: getattr(tally, count) for count in ("deals", "won", "lost", "unknown")},
            "rate": self.rate,
            **self.interval._asdict(),
            "asked": self.asked,
            **{name: getattr(tally, name) for name in (*doubts, *costs, "cross_checked")},
            "hardest": [deal._asdict() for deal in tally.hardest],
        }
        if self.setting.task != "verdict":
            record |= _mean_fields("mean_score", "score", self.score)
            record |= _mean_fields("casino_return", "casino", self.score and self.profit)
            record |= {"unproved": tally.unproved, "histogram": tally.scores.found.tolist()}
        return record | {name: getattr(tally, name) for name in SAT_COUNTS}


@dataclass(frozen=True)
class PairSummary:
    """Two settings on the seeds that both have. Differences are b's less a's.

    The interval and the test rest on `proved`, in which a stale loss is undecided.
    """

    a: SettingSummary
    b: SettingSummary
    counts: Paired
    proved: Paired
    score: Mean | None

    @staticmethod
    def of(a: SettingSummary, b: SettingSummary, tally: PairTally) -> "PairSummary":
        gaps = tally.scores and tally.scores.within(*possible_gaps(a.setting, b.setting))
        score = Mean.of(gaps, gap_interval)
        return PairSummary(a, b, Paired(tally.verdicts), Paired(tally.proved), score)

    def flipped(self) -> "PairSummary":
        score = self.score and Mean(-self.score.value, self.score.interval.negated())
        return PairSummary(self.b, self.a, self.counts.swapped(), self.proved.swapped(), score)

    @property
    def difference(self) -> float | None:
        return self.counts.net_wins / self.counts.deals if self.counts.deals else None

    @property
    def profit(self) -> Mean | None:
        """The difference in money a game, if both are played for it."""
        is_for_money = self.a.is_casino and self.b.is_casino
        return self.score.paid(stake=0) if self.score and is_for_money else None

    @cached_property
    def changed(self) -> str | None:
        """What tells the two apart, if just one thing does: an option, PLAYER or PRESET."""
        a, b = self.a.setting, self.b.setting
        mine, theirs = _things(a), _things(b)
        differing = {thing for thing in mine if mine[thing] != theirs[thing]}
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

    @cached_property
    def _implied(self) -> tuple[bool, bool]:
        """Whether a's wins imply b's, and whether b's imply a's."""
        return self.a.setting.wins_imply(self.b.setting), self.b.setting.wins_imply(self.a.setting)

    @property
    def contradictions(self) -> int:
        """Deals won under one setting and lost under another that allows the same win."""
        return self._implied[0] * self.proved.won_lost + self._implied[1] * self.proved.lost_won

    @property
    def nested(self) -> bool:
        return any(self._implied) and not self.contradictions

    @cached_property
    def interval(self) -> Interval:
        if self.difference is None:
            return Interval(-1.0, 1.0)
        if not self.nested:
            return tango(self.proved)
        if self._implied[0]:
            low, high = self.proved.share_gained()
        else:
            low, high = self.proved.swapped().share_gained().negated()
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

    @cached_property
    def p_value(self) -> float | None:
        if self.nested or not self.counts.deals:
            return None
        return max(mcnemar(self.proved), MIN_P_VALUE)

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
    """`settings` and `pairs` are in the order given. `sample` is the baseline's first verdicts."""

    settings: list[SettingSummary]
    pairs: list[PairSummary]
    baseline: SettingSummary
    redeals_needed: list[RedealsNeeded]
    sample: dict[int, int]
    runs: Sequence[Run] = ()
    # The seeds asked for, by dealer, if they are known.
    seeds: Mapping[str, Seeds] = field(default_factory=dict)
    command: str | None = None

    @property
    def finished(self) -> bool:
        return all(entry.tally.deals == entry.asked for entry in self.settings)

    @cached_property
    def ordered(self) -> list[SettingSummary]:
        """Numbers ascend, redeals vary fastest, and all else keeps the order of first mention."""
        mentioned: dict[tuple[str, Any], int] = {}

        def key(entry: SettingSummary) -> list[float]:
            setting = entry.setting
            things = {"dealer": setting.dealer, PRESET: _value(setting, PRESET)} | _things(setting)
            del things["redeals"], things["open_stock"]
            things["draw"] = setting.rules.draws
            ranks: list[Any] = [
                value if thing in _NUMBERS else mentioned.setdefault((thing, value), len(mentioned))
                for thing, value in things.items()
            ]
            return [*ranks[:-1], setting.player is None, ranks[-1], setting.passes]

        return sorted(self.settings, key=key)

    @cached_property
    def at_casino(self) -> list[SettingSummary]:
        """The settings for which money comes first."""
        return [entry for entry in self.ordered if entry.is_casino and entry.score]

    @cached_property
    def shown(self) -> list[PairSummary]:
        """Of the pairs that differ in one thing, those that change it from the baseline's value.

        Each player is also set against the next, and the last against the solver.
        """
        place = {entry.setting: place for place, entry in enumerate(self.ordered)}.__getitem__
        # Under each setting and thing, the settings that differ from it in just that.
        lines: dict[tuple[Setting, str], list[Setting]] = {}
        steps = []
        for pair in self.pairs:
            a, b = sorted((pair.a.setting, pair.b.setting), key=place)
            if pair.counts.deals and {a.task, b.task} != {"verdict", "best-score"} and pair.changed:
                lines.setdefault((a, pair.changed), [a]).append(b)
                lines.setdefault((b, pair.changed), [b]).append(a)
                steps.append((pair.changed, a, b))
        shown = []
        for thing, a, b in steps:
            line, usual = sorted(lines[a, thing], key=place), _value(self.baseline.setting, thing)
            start = next((setting for setting in line if _value(setting, thing) == usual), line[0])
            is_next_player = thing == PLAYER and line.index(b) == line.index(a) + 1
            if start in (a, b) or is_next_player or self.pair(a, b).is_main_question:
                unordered = thing not in (PLAYER, "redeals", *_NUMBERS)
                shown.append((thing, b, a) if unordered and b == start else (thing, a, b))
        shown.sort(key=lambda step: (step[0] != "redeals", step[0], *map(place, step[1:])))
        return [self.pair(a, b) for _, a, b in shown]

    def change_text(self, pair: PairSummary) -> str:
        """Such as `whizz, expert: redeals 2 to unlimited`. Who is said only if it may vary."""
        a, b, thing = pair.a.setting, pair.b.setting, pair.changed or ""
        shared = [without(a.rules.title, thing)]
        if thing == PRESET:
            words = f"{a.rules.title} {b.rules.title}".split()
            shared = [" ".join(dict.fromkeys(word for word in words if "=" in word))]
        if thing != PLAYER and (a.player or any(e.setting.task != a.task for e in self.settings)):
            shared.append("best score" if a.task == "best-score" else a.who)
        change = " to ".join(option_text(_value(side, thing)) for side in (a, b))
        if thing not in (PLAYER, PRESET):
            change = f"{spelt(thing)} {change}"
        return ": ".join(filter(None, [", ".join(filter(None, shared)), change]))

    def pair(self, a: Setting, b: Setting) -> PairSummary:
        return self._pairs.get((a, b)) or self._pairs[b, a].flipped()

    @cached_property
    def _pairs(self) -> dict[tuple[Setting, Setting], PairSummary]:
        return {(pair.a.setting, pair.b.setting): pair for pair in self.pairs}

    @cached_property
    def shown_redeals_needed(self) -> list[RedealsNeeded]:
        every = [needed for needed in self.redeals_needed if needed.deals]
        return [needed for needed in every if self.leads(needed.settings[0])] or every[:1]

    def leads(self, setting: Setting) -> bool:
        """True if, redeals aside, its rules are the baseline's, or those of their origin."""
        own = setting.rules.origin[1].with_options(redeals=0)
        return setting.family.rules in (self.baseline.setting.family.rules, own)


def summarise(
    asked: Mapping[Setting, int], blocks: Iterable[Block], baseline: str | None = None
) -> Summary:
    """`asked` has each setting's seeds when finished. Those with one dealer are paired."""
    settings = list(asked)
    base = settings.index(find_baseline(settings, baseline))
    names = zip(settings, distinct_names(settings), labels(settings), asked.values(), strict=True)
    entries = [SettingSummary(*described, SettingTally()) for described in names]
    pairs = {
        (a, b): PairTally(scored="verdict" not in (settings[a].task, settings[b].task))
        for a, b in itertools.combinations(range(len(settings)), 2)
        if (len(settings) <= MAX_FULLY_PAIRED or base in (a, b))
        and settings[a].dealer == settings[b].dealer
    }
    needs = [
        RedealsNeeded(settings, places, entries[places[0]].name)
        for places in families(settings)
        if len(places) > 1 and not settings[places[0]].player
    ]
    sample: dict[int, int] = {}
    for block in blocks:
        for entry, rows, counted in zip(entries, block.rows, block.counted, strict=True):
            entry.tally.add(block.seeds, rows, counted)
        for (a, b), pair in pairs.items():
            pair.add(block.rows[a], block.rows[b], block.counted[a] & block.counted[b])
        for need in needs:
            need.add(block)
        taken = np.flatnonzero(block.counted[base])[: SAMPLE_DEALS - len(sample)]
        rows = block.rows[base, taken]
        verdicts = np.where(rows["in_doubt"] == 1, UNKNOWN, rows["verdict"])
        sample.update(zip(block.seeds[taken].tolist(), verdicts.tolist(), strict=True))
    compared = [PairSummary.of(entries[a], entries[b], pair) for (a, b), pair in pairs.items()]
    return Summary(entries, compared, entries[base], needs, sample)


def summarise_stored(stored: Snapshot, baseline: str | None = None) -> Summary:
    manifest = stored.manifest
    summary = summarise(manifest.deals(), stored.blocks(), baseline)
    return replace(
        summary, runs=manifest.runs, seeds=manifest.seeds_by_dealer(), command=manifest.command()
    )


def setting_labels(entries: Sequence[SettingSummary]) -> list[str]:
    """Beside players, the solver is named too."""
    mixed = any(entry.setting.player for entry in entries)
    return [entry.label + ", solver" * (mixed and not entry.setting.player) for entry in entries]


def possible_gaps(a: Setting, b: Setting) -> tuple[int, int]:
    """The least and the most that b's score less a's can be, on any one deal."""
    # Whatever carries a win carries any line, and a best score is that of the best line.
    a_leads, b_leads = (
        0 if one.wins_imply(other) else TOP_SCORE - (1 if other.rules.base == "dealt" else 4)
        for one, other in ((a, b), (b, a))
    )
    return -a_leads, b_leads


def _mean_fields(name: str, prefix: str, mean: Mean | None) -> dict[str, float | None]:
    values = (mean.value, *mean.interval) if mean else (None, None, None)
    return dict(zip((name, f"{prefix}_low", f"{prefix}_high"), values, strict=True))


def find_baseline(settings: Sequence[Setting], name: str | None = None) -> Setting:
    """The setting of that name, else the first with its origin's own rules, else the first."""
    solver_first = sorted(settings, key=lambda setting: setting.player is not None)
    if name is None:
        return min(solver_first, key=lambda s: s.rules != s.rules.origin[1])
    names = distinct_names(settings)
    if name in names:
        return settings[names.index(name)]
    words = str(name).lower().replace("(", " ").replace(")", " ").split()
    fitting = [setting for setting in solver_first if words and _fits(setting, words)]
    if not fitting:
        advice = suggestion(str(name), names) or f" The study has {listed(names, most=4)}."
        raise InputError(f"the baseline {quoted(str(name))} is not a setting.{advice}")
    return min(fitting, key=lambda setting: len(setting.name.split()))


def _value(setting: Setting, thing: str) -> Any:
    return setting.rules.origin[0] if thing == PRESET else _things(setting)[thing]


def _things(setting: Setting) -> dict[str, Any]:
    return {name: getattr(setting.rules, name) for name in OPTIONS} | {PLAYER: setting.who}


def _fits(setting: Setting, words: list[str]) -> bool:
    """A name may leave out the preset, or spell out a value that is the preset's own."""
    things = _things(setting) | {PLAYER: setting.player, "dealer": setting.dealer}
    for word in words:
        if word in setting.name.lower().split():
            continue
        thing, equals, text = word.partition("=")
        thing = thing.replace("-", "_")
        if not equals or thing not in things or things[thing] != parse_option(thing, text):
            return False
    return True
