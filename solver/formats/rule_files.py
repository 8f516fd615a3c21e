"""Rule sets as people write them: a preset's name, option values as text, or a TOML file."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from solver.errors import InputError
from solver.formats.notation import parse_rank, plain
from solver.formats.text import Source, errors_in, parse_json, read_source
from solver.game.cards import RANK_NAMES
from solver.game.relatives import ALIASES, REFUSALS
from solver.game.rules import DEFAULT_RULES, OPTIONS, PRESETS, YES_NO, Rules, spelt
from solver.wording import quoted, suggestion

# Reading TOML takes memory by the square of a key's length.
MAX_RULES_SIZE = 4000
MAX_NAME_LENGTH = 60
# In one line of rules, these would make a name read as a list or as a file's.
_TO_ESCAPE = re.compile(r"[%,]|\.(?=toml|json)", re.IGNORECASE)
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
    if row and row.is_by_pass and "/" in word:
        return row.checked(option, [parse_option(option, part) for part in word.split("/")])
    if (not row or row.is_number) and re.fullmatch("[0-9]{1,19}", word):
        return int(word)
    return word


def named_rules(name: str) -> Rules:
    """The preset of that name, the rules in the file of that name, or the rules it spells out."""
    preset = name.strip().lower()
    if (word := re.sub("[ _]", "-", preset)) in (*PRESETS, *ALIASES, *REFUSALS):
        return Rules.preset(word)
    has_suffix = preset.endswith((".toml", ".json"))
    if re.match(r"[\w-]+\s+[\w-]+=", preset) and not has_suffix:
        return parse_rules(name)
    if has_suffix or Path(name).name != name:
        return read_rules(name)
    raise InputError(
        f"unknown preset {quoted(name)}; give one of {', '.join(PRESETS)}, or a .toml file."
        + suggestion(name, [*PRESETS, *ALIASES])
    )


def rules_text(rules: Rules) -> str:
    """One line, such as `classic runs=whole name=My app redeals=2`, that needs no file.

    Options after a name are changes to the rules of that name.
    """
    if not rules.named:
        return rules.name
    name, start = rules.named
    escaped = _TO_ESCAPE.sub(lambda found: f"%{ord(found[0]):X}", name)
    return " ".join([start.name, f"name={escaped}", *rules.changes_from(start)])


def parse_rules(text: str) -> Rules:
    """The inverse of `rules_text`."""
    preset, *words = re.split(r"\s(?=[^\s=]+=)", " ".join(text.split()))
    pairs = [("preset", preset), *(word.partition("=")[::2] for word in words)]
    end = next((n for n, (key, _) in enumerate(pairs, 1) if key == "name"), len(pairs))
    start = rules_from({key: unquote(value) for key, value in pairs[:end]})
    return start.with_options(**_options(dict(pairs[end:])))


def read_rules(file: Source) -> Rules:
    """The rules in a TOML file: a `preset` to start from (whizz if none), options, a `name`."""
    name, text = read_source(file)
    with errors_in(name):
        text = _COMMENT_LINE.sub("", plain(text))
        if len(" ".join(text.split())) > MAX_RULES_SIZE:
            raise InputError(f"over {MAX_RULES_SIZE:,} characters, too long to be a rules file.")
        if not (table := parse_json(text) if text.lstrip().startswith("{") else _parse_toml(text)):
            raise InputError("no rules in the file.")
        return rules_from(table["rules"] if list(table) == ["rules"] else table)


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = 'Write lines like draw = 3 and runs = "whole".'
        raise InputError(f"not TOML: {error}. {advice}") from None


def rules_from(table: Any) -> Rules:
    """The rules that a TOML table or a JSON object spells out."""
    if not isinstance(table, Mapping):
        raise InputError("the rules must be a table of options.")
    options = _options(table)
    name = options.pop("name", None)
    if "preset" in options:
        rules = Rules.preset(options.pop("preset"), **options)
    else:
        rules = DEFAULT_RULES.with_options(**options)
        rules = next((preset for preset in PRESETS.values() if preset == rules), rules)
    return rules if name is None else replace(rules, named=(name, rules))


def _options(table: Mapping[Any, Any]) -> dict[str, Any]:
    known = ("preset", "name", *OPTIONS)
    options: dict[str, Any] = {}
    for key, value in table.items():
        option = str(key).strip().lower().replace("-", "_").replace(" ", "_")
        if option not in known:
            advice = suggestion(option, known) or f" The options are {', '.join(known)}."
            raise InputError(f"unknown rule option {quoted(str(key))}.{advice}")
        if option in options:
            raise InputError(f"{option} is given twice.")
        if option != "draw" and not isinstance(value, str | int | float):
            raise InputError(f"{option} takes a single number or word.")
        options[option] = _name(value) if option == "name" else parse_option(option, value)
    return options


def _name(value: object) -> str:
    """A report must not show it as a preset, as an option, or in a spreadsheet as a formula."""
    name = " ".join(plain(str(value)).split())
    if name.lower() in (*PRESETS, *ALIASES):
        raise InputError(f"the name {quoted(name)} belongs to a preset; choose another.")
    if not (re.fullmatch(r"[^-+@_=][^=]*", name) and name.isprintable()):
        raise InputError(f"a name is text with no = and no + - @ _ in front, not {quoted(name)}.")
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"a name has at most {MAX_NAME_LENGTH} characters, not {len(name)}.")
    return name
