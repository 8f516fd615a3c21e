"""Comparisons for far longer than CI can wait. Run them after any change to an engine."""

import itertools
from collections import Counter

import pytest

from solver.search.switches import SWITCHES
from tests import naive
from tests.checks import compare_hops, judge_returns, judge_sat
from tests.games import game_for_sat, game_with_returns
from tests.search.aimed import tally

pytestmark = pytest.mark.slow
FIRST_SEED = 10**6


def compare_sat(seed):
    for game in naive.with_best_scores([game_for_sat(seed)], limit=400):
        yield from judge_sat(*game, best_score=seed % 4 == 0)


def compare_returns(seed):
    for game in naive.with_best_scores(filter(None, [game_with_returns(seed)]), limit=400):
        yield from judge_returns(*game)


@pytest.mark.parametrize("shortcut", SWITCHES)
def test_200_000_losses_in_which_a_shortcut_fired_stand_without_it(shortcut):
    games = -(-200_000 // len(SWITCHES))
    _, differing = tally(shortcut, itertools.count(FIRST_SEED), games, nodes=1500)
    assert not differing


@pytest.mark.parametrize(
    ("compare", "games"), [(compare_sat, 100_000), (compare_hops, 3000), (compare_returns, 20_000)]
)
def test_no_answer_differs(compare, games):
    counts, seeds = Counter(), itertools.count(FIRST_SEED)
    while counts["compared"] < games:
        counts.update(compare(seed := next(seeds)))
        assert not counts["differing"], seed
