"""What the two engines share: their schedule and tuning, the task, and what they can answer."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules
from solver.limits import MAX_NODES, Limit, Meter
from solver.result import Engine


class Schedule(NamedTuple):
    """How the methods share the nodes. scripts/fit_schedule.py fits one.

    Each helper starts from so many nodes of the exact search, and gets a share for each.
    """

    best_first_from: int
    best_first_share: int
    best_first_max: int  # nodes at that share
    reserve_from: int  # the SAT engine, on whether the reserve can be emptied
    reserve_share: int
    game_from: int  # the SAT engine, on the whole game
    game_share: int
    network: str = "general"  # of the best-first search

    def rounds(self) -> Iterator[int]:
        """The exact search's nodes at the end of each of its turns."""
        searched = min(self.best_first_from, self.reserve_from, self.game_from + 1)
        while True:
            yield searched
            searched += searched // 4 + 1

    def best_first_nodes(self, searched: int) -> int:
        """A hard loss must not pay much for the best-first search, so in the end it falls back."""
        # Square roots are rounded alike on every machine, which other powers are not.
        root = math.sqrt(searched)
        keen = min(self.best_first_share * searched, self.best_first_max)
        return max(keen, int(3.5 * root * math.sqrt(root))) * (searched >= self.best_first_from)

    def reserve_nodes(self, searched: int) -> int:
        return self.reserve_share * searched * (searched >= self.reserve_from)

    def game_nodes(self, searched: int) -> int:
        return self.game_share * max(searched - self.game_from, 0)


SCHEDULES = {
    "few-passes": Schedule(1000, 1, 10_000, 7000, 20, 7000, 40, "few-passes"),
    "whole-columns": Schedule(40_000, 0, 0, 15_000, 10, 40_000, 40),
    "any-suit": Schedule(1000, 8, MAX_NODES, 10_000, 8, 20_000, 40, "any-suit"),
    "changing-draw": Schedule(1000, 0, 0, 50_000, 1, 300_000, 1),
    "others": Schedule(1000, 0, 0, 10_000, 2, 60_000, 10),
}


def kind_of_rules(rules: Rules) -> str:
    """Their row of `SCHEDULES`."""
    if rules.build == "any":
        return "any-suit"
    if rules.build == "suit" or rules.from_foundations:
        return "others"
    if len(rules.draws) > 1 and rules.runs != "any":
        return "changing-draw"
    if rules.runs == "whole" and rules.draws[-1] > 1:
        return "whole-columns"
    has_few_passes = rules.draws[-1] == 1 and rules.redeals != "unlimited"
    return "few-passes" if rules.runs == "any" and has_few_passes else "others"


@dataclass(frozen=True, slots=True, kw_only=True)
class Tuning:
    """Private settings, mostly for tests. None changes a verdict. Counts are in nodes."""

    switches: int = -1  # the search's shortcuts, as bits: all of them
    slice_nodes: int = 50_000
    first_slots: int = 2048
    max_slots: int = 2**31
    first_frames: int = 256
    relax_after: int = 100
    relax_growth: int = 3
    prefix_step: int = 6
    relax_from_redeals: int = 7  # with a draw above 1
    restart_after: int = 300
    schedule: Schedule | None = None  # in place of that for the rules
    simplify: bool = True  # take the pointless moves out of a line
    plain_first: bool = True  # where cards may come back, look first for a win without that


DEFAULT_TUNING = Tuning()


@dataclass(slots=True)
class SearchTask:
    """What the engines look for: a win or, without `to_win`, one card more than `score`."""

    position: Position
    rules: Rules
    meter: Meter
    tuning: Tuning
    to_win: bool
    keep_best: bool  # report each higher score on the way
    score: int  # the best that has been found
    reserve_played: int = 0  # the most in any line so far. It only chooses what to ask next.

    @property
    def schedule(self) -> Schedule:
        return self.tuning.schedule or SCHEDULES[kind_of_rules(self.rules)]


# What an engine can answer. A loss is always stated, and whatever is not stated is unknown.


@dataclass(frozen=True, slots=True)
class Reached:
    """The referee has replayed these moves to this score. A win is a score of 52."""

    moves: list[Move]
    score: int
    by: Engine


@dataclass(frozen=True, slots=True)
class Lost:
    """The goal is out of reach: the search has run out of positions, or a formula is refuted."""

    by: Engine


@dataclass(frozen=True, slots=True)
class PartialLine:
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


Outcome = Reached | Lost | PartialLine | Paused | Unknown
PAUSE = Paused()
