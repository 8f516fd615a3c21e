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


def test_a_plan_that_is_looked_up_is_the_one_that_a_search_would_find():
    rng = Random(6)
    for seed in range(12):
        rules = random_rules(rng, redeals="unlimited", draw=1 + seed % 3)
        network = network_for(rules)
        state = encode_state(observe(deal(seed, rules), rules), rules)
        shared = Rollouts(rules, network)
        # The second row meets every state of the first.
        values = shared.play_round(np.concatenate([state, state]), 4, seed, first=0, layouts=3)
        fresh = [Rollouts(rules, network) for _ in range(3)]
        alone = [one.play_round(state, 4, seed, first, 1).item() for first, one in enumerate(fresh)]
        assert values.tolist() == [alone, alone]
        assert shared.nodes == 2 * sum(one.nodes for one in fresh)
        searches = [one.game.tree.visited[-1] for one in (shared, *fresh)]
        assert searches[0] <= sum(searches[1:]) + 1
