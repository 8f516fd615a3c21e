"""What the engines are asked, while they take turns on it."""

from dataclasses import dataclass

from solver.engine.meter import Meter
from solver.engine.tuning import Tuning
from solver.engine.turns import TURNS, Turns, kind_of_rules
from solver.game.position import Position
from solver.game.rules import Rules


@dataclass(slots=True)
class Quest:
    """A win or, without `to_win`, one card more than `score`, the best that has been found."""

    position: Position
    rules: Rules
    meter: Meter
    tuning: Tuning
    to_win: bool
    keep_best: bool  # report each higher score on the way
    score: int
    reserve_can_empty: bool = False

    @property
    def turns(self) -> Turns:
        return self.tuning.turns or TURNS[kind_of_rules(self.rules)]
