"""A setting: all that identifies a row of a study, apart from its seed."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER, check_seed
from solver.game.loosening import allows_all_of
from solver.game.rules import LAYOUT, Rules, option_text
from solver.player import DEFAULT_EFFORT

Task = Literal["verdict", "best-score", "play"]


@dataclass(frozen=True, slots=True)
class Setting:
    """Rules, a dealer and a task. Only the task "play" has a player, with its seed and effort."""

    rules: Rules
    dealer: str = DEFAULT_DEALER
    task: Task = "verdict"
    player: str | None = None
    player_seed: int | None = None
    effort: int | None = None

    def __post_init__(self) -> None:
        check_seed(1, self.dealer)
        if self.task not in get_args(Task) or (self.task == "play") != (self.player is not None):
            raise InputError(f"unknown task {self.task!r}.")
        if self.player is not None and not re.fullmatch(r"[a-z][a-z0-9-]*", self.player):
            raise InputError(f"unknown player {self.player!r}.")
        for name, least in (("player_seed", 0), ("effort", 1)):
            value = getattr(self, name)
            if value is not None and not (type(value) is int and least <= value < 2**63):
                raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")

    def to_dict(self) -> dict[str, Any]:
        """As it is stored."""
        record = {"dealer": self.dealer, "rules": self.rules.to_stored(), "task": self.task}
        if self.task == "play":
            record |= {name: getattr(self, name) for name in ("player", "player_seed", "effort")}
        return record

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Setting":
        """The inverse of `to_dict`. A `preset` in the record only gives the rules their name."""
        return Setting(
            Rules.from_stored(record.get("preset", "whizz"), record["rules"]),
            record["dealer"],
            record["task"],
            record.get("player"),
            record.get("player_seed"),
            record.get("effort"),
        )

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), separators=(",", ":"))

    @property
    def layout(self) -> tuple[Any, ...]:
        """Equal for two settings when a seed is the same deal under both."""
        return (self.dealer, *(getattr(self.rules, option) for option in LAYOUT))

    @property
    def passes(self) -> float:
        """How many times the stock may be gone through."""
        return float("inf") if self.rules.redeals == "unlimited" else self.rules.redeals + 1

    @property
    def family(self) -> "Setting":
        """Equal for two settings when they differ only in redeals."""
        return replace(self, rules=self.rules.with_options(redeals=0))

    @property
    def player_name(self) -> str:
        """Such as `expert` or `expert player-seed=1`."""
        effort = self.effort != DEFAULT_EFFORT and self.effort
        extras = {"player-seed": self.player_seed, "effort": effort}
        return " ".join([str(self.player), *(f"{k}={v}" for k, v in extras.items() if v)])

    @property
    def who(self) -> str:
        return self.player_name if self.player else "solver"

    @property
    def name(self) -> str:
        return self.rules.name + (f" player={self.player_name}" if self.player else "")

    def wins_imply(self, other: "Setting") -> bool:
        """True if every deal that is won under this setting can be won under the other."""
        is_comparable = other.task != "play" and self.layout == other.layout
        return is_comparable and allows_all_of(other.rules, self.rules)


def families(settings: Sequence[Setting]) -> list[list[int]]:
    """The places of the settings that differ only in redeals, fewest first."""
    places: dict[Setting, list[int]] = {setting.family: [] for setting in settings}
    for place in sorted(range(len(settings)), key=lambda place: settings[place].passes):
        places[settings[place].family].append(place)
    return list(places.values())


def distinct_names(settings: Sequence[Setting]) -> list[str]:
    """Each setting's name, with its dealer or task added only where two would read alike."""
    names = [setting.name for setting in settings]
    for field, usual in (("dealer", DEFAULT_DEALER), ("task", "verdict")):
        values = [getattr(setting, field) for setting in settings]
        kinds = Counter(name for name, _ in set(zip(names, values, strict=True)))
        names = [
            f"{name} {field}={value}" if kinds[name] > 1 and value != usual else name
            for name, value in zip(names, values, strict=True)
        ]
    return names


def labels(settings: Sequence[Setting]) -> list[str]:
    """Names for tables and figures. They also spell out a preset's own value for an option that
    the study varies, as in `whizz (redeals=2)` beside `whizz redeals=unlimited`.
    """
    varied: dict[str, set[str]] = {}
    for setting in settings:
        varied.setdefault(setting.rules.preset_name, set()).update(_changed(setting.rules))
    labelled = []
    for setting, name in zip(settings, distinct_names(settings), strict=True):
        rules = setting.rules
        unsaid = varied[rules.preset_name] - _changed(rules)
        words = [
            f"{option.replace('_', '-')}={option_text(value)}"
            for option, value in rules.to_dict().items()
            if option.replace("_", "-") in unsaid
        ]
        labelled.append(f"{name} ({' '.join(words)})" if 0 < len(words) <= 2 else name)
    return labelled


def without_redeals(name: str) -> str:
    """What the names of a family of settings have in common."""
    return " ".join(word for word in name.split() if not word.startswith("redeals="))


def _changed(rules: Rules) -> set[str]:
    return {word.partition("=")[0] for word in rules.name.split()[1:]}
