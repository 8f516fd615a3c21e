"""More redeals or looser rules never lose a win. This needs no verdict from anywhere else."""

import random
from collections import Counter

from solver import Rules, deal, solve
from solver.game.scopes import allows_all_of
from tests.games import small_game


def looser(rules):
    """Each single change that keeps every line legal, or as good as legal."""
    changes = [{"last_on_base": True}, {"build": "any"}, {"from_foundations": True}]
    changes += [{"runs": "whole-or-top" if rules.runs in ("whole", "top") else "any"}]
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


def test_a_score_carries_to_all_rules_that_are_said_to_allow_its_line():
    draws, counts = [1, 2, 4, (2, 1), (4, 2), (2, 4), (4, 2, 1)], Counter()
    for seed in range(900):
        rng = random.Random(seed)
        position, tight = small_game(seed, (16, 28), columns=2, draw=rng.choice(draws))
        runs = rng.choice([tight.runs, "top", "whole", "whole-or-top"])
        loose = tight.with_options(draw=rng.choice(draws), runs=runs)
        counts[allowed := allows_all_of(loose, tight)] += 1
        if allowed and loose != tight:
            less, more = (
                solve(position, rules, max_nodes=2000, best_score=True, engine="search")
                for rules in (tight, loose)
            )
            assert more.score >= less.score or not more.optimal, seed
    assert min(counts.values()) > 200


def test_no_deal_that_is_lost_with_unlimited_redeals_is_won_with_fewer():
    unlimited = Rules.preset("whizz", redeals="unlimited")
    results = {s: solve(deal(s), unlimited, engine="search") for s in range(6500, 7000)}
    lost = [seed for seed, result in results.items() if result.verdict == "lost"]
    assert len(lost) >= 3
    # The other engine, so that one fault cannot give both answers.
    for seed in lost:
        assert solve(deal(seed), Rules.preset("whizz", redeals=3), engine="sat").verdict == "lost"
