"""What a search found."""

from dataclasses import dataclass
from typing import Literal

from solver.game.moves import Move
from solver.limits import Limit

Verdict = Literal["won", "lost", "unknown"]
Engine = Literal["search", "sat"]
EngineChoice = Literal["auto", "search", "sat"]
ENGINE_CHOICES = ("auto", "search", "sat")


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """A verdict, with its evidence and its cost.

    `moves` win the game, or reach `score` in a search for the best score. `ran_out` names the
    budget that ended the search early. `score` and `optimal` are None unless the best score was
    asked for; `optimal` is true only when no higher score is possible. `engine` is the one that
    decided. `confirmed` says whether the other agreed with a loss, and is None if it was not asked
    or could not tell.
    """

    verdict: Verdict
    moves: tuple[Move, ...]
    nodes: int
    seconds: float
    ran_out: Limit | None = None
    score: int | None = None
    optimal: bool | None = None
    engine: Engine | None = None
    confirmed: bool | None = None
