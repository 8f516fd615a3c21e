import pytest

from solver import InputError, Rules, deal, parse_partial_position
from solver.game.cards import card_names
from solver.session.starts import questions_about
from solver.session.state import GameState
from tests.session.dealers import App

WHIZZ = Rules.preset()
UNDER_WAY = ["no", "k", "4c 2h as", "8h 7s", "", "2s ad", "qh", "4", "17", "1"]


def interview(rules, answers):
    questions = questions_about(rules)
    with pytest.raises(StopIteration) as end:  # noqa: PT012
        for answer in [None, *answers]:
            questions.send(answer)
    return end.value.value


@pytest.mark.parametrize("preset", ["whizz", "storehouse", "superior", "chameleon"])
def test_the_questions_about_a_fresh_deal_lead_to_what_a_player_sees(preset):
    rules = Rules.preset(preset)
    position = deal(42, rules)
    up = [card for suit in range(4) for card in position.foundation(suit)]
    heads = card_names(column[0] for column in position.columns)
    answers = ["", heads] if up[1:] else ["", card_names(up), heads]
    app, state = App(position, rules), GameState.initial(interview(rules, answers), rules)
    named = state.named([getattr(app.game, pile)[-1 - depth] for pile, depth in state.unnamed])
    assert named.seen == app.seen()


def test_a_game_under_way_needs_no_count_of_the_waste():
    assert interview(WHIZZ, UNDER_WAY) == parse_partial_position(
        "Base: K\nFoundations: 4C 2H AS\nColumn: 8H 7S\nColumn:\nColumn: 2S AD\nColumn: QH\n"
        "Reserve: ??x4\nStock: ??x17\nWaste: ??x16\nRedeals used: 1"
    )


@pytest.mark.parametrize(
    ("asked", "answer", "cause"),
    [
        (0, "perhaps", "yes or no"),
        (1, "z", "not a rank"),
        (2, "4c 3c", "only the top card of the clubs"),
        (2, "", "every game has a card"),
        (3, "8h 7d", "7D cannot lie on 8H"),
        (3, "3c", "3C is already on the table"),
        (7, "14", "from 3 to 13"),
        (8, "many", "from 0 to 33"),
        (9, "3", "from 0 to 2"),
    ],
)
def test_an_answer_that_cannot_be_is_refused_at_once(asked, answer, cause):
    with pytest.raises(InputError, match=cause):
        interview(WHIZZ, [*UNDER_WAY[:asked], answer])
