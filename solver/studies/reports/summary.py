"""A whole study's estimates: its baseline, the order of its settings, and which pairs are shown."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from solver.errors import InputError
from solver.formats.rule_files import parse_option
from solver.game.rules import OPTIONS, option_text, spelt
from solver.studies.reports.estimates import PairSummary, RedealsNeeded, SettingSummary
from solver.studies.rows import UNKNOWN, Block
from solver.studies.settings import (
    MAX_FULLY_PAIRED,
    PLAYER,
    PRESET,
    Setting,
    distinct_names,
    families,
    labels,
    told_apart,
    without,
)
from solver.studies.store import Manifest, Snapshot
from solver.wording import listed, quoted, suggestion

# Finding a deal's features means dealing it again, so their figure rests on no more deals.
SAMPLE_DEALS = 50_000
_NUMBERS = ("draw", "columns", "reserve_size")


class Summary:
    """`asked` has each setting's seeds when finished. Settings with one dealer are paired.

    `settings` and `pairs` are in the order given. `sample` is the baseline's first verdicts.
    """

    def __init__(self, asked: Mapping[Setting, int], baseline: str | None = None) -> None:
        # Only a stored study knows how it was made.
        self.manifest, self.command = Manifest(), ""
        # What the rules were called before any were told apart.
        self.names = {setting.rules.origin[0] for setting in asked}
        settings = told_apart(list(asked))
        names = distinct_names(settings), labels(settings)
        self.settings = [*map(SettingSummary, settings, *names, asked.values())]
        self.baseline = self.settings[settings.index(find_baseline(settings, baseline))]
        self._pairs = {
            (a.setting, b.setting): PairSummary(a, b)
            for a, b in itertools.combinations(self.settings, 2)
            if (len(settings) <= MAX_FULLY_PAIRED or self.baseline in (a, b))
            and a.setting.dealer == b.setting.dealer
        }
        self.pairs = list(self._pairs.values())
        self.redeals_needed = [
            RedealsNeeded([self.settings[place] for place in places])
            for places in families(settings, "redeals")
            if len(places) > 1 and not settings[places[0]].player
        ]
        self.sample: dict[int, int] = {}

    def add(self, blocks: Iterable[Block]) -> "Summary":
        for seeds, rows in blocks:
            rows_of = dict(zip(self.settings, rows, strict=True))
            for entry in self.settings:
                entry.add(seeds, rows_of[entry])
            for pair in self.pairs:
                pair.add(rows_of[pair.a], rows_of[pair.b])
            for needed in self.redeals_needed:
                needed.add([rows_of[entry] for entry in needed.family])
            first = rows_of[self.baseline]
            taken = np.flatnonzero(first["counted"])[: SAMPLE_DEALS - len(self.sample)]
            verdicts = np.where(first["in_doubt"], UNKNOWN, first["verdict"])[taken]
            self.sample.update(zip(seeds[taken].tolist(), verdicts.tolist(), strict=True))
        return self

    @cached_property
    def ordered(self) -> list[SettingSummary]:
        """Numbers ascend, redeals vary fastest, and all else keeps the order of first mention."""
        mentioned: dict[tuple[str, Any], int] = {}
        things = [t for t in ("dealer", PRESET, *OPTIONS) if t not in ("redeals", "open_stock")]

        def rank(setting: Setting, thing: str) -> Any:
            if thing in _NUMBERS:
                return setting.rules.draws if thing == "draw" else setting.value(thing)
            return mentioned.setdefault((thing, setting.value(thing)), len(mentioned))

        def key(entry: SettingSummary) -> list[Any]:
            setting = entry.setting
            who = setting.player is None, rank(setting, PLAYER)
            return [*(rank(setting, thing) for thing in things), who, setting.passes]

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
            if pair.deals and {a.task, b.task} != {"verdict", "best-score"} and pair.changed:
                lines.setdefault((a, pair.changed), [a]).append(b)
                lines.setdefault((b, pair.changed), [b]).append(a)
                steps.append((pair.changed, a, b))
        shown = []
        for thing, a, b in steps:
            line, usual = sorted(lines[a, thing], key=place), self.baseline.setting.value(thing)
            start = next((setting for setting in line if setting.value(thing) == usual), line[0])
            is_next_player = thing == PLAYER and line.index(b) == line.index(a) + 1
            if start in (a, b) or is_next_player or self.pair(a, b).is_main_question:
                unordered = thing not in (PLAYER, "redeals", *_NUMBERS)
                shown.append((thing, b, a) if unordered and b == start else (thing, a, b))
        shown.sort(key=lambda step: (step[0] != "redeals", step[0], *map(place, step[1:])))
        return [self.pair(a, b) for _, a, b in shown]

    def change(self, pair: PairSummary) -> str:
        """Such as `whizz, expert: redeals 2 to unlimited`. Who is said only if it may vary."""
        a, b, thing = pair.a.setting, pair.b.setting, pair.changed or ""
        shared = [" to ".join(dict.fromkeys(without(side.rules.title, thing) for side in (a, b)))]
        if thing == PRESET:
            words = f"{a.rules.title} {b.rules.title}".split()
            shared = [" ".join(dict.fromkeys(word for word in words if "=" in word))]
        if thing != PLAYER and (a.player or any(e.setting.task != a.task for e in self.settings)):
            shared.append("best score" if a.task == "best-score" else a.who)
        change = " to ".join(option_text(side.value(thing)) for side in (a, b))
        if thing not in (PLAYER, PRESET):
            change = f"{spelt(thing)} {change}"
        return ": ".join(filter(None, [", ".join(filter(None, shared)), change]))

    def pair(self, a: Setting, b: Setting) -> PairSummary:
        return self._pairs.get((a, b)) or self._pairs[b, a].flipped()

    @cached_property
    def shown_redeals_needed(self) -> list[RedealsNeeded]:
        every = [needed for needed in self.redeals_needed if needed.deals]
        return [needed for needed in every if self.leads(needed.family[0])] or every[:1]

    def leads(self, entry: SettingSummary) -> bool:
        """True if, redeals aside, its rules are the baseline's, or those of their origin."""
        rules = entry.setting.rules
        usual = self.baseline.setting.rules, rules.origin[1]
        return any(rules.with_options(redeals=other.redeals) == other for other in usual)


def summarise_stored(stored: Snapshot, baseline: str | None = None) -> Summary:
    summary = Summary(stored.manifest.deals(), baseline).add(stored.blocks())
    summary.manifest, summary.command = stored.manifest, stored.command
    return summary


def setting_labels(entries: Sequence[SettingSummary]) -> list[str]:
    """Beside players, the solver is named too."""
    mixed = any(entry.setting.player for entry in entries)
    return [entry.label + ", solver" * (mixed and not entry.setting.player) for entry in entries]


def find_baseline(settings: Sequence[Setting], name: str | None = None) -> Setting:
    """The setting of that name, else the first with its origin's own rules, else the first."""
    solver_first = sorted(settings, key=lambda setting: setting.player is not None)
    if name is None:
        return min(solver_first, key=lambda s: s.rules != s.rules.origin[1])
    names = distinct_names(settings)
    if name in names:
        return settings[names.index(name)]
    words = str(name).lower().replace("(", " ").replace(")", " ").split()
    fitting = [s for s in solver_first if words and all(_fits(s, word) for word in words)]
    if not fitting:
        advice = suggestion(str(name), names) or f" The study has {listed(names, most=4)}."
        raise InputError(f"the baseline {quoted(str(name))} is not a setting.{advice}")
    return min(fitting, key=lambda setting: len(setting.name.split()))


def _fits(setting: Setting, word: str) -> bool:
    """A name may leave out the preset, or spell out a value that is the preset's own."""
    thing, _, text = word.partition("=")
    if (thing := thing.replace("-", "_")) in (*OPTIONS, "dealer") and text:
        return bool(setting.value(thing) == parse_option(thing, text))
    return word in setting.name.lower().split()
