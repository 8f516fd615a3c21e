import json
import random
from dataclasses import replace

import pytest

from solver import Rules, deal, parse_position, replay
from solver.formats.records import to_dict
from solver.session.session import Session
from tests import naive
from tests.positions import random_position, random_rules
from tests.session.dealers import App, follow_advice

WHIZZ = Rules.preset("whizz")
CHOICES = """
Foundations: 2C 10H KS AD
Column: 4H 3C 2H
Column: 4S 3H
Column: 4C 3D 2S AH
Column: 6H 5C 4D
Reserve: 6S QH 6C JH 5D
Stock: AS 5S 6D 5H 3S KH 2D
Redeals used: 2
"""


def too_early(**options):
    return Session(parse_position(CHOICES), **options)


def take_hints(session):
    for _ in range(1000):
        if not (hint := session.send("hint")["hint"]):
            return session.reply()["score"]
        assert session.send(hint)["error"] is None
    raise AssertionError("the hints go round in circles")


@pytest.mark.parametrize(
    ("line", "played"),
    [
        ("", "draw"),
        ("D", "draw"),
        ("draw x2", "draw draw"),
        ("as", "AS-F"),
        ("A♠", "AS-F"),
        ("s", "AS-F"),
        ("s1", "AS-1"),
        ("as 1", "AS-1"),
        ("AS to f", "AS-F"),
        ("3c", "3C-4"),
        ("1", "3C-4"),
        ("32", "2S-2"),
        ("3C-4, 3C-1", "3C-4 3C-1"),
        ("up", "AS-F"),
    ],
)
def test_a_move_is_quick_to_type(line, played):
    assert too_early().send(line)["played"] == played.split()


def test_a_card_with_two_cards_to_lie_on_needs_to_be_told_which():
    columns = "Column: KC\nColumn: KS\nColumn: KH\nColumn: KD"
    text = f"Foundations: QC JH QS 10D\n{columns}\nReserve: QD JD QH"
    assert Session(parse_position(text)).send("qd")["error"] == "say where QD goes: QD-1 or QD-2."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("hnit", "Did you mean hint?"),
        ("6s", "nowhere for 6S to go"),
        ("qh", "QH is not in view"),
        ("2c", "already on its foundation"),
        ("w", "the waste is empty"),
        ("7", "there is no column 7"),
        ("AS-9", "there is no column 9"),
        ("AS-F 6S-F", "the spades need 2S next"),
        ("9X-1", "not a card"),
        ("redeal", "the stock is not empty"),
        ("undo", "nothing to undo"),
        ("undo -1", "not a number of steps"),
        ("saw 5S", "no card is waiting"),
        ("quit now", "nothing follows"),
        ("save", "name a file"),
        ("save /no/such/folder/game.json", "no such folder"),
        ("load absent.json", "cannot read 'absent.json': No such file"),
        ("new tricky", "`new` takes"),
        ("new -5", "seed must be"),
        ('new {"reserve": 3}', "must list cards"),
        ("rewind", "can still be won"),
        ("a\0b", "not a text"),
        ("x" * 20_000, "at most 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_line_changes_nothing(line, cause):
    session = too_early()
    before, reply = session.reply(), session.send(line)
    assert cause in reply["error"]
    assert all(reply[key] == before[key] for key in ("deal", "legal", "score", "unnamed"))
    assert not session.history.steps


def test_a_game_has_only_so_many_moves(monkeypatch):
    monkeypatch.setattr("solver.session.state.MAX_MOVES", 3)
    session = Session(deal(42))
    errors = [session.send(line)["error"] for line in ("draw x4", "draw x3", "draw", "undo", "kc")]
    refusal = "a game may have at most 3 moves."
    assert errors == [refusal, None, refusal, None, None]


def test_a_reply_shows_no_hidden_card():
    reply = Session(deal(42), peek=True).send("draw")
    assert reply["deal"]["reserve"] == ["??"] * 12 + ["5S"]
    assert reply["deal"]["stock"][:-1] == ["??"] * 32
    assert "shuffle seed" not in reply["deal"]


def test_undo_takes_back_a_line_and_redo_brings_it_back():
    session = Session(deal(42))
    deals = [session.send(line)["deal"] for line in ("# start", "kc", "r", "draw x3")]
    assert session.send("undo")["deal"] == deals[2]
    assert session.send("restart")["deal"] == deals[0]
    assert session.send("redo 3")["deal"] == deals[3]
    session.send("undo 2")
    session.send("draw")
    assert "nothing to redo" in session.send("redo")["error"]


def test_exact_hints_get_the_most_that_a_game_holds():
    rng, lost = random.Random(5), 0
    for _ in range(40):
        rules = random_rules(rng, columns=2)
        position = random_position(rng, rules, 12)
        best = naive.best_score(position, rules)
        assert take_hints(Session(position, rules, peek=True)) == best
        lost += position.score < best < 52
    assert lost >= 3


def test_a_lost_game_is_reviewed_rewound_and_then_won():
    session = too_early(peek=True)
    assert session.send("can I still win?")["verdict"] == "won"
    session.send("3C-4")
    session.send("3C-1 AS-F")
    session.send("draw")
    reply = session.send("win")
    assert (reply["verdict"], reply["best_score"], reply["optimal"]) == ("lost", 35, True)
    assert session.send("review peek")["review"]["fatal_move"] == 3
    assert take_hints(session) == 35
    session.send("rewind")
    assert session.send("cards")["history"] == ["3C-4"]
    assert replay(session.state.truth, WHIZZ, session.send("solution")["solution"]).is_won
    assert take_hints(session) == 52


def test_an_exact_hint_that_runs_out_gives_the_experts_move():
    reply = Session(deal(42), peek=True, max_nodes=1).send("hint")
    assert (reply["verdict"], reply["uses_hidden_cards"]) == ("unknown", False)
    assert reply["hint"] in reply["legal"]


def test_a_plain_hint_is_the_same_whatever_is_hidden():
    for seed in range(8):
        position = deal(seed)
        reserve, stock = position.reserve, position.stock
        other = replace(
            position, reserve=stock[:12] + reserve[12:], stock=reserve[:12] + stock[12:]
        )
        assert Session(position).send("hint") == Session(other).send("hint")


@pytest.mark.parametrize(
    "rules",
    [WHIZZ, Rules.preset("classic"), Rules.preset("whizz", draw=3, redeals="unlimited")],
    ids=lambda rules: rules.name,
)
def test_advice_in_a_followed_game_ends_and_keeps_step_with_the_real_one(rules):
    app = App(deal(1, rules), rules)
    session = Session(app.seen(), rules, max_nodes=200_000)
    assert "redeal" in follow_advice(session, app)
    assert session.state.seen == app.seen()


@pytest.mark.parametrize(
    ("redeals", "order"),
    [
        (2, "kept"),
        ("unlimited", "shuffled"),
        pytest.param(2, "shuffled", marks=pytest.mark.slow),
        pytest.param("unlimited", "kept", marks=pytest.mark.slow),
    ],
)
def test_advice_plays_and_ends_when_only_the_top_card_of_a_draw_shows(redeals, order):
    rules = Rules.preset("classic", redeals=redeals, redeal_order=order)
    app = App(deal(2, rules), rules, covers=True)
    session = Session(app.seen(), rules, max_nodes=200_000)
    assert "redeal" in follow_advice(session, app)
    assert session.state.seen.columns == app.seen().columns
    assert session.state.score > 1


@pytest.mark.parametrize("games", [12, pytest.param(300, marks=pytest.mark.slow)])
def test_hints_are_legal_and_come_to_an_end_with_endless_shuffles(games):
    rng = random.Random(9)
    for number in range(games):
        rules = random_rules(rng, redeals="unlimited", redeal_order="shuffled", draw=2)
        position = replace(random_position(rng, rules, 16), redeals_used=1)
        if number % 2:
            app = App(position, rules, covers=True)
            follow_advice(session := Session(app.seen(), rules), app)
        else:
            take_hints(session := Session(position, rules))
        assert session.send("hint")["error"] is None


def test_a_followed_game_has_a_chance_but_no_exact_answers():
    session = Session(App(parse_position(CHOICES), WHIZZ).seen(), peek=True)
    reply = session.send("win")
    assert 0 <= reply["low"] <= reply["chance"] <= reply["high"] <= 1
    assert session.send("hint")["uses_hidden_cards"] is False
    for command in "peek", "solution", "review peek", "rewind":
        assert "needs every card" in session.send(command)["error"]


def test_a_covered_card_is_asked_for_again_in_the_next_pass():
    rules = Rules.preset("classic", draw=34)
    session = Session(App(deal(42, rules), rules).seen(), rules)
    names = ["??", *map(str, deal(42).stock[-2::-1])]
    unnamed = [session.send(line)["unnamed"] for line in ("", " ".join(names), "", "", "??")]
    assert unnamed == [34, 0, 0, 1, 0]


def test_a_card_named_by_mistake_is_taken_back():
    session = Session(App(deal(42), WHIZZ).seen())
    assert session.send("draw")["unnamed"] == 1
    assert session.send("hint")["hint"] is None
    assert session.send("7h")["deal"]["stock"][-1] == "7H"
    assert session.send("undo")["unnamed"] == 1
    assert session.send("saw 7d")["deal"]["stock"][-1] == "7D"


@pytest.mark.parametrize(
    ("options", "piles", "over"),
    [
        ({"redeals": 0}, "Stock: JC QC KC", False),
        ({"redeals": 0}, "Waste: KC QC JC", True),
        ({"redeals": 0}, "Waste: JC QC KC", False),
        ({}, "Stock: JC QC KC", False),
        ({}, "Stock: JC QC KC\nRedeals used: 1", True),
        ({"redeal_order": "shuffled"}, "Stock: JC QC KC\nRedeals used: 1", False),
    ],
)
def test_a_game_is_over_once_the_player_can_tell_that_nothing_gains(options, piles, over):
    rules = Rules.preset("classic", columns=1, **options)
    text = f"Base: A\nFoundations: 10C KH 10S KD\nColumn: KS\nReserve: QS JS\n{piles}"
    assert Session(parse_position(text, rules), rules).reply()["status"] == (
        "over" if over else "playing"
    )


def test_new_starts_another_game_in_the_same_process():
    session = too_early()
    assert session.send("new 42") == Session(deal(42)).reply() | {"seed": 42}
    seen = to_dict(App(deal(7), WHIZZ).seen())
    assert session.send(f"new {json.dumps(seen)}")["deal"] == seen
    assert session.send("new easy")["difficulty"] == "easy"
    assert session.send("win")["verdict"] == "won"
