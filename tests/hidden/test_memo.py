from random import Random

import numpy as np

from solver.game.deals import deal
from solver.game.observation import observe
from solver.game.rules import PRESETS
from solver.hidden import plan_search as search
from solver.hidden.network_files import network_for
from solver.hidden.plan_search import encode_state
from solver.hidden.rollouts import Rollouts
from tests.positions import random_rules


def values_and_nodes(rules, seed):
    rollouts = Rollouts(rules, network_for(rules))
    state = encode_state(observe(deal(seed, rules), rules), rules)
    return rollouts.play_round(
        state, chance_steps=40, seed=seed, first=0, layouts=12
    ), rollouts.nodes


def test_the_memo_changes_no_value(monkeypatch):
    rng = Random(5)
    rule_sets = [*PRESETS.values(), *(random_rules(rng) for _ in range(30))]
    remembered = [values_and_nodes(rules, seed) for seed, rules in enumerate(rule_sets)]
    monkeypatch.setattr(search, "MEMO_SLOTS", 1)
    for seed, rules in enumerate(rule_sets):
        np.testing.assert_equal(values_and_nodes(rules, seed), remembered[seed], str(rules))
