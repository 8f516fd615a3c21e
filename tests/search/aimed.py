"""For each shortcut, seeded games under the rules where it fires, and its comparison with itself.

A win is replayed, so only a loss or a best score can be wrong. The games are cramped so that many
are lost, and too large for the naive solver, since many faults need twenty cards or more to show.
"""

import random
from collections import Counter
from dataclasses import replace

from solver import Rules
from solver.search.switches import ALL_SHORTCUTS, REACHABILITY, RELAXATION, SHORTCUTS, SWITCHES
from solver.task import Schedule
from tests.checks import EAGER, solve_with
from tests.positions import DRAW_LISTS, random_position, random_rules

CRAMPED = {"columns": [1, 2, 2, 2, 3]}
TWINS = {"build": ["alternate"], "runs": ["any"]}
AT_WILL = {"draw": [1], "redeals": ["unlimited"]}
# Each option is drawn from its list. The others are random.
AIMS = {
    "twins": TWINS,
    "forced-fill": {"spaces": ["waste", "any"]},
    "safe-moves": {"last_on_base": [True, True, False]},
    "safe-stock": {"draw": [1, 1, 1, (2, 1), (3, 2, 1)], "redeals": [0, 1, 1, 2]},
    "stock-dominance": {"redeals": [1, 2, 3, "unlimited"]},
    "ample-redeals": {"redeals": [30], "redeal_order": ["kept"]},
    "lazy-hand": AT_WILL,
    "hand-twins": TWINS
    | AT_WILL
    | {"spaces": ["waste"] * 6 + ["any", "free"], "last_on_base": [True, True, True, False]},
    "canonical-form": TWINS | {"spaces": ["any", "free", "free"]},
    "reachability": {
        "draw": [1, 1, 2, 3, 3, 4, *DRAW_LISTS[1:5]],
        "redeals": [0, 1, 1, 2, "unlimited"],
    },
    "relaxation": {
        "build": ["alternate"],
        "draw": [1, 2, 3, 3, (2, 3)],
        "redeals": [1, "unlimited"],
    },
    "restarts": {"runs": ["any", "whole-or-top", "whole-or-top"], "draw": [1, 1, 3]},
    "best-first": {"draw": [1]},
}
# These would refute most games before the shortcut in question had its chance.
HIDERS = {"stock-dominance": REACHABILITY | RELAXATION}

# Restarts and best-first turns cost Python's time, so most games have them later than EAGER does.
BRISK = replace(
    EAGER,
    first_slots=512,
    first_frames=64,
    restart_after=100,
    relax_growth=2,
    schedule=Schedule(300, 0, 0, 300, 1, 300, 1),
)


def aimed_game(shortcut, seed):
    rng = random.Random(f"{shortcut} {seed}")
    aim = CRAMPED | AIMS[shortcut]
    may_return = SHORTCUTS[shortcut][1].holds_for(Rules.preset(from_foundations=True))
    aim = {"from_foundations": [False] * 9 + [may_return]} | aim
    rules = random_rules(rng, **{option: rng.choice(values) for option, values in aim.items()})
    # Stock cards take spaces only once the reserve is gone.
    rules = rules.with_options(reserve_size=rng.choice([2, 5, 13]))
    return random_position(rng, rules, rng.randint(24, 44)), rules


def compare(shortcut, seed, nodes):
    """What became of one game: won, idle, undecided, and else same or differing."""
    position, rules = aimed_game(shortcut, seed)
    switch = SWITCHES[shortcut]
    # The best-first search shows itself only by the scores that it finds.
    options = {"best_score": seed % 2 == 0 or shortcut == "best-first", "nodes": nodes}
    tuning = EAGER if seed % 16 < 2 else BRISK
    if shortcut in ("restarts", "best-first"):
        tuning = replace(tuning, restart_after=5, schedule=Schedule(5, 0, 0, 5, 1, 5, 1))
    switches = ALL_SHORTCUTS & ~(HIDERS.get(shortcut, 0) if seed % 8 else 0)
    result, fired = solve_with(position, rules, tuning, switches=switches, **options)
    if result.ran_out or result.verdict == "won":
        return "undecided" if result.ran_out else "won"
    if not fired & switch:
        return "idle"
    # A search that is hard without the shortcut gets more nodes rather than being dropped.
    options["nodes"] *= 30
    other, _ = solve_with(position, rules, tuning, switches=switches & ~switch, **options)
    if other.verdict == "won" or (other.score or 0) > (result.score or 0):
        return "differing"
    if other.ran_out:
        return "undecided"
    return "same" if other.score == result.score else "differing"


def tally(shortcut, seeds, wanted, nodes):
    """Compare games until so many losses in which the shortcut fired have been confirmed."""
    counts, differing = Counter(), []
    for seed in seeds:
        outcome = compare(shortcut, seed, nodes)
        counts[outcome] += 1
        differing += [seed] * (outcome == "differing")
        if counts["same"] == wanted:
            break
    return counts, differing
