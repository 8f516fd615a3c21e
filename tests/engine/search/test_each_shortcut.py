"""Each rule against its own absence, on positions too large for the naive solver.

Many faults need twenty cards or more to show, and the rule sets where the rule does most.
"""

import pytest

from solver.engine.switches import ALL_SHORTCUTS, SHORTCUTS
from tests.engine.checks import EAGER, small_game, solve_with

TWINS = {"build": "alternate", "runs": "any"}
AT_WILL = {**TWINS, "draw": 1, "redeals": "unlimited", "columns": 2}
OPTIONS = {
    "twins": TWINS,
    "forced-fill": {"spaces": "waste"},
    "safe-moves": {"build": "alternate", "last_on_base": True, "columns": 2},
    "safe-stock": {"redeals": 1},
    "stock-dominance": {"redeal_order": "kept", "redeals": 1},
    "ample-redeals": {"redeals": 8},
    "lazy-hand": {**AT_WILL, "spaces": "waste"},
    "hand-twins": AT_WILL,
    "canonical-form": {**TWINS, "spaces": "any"},
    "reachability": {"redeals": 1},
    "relaxation": {"build": "alternate", "draw": 3, "redeal_order": "kept"},
    "free-redeals": {"draw": 1, "redeals": 3, "columns": 2},
    "restarts": {},
    "best-first": {"draw": 1},
}
# Lost by a rule that calls a card safe once its children could go up, safely or not.
TELLING_SEEDS = {"safe-moves": (3489, 4629, 5799)}


@pytest.mark.parametrize("rule", SHORTCUTS)
def test_a_rule_keeps_the_best_score(rule):
    without, fired_in = ALL_SHORTCUTS & ~SHORTCUTS[rule], 0
    for seed in [*range(1200), *TELLING_SEEDS.get(rule, ())]:
        position, rules = small_game(seed, (18, 32), **OPTIONS[rule])
        options = {"best_score": True, "nodes": 1500}
        result, fired = solve_with(position, rules, EAGER, **options)
        if result.optimal and fired & SHORTCUTS[rule]:
            other, _ = solve_with(position, rules, EAGER, switches=without, **options)
            assert other.score == result.score or (other.score < result.score and other.ran_out), (
                seed
            )
            fired_in += 1
    assert fired_in > 50
