"""--from-foundations, in both engines."""

from collections import Counter

import pytest

from solver import Rules, deal, parse_position, read_position, solve
from solver.task import DEFAULT_TUNING
from tests import naive
from tests.checks import judge_returns, solve_with
from tests.samples import DEALS
from tests.stored_games import stored_games

AISLERIOT = Rules.preset("aisleriot")


@pytest.mark.parametrize(
    ("position", "rules"),
    [
        (deal(500), AISLERIOT),
        (
            read_position(DEALS / "card-comes-back.txt", Rules.preset("classic")),
            Rules.preset("classic", from_foundations=True),
        ),
    ],
)
def test_a_lost_game_is_won_by_bringing_a_card_back(position, rules):
    assert solve(position, rules.with_options(from_foundations=False)).verdict == "lost"
    assert solve(position, rules).verdict == "won"
    assert solve(position, rules, engine="sat").verdict != "lost"


def test_a_win_that_needs_no_card_back_is_found_as_without_the_rule():
    plain = solve(deal(1), AISLERIOT.with_options(from_foundations=False))
    result = solve(deal(1), AISLERIOT)
    assert (result.verdict, result.moves, result.nodes) == ("won", plain.moves, plain.nodes)


def test_a_base_card_waits_for_the_last_rank_to_come_back_onto_it():
    rules = AISLERIOT.with_options(draw=1, redeals=0, columns=1)
    text = """
        Base: A
        Foundations: KH KD 10S
        Column: AC
        Reserve: KC QC 2C 3C 4C 5C 6C 7C 8C 9C 10C JC
        Stock:
        Waste: QS JS KS
    """
    position = parse_position(text, rules)
    assert solve(position, rules, best_score=True).score == naive.best_score(position, rules) == 40


def test_verdicts_and_best_scores_are_the_naive_solvers():
    counts = Counter(
        outcome for game in stored_games()["returns"] for outcome in judge_returns(*game)
    )
    assert not counts["differing"]
    assert counts["compared"] > 150
    assert counts["it matters"] >= 5


def test_the_engines_agree_on_whole_deals():
    refuted = 0
    for seed in range(100):
        if solve_with(deal(seed), AISLERIOT, DEFAULT_TUNING, nodes=2000)[0].verdict == "lost":
            verdict = solve_with(deal(seed), AISLERIOT, DEFAULT_TUNING, engine="sat")[0].verdict
            assert verdict != "won"
            refuted += verdict == "lost"
    assert refuted >= 5
