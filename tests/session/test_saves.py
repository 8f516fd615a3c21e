import json
import os

import pytest

from solver import InputError, Rules, deal, read_position
from solver.session import saves
from solver.session.session import Session
from solver.session.starts import seeded_game
from tests.samples import DEALS
from tests.session.dealers import App

VERSION_1 = DEALS.parent / "saved-game-1.json"


@pytest.mark.parametrize("lines", [["kc", "r", "draw x34", "redeal"], []])
def test_a_saved_game_comes_back_with_its_history(tmp_path, lines):
    rules, file = Rules.preset("whizz", redeals=3), tmp_path / "my game.json"
    session = Session(deal(42), rules)
    deals = [session.send(line)["deal"] for line in ["#", *lines]]
    assert session.send(f'save "{file}"')["error"] is None
    resumed = Session.load(file)
    assert resumed.table.rules.name == "whizz redeals=3"
    assert resumed.table.truth == session.table.truth == read_position(file, rules)
    assert [resumed.send("undo")["deal"] for _ in lines] == deals[-2::-1]


def test_a_followed_game_is_saved_even_while_a_card_waits_for_its_name(tmp_path):
    rules = Rules.preset("classic")
    session = Session(App(deal(42, rules), rules).seen(), rules)
    for line in "draw", "?? 7d 7h", "draw":
        last = session.send(line)
    session.save(tmp_path / "game.json")
    resumed = Session.load(tmp_path / "game.json").reply()
    assert (resumed["deal"], resumed["unnamed"]) == (last["deal"], 3)


def test_a_game_saved_in_format_1_opens():
    reply = Session.load(VERSION_1).reply()
    assert (reply["seed"], reply["score"], reply["deal"]["redeals used"]) == (42, 2, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version '2', but this release reads version 1"),
        ({"format": "other"}, "not a saved game"),
        ({"history": ["draw", "5S-F"]}, "step 2: 5S-F: the spades need QS next"),
        ({"history": [""]}, "step 1: '' is not a move"),
        ({"history": None}, "'history' is missing or damaged"),
        ({"start": {}}, "no deal"),
        ({"seed": "x"}, "seed must be"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, change, cause):
    file = tmp_path / "game.json"
    file.write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        Session.load(file)


def test_only_a_saved_game_is_saved_over(tmp_path):
    session, notes = Session(deal(42)), tmp_path / "notes.txt"
    notes.write_text("mine")
    for target in notes, tmp_path:
        assert "is not a saved game" in session.send(f"save {target}")["error"]
    assert notes.read_text() == "mine"
    for _ in range(2):
        assert session.send(f"save {tmp_path / 'game.json'}")["error"] is None


def test_the_recent_games_are_one_a_deal_and_only_so_many(tmp_path, monkeypatch):
    monkeypatch.setattr(saves, "_folder", lambda: tmp_path / "games")
    monkeypatch.setattr(saves, "GAMES_KEPT", 2)
    with pytest.raises(InputError, match="none to resume"):
        saves.latest()
    for age, seed in enumerate([1, 2, 2, 3]):
        os.utime(saves.keep(seeded_game(seed, Rules.preset(), "solvitaire")), (age, age))
    assert sorted(path.name[:6] for path in (tmp_path / "games").iterdir()) == ["seed-2", "seed-3"]
    assert saves.load(saves.latest()).seed == 3
