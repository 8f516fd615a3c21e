"""Rule sets: the options, the layout and the presets."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from solver.errors import InputError
from solver.game.cards import RANK_NAMES

MAX_DRAW = 34
MAX_REDEALS = 100
MAX_COLUMNS = 8
MAX_RESERVE = 26

CHOICES: dict[str, tuple[str, ...]] = {
    "redeal_order": ("shuffled", "kept"),
    "build": ("alternate", "suit", "any"),
    "runs": ("any", "whole", "whole-or-top"),
    "spaces": ("waste", "any", "free"),
    "base": ("dealt", *RANK_NAMES),
}
YES_NO_OPTIONS = ("last_on_base", "open_stock", "open_reserve", "from_foundations")
OPTIONS = ("draw", "redeals", "redeal_order", "build", "runs", "spaces", *YES_NO_OPTIONS)
LAYOUT = ("columns", "reserve_size", "base")
_LATER_OPTIONS = ("from_foundations",)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """A complete rule set. Start from `Rules.preset`; docs/rules.md explains each field.

    Two rule sets are equal when they play alike, whichever preset each started from.
    """

    draw: int
    redeals: int | Literal["unlimited"]
    redeal_order: Literal["shuffled", "kept"]
    build: Literal["alternate", "suit", "any"]
    runs: Literal["any", "whole", "whole-or-top"]
    spaces: Literal["waste", "any", "free"]
    last_on_base: bool
    open_stock: bool = False
    open_reserve: bool = False
    from_foundations: bool = False
    columns: int = 4
    reserve_size: int = 13
    base: str = "dealt"
    preset_name: str = field(default="whizz", compare=False)

    def __post_init__(self) -> None:
        for option in ("draw", "redeals", "columns", "reserve_size"):
            # A number from numpy becomes a plain one, which JSON can hold.
            if hasattr(value := getattr(self, option), "__index__") and type(value) is not bool:
                object.__setattr__(self, option, int(value))
        _check_number("draw", self.draw, 1, MAX_DRAW)
        if self.redeals != "unlimited":
            _check_number("redeals", self.redeals, 0, MAX_REDEALS, " or unlimited")
        _check_number("columns", self.columns, 1, MAX_COLUMNS)
        _check_number("reserve_size", self.reserve_size, 0, MAX_RESERVE)
        for option, choices in CHOICES.items():
            if (value := getattr(self, option)) not in choices:
                listed = ", ".join(map(repr, choices))
                raise InputError(f"{_spelt(option)} must be one of {listed}, not {value!r}.")
        for option in YES_NO_OPTIONS:
            if not isinstance(value := getattr(self, option), bool):
                raise InputError(f"{_spelt(option)} must be true or false, not {value!r}.")
        if self.open_stock and self.draw != 1:
            raise InputError(f"an open stock needs a draw of 1, not {self.draw}.")

    @staticmethod
    def preset(name: str = "whizz", /, **options: Any) -> "Rules":
        """The preset of that name, with any options overridden."""
        if not isinstance(name, str) or ALIASES.get(name, name) not in PRESETS:
            raise InputError(f"unknown preset {name!r}; the presets are {', '.join(PRESETS)}.")
        return PRESETS[ALIASES.get(name, name)].with_options(**options)

    def with_options(self, **options: Any) -> "Rules":
        """These rules with some options changed. An open stock lapses with a draw above 1."""
        for option in options:
            if option not in OPTIONS + LAYOUT:
                known = ", ".join(OPTIONS + LAYOUT)
                raise InputError(f"unknown rule option {option!r}; the options are {known}.")
        if options.get("draw", self.draw) != 1:
            options.setdefault("open_stock", False)
        return replace(self, **options)

    def to_dict(self) -> dict[str, Any]:
        """Every option and the layout by name, as in JSON output."""
        return {option: getattr(self, option) for option in OPTIONS + LAYOUT}

    def to_stored(self) -> dict[str, Any]:
        """Like to_dict, without a later option that is off, so that stored keys never change."""
        return {name: on for name, on in self.to_dict().items() if on or name not in _LATER_OPTIONS}

    @staticmethod
    def from_stored(preset: str, options: Mapping[str, Any]) -> "Rules":
        """The inverse of to_stored. The preset only gives the rules their name."""
        return Rules.preset(preset, **{**dict.fromkeys(_LATER_OPTIONS, False), **options})

    def code(self, option: str) -> int:
        """The number that stands for an option's value in `codes`."""
        return CHOICES[option].index(getattr(self, option))

    @property
    def stock_at_will(self) -> bool:
        """True if enough draws and redeals bring up any stock card, whatever is played."""
        return self.redeals == "unlimited" and (self.draw == 1 or self.redeal_order == "shuffled")

    @property
    def name(self) -> str:
        """The preset and what differs from it, such as `whizz redeals=unlimited`."""
        preset = Rules.preset(self.preset_name, draw=self.draw).to_dict()
        preset["draw"] = PRESETS[self.preset_name].draw
        changes = [
            f"{_spelt(option)}={option_text(value)}"
            for option, value in self.to_dict().items()
            if value != preset[option]
        ]
        return " ".join([self.preset_name, *changes])


def check_rules(rules: object) -> None:
    if not isinstance(rules, Rules):
        raise InputError(f"expected Rules, such as Rules.preset('whizz'), not {rules!r}.")


def option_text(value: object) -> str:
    """An option's value as the command line spells it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _spelt(option: str) -> str:
    return option.replace("_", "-")


def _check_number(option: str, value: object, low: int, high: int, also: str = "") -> None:
    if not isinstance(value, int) or isinstance(value, bool) or not low <= value <= high:
        raise InputError(
            f"{_spelt(option)} must be a whole number from {low} to {high}{also}, not {value!r}."
        )


def _presets() -> dict[str, Rules]:
    classic = Rules(
        draw=3,
        redeals="unlimited",
        redeal_order="kept",
        build="alternate",
        runs="any",
        spaces="any",
        last_on_base=False,
    )
    pysol = replace(classic, runs="whole-or-top", last_on_base=True)
    rainfall = replace(pysol, draw=1, redeals=2)
    casino = replace(pysol, draw=1, redeals=0)
    rainbow = replace(casino, build="any")
    presets = {
        "whizz": replace(
            rainfall, redeal_order="shuffled", runs="any", spaces="waste", open_stock=True
        ),
        "classic": classic,
        "strict": replace(classic, runs="whole", spaces="waste"),
        "aisleriot": replace(classic, last_on_base=True, from_foundations=True),
        "pysol": pysol,
        "rainfall": rainfall,
        "casino": casino,
        "superior": replace(pysol, spaces="free", open_reserve=True),
        "rainbow": rainbow,
        "storehouse": replace(rainfall, build="suit", base="2"),
        "chameleon": replace(rainbow, columns=3, reserve_size=12),
    }
    return {name: replace(rules, preset_name=name) for name, rules in presets.items()}


PRESETS = _presets()
# Solvitaire's names.
ALIASES = {"canfield": "classic", "canfield-strict": "strict"}
DEFAULT_RULES = PRESETS["whizz"]
