import json
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from solver import InputError, Rules, deal, read_position
from solver.formats.text import MAX_FILE_SIZE
from solver.game.moves import DRAW, REDEAL
from solver.session import saves
from solver.session.session import Session
from solver.session.starts import seeded_game
from tests.positions import random_position, random_rules
from tests.samples import DEALS
from tests.session.dealers import App

VERSION_1 = DEALS.parent / "saved-game-1.json"
OPENED = [
    pytest.param(file.parent / opened["file"], opened, id=f"{file.parent.name}/{opened['file']}")
    for file in sorted(DEALS.parent.glob("saved-games-*/opened.jsonl"))
    for opened in map(json.loads, file.read_text().splitlines())
]


@pytest.mark.parametrize("lines", [["kc", "r", "draw x34", "redeal"], []])
def test_a_saved_game_comes_back_with_its_history(tmp_path, lines):
    rules, file = Rules.preset("whizz", redeals=3), tmp_path / "my game.json"
    session = Session(deal(42), rules)
    deals = [session.send(line)["deal"] for line in ["#", *lines]]
    assert session.send(f'save "{file}"')["error"] is None
    resumed = Session.load(file)
    assert resumed.state.rules.name == "whizz redeals=3"
    assert resumed.state.truth == session.state.truth == read_position(file, rules)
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


@pytest.mark.parametrize("name", ["saved-game-1-joined.json", "saved-game-2.json"])
def test_a_stored_move_and_the_card_that_it_turned_stay_one_step(name, tmp_path):
    stored = DEALS.parent / name
    session = Session.load(stored)
    assert [len(step.parts) for step in session.history.steps] == [1, 2, 1, 1, 2]
    session.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == stored.with_stem("saved-game-2").read_text()


def test_an_earlier_moment_in_format_1_is_the_games_own_file(tmp_path):
    stored = VERSION_1.with_stem("saved-game-1-joined")
    (file := tmp_path / "a.json").write_bytes(stored.read_bytes())
    session = Session.load(stored)
    session.send("draw")
    assert (session.save(file), len(lines_in(file))) == (None, 6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "format version '3', but this release reads up to version 2"),
        ({"joined": 7}, "'history' is missing or damaged"),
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_game_opens_after_an_editor_has_saved_it(tmp_path, encoding):
    text = "// my best game\n" + VERSION_1.read_text()
    (file := tmp_path / "a.json").write_text(text, encoding, newline="\r\n")
    assert Session.load(file).reply() == Session.load(VERSION_1).reply()


def lines_in(file):
    return json.loads(file.read_text())["history"]


def played(seed, *lines):
    session = Session(deal(seed))
    assert [session.send(line)["error"] for line in lines] == [None] * len(lines)
    return session


@pytest.mark.parametrize(
    "text",
    [
        'alias cg="canfield-solve game"',
        '["canfield-solve game"]',
        '{"command": "canfield-solve game"}',
        '{"settings": {"format": "canfield-solve game"}}',
        VERSION_1.read_text()[:500],
        VERSION_1.read_text() + "my notes",
        '"canfield-solve game" ' * 60_000,
    ],
    ids=lambda text: text[-20:],
)
def test_a_file_that_only_names_the_game_is_not_saved_over(tmp_path, text):
    (file := tmp_path / "mine").write_text(text)
    with pytest.raises(InputError, match="is not a saved game"):
        played(42).save(file)
    assert "is not a saved game" in played(42).send(f"save {file}")["error"]
    assert (file.read_text(), list(tmp_path.iterdir())) == (text, [file])


def test_a_folder_is_not_saved_over(tmp_path):
    assert "is not a saved game" in played(42).send(f"save {tmp_path}")["error"]


def test_a_game_saves_over_its_own_file_even_after_an_undo(tmp_path):
    file, session = tmp_path / "a.json", played(42, "kc", "r")
    assert session.save(file) is None
    for resumed in False, True:
        game = Session.load(file) if resumed else session
        game.send("undo")
        assert game.save(file) is None
    assert played(42, "kc", "draw").save(file) is None
    assert list(tmp_path.glob("*.json")) == [file]


def test_another_game_is_moved_aside_not_saved_over(tmp_path):
    file = tmp_path / "a.json"
    played(42, "kc", "r").save(file)
    assert played(42, "kc").save(file) == tmp_path / "a.1.json"
    assert played(7, "draw").send(f"save {file}")["set_aside"] == str(tmp_path / "a.2.json")
    found = [lines_in(tmp_path / name) for name in ("a.1.json", "a.2.json", "a.json")]
    assert found == [["KC-F", "5S-3"], ["KC-F"], ["draw"]]


def test_a_file_that_changed_since_it_was_loaded_is_moved_aside(tmp_path):
    played(42, "kc").save(file := tmp_path / "a.json")
    one, other = Session.load(file), Session.load(file)
    one.send("r")
    other.send("draw")
    assert (one.save(file), lines_in(other.save(file))) == (None, ["KC-F", "5S-3"])


def test_games_saved_to_one_file_at_the_same_moment_all_survive(tmp_path):
    games = [played(seed, "draw") for seed in range(8)]
    with ThreadPoolExecutor(len(games)) as pool:
        list(pool.map(lambda game: game.save(tmp_path / "a.json"), games))
    found = {Session.load(file).state.truth for file in tmp_path.glob("*.json")}
    assert found == {game.state.truth for game in games}


def test_a_save_gives_up_on_a_folder_that_stays_locked(tmp_path, monkeypatch):
    monkeypatch.setattr(saves, "_LOCK_SECONDS", 0)
    with FileLock(tmp_path / saves.LOCK), pytest.raises(InputError, match="locked its folder"):
        played(42).save(tmp_path / "a.json")


def test_a_game_under_any_rules_loads_as_it_was_saved(tmp_path):
    rng = random.Random(3)
    for number in range(60):
        rules = random_rules(rng)
        app = App(random_position(rng, rules, 24), rules)
        session = Session(app.seen() if number % 2 else app.game.position(), rules)
        for _ in range(12):
            if session.state.legal:
                app.game.play(move := rng.choice(session.state.legal))
                session.send(str(move))
            if session.state.unnamed:
                session.send(f"saw {app.shown(session.state)}")
        session.save(file := tmp_path / f"{number}.json")
        assert Session.load(file).send("cards") == session.send("cards")


@pytest.mark.parametrize(
    ("draw", "times", "size"),
    [
        (34, 90, 10_000),
        pytest.param(34, 8600, MAX_FILE_SIZE, marks=pytest.mark.slow, id="real shuffles"),
        pytest.param(1, 6229, MAX_FILE_SIZE, marks=pytest.mark.slow, id="218,000 moves"),
    ],
)
def test_a_game_larger_than_any_deal_file_loads(tmp_path, monkeypatch, draw, times, size):
    for module in "solver.formats.text", "solver.session.saves":
        monkeypatch.setattr(f"{module}.MAX_FILE_SIZE", size)
    rules = Rules.preset("classic", redeals="unlimited", redeal_order="shuffled", draw=draw)
    session, file = Session(deal(42, rules), rules), tmp_path / "long.json"
    order = deal(42, rules).stock[::-1]
    for _ in range(times):
        session.history.play([DRAW] * (34 // rules.draw) + [REDEAL._replace(order=order)])
    session.save(file)
    assert file.stat().st_size > size
    assert Session.load(file).reply() == session.reply()
    assert saves.is_saved(file)


def test_a_game_too_large_to_load_is_not_saved(tmp_path, monkeypatch):
    file, session = tmp_path / "a.json", played(42, "kc")
    session.save(file)
    monkeypatch.setattr(saves, "MAX_SIZE", file.stat().st_size)
    session.send("draw x9")
    assert "at most 20 MB" in session.send(f"save {file}")["error"]
    assert Session.load(file).reply()["score"] == 2


@pytest.mark.parametrize(("file", "opened"), OPENED)
def test_a_game_that_any_release_saved_opens_whole(file, opened, tmp_path):
    session = Session.load(file)
    assert session.reply().items() >= opened["reply"].items()
    assert session.send("cards")["history"] == opened["history"]
    session.save(tmp_path / "again.json")
    stored = json.loads(file.read_text())
    steps = len(stored["history"]) - len(stored.pop("joined", []))
    again = json.loads((tmp_path / "again.json").read_text())
    assert again == stored | {"version": 2, "history": again["history"]}
    assert (len(again["history"]), "; ".join(again["history"])) == (
        steps,
        "; ".join(opened["history"]),
    )
    undone = [session.send("undo")["error"] for _ in range(steps)]
    assert not any(undone)
    assert session.state is session.history.start


def test_only_so_many_games_are_kept_and_no_other_file_is_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(saves, "folder", lambda: tmp_path)
    monkeypatch.setattr(saves, "GAMES_KEPT", 2)
    (tmp_path / "seed-list.json").write_text("[]")
    with pytest.raises(InputError, match="none to resume"):
        saves.latest()
    for age, seed in enumerate([1, 2, 2, 3]):
        os.utime(saves.keep(seeded_game(seed, Rules.preset(), "solvitaire")), (age, age))
    assert sorted(path.name[:6] for path in tmp_path.glob("*.json")) == [
        "seed-2",
        "seed-3",
        "seed-l",
    ]
    assert saves.load(saves.latest()).seed == 3
