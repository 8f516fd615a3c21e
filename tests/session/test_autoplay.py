"""Moves that the game makes by itself: fills, safe raises and `finish`."""

import itertools
import random
import tracemalloc
from dataclasses import replace

import pytest

from solver import Rules, Session, deal, parse_position, read_position
from solver.session.autoplay import cannot_be_lost, free_moves
from solver.session.state import GameState, status
from tests import naive
from tests.game.test_scopes import MadeUp
from tests.positions import random_position, random_rules
from tests.samples import DEALS
from tests.session.dealers import App

CLASSIC = Rules.preset("classic")


def sample(name, rules, **options):
    return Session(read_position(DEALS / name, rules), rules, **options)


@pytest.mark.parametrize("games", [120, pytest.param(4000, marks=pytest.mark.slow)])
def test_no_move_made_unasked_lowers_the_best_score(games):
    rng, tried = random.Random(2), 0
    for _ in range(games):
        rules = random_rules(rng, columns=2, from_foundations=rng.random() < 0.3)
        rules = rules.with_options(open_stock=rules.draw == 1 and rng.random() < 0.5)
        state = start = GameState.initial(random_position(rng, rules, 9), rules)
        for move in free_moves(start):
            state = state.after(move)
        if state is not start:
            found = naive.with_best_scores([(start.truth, rules), (state.truth, rules)], 300)
            scores = [best for *_, best in found]
            assert len(set(scores)) <= 1
            tried += len(scores) == 2
    assert tried > games / 5


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("too-early.txt", "whizz"),
        ("safe-looking-waste-card.txt", "classic"),
        ("any-suit.txt", "rainbow"),
    ],
)
def test_a_card_that_only_looks_safe_stays(name, rules):
    session = sample(name, Rules.preset(rules), autoplay=True)
    assert session.send("win")["verdict"] == "won"


def test_one_undo_takes_back_a_move_with_what_followed_unasked():
    session = Session(deal(42), autoplay=True)
    start = session.reply()
    assert session.send("kc")["played"] == ["KC-F", "5S-3"]
    assert session.send("undo")["deal"] == start["deal"]
    assert session.send("redo")["played"] == ["KC-F", "5S-3"]
    session.send("undo")
    session.send("autoplay off")
    assert session.send("kc")["played"] == ["KC-F"]


def test_safe_cards_go_up_at_the_deal_and_stay_down_once_taken_back():
    session = Session(deal(1, CLASSIC), CLASSIC, autoplay=True)
    assert session.state.score > 1
    assert not session.history.has_begun
    assert session.send("undo")["score"] == 1


def test_a_followed_game_is_played_unasked_only_if_told_to():
    for autoplay, played in (None, ["KC-F"]), (True, ["KC-F", "5S-3"]):
        session = Session(App(deal(42), Rules.preset()).seen(), autoplay=autoplay)
        assert session.send("kc")["played"] == played


def test_finish_draws_its_way_to_a_win_and_is_one_step():
    session = sample("finish-stops.txt", CLASSIC.with_options(draw=1))
    reply = session.send("finish")
    assert (reply["score"], reply["status"], "draw" in reply["played"]) == (52, "won", True)
    assert session.send("finish")["error_code"] == "nothing_to_do"
    assert session.send("undo")["score"] == 36


def test_finish_does_not_look_under_the_reserve():
    session = sample("finish-loses-the-win.txt", CLASSIC, max_nodes=100_000)
    assert session.send("finish")["error_code"] == "not_certain"
    assert not session.history.steps
    rules = CLASSIC.with_options(open_reserve=True)
    assert sample("finish-loses-the-win.txt", rules).send("finish")["score"] == 52


def test_finish_plays_only_if_it_wins_however_the_reserve_lies():
    rng, answers = random.Random(4), []
    for _ in range(25):
        rules = random_rules(rng, columns=2, redeal_order="kept", redeals="unlimited")
        position = replace(random_position(rng, rules, 7), redeals_used=1)
        *hidden, top = position.reserve or [None]
        orders = [(*order, top) for order in itertools.permutations(hidden)] if top else [()]
        games = [replace(position, reserve=order) for order in orders]
        (score,) = {Session(game, rules).send("finish")["score"] for game in games}
        assert score in (52, position.score)
        if len(games) == 1:
            assert (score == 52) == (naive.best_score(position, rules) == 52)
        answers.append(score == 52)
    assert 3 < sum(answers) < 22


def test_finish_in_a_followed_game_makes_up_no_card():
    rules = CLASSIC.with_options(draw=1)
    app = App(read_position(DEALS / "finish-stops.txt", rules), rules)
    reply = Session(app.seen(), rules).send("finish")
    assert (reply["error_code"], reply["score"]) == ("hidden_cards", 36)


def test_finish_keeps_to_the_limit_on_memory():
    session = sample("finish-stops.txt", CLASSIC.with_options(draw=1), memory=10**6)
    session.send("finish")  # loads the kernels
    session.send("undo")
    tracemalloc.start()
    reply, (_, peak) = session.send("finish"), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (reply["score"], peak < 10**8) == (52, True)


@pytest.mark.parametrize(
    ("shortcut", "piles"),
    [
        (free_moves, "Column: JS\nStock: QS KS"),
        (free_moves, "Column: KS\nStock: QS\nWaste: JS"),
        (free_moves, "Column:\nReserve: KS QS JS\nStock:"),
        (cannot_be_lost, "Column: JS\nStock: QS KS"),
        (lambda state: status(state) == "over", "Column: KS\nReserve: QS JS\nStock:"),
    ],
    ids=["safe card", "safe card in the waste", "fill", "certain win", "game over"],
)
def test_each_shortcut_is_off_under_a_rule_that_it_was_not_proved_for(shortcut, piles):
    rules = CLASSIC.with_options(columns=1, draw=1)
    position = parse_position(f"Base: A\nFoundations: KC KD KH 10S\n{piles}", rules)
    for jokers in False, True:
        state = GameState.initial(position, MadeUp(**rules.to_dict(), jokers=jokers))
        assert bool(shortcut(state)) != jokers


def test_up_raises_all_that_can_go():
    text = "Base: A\nFoundations: KC KD KH 10S\nColumn: JS\nColumn:\nColumn:\nColumn:\nStock: QS KS"
    for line in "up", "auto":
        assert Session(parse_position(text, CLASSIC), CLASSIC).send(line)["played"] == ["JS-F"]
