"""A game to work on, and the JSON that says which game an answer belongs to."""

from dataclasses import dataclass
from typing import Any

from solver.deal_files import deal_record
from solver.moves import Move
from solver.position import Position
from solver.rules import Rules


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    """A deal under its rules, the moves played so far, and the position they reach."""

    seed: int | None
    dealer: str
    rules: Rules
    deal: Position
    played: tuple[Move, ...] = ()
    position: Position


def setup_record(setup: Setup) -> dict[str, Any]:
    """`deal` is the position reached, so that an answer's moves always play from it."""
    record: dict[str, Any] = {
        "seed": setup.seed,
        "dealer": setup.dealer,
        "deal": deal_record(setup.position, setup.rules),
        "rules": setup.rules.to_dict(),
    }
    if setup.played:
        record["after"] = list(map(str, setup.played))
    return record
