"""A switch for each shortcut. Switching one off changes the cost, never the verdict.

docs/pruning.md gives each shortcut's argument and the rule sets that it holds for.
"""

from dataclasses import dataclass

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
    relax_from_redeals: int = 7  # with a draw above 1
    restart_after: int = 300
    explore_after: int = 1000
    sat_after: int = 10_000
    whole_game_after: int = 60_000  # until then it asks only if the reserve can be emptied
    reserve_share: int = 2  # the SAT engine's nodes for each of the search's
    sat_share: int = 10
    follow_nodes: int = 5000
    plain_first: bool = True  # where cards may come back, look first for a win without that


DEFAULT_TUNING = Tuning()
