"""The options that commands share: RULES, BUDGET, the dealer and the players'."""

import functools
import itertools
import math
import re
from collections.abc import Callable
from typing import Any

import click

from solver.errors import InputError
from solver.formats.notation import count_text, parse_count, parse_seconds, parse_size
from solver.formats.rule_files import named_rules, parse_option
from solver.game.deals import DEALERS, DEFAULT_DEALER, default_rules
from solver.game.rules import MAX_REDEALS, OPTIONS, YES_NO, Rules, spelt
from solver.game.validation import MAX_SHUFFLE_SEED
from solver.players.playing import DEFAULT_EFFORT, PLAYERS
from solver.result import ENGINE_CHOICES

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]
RuleChoice = Callable[[Rules], Rules]  # from the default rules to those that the options ask for

PLAYER_NAMES = f"{', '.join(PLAYERS)}, or your own as FILE.py:NAME or MODULE:NAME"
_RANGE = re.compile(r"\s*([0-9]{1,9})\s*[-\u2013]\s*([0-9]{1,9})\s*")


class Parsed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """An option's type, from a function that reads its text or raises InputError."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name, self.parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value) if isinstance(value, str) else value
        except InputError as error:
            raise InputError(f"{param.opts[0]}: {error}" if param else str(error)) from None


COUNT = Parsed("n", parse_count)

json_option: Decorator = click.option("--json", "as_json", is_flag=True, help="Print JSON alone.")
seeds_option = functools.partial(
    click.option, "--seeds", metavar="SEEDS", help="Many deals, such as 1-100 or 7,42,100-200."
)
after_option = click.option("--after", "moves_file", metavar="FILE", help="Play these moves first.")
shuffle_seed_option = click.option(
    "--shuffle-seed",
    type=click.IntRange(0, MAX_SHUFFLE_SEED),
    metavar="N",
    help="Fixes the shuffled redeals (default: the deal's own seed).",
)
dealer_option = functools.partial(
    click.option,
    "--dealer",
    type=click.Choice(DEALERS),
    default=DEFAULT_DEALER,
    help="pysol reads seeds as PySolFC game numbers, and makes pysol the default preset.",
)
engine_option = click.option(
    "--engine", type=click.Choice(ENGINE_CHOICES), default="auto", help="The default uses both."
)
workers_option = click.option(
    "--workers", type=COUNT, help="Processes (default: a core each, as memory allows)."
)
player_option = click.option(
    "--player", metavar="NAME", default="expert", help=f"{PLAYER_NAMES} (default: expert)."
)
player_seed_option = click.option(
    "--player-seed", default=0, metavar="N", help="Seeds a player's random numbers (default: 0)."
)
# The goals are not from solver.hidden.network_files, which would make --help wait for numpy.
goal_option = click.option(
    "--goal", type=click.Choice(("win", "score")), help="What the expert plays for (default: win)."
)


def expert_options(callback: Callback) -> Callback:
    """Passes `goal` and `network`, as `network_for` takes them: each None unless it was given."""
    text = "A network that `train` learned for these rules, in place of the shipped one."
    return goal_option(click.option("--network", metavar="FILE", help=text)(callback))


def effort_options(callback: Callback) -> Callback:
    """Passes `player_seed`, and `effort`, which is None unless it was given."""
    text = f"Nodes that the expert may spend on a decision (default: {count_text(DEFAULT_EFFORT)})."
    return player_seed_option(click.option("--effort", type=COUNT, help=text)(callback))


def budget_options(default: str = "60 s") -> Decorator:
    """BUDGET. Passes `max_nodes`, `timeout` and `memory`, each None unless it was given."""
    text = "Give up on a deal after this many nodes (5M, 1e6). Results repeat exactly."
    nodes = click.option("--max-nodes", type=COUNT, help=text)
    text = f"Give up on a deal after this long. With neither limit, a deal gets {default}."
    timeout = click.option("--timeout", type=Parsed("seconds", parse_seconds), help=text)
    text = "The most that a search may use (default: 2GB)."
    memory = click.option("--memory", type=Parsed("size", parse_size), help=text)
    return lambda callback: nodes(timeout(memory(callback)))


def rule_options(callback: Callback) -> Callback:
    """RULES. Passes `rule_choice`, a RuleChoice."""

    @functools.wraps(callback)
    def with_rules(rules: str | None, **given: Any) -> Any:
        texts = {name: given.pop(name) for name in OPTIONS}
        changes = {name: _value(name, text) for name, text in texts.items() if text is not None}
        named = None if rules is None else named_rules(rules)
        given["rule_choice"] = lambda default: (named or default).with_options(**changes)
        return callback(**given)

    return _add_rule_options(with_rules, many=False)


def rule_list_options(callback: Callback) -> Callback:
    """RULES, where each option takes lists and ranges. Passes `settings`, each combination once.

    The option typed first varies slowest. The `dealer` option sets the default preset.
    """

    @functools.wraps(callback)
    def with_settings(**given: Any) -> Any:
        from solver.studies.settings import MAX_SETTINGS

        # click fills in its parameters in the order they were typed.
        typed = {name: given.pop(name) for name in list(given) if name in ("rules", *OPTIONS)}
        lists = {name: _values(name, ",".join(texts)) for name, texts in typed.items() if texts}
        if (asked := math.prod(map(len, lists.values()))) > MAX_SETTINGS:
            raise InputError(f"a study holds at most {MAX_SETTINGS} settings, not {asked:,}.")
        default = default_rules(given["dealer"])
        rows = (dict(zip(lists, row, strict=True)) for row in itertools.product(*lists.values()))
        settings = (row.pop("rules", default).with_options(**row) for row in rows)
        return callback(settings=list(dict.fromkeys(settings)), **given)

    return _add_rule_options(with_settings, many=True)


def _add_rule_options(callback: Callback, many: bool) -> Callback:
    option, more = functools.partial(click.option, multiple=many), ",..." if many else ""
    for name, row in OPTIONS.items():
        values = ("yes", "no") if row.values == YES_NO else row.values
        metavar = row.metavar or ("N" if row.is_number else f"[{'|'.join(values)}]")
        callback = option(f"--{spelt(name)}", metavar=metavar + more, help=row.help)(callback)
    text = "A preset that `rules` lists, or a .toml file (default: whizz, for Solitaire Whizz)."
    return option("--rules", metavar=f"PRESET{more}", help=text)(callback)


def _value(name: str, text: str) -> Any:
    if "," in text or _RANGE.fullmatch(text):
        more = " A draw for each pass is written 3/2/1." * OPTIONS[name].is_by_pass
        raise InputError(f"--{spelt(name)} takes one value here; only `study` takes a list.{more}")
    return parse_option(name, text)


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
            numbers = range(first, last + 1)[: MAX_REDEALS + 2]
            values += [parse_option(name, str(number)) for number in numbers]
        else:
            values.append(parse_option(name, text))
    return list(dict.fromkeys(values))
