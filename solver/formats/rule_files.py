"""Rule sets as people write them: a preset's name, option values as text, or a TOML file."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from solver.errors import InputError
from solver.formats.notation import parse_rank, plain
from solver.formats.text import Source, errors_in, parse_json, read_source
from solver.game.cards import RANK_NAMES
from solver.game.rules import ALIASES, DEFAULT_RULES, OPTIONS, PRESETS, YES_NO, Rules, spelt
from solver.wording import quoted, suggestion

# Reading TOML takes memory by the square of a key's length.
MAX_RULES_SIZE = 4000
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SWITCH_WORDS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


def parse_option(option: str, value: Any) -> Any:
    """An option's value from its spelling on the command line. Rules checks its range."""
    if option == "base" and str(value).strip().lower() != "dealt":
        try:
            return RANK_NAMES[parse_rank(str(value))]
        except InputError as error:
            raise InputError(f"base must be dealt or a rank, but {error}") from None
    if not isinstance(value, str):
        return value
    word = value.strip().lower()
    if (row := OPTIONS.get(option)) and row.values == YES_NO:
        if word not in _SWITCH_WORDS:
            raise InputError(f"{spelt(option)} must be yes or no, not {quoted(value)}.")
        return _SWITCH_WORDS[word]
    if (not row or row.is_number) and re.fullmatch("[0-9]{1,19}", word):
        return int(word)
    return word


def named_rules(name: str) -> Rules:
    """The preset of that name, or the rules in the file of that name."""
    if (preset := name.strip().lower()) in PRESETS or preset in ALIASES:
        return Rules.preset(preset)
    if preset.endswith((".toml", ".json")) or Path(name).name != name:
        return read_rules(name)
    raise InputError(
        f"unknown preset {quoted(name)}; give one of {', '.join(PRESETS)}, or a .toml file."
        + suggestion(name, PRESETS)
    )


def read_rules(file: Source) -> Rules:
    """The rules in a TOML file: a `preset` to start from (whizz if none) and any options."""
    name, text = read_source(file)
    with errors_in(name):
        text = _COMMENT_LINE.sub("", plain(text))
        if len(" ".join(text.split())) > MAX_RULES_SIZE:
            raise InputError(f"over {MAX_RULES_SIZE:,} characters, too long to be a rules file.")
        is_object = text.lstrip().startswith("{")
        if not (table := parse_json(text) if is_object else _parse_toml(text)):
            raise InputError("no rules in the file.")
        return rules_from(table["rules"] if list(table) == ["rules"] else table)


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'not TOML: {error}. Write lines like draw = 3 and runs = "whole".'
        ) from None


def rules_from(table: Any) -> Rules:
    """The rules that a TOML table or a JSON object spells out."""
    if not isinstance(table, Mapping):
        raise InputError("the rules must be a table of options.")
    known = ("preset", *OPTIONS)
    options: dict[str, Any] = {}
    for key, value in table.items():
        option = str(key).strip().lower().replace("-", "_").replace(" ", "_")
        if option not in known:
            advice = suggestion(option, known) or f" The options are {', '.join(known)}."
            raise InputError(f"unknown rule option {quoted(str(key))}.{advice}")
        if option in options:
            raise InputError(f"{option} is given twice.")
        if not isinstance(value, str | int | float):
            raise InputError(f"{option} takes a single number or word.")
        options[option] = parse_option(option, value)
    if "preset" in options:
        return Rules.preset(options.pop("preset"), **options)
    rules = DEFAULT_RULES.with_options(**options)
    return next((preset for preset in PRESETS.values() if preset == rules), rules)
