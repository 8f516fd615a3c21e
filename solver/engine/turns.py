"""How the methods share the nodes, by kind of rules. scripts/fit_turns.py fits a row."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from solver.budget import MAX_NODES
from solver.game.rules import Rules


class Turns(NamedTuple):
    """Each helper starts from so many nodes of the exact search, and gets a share for each."""

    explore_from: int
    explore_share: int
    explore_most: int  # nodes at that share
    reserve_from: int  # the SAT engine, on whether the reserve can be emptied
    reserve_share: int
    game_from: int  # the SAT engine, on the whole game
    game_share: int
    network: str = "general"  # of the best-first search

    def rounds(self) -> Iterator[int]:
        """The exact search's nodes at the end of each of its turns."""
        searched = min(self.explore_from, self.reserve_from, self.game_from + 1)
        while True:
            yield searched
            searched += searched // 4 + 1

    def explorer_nodes(self, searched: int) -> int:
        """A hard loss must not pay much for the best-first search, so in the end it falls back."""
        # Square roots are rounded alike on every machine, which other powers are not.
        root = math.sqrt(searched)
        keen = min(self.explore_share * searched, self.explore_most)
        return max(keen, int(3.5 * root * math.sqrt(root))) * (searched >= self.explore_from)

    def reserve_nodes(self, searched: int) -> int:
        return self.reserve_share * searched * (searched >= self.reserve_from)

    def game_nodes(self, searched: int) -> int:
        return self.game_share * max(searched - self.game_from, 0)


TURNS = {
    "few-passes": Turns(1000, 1, 10_000, 7000, 20, 7000, 40, "few-passes"),
    "whole-columns": Turns(40_000, 0, 0, 15_000, 10, 40_000, 40),
    "any-suit": Turns(1000, 8, MAX_NODES, 10_000, 8, 20_000, 40, "any-suit"),
    "others": Turns(1000, 0, 0, 10_000, 2, 60_000, 10),
}


def kind_of_rules(rules: Rules) -> str:
    """Their row of `TURNS`."""
    if rules.build == "any":
        return "any-suit"
    if rules.build == "suit" or rules.from_foundations:
        return "others"
    if rules.runs == "whole" and rules.draw > 1:
        return "whole-columns"
    has_few_passes = rules.draw == 1 and rules.redeals != "unlimited"
    return "few-passes" if rules.runs == "any" and has_few_passes else "others"
