"""A game to work on, and the JSON that says which game an answer belongs to."""

from dataclasses import dataclass
from typing import Any

from solver.formats.deal_files import deal_record
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class GameSoFar:
    """A deal under its rules, the moves played so far, and the position they reach.

    `seed` is as people write it, so text for a game such as `ms100000`. `doubts` says where
    the deal's file could be a slip.
    """

    seed: int | str | None
    dealer: str
    rules: Rules
    deal: Position
    played: tuple[Move, ...] = ()
    position: Position
    doubts: tuple[str, ...] = ()


def game_record(so_far: GameSoFar) -> dict[str, Any]:
    """`deal` is the position reached, so that an answer's moves always play from it."""
    record: dict[str, Any] = {
        "seed": so_far.seed,
        "dealer": so_far.dealer,
        "deal": deal_record(so_far.position, so_far.rules),
        "rules": so_far.rules.to_dict(),
    }
    if so_far.played:
        record["after"] = list(map(str, so_far.played))
    return record | doubts_record(so_far)


def doubts_record(so_far: GameSoFar) -> dict[str, Any]:
    return {"doubts": list(so_far.doubts)} if so_far.doubts else {}
