"""The groups of options that commands share: RULES, BUDGET, the dealer and the expert's."""

import functools
import itertools
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import click

from solver.errors import InputError
from solver.formats.notation import count_text, parse_count, parse_seconds, parse_size
from solver.formats.rule_files import named_rules, parse_option
from solver.game.deals import DEALERS, DEFAULT_DEALER, default_rules
from solver.game.rules import MAX_REDEALS, OPTIONS, YES_NO, Rules, spelt
from solver.players.playing import DEFAULT_EFFORT, PLAYERS
from solver.result import ENGINE_CHOICES

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]

PLAYER_NAMES = f"{', '.join(PLAYERS)}, or your own as FILE.py:NAME or MODULE:NAME"
_PRESET_HELP = "A preset that `rules` lists, or a .toml file (default: whizz, for Solitaire Whizz)."
_RULE_FLAGS = ("rules", *OPTIONS)
_RANGE = re.compile(r"\s*([0-9]{1,9})\s*[-\u2013]\s*([0-9]{1,9})\s*")


class Parsed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """An option's type, from a function that reads its text or raises InputError."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name = name
        self.parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value) if isinstance(value, str) else value
        except InputError as error:
            raise InputError(f"{param.opts[0]}: {error}" if param else str(error)) from None


COUNT = Parsed("n", parse_count)
SECONDS = Parsed("seconds", parse_seconds)
SIZE = Parsed("size", parse_size)

json_option: Decorator = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
dealer_option: Decorator = click.option(
    "--dealer",
    type=click.Choice(DEALERS, case_sensitive=False),
    default=DEFAULT_DEALER,
    help="pysol reads seeds as PySolFC game numbers, and makes pysol the default preset.",
)
engine_option: Decorator = click.option(
    "--engine",
    type=click.Choice(ENGINE_CHOICES, case_sensitive=False),
    default="auto",
    help="The search, the SAT engine, or both in turn (auto, the default).",
)
player_option: Decorator = click.option(
    "--player", metavar="NAME", default="expert", help=f"{PLAYER_NAMES} (default: expert)."
)
seeds_option = functools.partial(
    click.option, "--seeds", metavar="SEEDS", help="Many deals, such as 1-100 or 7,42,100-200."
)
workers_option: Decorator = click.option(
    "--workers", type=COUNT, help="Processes (default: a core each, as memory allows)."
)
goal_option: Decorator = click.option(
    "--goal",
    # Not from solver.hidden.network_files, which would make --help wait for numpy.
    type=click.Choice(("win", "score"), case_sensitive=False),
    help="What the expert plays for: a win (the default), or the most cards up.",
)


@dataclass(frozen=True)
class RuleChoice:
    """What the RULES options said: a preset or file, if any, and the options to change."""

    named: Rules | None
    changes: dict[str, Any]

    def rules(self, default: Rules) -> Rules:
        return (self.named or default).with_options(**self.changes)


def stacked(options: Iterable[Decorator], callback: Callback) -> Callback:
    """The callback with the options on it, listed in help in the order given."""
    for option in reversed(list(options)):
        callback = option(callback)
    return callback


def budget_options(default: str = "60 s") -> Decorator:
    """BUDGET. Passes `max_nodes`, `timeout` and `memory`, each None unless it was given."""
    options = [
        click.option(
            "--max-nodes",
            type=COUNT,
            help="Give up on a deal after this many nodes (5M, 1e6). Results repeat exactly.",
        ),
        click.option(
            "--timeout",
            type=SECONDS,
            help=f"Give up on a deal after this long. With neither limit, a deal gets {default}.",
        ),
        click.option("--memory", type=SIZE, help="The most a search may use (default: 2GB)."),
    ]
    return functools.partial(stacked, options)


def rule_options(callback: Callback) -> Callback:
    """RULES. Passes `rule_choice`, a RuleChoice."""

    @functools.wraps(callback)
    def with_rules(**given: Any) -> Any:
        preset, changes = given.pop("rules"), {}
        for name in OPTIONS:
            if (text := given.pop(name)) is None:
                continue
            if "," in text or _RANGE.fullmatch(text):
                flag = f"--{spelt(name)}"
                more = " A draw for each pass is written 3/2/1." * OPTIONS[name].is_by_pass
                raise InputError(f"{flag} takes one value here; only `study` takes a list.{more}")
            changes[name] = parse_option(name, text)
        named = None if preset is None else named_rules(preset)
        return callback(rule_choice=RuleChoice(named, changes), **given)

    return stacked(map(_rule_option, _RULE_FLAGS), with_rules)


def rule_list_options(callback: Callback) -> Callback:
    """RULES, where each option takes lists and ranges. Passes `settings`, each combination once.

    The option typed first varies slowest. A `dealer` option sets the default preset.
    """

    @functools.wraps(callback)
    def with_settings(**given: Any) -> Any:
        from solver.studies.settings import MAX_SETTINGS

        # click fills in its parameters in the order they were typed.
        typed = {name: given.pop(name) for name in list(given) if name in _RULE_FLAGS}
        lists = {name: _values(name, ",".join(texts)) for name, texts in typed.items() if texts}
        default = default_rules(given.get("dealer", DEFAULT_DEALER))
        settings: dict[Rules, None] = {}
        for values in itertools.product(*lists.values()):
            changes = dict(zip(lists, values, strict=True))
            settings[changes.pop("rules", default).with_options(**changes)] = None
            if len(settings) > MAX_SETTINGS:
                asked = math.prod(map(len, lists.values()))
                raise InputError(f"a study holds at most {MAX_SETTINGS} settings, not {asked:,}.")
        return callback(settings=list(settings), **given)

    return stacked([_rule_option(name, many=True) for name in _RULE_FLAGS], with_settings)


def _rule_option(name: str, many: bool = False) -> Decorator:
    metavar, help_text = "PRESET", _PRESET_HELP
    if row := OPTIONS.get(name):
        values = ("yes", "no") if row.values == YES_NO else row.values
        metavar = row.metavar or ("N" if row.is_number else f"[{'|'.join(values)}]")
        help_text = row.help
    metavar += ",..." if many else ""
    return click.option(f"--{spelt(name)}", metavar=metavar, multiple=many, help=help_text)


def _values(name: str, listed: str) -> list[Any]:
    """The distinct values in a list such as `0-3,unlimited`."""
    values: list[Any] = []
    for text in listed.split(","):
        if name == "rules":
            values.append(named_rules(text))
        elif span := _RANGE.fullmatch(text):
            first, last = map(int, span.groups())
            if first > last:
                raise InputError(f"the range {first}-{last} runs backwards; write {last}-{first}.")
            # No option goes further, so a longer range is refused for a value of its own.
            values += [
                parse_option(name, str(n)) for n in range(first, last + 1)[: MAX_REDEALS + 2]
            ]
        else:
            values.append(parse_option(name, text))
    return list(dict.fromkeys(values))


def expert_options(callback: Callback) -> Callback:
    """Passes `goal` and `network`, as `network_for` takes them: each None unless it was given."""
    network_help = "A network that `train` learned for these rules, in place of the shipped one."
    return goal_option(click.option("--network", metavar="FILE", help=network_help)(callback))


def effort_options(callback: Callback) -> Callback:
    """Passes `player_seed` and `effort`, each None unless it was given."""
    seed_help = "Starts the expert's own random numbers (default: 0)."
    effort_help = f"Nodes that the expert may spend on a decision ({count_text(DEFAULT_EFFORT)})."
    seed = click.option("--player-seed", type=int, metavar="N", help=seed_help)
    return stacked([seed, click.option("--effort", type=COUNT, help=effort_help)], callback)
