"""The committed studies, summarised, and looked up by setting."""

from pathlib import Path

from publishing.plan import MAIN_PRESETS
from solver.errors import InputError
from solver.game.rules import Rules
from solver.studies.reports.estimates import PairSummary, SettingSummary
from solver.studies.reports.prose import warnings
from solver.studies.reports.summary import Summary
from solver.studies.store import Snapshot

# The folders that are read as one, so that their settings can be paired.
_GROUPS = {
    **{preset: (preset, f"{preset}-changes") for preset in MAIN_PRESETS},
    "presets": ("strict", "presets", "aisleriot", "presets-played"),
    "scores": ("scores",),
    "players": ("players*",),
    "casino": ("casino*",),
}


class Findings:
    def __init__(self, studies: Path) -> None:
        self.folders = {
            group: found
            for group, patterns in _GROUPS.items()
            if (found := [path for pattern in patterns for path in sorted(studies.glob(pattern))])
        }
        self.groups = {group: _summary(folders) for group, folders in self.folders.items()}
        for group, summary in self.groups.items():
            if faults := warnings(summary):
                raise InputError(f"{group} is not fit to publish. {faults[0]}")
        self.entries = [entry for summary in self.groups.values() for entry in summary.settings]

    def rate(self, rules: Rules, player: str | None = None) -> SettingSummary:
        """The solver's, or a player's, from the study with the most deals."""
        return _largest(self._played(rules).settings if player else self.entries, rules, player)

    def pair(self, a: Rules, b: Rules, player: str | None = None) -> PairSummary:
        """Differences are b's less a's, whichever was stored first."""
        return _pair(self.groups["players" if player else a.preset_name], (a, player), (b, player))

    def redeals_gain(self, preset: str, player: str | None = None) -> PairSummary:
        two, unlimited = (Rules.preset(preset, redeals=count) for count in (2, "unlimited"))
        return self.pair(two, unlimited, player)

    def solvers_lead(self, rules: Rules, player: str) -> PairSummary:
        """The solver is b, on the player's own deals."""
        return _pair(self._played(rules), (rules, player), (rules, None))

    def _played(self, rules: Rules) -> Summary:
        return self.groups["players" if rules.preset_name in MAIN_PRESETS else "presets"]


def _summary(folders: list[Path]) -> Summary:
    stored = Snapshot(folders)
    return Summary(stored.manifest.deals()).add(stored.blocks())


def _pair(summary: Summary, *sides: tuple[Rules, str | None]) -> PairSummary:
    a, b = (_largest(summary.settings, *side).setting for side in sides)
    return summary.pair(a, b)


def _largest(entries: list[SettingSummary], rules: Rules, player: str | None) -> SettingSummary:
    fitting = [e for e in entries if (e.setting.rules, e.setting.player) == (rules, player)]
    if not fitting:
        raise InputError(f"no study has {player or 'the solver'} under {rules.name}.")
    if player and len(fitting) > 1:
        raise InputError(f"the studies have more than one {player} under {rules.name}.")
    return max(fitting, key=lambda entry: entry.deals)
