"""A switch for each shortcut. Switching one off changes the cost, never the verdict.

docs/pruning.md gives each shortcut's argument and the rule sets that it holds for.
"""

(
    TWINS, FORCED_FILL, SAFE_MOVES, SAFE_STOCK, STOCK_DOMINANCE, AMPLE_REDEALS, LAZY_HAND,
    HAND_TWINS, CANONICAL_FORM, REACHABILITY, RELAXATION, RESTARTS, BEST_FIRST,
) = (1 << bit for bit in range(13))  # fmt: skip

SHORTCUTS = {
    "twins": TWINS,
    "forced-fill": FORCED_FILL,
    "safe-moves": SAFE_MOVES,
    "safe-stock": SAFE_STOCK,
    "stock-dominance": STOCK_DOMINANCE,
    "ample-redeals": AMPLE_REDEALS,
    "lazy-hand": LAZY_HAND,
    "hand-twins": HAND_TWINS,
    "canonical-form": CANONICAL_FORM,
    "reachability": REACHABILITY,
    "relaxation": RELAXATION,
    "restarts": RESTARTS,
    "best-first": BEST_FIRST,
}
ALL_SHORTCUTS = sum(SHORTCUTS.values())
# Their arguments need a card that is up to stay up.
ONE_WAY_SHORTCUTS = LAZY_HAND | HAND_TWINS | REACHABILITY
