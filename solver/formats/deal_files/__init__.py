"""Deal files: fresh deals and games in progress, as text or as Solvitaire's JSON."""

from collections.abc import Callable
from typing import TypeVar

from solver.formats.deal_files.doubts import doubts_about
from solver.formats.deal_files.draft import Draft
from solver.formats.deal_files.json_form import deal_record, draft_from_json
from solver.formats.deal_files.readings import draft_from_text
from solver.formats.deal_files.text_form import format_position
from solver.formats.sources import Source, clean_text, errors_in, is_json, parse_json, read_source
from solver.game.partial import PartialPosition
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules, check_rules

__all__ = [
    "deal_doubts",
    "deal_record",
    "format_position",
    "parse_draft",
    "parse_partial_position",
    "parse_position",
    "read_position",
]

_NO_FILE = "the deal"
_Built = TypeVar("_Built")


def read_position(file: Source, rules: Rules = DEFAULT_RULES) -> Position:
    """The position in a deal file, given by its path or already open."""
    return _finish(Draft.position, rules, *read_source(file))


def parse_position(text: str, rules: Rules = DEFAULT_RULES) -> Position:
    """The position that the text of a deal file describes."""
    return _finish(Draft.position, rules, _NO_FILE, clean_text(text, _NO_FILE))


def parse_partial_position(text: str, rules: Rules = DEFAULT_RULES) -> PartialPosition:
    """Like parse_position, where `??` and `Stock (any order):` may stand for unknown cards."""
    return _finish(Draft.partial_position, rules, _NO_FILE, clean_text(text, _NO_FILE))


def deal_doubts(text: str, rules: Rules = DEFAULT_RULES) -> list[str]:
    """Where the text of a deal file is a position, but could as well be a slip."""
    return _finish(doubts_about, rules, _NO_FILE, clean_text(text, _NO_FILE))


def parse_draft(text: str, rules: Rules = DEFAULT_RULES) -> Draft:
    return draft_from_json(parse_json(text)) if is_json(text) else draft_from_text(text, rules)


def _finish(build: Callable[[Draft, Rules], _Built], rules: Rules, name: str, text: str) -> _Built:
    check_rules(rules)
    with errors_in(name):
        return build(parse_draft(text, rules), rules)
