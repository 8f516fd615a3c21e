"""Which rules an argument is proved for, and which rules allow all that others do."""

from collections.abc import Container
from typing import Any

from solver.errors import InputError
from solver.game.position import Position
from solver.game.rules import MAX_COLUMNS, MAX_DRAW, MAX_REDEALS, Rules, option_text, spelt


class Scope:
    """The values of each option that an engine or a shortcut is proved for.

    An option that is not named must be at its default, so a new option or value starts outside.
    """

    def __init__(self, **values: Container[Any]) -> None:
        self._values = values

    def but(self, **values: Container[Any]) -> "Scope":
        """With other values for these options, be they fewer or more."""
        return Scope(**self._values | values)

    def outside(self, rules: Rules) -> list[str]:
        """The options that it is not proved for. How the cards were dealt never matters."""
        return [
            name
            for name, row in rules.options().items()
            if getattr(rules, name) not in self._values.get(name, [row.default])
            and (name in self._values or not row.is_layout)
        ]

    def holds_for(self, rules: Rules) -> bool:
        return not self.outside(rules)

    def check(self, rules: Rules, user: str) -> None:
        for name in self.outside(rules):
            value = option_text(getattr(rules, name))
            raise InputError(f"{user} cannot play with {spelt(name)}={value}.")


class LastDraw:
    """For a scope: each draw, and each list of draws, that ends in one of these numbers."""

    def __init__(self, *numbers: int) -> None:
        self._numbers = numbers

    def __contains__(self, draw: object) -> bool:
        return (draw[-1] if isinstance(draw, tuple) else draw) in self._numbers


# The rules that every argument in docs/pruning.md and docs/sat.md begins from. Add nothing here:
# widen one scope at a time with `but`, once its argument covers the new rule.
STANDARD_RULES = Scope(
    draw=LastDraw(*range(1, MAX_DRAW + 1)),
    redeals={*range(MAX_REDEALS + 1), "unlimited"},
    redeal_order=("shuffled", "kept"),
    build=("alternate", "suit", "any"),
    runs=("any", "whole", "whole-or-top", "top"),
    spaces=("waste", "any", "free"),
    last_on_base=(False, True),
    open_stock=(False, True),
    open_reserve=(False, True),
    from_foundations=(False, True),
    columns=range(1, MAX_COLUMNS + 1),
)


def allows_all_of(loose: Rules, tight: Rules) -> bool:
    """True if, from the same deal, every card move of a line can be made under `loose` too."""
    if not (STANDARD_RULES.holds_for(loose) and STANDARD_RULES.holds_for(tight)):
        return False
    # Otherwise each value in an option's `looser` allows all that those before it do.
    if (loose.runs, tight.runs) == ("whole", "top"):
        return False
    if loose.build not in (tight.build, "any") or any(
        row.looser.index(getattr(loose, name)) < row.looser.index(getattr(tight, name))
        for name, row in Rules.options().items()
        if row.looser
    ):
        return False
    if loose.redeals != "unlimited" and (
        tight.redeals == "unlimited" or loose.redeals < tight.redeals
    ):
        return False
    # Several small draws make a large one.
    same_order = loose.redeal_order == tight.redeal_order or tight.redeals == 0
    passes = MAX_REDEALS + 1 if tight.redeals == "unlimited" else tight.redeals + 1
    divides = all(tight.draw_after(used) % loose.draw_after(used) == 0 for used in range(passes))
    return loose.stock_at_will or (same_order and divides)


def are_redeals_ample(position: Position, rules: Rules) -> bool:
    """True if the redeals that are left are limited, but as good as unlimited.

    Once the draw no longer changes, each card is reached with at most one redeal, unless a shuffle
    and a draw above 1 can hide it.
    """
    draws = rules.draws
    if rules.redeals == "unlimited" or (rules.redeal_order == "shuffled" and draws[-1] > 1):
        return False
    left = rules.redeals - max(position.redeals_used, len(draws) - 1)
    return left >= len(position.stock) + len(position.waste)
