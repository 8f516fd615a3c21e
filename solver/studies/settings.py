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
from solver.game.rules import LAYOUT, OPTIONS, PRESETS, Rules, option_text, spelt
from solver.game.scopes import allows_all_of
from solver.players.playing import PlayerSpec

Task = Literal["verdict", "best-score", "play"]
MAX_SETTINGS = 1000
# Above this many settings, each is paired only with the baseline.
MAX_FULLY_PAIRED = 100
# Like a rule option, each of these is a thing in which two settings may differ.
PLAYER, PRESET = "player", "preset"
# Format 3 added these.
LATER_FIELDS = ("network", "goal", "player_hash")
_PLAYER_FIELDS = ("player", "player_seed", "effort", *LATER_FIELDS)
# These go into CSV as they are, so none may read as a formula.
_WORD = re.compile(r"\w[\w.:-]*")
# A name leaves this out, in the studies of every release.
_USUAL_EFFORT = 40_000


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
        return record | {name: getattr(self, name) for name in _PLAYER_FIELDS if self.player}

    def to_entry(self) -> dict[str, Any]:
        """As study.json has it: with names, which are no part of its key."""
        names = {"rule_set": self.rules.named and rules_text(self.rules), "source": self.source}
        given = {key: name for key, name in names.items() if name}
        return {"preset": self.rules.preset_name, **json.loads(self.to_json()), **given}

    @staticmethod
    def from_dict(record: Mapping[str, Any]) -> "Setting":
        """From `to_entry`, or from what `to_json` spells."""
        player: dict[str, Any] = {name: record.get(name) for name in _PLAYER_FIELDS}
        rules = Rules.from_stored(record.get("preset", "whizz"), record["rules"])
        rules = with_name(rules, record.get("rule_set"))
        source = str(record.get("source", ""))
        return Setting(rules, record["dealer"], record["task"], source=source, **player)

    def to_json(self) -> str:
        """Its key in a chunk. A later field is left out if empty, so that no key ever changes."""
        record = {name: v for name, v in self.to_dict().items() if v or name not in LATER_FIELDS}
        return json.dumps(record, separators=(",", ":"))

    @property
    def passes(self) -> float:
        """How many times the stock may be gone through."""
        return float("inf") if self.rules.redeals == "unlimited" else self.rules.redeals + 1

    def value(self, thing: str) -> Any:
        """Of PLAYER, of PRESET, of a rule option, or of a field."""
        if thing in (PLAYER, PRESET):
            return self.who if thing == PLAYER else self.rules.origin[0]
        return getattr(self.rules if thing in OPTIONS else self, thing)

    @property
    def may_be_stale(self) -> bool:
        """Whether release 0.1.0 could miss a win. Its fault needed every stock card at will."""
        return self.rules.draw == 1 or self.rules.redeal_order != "kept"

    @property
    def has_own_network(self) -> bool:
        """A user's network is named by its bare hash."""
        return self.network is not None and "-" not in self.network

    @property
    def who(self) -> str:
        """Such as `solver`, `expert` or `expert player-seed=1`."""
        extras = {
            "goal": self.goal != "win" and self.goal,
            "player-seed": self.player_seed,
            "effort": self.effort != _USUAL_EFFORT and self.effort,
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
    shipped = {(s.rules, s.goal, s.network) for s in settings if not s.has_own_network}
    releases = Counter((rules, goal) for rules, goal, network in shipped if network)
    versions = Counter(player for player, _ in {(s.player, s.player_hash) for s in settings})
    namesakes = Counter(name for name, _ in {setting.rules.origin for setting in settings})

    def spelt_out(rules: Rules) -> Rules:
        if namesakes[name := rules.origin[0]] == 1:
            return rules
        return replace(rules, named=(f"{name}: {rules.preset_name}", PRESETS[rules.preset_name]))

    def mark(setting: Setting) -> str:
        if setting.player == "expert" and not setting.network:
            return "version=0.2.0" if networks else ""
        if setting.network:
            shipped_rivals = releases[setting.rules, setting.goal]
            rivals = len(networks) if setting.has_own_network else shipped_rivals
            return f"network={setting.network}" if rivals > 1 else ""
        return f"hash={setting.player_hash}" if versions[setting.player] > 1 else ""

    return [replace(s, rules=spelt_out(s.rules), mark=mark(s)) for s in settings]


def families(settings: Sequence[Setting], *numbers: str) -> list[list[int]]:
    """The places of the settings that differ only in these numbers, fewest redeals first."""
    found: dict[Any, list[int]] = {}
    for place, setting in enumerate(told_apart(settings)):
        rest = {name: setting.value(name) for name in (*OPTIONS, "dealer", "task")}
        if "draw" in numbers:
            # An open stock lapses with a larger draw, so only one that was chosen counts.
            rest["open_stock"] = "open-stock=" in setting.rules.name
        key = without(setting.who, *numbers), *(rest[name] for name in rest if name not in numbers)
        found.setdefault(key, []).append(place)
    return [sorted(places, key=lambda place: settings[place].passes) for places in found.values()]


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
        varied.setdefault(setting.value(PRESET), set()).update(setting.changed_options)
    labelled = []
    for setting, name in zip(settings, distinct_names(settings), strict=True):
        unsaid = varied[setting.value(PRESET)] - setting.changed_options
        words = [f"{spelt(o)}={option_text(setting.value(o))}" for o in OPTIONS if o in unsaid]
        labelled.append(f"{name} ({' '.join(words)})" if 0 < len(words) <= 2 else name)
    return labelled


def without(name: str, *options: str) -> str:
    """A setting's name, less its words on these options."""
    starts = tuple(f"{spelt(option)}=" for option in options)
    return " ".join(word for word in name.split() if not word.startswith(starts))
