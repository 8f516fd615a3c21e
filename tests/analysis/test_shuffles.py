import itertools
import random
from dataclasses import replace

import pytest

from solver import InputError, Move, Rules, deal, read_position, replay, shuffle_odds, solve
from solver.analysis.shuffles import orders_to_come
from solver.game.moves import DRAW, REDEAL
from solver.game.referee import legal_moves
from tests.positions import random_position
from tests.samples import DEALS

WHIZZ = Rules.preset()


def test_the_interval_holds_the_exact_share_of_orders_that_win():
    rng, rules = random.Random(1), Rules.preset("whizz", redeals=1, columns=1)
    exact = 0
    while not 0.2 < exact < 0.8:
        position = replace(random_position(rng, rules, 6), redeals_used=0)
        position = replay(position, rules, [DRAW] * len(position.stock))
        if len(position.waste) == 4 and legal_moves(position, rules) == [REDEAL]:
            redeals = [
                Move("redeal", order=order) for order in itertools.permutations(position.waste)
            ]
            verdicts = [solve(replay(position, rules, [move]), rules).verdict for move in redeals]
            exact = verdicts.count("won") / 24
    odds = shuffle_odds(position, rules, 600)
    assert (odds.won + odds.lost, odds.certain, odds.rate) == (600, False, odds.won / 600)
    assert odds.low < exact < odds.high < odds.low + 0.085
    assert shuffle_odds(position, rules, 600).won == odds.won


def test_a_win_with_no_redeal_needs_no_sampling():
    position = read_position(DEALS / "last-pass.txt")
    odds = shuffle_odds(position, WHIZZ, 10**9)
    assert (odds.won, odds.low, odds.high, odds.certain) == (10**9, 1, 1, True)
    assert REDEAL not in odds.without_redeal
    assert replay(position, WHIZZ, odds.without_redeal).is_won


@pytest.mark.parametrize(
    ("file", "rules", "rate"),
    [
        ("out-of-redeals.txt", WHIZZ, 0),
        ("out-of-redeals.txt", Rules.preset(redeals="unlimited"), 1),
        ("covered-base.txt", Rules.preset("classic", redeals=2, last_on_base=True), 0),
    ],
)
def test_shuffles_that_cannot_matter_give_a_certain_answer(file, rules, rate):
    odds = shuffle_odds(read_position(DEALS / file, rules), rules, 50)
    assert (odds.certain, odds.low, odds.rate, odds.high) == (True, rate, rate, rate)
    assert odds.without_redeal is None


def test_undecided_shuffles_are_counted_and_widen_the_interval():
    odds = shuffle_odds(deal(42), WHIZZ, 5, max_nodes=1)
    assert (odds.unknown, odds.low, odds.high, odds.ran_out) == (5, 0, 1, "max_nodes")


def test_the_orders_shown_are_the_ones_that_redeals_give():
    position = deal(42)
    for order in orders_to_come(position, WHIZZ):
        position = replay(position, WHIZZ, [DRAW] * 34 + [REDEAL])
        assert position.stock[::-1] == order
    assert position.redeals_used == 2


@pytest.mark.parametrize("count", [0, -1, 1.5, "9"])
def test_a_count_of_shuffles_must_be_a_whole_number_above_zero(count):
    with pytest.raises(InputError, match="shuffles must be"):
        shuffle_odds(deal(42), WHIZZ, count)
