"""The committed studies, summarised, and looked up by setting."""

from pathlib import Path

from publishing.plan import MAIN_PRESETS, STUDIES
from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER
from solver.game.rules import Rules
from solver.studies.reports.prose import warnings
from solver.studies.reports.summary import PairSummary, SettingSummary, summarise_stored
from solver.studies.running.request import study_settings
from solver.studies.settings import Setting
from solver.studies.store.folder import Snapshot

# The studies that are read as one, so that their settings can be paired. A setting's figures come
# from the first group that has it.
_GROUPS = {
    **{preset: (preset, f"{preset}-changes") for preset in MAIN_PRESETS},
    "presets": ("strict", "presets", "aisleriot"),
    "scores": ("scores",),
    "players": tuple(name for name in STUDIES if name.startswith("players")),
}


class Findings:
    def __init__(self, studies: Path) -> None:
        self.groups = {
            group: summarise_stored(Snapshot.of(studies / name for name in names))
            for group, names in _GROUPS.items()
        }
        for group, summary in self.groups.items():
            if faults := warnings(summary):
                raise InputError(f"{group} is not fit to publish. {faults[0]}")
        self.entries = [entry for summary in self.groups.values() for entry in summary.settings]

    def rate(self, rules: Rules, player: str | None = None) -> SettingSummary:
        """The solver's, or a player's."""
        return next(entry for entry in self.entries if entry.setting == _setting(rules, player))

    def pair(self, a: Rules, b: Rules, player: str | None = None) -> PairSummary:
        """Differences are b's less a's, whichever was stored first."""
        return self.groups["players" if player else a.preset_name].pair(
            _setting(a, player), _setting(b, player)
        )

    def redeals_gain(self, preset: str, player: str | None = None) -> PairSummary:
        two, unlimited = (Rules.preset(preset, redeals=count) for count in (2, "unlimited"))
        return self.pair(two, unlimited, player)


def _setting(rules: Rules, player: str | None) -> Setting:
    return study_settings([rules], DEFAULT_DEALER, players=[player] if player else [])[0]
