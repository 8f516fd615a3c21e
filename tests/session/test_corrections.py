"""Following a real game with less typing, and correcting a card that was named wrongly."""

import json

import pytest

from solver import Rules, Session, deal, parse_partial_position
from tests.session.dealers import App

WHIZZ = Rules.preset()
START = "Foundations: QC\nColumn: 10S\nColumn: 3S\nColumn: KC\nColumn: AD\nReserve: 5S ??x12\n"
FOUR = "Base: A\nFoundations: QC QH QS QD\nColumn:\nStock: ??x4"


def followed(*lines, text=START + "Stock: 3D ??x33", rules=WHIZZ):
    session = Session(parse_partial_position(text, rules), rules)
    assert [session.send(line)["error"] for line in lines] == [None] * len(lines)
    return session


def story(session):
    return session.history.start.seen, session.send("cards")


@pytest.mark.parametrize("line", ["d 9h", "draw 9H", "draw, saw 9♥", "draw x1 9h"])
def test_a_move_and_its_card_go_on_one_line(line):
    assert story(followed(line)) == story(followed("draw", "saw 9h"))


def test_the_suggested_move_takes_a_card_too():
    session = followed("kc", "y 9h")
    assert session.send("cards")["history"] == ["KC-F", "5S-3", "saw 9H"]


def test_three_cards_follow_a_draw_of_three():
    session = followed("d ?? 2h 9h", text=START + "Stock: ??x34", rules=Rules.preset("classic"))
    assert session.reply()["deal"]["waste"] == ["??", "2H", "9H"]


@pytest.mark.parametrize(
    ("line", "code"), [("d kc", "clash"), ("kc kc", "clash"), ("d 9h 8h", "bad_line")]
)
def test_a_wrong_card_takes_its_move_with_it(line, code):
    session = followed()
    assert (session.send(line)["error_code"], session.history.steps) == (code, [])


def test_one_line_is_one_undo_even_after_saving(tmp_path):
    followed("d 9h", "d", "8h", "d 7h").save(file := tmp_path / "a.json")
    record = json.loads(file.read_text())
    assert record["history"] == ["draw; saw 9H", "draw", "saw 8H", "draw; saw 7H"]
    session = Session.load(file)
    assert [session.send("undo")["unnamed"] for _ in range(4)] == [0, 1, 0, 0]
    assert session.state is session.history.start


def test_a_clash_says_where_the_card_was_first_named():
    session = followed("d 9h", "d 7h", "d 8h", "d")
    error = session.send("7h")["error"]
    assert "7H is already in the waste. It was first named after move 2, in the stock" in error
    assert "`fix 7H CARD`" in error
    assert "first named at the start, in column 2" in session.send("3s")["error"]


def test_a_fix_keeps_the_fifty_lines_that_followed():
    right = [f"d {card}" for card in deal(42).stock[-2::-1]]
    stray = str(deal(42).reserve[0])
    wrong = [right[0], f"d {stray}", *right[2:]]
    lines = [part for line in wrong for part in line.split()]
    session = followed(*lines)
    assert len(lines) > 50
    assert session.send(f"fix {stray} {right[1][2:]}")["error"] is None
    assert story(session) == story(followed(*right))
    assert session.state.seen == App(deal(42), WHIZZ).after("draw x33")


def test_a_fix_works_while_the_clashing_card_waits_for_its_name():
    session = followed("d 7h", "d", "fix 7h 7d", "7h")
    assert story(session) == story(followed("d 7d", "d 7h"))


@pytest.mark.parametrize(("old", "new"), [("3S", "3H"), ("5S", "6S"), ("3D", "9D"), ("QC", "JH")])
def test_a_card_of_the_start_is_fixed(old, new, tmp_path):
    session = followed("d 9h", f"fix {old} {new}")
    right = followed("d 9h", text=(START + "Stock: 3D ??x33").replace(old, new))
    session.save(tmp_path / "a.json")
    assert story(Session.load(tmp_path / "a.json")) == story(right)


def test_a_fixed_card_is_fixed_in_its_moves_too():
    session = followed("d 9h", "9H-1 2h", "fix 9h 9d")
    assert session.send("cards")["history"] == ["draw", "saw 9D", "9D-1", "saw 2H"]


def test_two_cards_change_places_only_when_asked_to():
    session = followed("d 7h", "d 7d")
    assert "`fix 7H 7D 7D 7H`" in session.send("fix 7h 7d")["error"]
    session.send("fix 7H 7D 7D 7H")
    assert story(session) == story(followed("d 7d", "d 7h"))


def test_a_slip_after_a_shuffle_leaves_the_first_pass_alone():
    rules = Rules.preset("whizz", columns=1, open_stock=False)
    first = ["d kc", "d kh", "d ks", "d kd", "redeal"]
    session = followed(*first, "d kh", "d", "fix kh kd", "kh", text=FOUR, rules=rules)
    assert story(session) == story(followed(*first, "d kd", "d kh", text=FOUR, rules=rules))


def test_a_slip_that_shows_only_after_a_shuffle_is_corrected_from_its_start():
    rules = Rules.preset("whizz", columns=1, open_stock=False)
    text = FOUR.replace("QD", "10D") + "\nReserve: JD ??"
    lines = ["d kc", "d kh", "d ks", "d kd", "redeal", "d"]
    session = followed(*lines, text=text, rules=rules)
    assert "`fix CARD QD`" in session.send("qd")["error"]
    assert [session.send(line)["error"] for line in ("fix kd qd", "qd")] == [None, None]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fix", "as in `fix 7H 7D`"),
        ("fix 9h", "as in `fix 7H 7D`"),
        ("fix 9h 9h", "as in `fix 7H 7D`"),
        ("fix 9h 9x", "not a card"),
        ("fix 4c 4d", "4C was never named"),
        ("fix 9h 9c", "move 2 could not be made: 9C-1: 9C cannot lie on 10S"),
        ("fix 2h ad", "AD was first named at the start, in column 4"),
        ("fix 3s ad", "AD was first named at the start, in column 4"),
    ],
)
def test_a_fix_that_cannot_be_changes_nothing(line, cause):
    session = followed("d 9h", "9H-1 2h")
    before = story(session)
    assert cause in session.send(line)["error"]
    assert story(session) == before


@pytest.mark.parametrize("line", ["fix qc 4d", "fix kc ac", "fix 9h 9c"])
def test_a_fix_leaves_no_gap_in_a_foundation_and_no_fault_in_a_column(line):
    text = "Foundations: QC KC\nColumn: 10S 9H\nColumn: 2H\nColumn: 4H\nColumn:\n"
    session = followed(text=text + "Reserve: 5S ??x12\nStock: 3D ??x32")
    before = story(session)
    assert (session.send(line)["error_code"], story(session)) == ("clash", before)


def test_a_game_dealt_here_has_no_card_to_fix():
    assert "no card was named" in Session(deal(42)).send("fix 3s 3h")["error"]
