"""More redeals or looser rules never lose a win. This needs no verdict from anywhere else."""

import random
from collections import Counter

from solver import Rules, deal, solve
from tests.games import small_game


def looser(rules):
    """Each single change that keeps every line legal, or as good as legal."""
    changes = [{"last_on_base": True}, {"build": "any"}, {"from_foundations": True}]
    changes += [{"runs": "whole-or-top" if rules.runs == "whole" else "any"}]
    changes += [{"spaces": "any" if rules.spaces == "waste" else "free"}]
    if rules.redeals != "unlimited":
        changes += [{"redeals": rules.redeals + 1}, {"redeals": "unlimited"}]
    if rules.redeal_order == "kept":
        changes += [{"draw": 1}]
    return [other for change in changes if (other := rules.with_options(**change)) != rules]


def test_a_looser_rule_never_lowers_the_best_score():
    gains = Counter()
    for seed in range(600):
        position, rules = small_game(seed, (20, 36), columns=2)
        other = random.Random(seed).choice(looser(rules))
        tight, loose = (solve(position, r, max_nodes=3000, best_score=True) for r in (rules, other))
        if loose.optimal:
            assert loose.score >= tight.score, seed
            gains[loose.score > tight.score] += 1
    assert min(gains[True], gains[False]) > 50


def test_no_deal_that_is_lost_with_unlimited_redeals_is_won_with_fewer():
    unlimited = Rules.preset("whizz", redeals="unlimited")
    results = {s: solve(deal(s), unlimited, engine="search") for s in range(6500, 7000)}
    lost = [seed for seed, result in results.items() if result.verdict == "lost"]
    assert len(lost) >= 3
    # The other engine, so that one fault cannot give both answers.
    for seed in lost:
        assert solve(deal(seed), Rules.preset("whizz", redeals=3), engine="sat").verdict == "lost"
