"""What the engine's tests and the soak share."""

import random
from dataclasses import replace

from solver.budget import Budget
from solver.engine.driver import Meter
from solver.engine.switches import ALL_SWITCHES, Tuning
from solver.rules import PRESETS
from solver.solving import solve_tuned
from tests.positions import random_position, random_rules

# Every rule starts at the first node, and every array starts too small.
EAGER = Tuning(
    first_slots=4, first_frames=2, loosen_after=1, loosen_growth=1, prefix_step=1, restart_after=2
)
CRAMPED = replace(EAGER, most_slots=128, slice_nodes=1)


def solve_with(position, rules, tuning, *, switches=ALL_SWITCHES, best_score=False, nodes=10**6):
    """The result, and the switches whose rules cut something."""
    meter = Meter(Budget.of(nodes, None, None))
    return solve_tuned(position, rules, meter, best_score, replace(tuning, switches=switches))


def small_game(seed, sizes=(8, 15)):
    rng = random.Random(seed)
    rules = random_rules(rng)
    return random_position(rng, rules, rng.randint(*sizes)), rules


def preset_games(preset, count):
    """Positions under a preset. Its columns leave more room, so they hold a few more cards."""
    rng, rules = random.Random(preset), PRESETS[preset]
    for _ in range(count):
        yield random_position(rng, rules, rng.randint(10, 17)), rules
