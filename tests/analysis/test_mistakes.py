import pytest

import solver
from solver.analysis.mistakes import kind_of
from tests.players.test_habits import EXAMPLES, position

HOLD, BUILD, BRIDGE, SPACE, COUNT = ((setting, text) for setting, text, *_ in EXAMPLES)


def changed(example, *swaps):
    setting, text = example
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    return setting, text


EIGHT_ON_TOP = changed(COUNT, ("Stock: ?? ?? 8C ", "Waste: 8C ?? ??  Stock: "))
NINES = changed(BUILD, ("JH", "9D"), ("5H ??", "9H ??"))
NO_SIX_YET = changed(BRIDGE, ("AC", "AC 4H"), ("6S JH ??x32", "5H 6S JH ??x27"))
FOURS_READY = changed(BUILD, ("AC AS", "3C 3S"), ("x31", "x27"))
NO_FOURS_OUT = changed(HOLD, ("AC AS", "4C 4S"), ("x30", "x24"))


@pytest.mark.parametrize(
    ("example", "played", "better", "kind", "reason"),
    [
        (HOLD, "5H-F", "draw", "early_up", "4C or 4S could still have lain on it"),
        (BUILD, "5H-F", "5H-1", "not_built", "4C or 4S could still have lain on it"),
        (NO_SIX_YET, "5H-F", "redeal 6S-3 5H-3", "early_up", "4C or 4S could still"),
        (FOURS_READY, "5H-F", "5H-1", "not_built", "4C or 4S could still have lain on it"),
        (BUILD, "draw", "5H-1", "passed_over", "5H could be played"),
        (NO_FOURS_OUT, "draw", "5H-F", "passed_over", "5H could go up"),
        (NINES, "9H-2", "9D-2", "wrong_order", "9D needed 10C"),
        (BRIDGE, "6S-3", "redeal JH-1 10C-1", "needless_build", "it made no bridge"),
        (SPACE, "5S-4", "KH-4", "wrong_space", "KH could have had it"),
        (SPACE, "KH-4", "draw", "wrong_space", "a later card could have had it"),
    ],
)
def test_a_mistake_is_named_with_the_fact_that_shows_it(example, played, better, kind, reason):
    found = kind_of(*position(*example), *solver.parse_moves(played), solver.parse_moves(better))
    assert (found[0], found[1][: len(reason)]) == (kind, reason)


@pytest.mark.parametrize(
    ("example", "played", "better"),
    [
        (NO_FOURS_OUT, "5H-F", "draw"),  # no card could have lain on it
        (HOLD, "draw", "5H-F"),  # the habit itself holds this card back
        (BUILD, "5H-1", "draw"),  # a build is needless only if the card will come again
        (BRIDGE, "6S-3", "redeal JH-1 6S-3"),  # the better plan makes it too
        (EIGHT_ON_TOP, "8C-1", "draw 8C-1"),  # the stock is not known
    ],
)
def test_no_reason_is_given_that_the_position_does_not_bear_out(example, played, better):
    found = kind_of(*position(*example), *solver.parse_moves(played), solver.parse_moves(better))
    assert found == ("other", "")


def test_a_move_that_leaves_too_little_to_play_is_named():
    seen, rules = position(
        "classic",
        "Foundations: 8C 9H 9S 9D  Column: KS  Column: JH  Column: JD  Column: KH  "
        "Reserve: QC JC 10C 10D QS 9C  Waste: QH KD JS  Stock: KC 10H QD 10S  Redeals used: 1",
    )
    (played, *better) = solver.parse_moves("QH-1 draw QD-1 10H-F")
    assert kind_of(seen, rules, played, better)[0] == "stock_blocked"
