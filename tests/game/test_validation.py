from dataclasses import replace

import pytest

from solver import InputError, Rules, deal
from solver.game.validation import check_position

START = deal(42)
STOCK, RESERVE, COLUMNS = START.stock, START.reserve, START.columns


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"stock": STOCK[1:]}, "5D is missing"),
        ({"stock": (STOCK[1], *STOCK[1:])}, "JC is there twice, and 5D is missing"),
        ({"foundations": (2, 0, 0, 0)}, "KC is there twice"),
        ({"foundations": (14, 0, 0, 0)}, "four counts from 0 to 13"),
        ({"foundations": (1, 0, 0)}, "four counts"),
        ({"base": 13}, "base must be"),
        ({"stock": (52, *STOCK[1:])}, "52 is not a card"),
        ({"stock": (None, *STOCK[1:])}, "None is not a card"),
        ({"stock": None}, "tuples of cards"),
        ({"columns": (*COLUMNS, ())}, "has 5 columns, but these rules have 4"),
        (
            {"columns": (COLUMNS[0] + STOCK[:1], *COLUMNS[1:]), "stock": STOCK[1:]},
            "in column 1, 5D cannot lie on 10S",
        ),
        ({"reserve": RESERVE + STOCK[:1], "stock": STOCK[1:]}, "reserve has 14 cards"),
        ({"reserve": RESERVE[1:], "waste": RESERVE[:1]}, "stock and waste have 35 cards"),
        ({"redeals_used": 3}, "3 redeals used, but these rules allow 2"),
        ({"redeals_used": -1}, "redeals used must be"),
        ({"shuffle_seed": 2**64}, "shuffle seed must be"),
    ],
)
def test_an_impossible_position_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        check_position(replace(START, **changes), Rules.preset())


def test_a_deal_of_another_layout_is_refused():
    with pytest.raises(InputError, match="all four Twos"):
        check_position(START, Rules.preset("storehouse"))
    with pytest.raises(InputError, match="these rules have 3"):
        check_position(START, Rules.preset("chameleon"))
