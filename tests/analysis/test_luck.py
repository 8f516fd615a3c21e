"""Luck averages zero, whoever plays. `pytest -m slow -n0 -s` on this file prints the figures."""

import math
from dataclasses import replace
from itertools import pairwise
from random import Random
from statistics import mean, stdev

import pytest

from measure_luck import margin, moves_of
from solver.analysis.fair_review import review_no_peek
from solver.analysis.luck import Estimate, Evaluator, SeenGame, smoothed, values_and_luck
from solver.formats.move_files import parse_moves
from solver.game.deals import deal
from solver.game.lines import seen_along
from solver.game.moves import DRAW, REDEAL
from solver.game.referee import replay
from solver.limits import Limits
from solver.players.playing import PlayerSpec, play
from tests.analysis.test_fair_review import CLASSIC, WHIZZ, check_sums
from tests.odds import AT_WILL


def luck_of(start, move):
    return review_no_peek(start, WHIZZ, [move], max_nodes=500).course[0].luck


def test_luck_sums_to_zero_over_every_card_that_the_reserve_could_show():
    start = replay(deal(1, WHIZZ), WHIZZ, parse_moves("JH-F"))
    hidden, luck = start.stock[:-1] + start.reserve[:-1], []
    for first in range(len(hidden)):
        cards = hidden[first:] + hidden[:first]
        stock, reserve = cards[:33] + start.stock[-1:], cards[33:] + start.reserve[-1:]
        luck.append(luck_of(replace(start, stock=stock, reserve=reserve), "2C-2"))
    assert sum(luck) == pytest.approx(0, abs=1e-8)
    assert max(luck) > 0.05


def test_luck_sums_to_zero_over_every_card_that_a_shuffle_could_show():
    start = replay(deal(3, WHIZZ), WHIZZ, [DRAW] * 34)
    orders = [start.waste[first:] + start.waste[:first] for first in range(34)]
    luck = [luck_of(start, REDEAL._replace(order=order)) for order in orders]
    assert sum(luck) == pytest.approx(0, abs=1e-8)
    assert max(luck) > 0.01


@pytest.mark.parametrize(
    "rules",
    [pytest.param(CLASSIC, marks=pytest.mark.slow), CLASSIC.with_options(redeals=2), AT_WILL],
)
def test_a_draws_luck_averages_zero_where_it_is_sampled(rules):
    """The last of the first pass, where the values change from rollouts to the network's own."""
    start = deal(3, rules)
    start = replay(start, rules, [DRAW] * (33 // rules.draw - 1 - rules.open_stock))
    evaluator, rng, luck = Evaluator(rules, PlayerSpec(), Limits.of(10**9)), Random(1), []
    left = len(start.stock) - rules.open_stock
    hidden = [*start.stock[:left], *start.reserve[:-1]]
    for evaluator.seed in range(100):
        rng.shuffle(hidden)
        stock, reserve = (*hidden[:left], *start.stock[left:]), (*hidden[left:], start.reserve[-1])
        moves = [DRAW] * math.ceil(left / rules.draw)
        seen = seen_along(replace(start, stock=stock, reserve=reserve), rules, moves)
        shown = [sorted({*a.unseen} - {*b.unseen}) for a, b in pairwise(seen)]
        luck.append(sum(values_and_luck(evaluator, SeenGame(seen, moves, shown), until=0)[1]))
    assert abs(mean(luck)) < margin(luck, 3) < 0.08


@pytest.mark.slow
@pytest.mark.parametrize(
    ("player", "rules", "max_nodes"),
    [
        *(pytest.param(name, WHIZZ, 100_000, id=name) for name in ("idle", "greedy", "expert")),
        pytest.param("greedy", CLASSIC, 250_000, id="classic"),
    ],
)
def test_a_players_luck_averages_zero(player, rules, max_nodes):
    luck, costs = [], []
    for seed in range(1, 201):
        start = deal(seed, rules)
        moves = moves_of(player, start, rules, effort=2000 if player == "expert" else None)
        review = review_no_peek(start, rules, moves, max_nodes=max_nodes)
        check_sums(review)
        luck.append(100 * review.luck)
        costs.append(100 * sum(moment.cost for moment in review.course))
    for name, points in {"luck": luck, "costs": costs}.items():
        spread = f"{margin(points):.1f}, standard deviation {stdev(points):.0f}"
        print(f"{player}: {name} {mean(points):+.1f} +/- {spread}")
    assert abs(mean(luck)) < margin(luck, 3) < 15
    assert player == "expert" or mean(costs) > margin(costs, 3)


@pytest.mark.parametrize("seed", [pytest.param(107, marks=pytest.mark.slow), 145])
def test_luck_that_the_network_cannot_see_is_still_luck(seed):
    """By the network's values alone, 40 points or more of these games would be costs."""
    start = deal(seed, WHIZZ)
    review = review_no_peek(start, WHIZZ, play(start, WHIZZ).moves, max_nodes=400_000)
    check_sums(review)
    assert review.luck == pytest.approx(review.end_chance - review.start_chance, abs=0.2)


def test_a_change_that_is_known_stays_and_the_others_give_way():
    chances = {0: Estimate(0.5, 1e-12), 3: Estimate(0.1, 0)}
    changes = [Estimate(0, 0.01), Estimate(-0.2, 1e-24), Estimate(0, 0.03)]
    assert smoothed(chances, changes) == pytest.approx([0.5, 0.45, 0.25, 0.1])
