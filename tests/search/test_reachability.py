"""Relaxed reachability where a draw above 1 hides cards."""

from itertools import permutations

import pytest

from solver import Rules, parse_position
from solver.search.switches import REACHABILITY
from tests import naive
from tests.checks import EAGER, solve_with


def stocks_of_one_suit(rules):
    """Nothing fits the only column, so each card must go straight up from the waste."""
    for stock in permutations(["8H", "9H", "10H", "JH", "QH"]):
        text = f"Base: A\nFoundations: KC 7H KS KD\nColumn: KH\nReserve:\nStock: {' '.join(stock)}"
        yield parse_position(text, rules)


@pytest.mark.parametrize("draw", [2, 3])
def test_a_card_that_the_last_pass_never_shows_is_seen_at_once(draw):
    rules, hidden = Rules.preset("classic", draw=draw, redeals=0, columns=1), 0
    for position in stocks_of_one_suit(rules):
        result, _ = solve_with(position, rules, EAGER, switches=REACHABILITY)
        assert (result.verdict == "won") == (naive.best_score(position, rules) == 52)
        if result.verdict == "lost":
            assert result.nodes == 1
            hidden += naive.best_score(position, rules.with_options(draw=1)) == 52
    assert hidden > 10


@pytest.mark.parametrize("order", ["kept", "shuffled"])
@pytest.mark.parametrize("redeals", [1, 2])
@pytest.mark.parametrize("draw", [2, 3])
def test_a_card_that_is_taken_shifts_the_draws_of_later_passes(draw, redeals, order):
    rules = Rules.preset("classic", draw=draw, redeals=redeals, redeal_order=order, columns=1)
    for position in stocks_of_one_suit(rules):
        result, _ = solve_with(position, rules, EAGER, switches=REACHABILITY)
        assert (result.verdict == "won") == (naive.best_score(position, rules) == 52)


def test_a_card_that_could_go_up_may_have_to_stay_for_the_next_pass():
    rules = Rules.preset("classic", redeals=1, columns=1)
    text = "Base: A\nFoundations: KC 8H KS JD\nColumn: KH\nReserve:\nStock: 10H KD QD 9H QH JH"
    result, _ = solve_with(parse_position(text, rules), rules, EAGER, switches=REACHABILITY)
    assert result.verdict == "won"
