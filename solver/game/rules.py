"""Rule sets and the presets. `Rules` is the table of options: each of its fields is one row.

Validation, the command line, rules files, display, stored keys, `--why` and the kernels' record
all come from the table. docs/engine.md says how to add a row.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

from solver.errors import InputError
from solver.game.cards import RANK_NAMES, RANK_PLURALS
from solver.game.relatives import ALIASES, REFUSALS

YES_NO = (False, True)
MAX_DRAW = 34
MAX_REDEALS = 100
MAX_COLUMNS = 8
MAX_RESERVE = 26


class Option(NamedTuple):
    """All that the program knows of an option, but for how it is played."""

    values: Sequence[Any]  # a kernel gets a number as it is, and any other value by its place here
    help: str
    default: Any = MISSING  # for a rule set that does not give it
    is_layout: bool = False  # it changes the deal that a seed means
    is_later: bool = False  # newer than 0.2.0, so stored keys leave out its default
    is_by_pass: bool = False  # it may be a list, whose last number holds for later passes
    looser: Sequence[Any] = ()  # from the strictest; see `allows_all_of`
    words: Mapping[Any, str] = {}  # above a deal
    notes: Mapping[Any, str] = {}  # in the list of presets
    metavar: str | None = None

    @property
    def is_number(self) -> bool:
        return type(self.values[0]) is int

    def checked(self, name: str, value: Any) -> Any:
        """A number from numpy becomes a plain one, which JSON can hold."""
        if self.is_by_pass and isinstance(value, list | tuple):
            if not 0 < len(value) <= MAX_REDEALS + 1:
                raise InputError(f"{name} takes 1 to {MAX_REDEALS + 1} numbers, not {len(value)}.")
            single = self._replace(is_by_pass=False)
            numbers = _until_steady(tuple(single.checked(name, number) for number in value))
            return numbers if numbers[1:] else numbers[0]
        if self.is_number and hasattr(value, "__index__") and type(value) is not bool:
            value = int(value)
        # Python takes True and 1.0 for 1.
        if (isinstance(value, str) or type(value) is type(self.values[0])) and value in self.values:
            return value
        raise InputError(f"{spelt(name)} must be {self._allowed()}, not {value!r}.")

    def code(self, value: Any) -> int:
        """Of a list, the last number."""
        value = value[-1] if isinstance(value, tuple) else value
        return value if type(value) is int else self.values.index(value)

    def _allowed(self) -> str:
        if self.values == YES_NO:
            return "true or false"
        if not self.is_number:
            return f"one of {', '.join(map(repr, self.values))}"
        numbers = [value for value in self.values if type(value) is int]
        span = f"a whole number from {numbers[0]} to {numbers[-1]}"
        lists = ["one for each pass"] * self.is_by_pass
        return " or ".join([span, *self.values[len(numbers) :], *lists])


def _until_steady(numbers: tuple[int, ...]) -> tuple[int, ...]:
    """The last number holds from then on, so its repeats say nothing."""
    while numbers[1:] and numbers[-1] == numbers[-2]:
        numbers = numbers[:-1]
    return numbers


def option(values: Sequence[Any], help: str, **more: Any) -> Any:
    """A field of `Rules`."""
    row = Option(values, help, **more)
    return field(default=row.default, metadata={"option": row})


def spelt(name: str) -> str:
    """An option's name as the command line spells it."""
    return name.replace("_", "-")


def option_text(value: object) -> str:
    """An option's value as the command line spells it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "/".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """A complete rule set. Start from `Rules.preset`; docs/rules.md explains each field.

    Two rule sets are equal when they play alike, whichever preset each started from.
    """

    draw: int | tuple[int, ...] = option(
        range(1, MAX_DRAW + 1),
        f"Cards turned by one draw, 1 to {MAX_DRAW}; or a number for each pass, as in 3/2/1.",
        is_by_pass=True,
    )
    redeals: int | Literal["unlimited"] = option(
        (*range(MAX_REDEALS + 1), "unlimited"), f"0 to {MAX_REDEALS}, or unlimited."
    )
    redeal_order: Literal["shuffled", "kept"] = option(
        ("shuffled", "kept"),
        "Whether a redeal shuffles the waste.",
        words={"shuffled": "shuffled", "kept": "order kept"},
    )
    build: Literal["alternate", "suit", "any"] = option(
        ("alternate", "suit", "any"),
        "A card's colour or suit against the one it lies on.",
        words={"alternate": "in alternate colours", "suit": "in suit", "any": "in any suit"},
    )
    runs: Literal["any", "whole", "whole-or-top", "top"] = option(
        ("any", "whole", "whole-or-top", "top"),
        "What may move between columns.",
        looser=("top", "whole", "whole-or-top", "any"),
        words={
            "any": "Any part of a column may move.",
            "whole": "Only a whole column may move.",
            "whole-or-top": "A whole column or its top card may move.",
            "top": "Only a column's top card may move.",
        },
    )
    spaces: Literal["waste", "any", "free"] = option(
        ("waste", "any", "free"),
        "What may fill an empty column.",
        looser=("waste", "any", "free"),
        words={
            "waste": "The reserve fills spaces; after that, only the waste may.",
            "any": "The reserve fills spaces; after that, anything that can move may.",
            "free": "Anything that can move may fill a space.",
        },
    )
    last_on_base: bool = option(
        YES_NO,
        "May the last rank lie on the base rank?",
        looser=YES_NO,
        words={True: "may", False: "may not"},
    )
    open_stock: bool = option(
        YES_NO,
        "The stock lies face up and its top card plays.",
        default=False,
        notes={True: "open stock"},
    )
    open_reserve: bool = option(
        YES_NO, "A player sees the whole reserve.", default=False, notes={True: "open reserve"}
    )
    from_foundations: bool = option(
        YES_NO,
        "May a foundation's top card go back to a column?",
        default=False,
        is_later=True,
        looser=YES_NO,
        words={True: "Cards may come back from the foundations."},
        notes={True: "cards come back from the foundations"},
    )
    columns: int = option(
        range(1, MAX_COLUMNS + 1),
        f"How many columns, 1 to {MAX_COLUMNS}.",
        default=4,
        is_layout=True,
        notes={count: f"{count} columns" for count in range(MAX_COLUMNS + 1)},
    )
    reserve_size: int = option(
        range(MAX_RESERVE + 1),
        f"Cards dealt to the reserve, 0 to {MAX_RESERVE}.",
        default=13,
        is_layout=True,
        notes={size: f"reserve of {size}" for size in range(MAX_RESERVE + 1)},
    )
    base: str = option(
        ("dealt", *RANK_NAMES),
        "All four cards of this rank start up; or dealt, for the first card.",
        default="dealt",
        is_layout=True,
        words={rank: f"All four {name} start up." for rank, name in RANK_PLURALS.items()},
        notes={r: f"all four {name} start on the foundations" for r, name in RANK_PLURALS.items()},
        metavar="RANK",
    )
    preset_name: str = field(default="whizz", compare=False)
    # The name that a rules file gave, and the rules as they stood in that file.
    named: "tuple[str, Rules] | None" = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        for name, row in self.options().items():
            object.__setattr__(self, name, row.checked(name, getattr(self, name)))
        if self.open_stock and self.draw != 1:
            raise InputError(f"an open stock needs a draw of 1, not {option_text(self.draw)}.")

    @classmethod
    @functools.cache
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}

    @staticmethod
    def preset(name: str = "whizz", /, **options: Any) -> "Rules":
        """The preset of that name, or the game of the family, with any options overridden."""
        word = name if isinstance(name, str) else ""
        if word in REFUSALS:
            raise InputError(f"{word} {REFUSALS[word]}.")
        preset, changes = ALIASES.get(word, (word, {}))
        if preset not in PRESETS:
            raise InputError(f"unknown preset {name!r}; the presets are {', '.join(PRESETS)}.")
        return PRESETS[preset].with_options(**changes | options)

    def with_options(self, **options: Any) -> "Rules":
        """These rules with some options changed. An open stock lapses with a draw above 1."""
        for name in options:
            if name not in self.options():
                known = ", ".join(self.options())
                raise InputError(f"unknown rule option {name!r}; the options are {known}.")
        if OPTIONS["draw"].checked("draw", options.get("draw", self.draw)) != 1:
            options.setdefault("open_stock", False)
        return replace(self, **options)

    def to_dict(self) -> dict[str, Any]:
        """Every option and the layout by name, as in JSON output."""
        record = {name: getattr(self, name) for name in self.options()}
        return record if isinstance(self.draw, int) else record | {"draw": list(self.draw)}

    def to_stored(self) -> dict[str, Any]:
        """Like to_dict, without a later option that is off, so that stored keys never change."""
        rows = self.options()
        return {
            name: value
            for name, value in self.to_dict().items()
            if not (rows[name].is_later and value == rows[name].default)
        }

    @staticmethod
    def from_stored(preset: str, options: Mapping[str, Any]) -> "Rules":
        """The inverse of to_stored. The preset only gives the rules their name."""
        later = {name: row.default for name, row in OPTIONS.items() if row.is_later}
        return Rules.preset(preset, **{**later, **options})

    @property
    def draws(self) -> tuple[int, ...]:
        """The draw of each pass, up to the one that holds from then on."""
        return (self.draw,) if isinstance(self.draw, int) else self.draw

    def draw_after(self, redeals_used: int) -> int:
        """How many cards a draw turns once so many redeals have been made."""
        draw = self.draw
        return draw if isinstance(draw, int) else draw[min(redeals_used, len(draw) - 1)]

    def draws_after(self, redeals_used: int) -> tuple[int, ...]:
        """Like `draws`, for the pass under way and those that the redeals left allow."""
        if isinstance(self.draw, int):
            return (self.draw,)
        end = None if self.redeals == "unlimited" else self.redeals + 1
        return _until_steady(self.draw[redeals_used:end] or self.draw[-1:])

    @property
    def stock_at_will(self) -> bool:
        """True if enough draws and redeals bring up any stock card, whatever is played.

        The passes before the draw becomes 1 can be let go by, so they make no difference.
        """
        return self.redeals == "unlimited" and (
            self.redeal_order == "shuffled" or self.draws[-1] == 1
        )

    def are_passes_free(self, redeals_used: int) -> bool:
        """True if a pass can be let go by at no cost, so that its number no longer matters."""
        is_steady = redeals_used >= len(self.draws) - 1
        return self.redeals == "unlimited" and (is_steady or self.stock_at_will)

    @property
    def name(self) -> str:
        """The preset and what differs from it, such as `whizz redeals=unlimited`."""
        return " ".join([self.preset_name, *self.changes_from(PRESETS[self.preset_name])])

    @property
    def origin(self) -> "tuple[str, Rules]":
        """The rules that these started from, with their name: a file's, or else the preset's."""
        return self.named or (self.preset_name, PRESETS[self.preset_name])

    @property
    def title(self) -> str:
        """What a study calls the rules: as `name`, but from their origin."""
        return " ".join([self.origin[0], *self.changes_from(self.origin[1])])

    def changes_from(self, start: "Rules") -> list[str]:
        """Such as `redeals=unlimited`. An open stock that has lapsed is no change."""
        lapsed = start.with_options(draw=self.draw)
        return [
            f"{spelt(name)}={option_text(getattr(self, name))}"
            for name in self.options()
            if getattr(self, name) != getattr(start if name == "draw" else lapsed, name)
        ]


OPTIONS = Rules.options()
LAYOUT = tuple(name for name, row in OPTIONS.items() if row.is_layout)
# A record for kernels begins with these. Of the layout, only the columns matter once it is dealt.
KERNEL_OPTIONS = tuple(name for name in OPTIONS if name not in LAYOUT or name == "columns")
ALTERNATE, SUIT, ANY_SUIT = map(OPTIONS["build"].code, ("alternate", "suit", "any"))
ANY_RUN, WHOLE, WHOLE_OR_TOP, TOP_ONLY = map(
    OPTIONS["runs"].code, ("any", "whole", "whole-or-top", "top")
)
WASTE_SPACES, ANY_SPACES, FREE_SPACES = map(OPTIONS["spaces"].code, ("waste", "any", "free"))


@functools.lru_cache(maxsize=1024)
def rule_codes(rules: Rules) -> Mapping[str, int]:
    """The options as numbers, for a kernel's record."""
    return {name: OPTIONS[name].code(getattr(rules, name)) for name in KERNEL_OPTIONS}


def check_rules(rules: object) -> None:
    if not isinstance(rules, Rules):
        raise InputError(f"expected Rules, such as Rules.preset('whizz'), not {rules!r}.")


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
        "acme": replace(
            rainfall, redeals=1, build="suit", runs="top", last_on_base=False, base="A"
        ),
        "rush": replace(rainfall, draw=(3, 2, 1)),
    }
    return {name: replace(rules, preset_name=name) for name, rules in presets.items()}


PRESETS = _presets()
DEFAULT_RULES = PRESETS["whizz"]
# What a game at the casino costs, and what each card up pays.
STAKE, PAY = 52, 5


def is_for_money(rules: Rules) -> bool:
    return rules.preset_name == "casino" or rules == PRESETS["casino"]
