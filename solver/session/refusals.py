"""Why a line of a game changed nothing, as a fixed word that a program can act on."""

from typing import Literal

from solver.errors import IllegalMoveError, InputError
from solver.game.cards import Card

ErrorCode = Literal[
    "bad_line",
    "illegal_move",
    "ambiguous_move",
    "unnamed_card",
    "clash",
    "nothing_to_do",
    "hidden_cards",
    "not_certain",
    "no_deal",
    "file",
]


class RefusalError(InputError):
    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class ClashError(RefusalError):
    """The card cannot lie where it was just named."""

    def __init__(self, card: Card, reason: str, advice: str = "") -> None:
        super().__init__("clash", f"that cannot be: {reason}. {advice}".rstrip())
        self.card = card
        self.reason = reason


def code_of(error: InputError, command: str) -> ErrorCode:
    if isinstance(error, RefusalError):
        return error.code
    if isinstance(error, IllegalMoveError):
        return "illegal_move"
    return "file" if command in ("save", "load", "stats") else "bad_line"
