import random

import pytest

from solver import InputError, Rules, deal, legal_moves, parse_moves, parse_partial_position
from solver.formats.notation import parse_cards
from solver.game.moves import DRAW, REDEAL
from solver.session.state import GameState
from tests.positions import random_position, random_rules
from tests.session.dealers import App

WHIZZ = Rules.preset("whizz")
THREES = Rules.preset("whizz", draw=3)
LATE = """
Base: A
Foundations: JC JH JS 10D
Column: KC
Column: KH
Column: KS
Column: KD
Reserve: QD ??
Stock: {stock}
"""


def late(rules, stock="?? ?? ??"):
    return GameState.initial(parse_partial_position(LATE.format(stock=stock), rules), rules)


def test_a_followed_game_knows_just_what_a_perfect_memory_does():
    rng, shuffles = random.Random(1), 0
    for _ in range(60):
        rules = random_rules(rng)
        app = App(random_position(rng, rules, 24), rules)
        state = GameState.initial(app.seen(), rules)
        for _ in range(50):
            assert state.seen == app.seen()
            assert state.legal == legal_moves(app.game.position(), rules)
            if not state.legal:
                break
            move = rng.choice(state.legal + state.legal[-1:] * 3)
            shuffles += move == REDEAL and rules.redeal_order == "shuffled"
            state = state.after(move)
            app.game.play(move)
            if state.unnamed:
                state = state.named(parse_cards(app.shown(state)))
    assert shuffles > 20


def test_a_refusal_does_not_tell_where_a_hidden_card_lies():
    position = deal(42)
    for card in position.reserve[0], position.stock[0]:
        with pytest.raises(InputError, match=f"^{card}-F: {card} is not in view.$"):
            GameState.initial(position, WHIZZ).after(*parse_moves(f"{card}-F"))


def test_no_move_is_made_before_the_new_cards_are_named():
    state = late(THREES).after(DRAW)
    assert (len(state.unnamed), state.legal) == (3, [])
    with pytest.raises(InputError, match="first name the 3 new cards in the waste"):
        state.after(REDEAL)


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ("QC QH", "name 3 cards, not 2"),
        ("QC QH KS", "KS is already in column 3"),
        ("QC QH 5S", "5S is already on its foundation"),
        ("QC QH QD", "QD is already in the reserve"),
        ("QC QH QC", "QC is already in the waste"),
    ],
)
def test_a_card_that_cannot_be_there_is_refused(cards, cause):
    with pytest.raises(InputError, match=cause):
        late(THREES).after(DRAW).named(parse_cards(cards))


def test_the_cards_of_a_shuffled_stock_are_remembered():
    state = late(THREES).after(DRAW).named(parse_cards("QC QH QS")).after(REDEAL)
    assert state.seen.stock == (None,) * 3
    assert state.seen.stock_any_order == parse_cards("QC QH QS")
    with pytest.raises(InputError, match="JD was not among the cards redealt"):
        state.after(DRAW).named(parse_cards("QH JD QC"))
    with pytest.raises(InputError, match="QC was seen in the stock"):
        state.after(*parse_moves("QD-1")).named(parse_cards("QC"))


def test_a_covered_card_may_stay_unnamed_until_it_is_on_top():
    drawn = late(THREES).after(DRAW)
    with pytest.raises(InputError, match="needs a name"):
        drawn.named([*parse_cards("QH QS"), None])
    state = drawn.named([None, None, *parse_cards("QC")]).after(*parse_moves("QC-F"))
    assert state.question() == "the waste's top card"
    again = state.named(parse_cards("QH")).after(REDEAL).after(DRAW)
    assert again.in_hand == set(parse_cards("QH"))
    assert again.named([None, *parse_cards("JD")]).why_cannot_name("waste", parse_cards("QS")[0])


def test_the_order_of_a_real_shuffle_leaves_nothing_to_name():
    state = late(THREES).after(DRAW).named(parse_cards("QC QH QS"))
    state = state.after(*parse_moves("redeal(QS QC QH)")).after(DRAW)
    assert (state.unnamed, state.seen.waste) == ((), parse_cards("QS QC QH"))


def test_an_open_stock_asks_for_its_top_card_from_the_start():
    assert late(WHIZZ).question() == "the stock's top card"
    assert not late(WHIZZ, "QC ?? ??").unnamed
