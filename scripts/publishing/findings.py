"""The committed studies, summarised, and looked up by setting. Some of the plan may be missing."""

from functools import cached_property
from pathlib import Path

from publishing.plan import MAIN_PRESETS, STUDIES
from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER
from solver.game.rules import Rules
from solver.studies.reports.prose import contradictions
from solver.studies.reports.summary import PairSummary, SettingSummary, Summary, summarise_stored
from solver.studies.running.request import study_settings
from solver.studies.settings import Setting
from solver.studies.store.folder import Snapshot

# The studies that are read as one, so that their settings can be paired.
_GROUPS = {
    **{preset: (preset, f"{preset}-changes") for preset in MAIN_PRESETS},
    "presets": ("strict", "presets", "aisleriot"),
    "scores": ("scores",),
    "players": tuple(name for name in STUDIES if name.startswith("players")),
}


class Findings:
    def __init__(self, studies: Path) -> None:
        self.studies = studies
        self.folders = {name: studies / name for name in STUDIES if (studies / name).exists()}

    @cached_property
    def groups(self) -> dict[str, Summary]:
        groups = {}
        for group, names in _GROUPS.items():
            if folders := [self.folders[name] for name in names if name in self.folders]:
                groups[group] = summary = summarise_stored(Snapshot.of(folders))
                clash = any(pair.contradictions for pair in summary.pairs)
                if not summary.finished or clash or contradictions(summary):
                    raise InputError(f"the study {group} is unfinished or contradicts itself.")
        return groups

    def entries(self, group: str) -> list[SettingSummary]:
        return self.groups[group].settings if group in self.groups else []

    def rate(self, rules: Rules, player: str | None = None) -> SettingSummary | None:
        """The solver's, or a player's."""
        setting = setting_of(rules, player)
        return next((e for e in self.entries(_group(setting)) if e.setting == setting), None)

    def pair(self, a: Setting, b: Setting) -> PairSummary | None:
        """Differences are b's less a's, whichever was stored first."""
        summary = self.groups.get(_group(a))
        for pair in summary.pairs if summary else ():
            if {pair.a.setting, pair.b.setting} == {a, b}:
                return pair if pair.a.setting == a else pair.flipped()
        return None

    def redeals_gain(self, preset: str, player: str | None = None) -> PairSummary | None:
        """Unlimited redeals against 2."""
        two, unlimited = (Rules.preset(preset, redeals=count) for count in (2, "unlimited"))
        return self.pair(setting_of(two, player), setting_of(unlimited, player))


def setting_of(rules: Rules, player: str | None = None) -> Setting:
    return study_settings([rules], DEFAULT_DEALER, players=[player] if player else [])[0]


def _group(setting: Setting) -> str:
    preset = setting.rules.preset_name
    return "players" if setting.player else preset if preset in MAIN_PRESETS else "presets"
