"""What an engine can answer. A loss is always stated, and whatever is not stated is unknown."""

from dataclasses import dataclass
from typing import Literal

from solver.budget import Limit
from solver.game.moves import Move
from solver.result import Engine


@dataclass(frozen=True, slots=True)
class Reached:
    """The referee has replayed these moves to this score. A win is a score of 52."""

    moves: list[Move]
    score: int
    by: Engine


@dataclass(frozen=True, slots=True)
class Lost:
    """The goal is out of reach: the search has run out of positions, or a formula is refuted."""

    ground: Literal["exhausted", "refuted"]

    @property
    def by(self) -> Engine:
        return "search" if self.ground == "exhausted" else "sat"


@dataclass(frozen=True, slots=True)
class Lead:
    """Legal moves past a hard part. If `is_cut`, they follow a model only until it went astray."""

    moves: list[Move]
    is_cut: bool


@dataclass(frozen=True, slots=True)
class Paused:
    """The turn is over, and another may bring an answer."""


@dataclass(frozen=True, slots=True)
class Unknown:
    """This engine can go no further. With no `limit`, a larger budget would not help it."""

    limit: Limit | None = None


Outcome = Reached | Lost | Lead | Paused | Unknown
PAUSE = Paused()
