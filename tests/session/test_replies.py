"""What an app reads: the status, error codes, the piles of each move, and the deal for a number."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from solver import Rules, Session, deal, read_moves, read_position
from solver.formats.records import as_json
from solver.game.referee import Game
from tests import naive
from tests.positions import random_position, random_rules
from tests.samples import DEALS
from tests.session.dealers import App

CLASSIC = Rules.preset("classic")


def test_a_game_is_over_though_idle_builds_remain():
    session = Session(deal(11, CLASSIC), CLASSIC)
    assert session.reply()["status"] == "playing"
    moves = read_moves(DEALS.parent / "dead-game-moves.txt")
    reply = session.send(" ".join(map(str, moves)))
    assert (reply["status"], reply["score"], session.send("hint")["hint"]) == ("over", 9, None)
    later = [session.send("") for _ in range(12)]
    assert {reply["status"] for reply in later} == {"over"}
    assert any("-" in move for reply in later for move in reply["legal"])


@pytest.mark.parametrize("games", [150, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_game_that_is_over_has_had_its_best_score_however_the_hidden_cards_lie(games):
    rng, over = random.Random(6), 0
    for _ in range(games):
        rules = random_rules(rng, columns=rng.choice([1, 2]), from_foundations=rng.random() < 0.2)
        position = random_position(rng, rules, 16)
        status = Session(position, rules).reply()["status"]
        hidden = list(position.reserve[:-1])
        rng.shuffle(hidden)
        other = replace(position, reserve=(*hidden, *position.reserve[-1:]), shuffle_seed=7)
        assert Session(App(other, rules).seen(), rules).reply()["status"] == status
        if status == "over":
            for game, _, best in naive.with_best_scores([(position, rules), (other, rules)], 500):
                assert best == game.score
                over += 1
    assert over > games / 30


def test_with_every_card_known_a_game_is_over_just_when_no_card_can_go_up():
    rng = random.Random(7)
    options = {"columns": 2, "redeal_order": "kept", "open_reserve": True, "redeals": "unlimited"}
    rule_sets = [random_rules(rng, **options) for _ in range(60)]
    games = [(replace(random_position(rng, r, 10), redeals_used=1), r) for r in rule_sets]
    for position, rules, best in naive.with_best_scores(games, 200):
        assert (Session(position, rules).reply()["status"] == "playing") == (best > position.score)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("draw", None),
        ("hnit", "bad_line"),
        ("new easy -1", "bad_line"),
        ("autoplay perhaps", "bad_line"),
        ("review it", "bad_line"),
        ("3s", "illegal_move"),
        ("3S-F", "illegal_move"),
        ("w", "illegal_move"),
        ("redo", "nothing_to_do"),
        ("peek", "hidden_cards"),
        ("review peek", "hidden_cards"),
        ("load absent.json", "file"),
    ],
)
def test_each_refusal_has_its_code(line, code):
    reply = Session(App(deal(42), Rules.preset()).seen()).send(line)
    assert (reply["error_code"], reply["error"] is None) == (code, code is None)


def test_the_manual_lists_each_code_and_no_other():
    root = Path(__file__).parents[2]
    source = "".join(file.read_text("utf-8") for file in root.glob("solver/session/*.py"))
    codes = {*re.findall(r'RefusalError\(\s*"(\w+)"', source), "bad_line", "file"}
    row = re.search(r"\| `error_code` \|(.*)", (root / "docs/apps.md").read_text("utf-8"))[1]
    assert set(re.findall(r"`(\w+)`", row)) == codes


def test_a_move_waits_for_the_card_to_be_named():
    session = Session(App(deal(42), Rules.preset()).seen())
    codes = [session.send(line)["error_code"] for line in ("draw", "draw", "kc")]
    assert codes == [None, "unnamed_card", "clash"]


def sizes(game):
    piles = {name: len(getattr(game, name)) for name in ("reserve", "stock", "waste")}
    piles |= {f"column {number}": len(cards) for number, cards in enumerate(game.columns, 1)}
    return piles | {"foundation": sum(game.foundations)}


def test_each_move_played_or_undone_names_its_piles():
    rng, kinds = random.Random(8), set()
    for _ in range(25):
        rules = random_rules(rng, columns=3, from_foundations=True)
        session = Session(random_position(rng, rules, 20), rules)
        game, entries = Game(session.state.truth, rules), []
        while session.state.legal and len(entries) < 12:
            expected = sizes(game)
            game.play(move := rng.choice(session.state.legal))
            (entry,) = session.send(str(move))["moved"]
            expected[entry["source"]] -= entry["count"]
            expected[entry["target"]] += entry["count"]
            assert (entry["move"], sizes(game)) == (as_json(move), expected)
            entries.append(entry)
            kinds.add(entry["source"].split()[0])
        assert session.send("restart").get("undone", []) == entries[::-1]
    assert kinds == {"reserve", "stock", "waste", "column", "foundation"}


def test_a_number_always_gives_the_same_deal_and_its_neighbour_another():
    lines = ["new easy 20261229", "new easy 20261230", "New Easy  20261229"]
    first, other, again = (Session(deal(1), timeout=600).send(line) for line in lines)
    assert first == again
    assert (first["difficulty"], other["difficulty"]) == ("easy", "easy")
    assert first["deal"] != other["deal"]


def test_a_hint_brings_a_card_back_where_only_that_wins():
    rules = Rules.preset("aisleriot", open_reserve=True)
    session = Session(read_position(DEALS / "hint-never-brings-back.txt", rules), rules)
    reply = session.send("hint")
    assert (reply["hint"], reply["chance"], reply["uses_hidden_cards"]) == ("8H-1", 1, False)
    assert "Bringing 8H back" in reply["reason"]
    session.autoplay = True
    for _ in range(100):
        reply = session.send("y")
    assert reply["status"] == "won"


def test_a_review_is_the_same_for_a_dealt_a_followed_and_a_saved_game(tmp_path):
    app = App(deal(42), Rules.preset())
    dealt, followed = (Session(start, max_nodes=20_000) for start in (deal(42), app.seen()))
    dealt.send("KC-F 5S-3 draw")
    for line in "kc", f"r {deal(42).reserve[-2]}", f"d {deal(42).stock[-2]}":
        followed.send(line)
    followed.save(tmp_path / "a.json")
    saved = Session.load(tmp_path / "a.json", max_nodes=20_000)
    replies = [session.send("review") for session in (dealt, followed, saved)]
    first, *others = [reply["fair_review"] | {"seconds": 0} for reply in replies]
    assert others == [first, first]
    assert not any("review" in reply for reply in replies)
