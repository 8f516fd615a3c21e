"""In a followed game, the fills that an app makes by itself may be typed or left out."""

import random

import pytest

from solver import Rules, Session, deal, parse_partial_position
from solver.game.deals import is_forced_fill
from solver.game.observation import observe
from tests.positions import random_position, random_rules
from tests.session.dealers import App

WHIZZ = Rules.preset()
TABLE = """Foundations: QC
Column: QH
Column: 4H
Column: KC
Column: QD
Reserve: {reserve}
Stock: 3D ??x33
"""


def followed(*lines, reserve="5S ??x12", rules=WHIZZ):
    session = Session(parse_partial_position(TABLE.format(reserve=reserve), rules), rules)
    assert [session.send(line)["error"] for line in lines] == [None] * len(lines)
    return session


def story(session):
    return " ".join(session.send("cards")["history"])


@pytest.mark.parametrize(
    "lines",
    [
        ["kc", "8c"],
        ["kc", "saw 8c"],
        ["kc 8c"],
        ["KC-F, saw 8C"],
        ["kc", "r 8c"],
        ["kc", "5s", "8c"],
        ["KC-F", "5S-3", "saw 8C"],
    ],
    ids=", ".join,
)
def test_naming_the_reserves_new_card_stands_for_the_fill(lines):
    assert story(followed(*lines)) == "KC-F 5S-3 saw 8C"


def test_a_program_that_types_its_fills_is_answered_as_if_no_app_made_any():
    session = followed()
    reply = session.send("KC-F")
    assert (reply["played"], reply["unnamed"], "5S-3" in reply["legal"]) == (["KC-F"], 0, True)
    assert session.send("draw 9H")["deal"]["tableau piles"][2] == []
    assert session.send("5S-3")["unnamed"] == 1


def test_a_fill_that_was_not_typed_is_in_the_reply_and_goes_with_its_line(tmp_path):
    session = followed("kc")
    before = session.reply()["deal"]
    assert session.send("8c")["played"] == ["5S-3"]
    session.save(tmp_path / "a.json")
    assert Session.load(tmp_path / "a.json").send("undo")["deal"] == before


def test_the_game_goes_on_and_the_card_is_named_later():
    assert story(followed("kc", "d 9h", "8c")) == "KC-F draw saw 9H 5S-3 saw 8C"


@pytest.mark.parametrize("line", ["AC-F", "acf"])
def test_playing_the_reserves_new_card_names_it(line):
    assert story(followed("kc", line)) == "KC-F 5S-3 saw AC AC-F"


def test_spaces_are_filled_in_the_order_that_they_opened():
    session = followed("qd", "kc", "qh", "8c", "9c", "jc")
    assert session.reply()["deal"]["tableau piles"] == [["9C"], ["4H"], ["8C"], ["5S"]]


@pytest.mark.parametrize("line", ["4h", "4h3", "23", "4H-3"])
def test_with_no_card_to_name_a_move_may_build_on_the_fill(line):
    assert story(followed("kc", line, reserve="5S 8C ??x11")) == "KC-F 5S-3 4H-3"


@pytest.mark.parametrize(
    ("line", "code"),
    [("4H-3", "illegal_move"), ("9C-F", "illegal_move"), ("saw 4h", "clash"), ("saw", "bad_line")],
)
def test_a_line_that_cannot_be_makes_no_fill(line, code):
    session = followed("kc")
    assert (session.send(line)["error_code"], story(session)) == (code, "KC-F")


def test_no_fill_is_assumed_without_a_space_that_only_the_reserve_may_take():
    free = followed("kc", rules=WHIZZ.with_options(spaces="free"))
    dealt = Session(deal(42))
    dealt.send("kc")
    for session in followed(), free, dealt:
        assert "not in view" in session.send("8c")["error"]
        assert session.send("saw 8c")["error_code"] == "nothing_to_do"
    assert followed().send("qd 9h 8h")["error_code"] == "bad_line"


def test_a_game_keeps_step_with_an_app_whose_fills_are_never_typed():
    rng, fills = random.Random(1), 0
    for _ in range(150):
        rules = random_rules(rng, spaces="waste", open_reserve=False)
        app = App(random_position(rng, rules, 24), rules)
        session, game = Session(app.seen(), rules), app.game
        for _ in range(12):
            legal = game.legal_moves()
            if fill := next((move for move in legal if is_forced_fill(game, move)), None):
                game.play(fill)
                if not game.reserve:
                    break
                line, fills = str(game.reserve[-1]), fills + 1
            elif legal:
                game.play(move := rng.choice(legal))
                line = str(move)
            else:
                break
            assert session.send(line)["error"] is None
            if session.state.unnamed:
                session.send(app.shown(session.state))
            assert session.state.seen == observe(game, rules)
    assert fills > 30
