"""The committed studies, summarised, and looked up by setting."""

from functools import cached_property
from pathlib import Path

from publishing.plan import STUDIES
from solver.errors import InputError
from solver.game.rules import Rules
from solver.studies.reports.summary import PairSummary, SettingSummary, Summary, summarise_stored
from solver.studies.settings import Setting
from solver.studies.store.folder import Snapshot

REDEALS = (0, 1, 2, 3, "unlimited")
MAIN_PRESETS = ("whizz", "classic")
# The studies that are read as one, so that their settings can be paired.
_GROUPS = {
    **{preset: (preset, f"{preset}-changes") for preset in MAIN_PRESETS},
    "presets": ("strict", "presets"),
    "scores": ("scores",),
    "players": ("players",),
}


class Findings:
    def __init__(self, studies: Path) -> None:
        self.folders = {name: studies / name for name in STUDIES}

    @cached_property
    def groups(self) -> dict[str, Summary]:
        groups = {
            group: summarise_stored(Snapshot.of(self.folders[name] for name in names))
            for group, names in _GROUPS.items()
        }
        for group, summary in groups.items():
            if not summary.finished or any(pair.contradictions for pair in summary.pairs):
                raise InputError(f"the study {group} is unfinished or contradicts itself.")
        return groups

    def entry(self, group: str, setting: Setting) -> SettingSummary:
        return next(entry for entry in self.groups[group].settings if entry.setting == setting)

    def winnable(self, rules: Rules) -> SettingSummary:
        group = rules.preset_name if rules.preset_name in MAIN_PRESETS else "presets"
        return self.entry(group, Setting(rules))

    def pair(self, group: str, a: Setting, b: Setting) -> PairSummary:
        """Differences are b's less a's, whichever was stored first."""
        for pair in self.groups[group].pairs:
            if (pair.a.setting, pair.b.setting) == (a, b):
                return pair
            if (pair.b.setting, pair.a.setting) == (a, b):
                return PairSummary(pair.b, pair.a, pair.counts.swapped(), None)
        raise KeyError(f"{a.name} and {b.name} are not both in {group}")

    def change(self, before: Rules, after: Rules) -> PairSummary:
        return self.pair(before.preset_name, Setting(before), Setting(after))
