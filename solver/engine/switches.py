"""A switch for each shortcut. Switching one off changes the cost, never the verdict.

docs/pruning.md gives each shortcut's argument and the rule sets that it holds for.
"""

from dataclasses import dataclass

TWINS = 1 << 0
FORCED_FILL = 1 << 1
SAFE_MOVES = 1 << 2
SAFE_STOCK = 1 << 3
STOCK_DOMINANCE = 1 << 4
AMPLE_REDEALS = 1 << 5
LAZY_HAND = 1 << 6
SPACE_FIRST = 1 << 7
CANONICAL_FORM = 1 << 8
REACHABILITY = 1 << 9
RELAXATION = 1 << 10
RESTARTS = 1 << 11
HAND_TWINS = 1 << 12
BEST_FIRST = 1 << 13
FREE_REDEALS = 1 << 14

SHORTCUTS = {
    "twins": TWINS,
    "forced-fill": FORCED_FILL,
    "safe-moves": SAFE_MOVES,
    "safe-stock": SAFE_STOCK,
    "stock-dominance": STOCK_DOMINANCE,
    "ample-redeals": AMPLE_REDEALS,
    "lazy-hand": LAZY_HAND,
    "hand-twins": HAND_TWINS,
    "space-first": SPACE_FIRST,
    "canonical-form": CANONICAL_FORM,
    "reachability": REACHABILITY,
    "relaxation": RELAXATION,
    "free-redeals": FREE_REDEALS,
    "restarts": RESTARTS,
    "best-first": BEST_FIRST,
}
ALL_SHORTCUTS = sum(SHORTCUTS.values())


@dataclass(frozen=True, slots=True, kw_only=True)
class Tuning:
    """Private settings, for tests and the benchmark. Counts are in nodes."""

    switches: int = ALL_SHORTCUTS
    slice_nodes: int = 50_000
    first_slots: int = 2048
    most_slots: int = 2**31
    first_frames: int = 256
    relax_after: int = 100
    relax_growth: int = 3
    prefix_step: int = 6
    free_redeals_after: int = 10_000
    restart_after: int = 300
    explore_after: int = 1000


DEFAULT_TUNING = Tuning()
