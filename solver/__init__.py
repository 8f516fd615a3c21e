"""Solve Canfield solitaire exactly. docs/python.md describes each name with examples.

Names load on first use, so that importing this package costs neither numba nor pandas.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from solver.analysis.hints import Hint, hint
    from solver.analysis.reviews import Review, review
    from solver.analysis.shuffles import ShuffleOdds, shuffle_odds
    from solver.errors import IllegalMoveError, InputError
    from solver.formats.deal_files import (
        format_position,
        parse_partial_position,
        parse_position,
        read_position,
    )
    from solver.formats.move_files import parse_moves, read_moves, replay
    from solver.formats.rule_text import read_rules
    from solver.game.cards import Card
    from solver.game.deals import deal
    from solver.game.moves import Move
    from solver.game.partial import PartialPosition
    from solver.game.position import Position
    from solver.game.referee import legal_moves
    from solver.game.rules import Rules
    from solver.player import PlayResult, play
    from solver.player.advice import Advice, hint_no_peek
    from solver.result import Result
    from solver.solving import solve
    from solver.studies.api import load_study, study, study_report

__all__ = [
    "Advice",
    "Card",
    "Hint",
    "IllegalMoveError",
    "InputError",
    "Move",
    "PartialPosition",
    "PlayResult",
    "Position",
    "Result",
    "Review",
    "Rules",
    "ShuffleOdds",
    "deal",
    "format_position",
    "hint",
    "hint_no_peek",
    "legal_moves",
    "load_study",
    "parse_moves",
    "parse_partial_position",
    "parse_position",
    "play",
    "read_moves",
    "read_position",
    "read_rules",
    "replay",
    "review",
    "shuffle_odds",
    "solve",
    "study",
    "study_report",
]

_HOMES = {
    "analysis.hints": ("Hint", "hint"),
    "analysis.reviews": ("Review", "review"),
    "analysis.shuffles": ("ShuffleOdds", "shuffle_odds"),
    "game.cards": ("Card",),
    "formats.deal_files": (
        "format_position",
        "parse_partial_position",
        "parse_position",
        "read_position",
    ),
    "game.deals": ("deal",),
    "errors": ("IllegalMoveError", "InputError"),
    "game.referee": ("legal_moves",),
    "formats.move_files": ("parse_moves", "read_moves", "replay"),
    "game.moves": ("Move",),
    "game.partial": ("PartialPosition",),
    "player": ("PlayResult", "play"),
    "player.advice": ("Advice", "hint_no_peek"),
    "game.position": ("Position",),
    "result": ("Result",),
    "formats.rule_text": ("read_rules",),
    "game.rules": ("Rules",),
    "solving": ("solve",),
    "studies.api": ("load_study", "study", "study_report"),
}


def _load(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    __getattr__ = _load
