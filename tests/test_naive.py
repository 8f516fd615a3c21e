import pytest

from solver import Rules, read_position
from tests.naive import best_score
from tests.samples import DEALS
from tests.stored_games import stored_games, work_out


def test_a_card_that_comes_back_can_win_a_lost_game():
    position = read_position(DEALS / "card-comes-back.txt", Rules.preset("classic"))
    assert best_score(position, Rules.preset("classic")) < 52
    assert best_score(position, Rules.preset("classic", from_foundations=True)) == 52


@pytest.mark.slow
def test_the_stored_scores_are_the_naive_solvers():
    assert stored_games() == work_out()
