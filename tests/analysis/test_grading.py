from itertools import islice

import pytest

from solver import InputError, Rules, deal, replay, solve
from solver.analysis import grading
from solver.analysis.grading import DIFFICULTIES, find, grade
from solver.analysis.panel import SIZE, panel
from solver.game.deals import MAX_SEED
from solver.players.playing import play_with

CLASSIC = Rules.preset("classic")


@pytest.fixture(scope="module")
def found():
    return list(islice(find(CLASSIC, start=1), 10))


def test_find_gives_each_winnable_deal_in_order_with_its_win(found):
    seeds = range(1, found[-1].seed + 1)
    winnable = [seed for seed in seeds if solve(deal(seed), CLASSIC).verdict == "won"]
    assert [each.seed for each in found] == winnable != list(seeds)
    assert all(replay(deal(each.seed), CLASSIC, each.result.moves).is_won for each in found)


def test_a_grade_follows_the_wins_of_the_whole_panel(found):
    by_wins = ["expert", *["hard"] * 3, *["medium"] * 3, *["easy"] * 4]
    assert len(by_wins) == SIZE + 1
    for each in found:
        games = [play_with(player, each.position, CLASSIC) for player in panel(CLASSIC)]
        assert each.difficulty == by_wins[sum(game.verdict == "won" for game in games)]
    assert len({each.difficulty for each in found}) > 2


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_asking_for_a_difficulty_passes_over_no_deal_that_has_it(found, difficulty):
    first = next(find(CLASSIC, difficulty, 1))
    assert first.difficulty == grade(first.position, CLASSIC) == difficulty
    assert all(each.difficulty != difficulty for each in found if each.seed < first.seed)


def test_only_a_won_deal_has_a_grade():
    assert grade(deal(42), CLASSIC) is None
    assert grade(deal(42), max_nodes=1) is None


def test_the_first_seeds_follow_the_last():
    assert [each.seed < 9 for each in islice(find(CLASSIC, start=MAX_SEED), 2)][-1]


def test_with_no_start_the_deals_differ():
    assert next(find(CLASSIC)).seed != next(find(CLASSIC)).seed


def test_find_ends_where_no_deal_fits(monkeypatch):
    monkeypatch.setattr(grading, "MAX_MISSES", 5)
    tried = []
    assert not list(find(CLASSIC, start=1, max_nodes=1, on_solve=tried.append))
    assert len(tried) == 5


@pytest.mark.parametrize(
    "arguments", [{"difficulty": "tricky"}, {"start": -1}, {"dealer": "me"}, {"max_nodes": 0}]
)
def test_a_bad_argument_is_refused_at_the_call(arguments):
    with pytest.raises(InputError):
        find(**arguments)
