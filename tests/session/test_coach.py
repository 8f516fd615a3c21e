import pytest

from solver import Rules, deal, hint_no_peek, replay, review_no_peek
from solver.formats.notation import parse_move
from solver.game.moves import DRAW
from solver.game.observation import observe
from solver.hidden import endings
from solver.hidden.endings import has_few_arrangements
from solver.session.session import Session
from tests.session.dealers import App, follow_advice

CLASSIC = Rules.preset("classic")
# Seven cards of the reserve are left, and the proof takes 2.6M nodes.
HARD_ENDING = replay(
    deal(3, CLASSIC),
    CLASSIC,
    "draw x12 redeal draw x2 5C-3 draw x7 7H-F 4D-3 6C-2 KH-1 draw x3 8C-F 5H-2 redeal draw x7 "
    "QS-1 draw x4 redeal draw x5 4S-2 draw 3H-2 draw x4 redeal draw x9 9D-4 JH-1 10C-1 KD-4 "
    "7D-F 9C-F draw redeal draw x2 3C-3 draw x2",
)
# On a busy machine too, the nodes and not the clock must end a search.
PATIENT = {"timeout": 600}


def test_the_game_the_hint_and_the_review_agree_on_a_hard_ending():
    reply = Session(HARD_ENDING, CLASSIC, **PATIENT).send("hint")
    advice = hint_no_peek(HARD_ENDING, CLASSIC)
    (mistake,) = review_no_peek(HARD_ENDING, CLASSIC, [parse_move("2C-2")]).mistakes
    assert parse_move(reply["hint"]) == advice.best == mistake.best == DRAW
    assert [reply["chance"], advice.chance, mistake.cost] == pytest.approx([4 / 15] * 3)


def test_a_followed_game_is_told_the_exact_chance_of_a_hard_ending():
    reply = Session(observe(HARD_ENDING, CLASSIC), CLASSIC, **PATIENT).send("win")
    assert [reply["low"], reply["chance"], reply["high"]] == pytest.approx([4 / 15] * 3)


def test_a_game_that_is_decided_with_many_cards_hidden_is_known_to_be():
    dead = replay(deal(20, CLASSIC), CLASSIC, "draw x12 redeal")
    assert not has_few_arrangements(observe(dead, CLASSIC), CLASSIC)
    advice = hint_no_peek(dead, CLASSIC)
    assert (advice.exact, advice.chance) == (True, 0)
    assert Session(dead, CLASSIC).send("hint")["chance"] == 0


def test_ctrl_c_stops_a_long_think_and_the_next_hint_is_still_right(monkeypatch):
    session, search, slices = Session(HARD_ENDING, CLASSIC, **PATIENT), endings.search, []

    def interrupted(work, bar, nodes):
        slices.append(nodes)
        if len(slices) == 4:
            raise KeyboardInterrupt
        return search(work, bar, nodes)

    monkeypatch.setattr(endings, "search", interrupted)
    with pytest.raises(KeyboardInterrupt):
        session.send("hint")
    assert session.send("hint")["chance"] == pytest.approx(4 / 15)
    assert max(slices) <= 100_000


def test_with_covered_cards_left_unnamed_the_advice_plans_across_redeals():
    app = App(deal(2, CLASSIC), CLASSIC, covers=True)
    session = Session(app.seen(), CLASSIC, max_nodes=20_000)
    for _ in range(150):
        reply = session.send("hint")
        if session.state.covers_cards and "redeal" in reply["plan"] and reply["then"]:
            break
        session.send(reply["hint"])
        app.game.play(session.state.last_move)
        if cards := app.shown(session.state):
            session.send(f"saw {cards}")
    assert None in session.state.seen.stock + session.state.seen.waste
    assert "redeal" in reply["plan"]
    assert not {parse_move(move).card for move in reply["then"]} & session.state.unknown
    follow_advice(session, app)
    assert session.state.score == 52
