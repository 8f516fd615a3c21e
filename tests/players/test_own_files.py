"""Players that are named as FILE.py:NAME or MODULE:NAME."""

import importlib
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from solver import deal, play
from solver.players.playing import find_player
from tests.players.own_files import COMPILED, MODEL, PICKLED_MODEL, UNPICKLES
from tests.samples import run

STOPS = "def stops(seen, moves, rules): return None\n"
COUNTS = """
from __future__ import annotations
import dataclasses, random
import tools.limits
from tools import limits

@dataclasses.dataclass
class Counts:
    made: int = 0

    def __call__(self, seen, moves, rules):
        from late import LAST
        assert random.choice and tools.limits is limits
        self.made += 1
        return moves[LAST] if self.made <= limits.MOVES else None
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def counting(folder, moves):
    files = {"mine.py": COUNTS, "late.py": "LAST = -1", "random.py": "raise SystemExit"}
    files |= {"tools/limits.py": "from .most import MOVES", "tools/most.py": f"MOVES = {moves}"}
    write({f"{folder}/{name}": text for name, text in files.items()})
    return find_player(f"{folder}/mine.py:Counts")


def test_two_players_each_import_the_modules_beside_them_and_no_library_is_displaced():
    path = sys.path.copy()
    players = counting("a", 2), counting("b", 3)
    assert [len(play(deal(1), player=one).moves) for one in players * 2] == [2, 3, 2, 3]
    assert sys.path == path
    assert not {"mine", "late", "tools"} & set(sys.modules)
    assert not list(Path().rglob("__pycache__"))


def test_a_player_reaches_a_worker_without_its_files():
    sent = pickle.dumps(counting("a", 2))
    shutil.rmtree("a")
    assert len(play(deal(1), player=pickle.loads(sent)).moves) == 2


def test_a_module_beside_the_player_comes_before_the_callers_own_of_that_name(monkeypatch):
    write({"elsewhere/late.py": "LAST = 'wrong'"})
    monkeypatch.syspath_prepend("elsewhere")
    callers = importlib.import_module("late")
    assert len(play(deal(1), player=counting("a", 2)).moves) == 2
    assert sys.modules.pop("late") is callers


def test_a_player_has_its_own_name_unless_a_library_has_it():
    text = "import random\ndef name(*_): raise ValueError(__name__, random.choice([7]))"
    write({"mine.py": text, "random.py": text})
    assert "('mine', 7)" in run("play --seed 1 --player mine.py:name").err
    assert "('random_player', 7)" in run("play --seed 1 --player random.py:name").err


def test_an_edit_after_the_start_does_not_reach_a_worker():
    sent = pickle.dumps(counting("a", 2))
    counting("a", 3)
    assert len(play(deal(1), player=pickle.loads(sent)).moves) == 2


def test_a_file_may_unpickle_a_class_from_a_module_beside_it():
    write({"a/mine.py": UNPICKLES, "a/model.py": MODEL})
    Path("a/model.pickle").write_bytes(PICKLED_MODEL)
    assert len(play(deal(1), player="a/mine.py:mine").moves) == 3


def test_a_function_in_numbas_cache_plays_twice_and_its_owner_can_still_import_it():
    write({"mine.py": COMPILED})
    game = "import solver; print(len(solver.play(solver.deal(1), player='mine.py:mine').moves))"
    own = "import mine; print(mine.enough(3), len(mine.enough.stats.cache_hits))"
    for code, printed in ((game, "3"), (game, "3"), (own, "True 1")):
        assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == printed


def test_the_hash_covers_what_a_file_imports_and_not_where_it_lies():
    first = counting("a", 2).hash()
    write({"b/unused.py": "raise SystemExit"})
    assert counting("b", 2).hash() == first != counting("c", 3).hash()


def test_a_module_may_be_in_the_current_folder_on_the_path_or_installed(monkeypatch):
    write({"here.py": STOPS, "lib/pack/__init__.py": "", "lib/pack/inner.py": STOPS})
    monkeypatch.syspath_prepend("lib")
    for name in ("here:stops", "pack.inner:stops", "solver.players.greedy:GreedyPlayer"):
        record = run(f"play --seed 1 --player {name} --json").json
        assert (record["player"], bool(record["moves"])) == (name, name.startswith("solver"))


def test_what_a_player_prints_stays_out_of_the_results(capfd):
    chatty = "import os\nprint('loaded')\ndef stops(*_): print('asked'); os.write(1, b'raw')"
    write({"Mine.py": chatty})
    done = run("play --seeds 1-2 --player Mine.py:stops --json")
    assert [json.loads(line)["player"] for line in done.out.splitlines()] == ["Mine.py:stops"] * 2
    assert done.err.split() == ["loaded", "asked", "asked"]
    assert capfd.readouterr() == ("", "rawraw")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("mine.py", STOPS, "FILE.py:NAME"),
        ("mine.py:", STOPS, "FILE.py:NAME"),
        ("other.py:stops", STOPS, "cannot read the player in other.py: No such file"),
        ("other:stops", STOPS, "there is no module other"),
        ("json.other:stops", STOPS, "No module named 'json.other'"),
        ("mine.py:stop", STOPS, "mine.py has no stop. Did you mean stops?"),
        ("mine.py:x", "x = 3", "mine.py:x is not a function or a class"),
        ("mine.py:x", "\ndef x(", "(mine.py, line 2)"),
        ("mine.py:x", "import absent", "No module named 'absent' (mine.py, line 1)"),
        ("mine.py:x", "raise SystemExit(0)", "loading mine.py called exit(0)"),
        ("mine.py:x", "def x(*_): [][0]", "seed 5, move 1: mine.py:x raised IndexError"),
    ],
)
def test_a_bad_player_gets_one_line(name, text, cause):
    write({"mine.py": text})
    refused = run(f"play --seed 5 --json --player {name}")
    assert (refused.status, refused.out, len(refused.err.splitlines())) == (2, "", 1)
    assert cause in refused.err
