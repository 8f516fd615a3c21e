"""A switch for each shortcut. Switching one off changes the cost, never the verdict.

docs/pruning.md gives each shortcut's argument and the rule sets that it holds for.
"""

import functools

from solver.game.rules import Rules
from solver.game.scopes import STANDARD_RULES, LastDraw

(
    TWINS, FORCED_FILL, SAFE_MOVES, SAFE_STOCK, STOCK_DOMINANCE, AMPLE_REDEALS, LAZY_HAND,
    HAND_TWINS, CANONICAL_FORM, REACHABILITY, RELAXATION, RESTARTS, BEST_FIRST,
) = (1 << bit for bit in range(13))  # fmt: skip

# What the plain search can play.
SEARCH_SCOPE = STANDARD_RULES
_TWINS = STANDARD_RULES.but(build=["alternate"], runs=["any"])
# These arguments need a card that is up to stay up.
_ONE_WAY = STANDARD_RULES.but(from_foundations=[False])

SHORTCUTS = {
    "twins": (TWINS, _TWINS),
    "forced-fill": (FORCED_FILL, STANDARD_RULES.but(spaces=["waste", "any"])),
    "safe-moves": (SAFE_MOVES, STANDARD_RULES),
    "safe-stock": (SAFE_STOCK, STANDARD_RULES.but(draw=LastDraw(1))),
    "stock-dominance": (STOCK_DOMINANCE, STANDARD_RULES),
    "ample-redeals": (AMPLE_REDEALS, STANDARD_RULES),
    "lazy-hand": (LAZY_HAND, _ONE_WAY),
    "hand-twins": (HAND_TWINS, _TWINS.but(from_foundations=[False])),
    "canonical-form": (CANONICAL_FORM, _TWINS),
    "reachability": (REACHABILITY, _ONE_WAY),
    "relaxation": (RELAXATION, STANDARD_RULES.but(build=["alternate"])),
    "restarts": (RESTARTS, STANDARD_RULES),
    "best-first": (BEST_FIRST, STANDARD_RULES),
}
SWITCHES = {name: switch for name, (switch, _) in SHORTCUTS.items()}
ALL_SHORTCUTS = sum(SWITCHES.values())


@functools.lru_cache(maxsize=1024)
def proved_switches(rules: Rules) -> int:
    """The shortcuts that may be on under these rules, which the search must be able to play."""
    SEARCH_SCOPE.check(rules, "the search")
    return sum(switch for switch, scope in SHORTCUTS.values() if scope.holds_for(rules))
