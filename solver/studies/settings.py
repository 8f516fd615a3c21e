"""A setting: all that identifies a row of a study, apart from its seed."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from solver.errors import InputError
from solver.formats.rule_files import parse_rules, rules_text
from solver.game.deals import DEFAULT_DEALER, check_seed
from solver.game.rules import LAYOUT, PRESETS, Rules, option_text, spelt
from solver.game.scopes import allows_all_of
from solver.players.playing import DEFAULT_EFFORT, PlayerSpec

Task = Literal["verdict", "best-score", "play"]
MAX_SETTINGS = 1000
# Above this many settings, each is paired only with the baseline.
MAX_FULLY_PAIRED = 100
# Format 3 added these.
LATER_FIELDS = ("network", "goal", "player_hash")
_PLAYER_FIELDS = ("player", "player_seed", "effort", *LATER_FIELDS)
# These go into CSV as they are, so none may read as a formula.
_WORD = re.compile(r"\w[\w.:-]*")
_EFFORT_OF_0_2 = 40_000


@dataclass(frozen=True, slots=True)
class Setting:
    """Rules, a dealer and a task. Only the task "play" has a player.

    The expert has a seed, an effort, a goal and the name of a network; that of 0.2.0 lacks the
    last two. A user's player has a hash, and any seed but 0. `mark` comes from `told_apart`.
    `source` is how the command line names a user's player or network, if that is known.
    """

    rules: Rules
    dealer: str = DEFAULT_DEALER
    task: Task = "verdict"
    player: str | None = None
    player_seed: int | None = None
    effort: int | None = None
    network: str | None = None
    goal: str | None = None
    player_hash: str | None = None
    mark: str = field(default="", compare=False)
    source: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        check_seed(1, self.dealer)
        if self.task not in get_args(Task) or (self.task == "play") != (self.player is not None):
            raise InputError(f"unknown task {self.task!r}.")
        for name in ("player", *LATER_FIELDS):
            if (word := getattr(self, name)) is not None and not _WORD.fullmatch(word):
                raise InputError(f"unknown {name} {word!r}.")
        for name, least in (("player_seed", 0), ("effort", 1)):
            value = getattr(self, name)
            if value is not None and not (type(value) is int and least <= value < 2**63):
                raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")

    @staticmethod
    def of(spec: PlayerSpec, rules: Rules, dealer: str) -> "Setting":
        identity = spec.identity(rules)
        if "player_hash" in identity:
            identity["player_seed"] = spec.seed or None
        source = getattr(spec.player, "source", "") or getattr(spec.network, "file", "")
        return Setting(rules, dealer, "play", source=source, **identity)

    def to_dict(self) -> dict[str, Any]:
        record = {"dealer": self.dealer, "rules": self.rules.to_stored(), "task": self.task}
        if self.task == "play":
            record |= {name: getattr(self, name) for name in _PLAYER_FIELDS}
        return record

    def to_stored(self) -> dict[str, Any]:
        """Like to_dict, without a later field that is empty, so that stored keys never change."""
        return {name: v for name, v in self.to_dict().items() if v or name not in LATER_FIELDS}

    def to_entry(self) -> dict[str, Any]:
        """As study.json has it: with names, which are no part of its key."""
        names = {"rule_set": self.rules.named and rules_text(self.rules), "source": self.source}
        given = {key: name for key, name in names.items() if name}
        return {"preset": self.rules.preset_name, **self.to_stored(), **given}

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Setting":
        """The inverse of `to_stored` and of `to_entry`."""
        player: dict[str, Any] = {name: record.get(name) for name in _PLAYER_FIELDS}
        rules = Rules.from_stored(record.get("preset", "whizz"), record["rules"])
        rules = with_name(rules, record.get("rule_set"))
        source = str(record.get("source", ""))
        return Setting(rules, record["dealer"], record["task"], source=source, **player)

    def to_json(self) -> str:
        return json.dumps(self.to_stored(), separators=(",", ":"))

    @property
    def passes(self) -> float:
        """How many times the stock may be gone through."""
        return float("inf") if self.rules.redeals == "unlimited" else self.rules.redeals + 1

    @property
    def family(self) -> "Setting":
        """Equal for two settings when they differ only in redeals, and in the network for those."""
        return replace(self, rules=self.rules.with_options(redeals=0), network=None)

    @property
    def may_be_stale(self) -> bool:
        """Whether release 0.1.0 could miss a win. Its fault needed every stock card at will."""
        return self.rules.draw == 1 or self.rules.redeal_order != "kept"

    @property
    def is_expert_of_0_2(self) -> bool:
        return self.player == "expert" and self.network is None

    @property
    def who(self) -> str:
        """Such as `solver`, `expert` or `expert player-seed=1`."""
        usual_effort = _EFFORT_OF_0_2 if self.is_expert_of_0_2 else DEFAULT_EFFORT
        extras = {
            "goal": self.goal != "win" and self.goal,
            "player-seed": self.player_seed,
            "effort": self.effort != usual_effort and self.effort,
        }
        words = [self.player or "solver", self.mark, *(f"{k}={v}" for k, v in extras.items() if v)]
        return " ".join(filter(None, words))

    @property
    def name(self) -> str:
        return self.rules.title + (f" player={self.who}" if self.player else "")

    @property
    def changed_options(self) -> set[str]:
        """Those that differ from the rules' origin."""
        changes = self.rules.changes_from(self.rules.origin[1])
        return {word.partition("=")[0].replace("-", "_") for word in changes}

    def wins_imply(self, other: "Setting") -> bool:
        """True if every deal that is won under this setting can be won under the other."""
        same_layout = all(getattr(self.rules, o) == getattr(other.rules, o) for o in LAYOUT)
        same_deals = same_layout and self.dealer == other.dealer
        return same_deals and other.task != "play" and allows_all_of(other.rules, self.rules)


def with_name(rules: Rules, rule_set: object) -> Rules:
    """With the name in a stored `rules_text`, if any. It lapses if a preset has since taken it."""
    with suppress(InputError):
        if rule_set and (named := parse_rules(str(rule_set))) == rules:
            return named
    return rules


def told_apart(settings: Sequence[Setting]) -> list[Setting]:
    """The settings, with more in the name of any player or rules that could be taken for another.

    The expert with the shipped networks is one player, though each rule set has its own.
    """
    networks = {setting.network for setting in settings} - {None}
    # A user's network is named by its bare hash.
    shipped = {(s.rules, s.goal, s.network) for s in settings if "-" in (s.network or "")}
    releases = Counter((rules, goal) for rules, goal, _ in shipped)
    versions = Counter(player for player, _ in {(s.player, s.player_hash) for s in settings})
    namesakes = Counter(name for name, _ in {setting.rules.origin for setting in settings})

    def spelt_out(rules: Rules) -> Rules:
        if namesakes[name := rules.origin[0]] == 1:
            return rules
        return replace(rules, named=(f"{name}: {rules.preset_name}", PRESETS[rules.preset_name]))

    def mark(setting: Setting) -> str:
        if setting.is_expert_of_0_2:
            return "version=0.2.0" if networks else ""
        if setting.network:
            is_shipped = (setting.rules, setting.goal, setting.network) in shipped
            rivals = releases[setting.rules, setting.goal] if is_shipped else len(networks)
            return f"network={setting.network}" if rivals > 1 else ""
        return f"hash={setting.player_hash}" if versions[setting.player] > 1 else ""

    return [replace(s, rules=spelt_out(s.rules), mark=mark(s)) for s in settings]


def families(settings: Sequence[Setting]) -> list[list[int]]:
    """The places of the settings that differ only in redeals, fewest first."""
    keys = [(setting.family, setting.mark) for setting in told_apart(settings)]
    places: dict[tuple[Setting, str], list[int]] = {key: [] for key in keys}
    for place in sorted(range(len(settings)), key=lambda place: settings[place].passes):
        places[keys[place]].append(place)
    return list(places.values())


def distinct_names(settings: Sequence[Setting]) -> list[str]:
    """Each setting's name, with its dealer or task added only where two would read alike."""
    names = [setting.name for setting in told_apart(settings)]
    for thing, usual in (("dealer", DEFAULT_DEALER), ("task", "verdict")):
        values = [getattr(setting, thing) for setting in settings]
        kinds = Counter(name for name, _ in set(zip(names, values, strict=True)))
        names = [
            f"{name} {thing}={value}" if kinds[name] > 1 and value != usual else name
            for name, value in zip(names, values, strict=True)
        ]
    return names


def labels(settings: Sequence[Setting]) -> list[str]:
    """Names for tables and figures. They also spell out a preset's own value for an option that
    the study varies, as in `whizz (redeals=2)` beside `whizz redeals=unlimited`.
    """
    varied: dict[str, set[str]] = {}
    for setting in settings:
        varied.setdefault(setting.rules.origin[0], set()).update(setting.changed_options)
    labelled = []
    for setting, name in zip(settings, distinct_names(settings), strict=True):
        rules = setting.rules
        unsaid = varied[rules.origin[0]] - setting.changed_options
        words = [
            f"{spelt(option)}={option_text(value)}"
            for option, value in rules.to_dict().items()
            if option in unsaid
        ]
        labelled.append(f"{name} ({' '.join(words)})" if 0 < len(words) <= 2 else name)
    return labelled


def without(name: str, *options: str) -> str:
    """A setting's name, less its words on these options."""
    starts = tuple(f"{spelt(option)}=" for option in options)
    return " ".join(word for word in name.split() if not word.startswith(starts))
