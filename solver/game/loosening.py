"""Which rules allow all that others do."""

from typing import Any

from solver.game.position import Position
from solver.game.rules import Rules

# Each value of these options allows every move that those before it allow.
LOOSER: dict[str, tuple[Any, ...]] = {
    "runs": ("whole", "whole-or-top", "any"),
    "spaces": ("waste", "any", "free"),
    "last_on_base": (False, True),
    "from_foundations": (False, True),
}


def allows_all_of(loose: Rules, tight: Rules) -> bool:
    """True if, from the same deal, every card move of a line can be made under `loose` too."""
    if loose.build not in (tight.build, "any") or any(
        values.index(getattr(loose, option)) < values.index(getattr(tight, option))
        for option, values in LOOSER.items()
    ):
        return False
    if loose.redeals != "unlimited" and (
        tight.redeals == "unlimited" or loose.redeals < tight.redeals
    ):
        return False
    # Several small draws make a large one.
    same_order = loose.redeal_order == tight.redeal_order or tight.redeals == 0
    return loose.stock_at_will or (same_order and tight.draw % loose.draw == 0)


def are_redeals_ample(position: Position, rules: Rules) -> bool:
    """True if the redeals that are left are limited, but as good as unlimited.

    Unless a shuffle and a draw above 1 can hide it, each card is reached with at most one redeal.
    """
    if rules.redeals == "unlimited" or (rules.redeal_order == "shuffled" and rules.draw > 1):
        return False
    return rules.redeals - position.redeals_used >= len(position.stock) + len(position.waste)
