"""A user's player on workers: this machine's own, and those of a local dask cluster."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from solver import InputError, Rules, deal, load_study, play, solving, study
from solver.players import guard
from solver.players.playing import find_player
from solver.workers import _dismiss_idle_workers
from tests.players.own_files import COMPILED, MODEL, PICKLED_MODEL, UNPICKLES
from tests.samples import run
from tests.studies.processes import enter_shared_folder
from tests.studies.synthetic import contents
from tests.test_manual import BLOCK, page

SMALL = {"max_nodes": 100, "engine": "search"}
BY_KIND = """
def mine(seen, moves, rules):
    return next((move for move in moves if move.kind in kinds()), None)
"""


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    solving.prepare()  # or each of its workers would compile it
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with LocalCluster(n_workers=2, threads_per_worker=2, **local) as started:
        yield started


@pytest.fixture(params=["here", pytest.param("dask", marks=pytest.mark.slow)])
def where(request, tmp_path_factory, monkeypatch):
    """The keywords that send a study there."""
    found = {"workers": 1}
    if request.param == "dask":
        found = {"scheduler": request.getfixturevalue("cluster").scheduler_address}
    enter_shared_folder(tmp_path_factory, monkeypatch)
    return found


def flags(where):
    options = (f"--{name.replace('_', '-')}={value}" for name, value in (SMALL | where).items())
    return ["study", *options, "--out", "runs"]


def games(rows):
    played = rows[rows.task == "play"]
    return list(zip(played.score, played.nodes, strict=True))


def alone(player, seeds, rules="whizz", **options):
    rules = Rules.preset(rules)
    played = (play(deal(seed, rules), rules, player=player, **options) for seed in seeds)
    return [(game.score, game.nodes) for game in played]


def from_json(kinds, request):
    Path("kinds.json").write_text(json.dumps(kinds))
    read = "json.loads(pathlib.Path(__file__).with_name('kinds.json').read_text())"
    Path("mine.py").write_text(f"import json, pathlib\nkinds = lambda: {read}\n{BY_KIND}")
    return "mine.py:mine"


def from_a_helper_on_the_path(kinds, request):
    Path("lib").mkdir(exist_ok=True)
    Path("lib/helper.py").write_text(f"kinds = lambda: {kinds}")
    Path("mine.py").write_text(f"from helper import kinds\n{BY_KIND}")
    # As if each study were a new command, with PYTHONPATH=lib.
    lib = str(Path("lib").absolute())
    request.getfixturevalue("monkeypatch").syspath_prepend(lib)
    request.addfinalizer(lambda: sys.modules.pop("helper", None))
    _dismiss_idle_workers()
    if "scheduler" in request.getfixturevalue("where"):
        with request.getfixturevalue("cluster").get_client() as client:
            client.restart()
            client.run(lambda: sys.path.append(lib))
    return "mine.py:mine"


def from_a_series(kinds, request):
    import pandas as pd

    liked = pd.Series([1, 1], index=kinds)
    return lambda seen, moves, rules: next((m for m in moves if m.kind in liked), None)


@pytest.mark.parametrize("make", [from_json, from_a_helper_on_the_path, from_a_series])
def test_a_player_whose_data_has_changed_is_refused_and_never_pooled(where, make, request):
    study("1-6", player=make(["foundation", "draw"], request), out="runs", **SMALL, **where)
    before, other = contents(Path("runs")), make(["redeal", "draw"], request)
    with pytest.raises(InputError, match=r"has changed .* seed 1 .* new --out"):
        study("1-9", player=other, out="runs", **SMALL, **where)
    assert contents(Path("runs")) == before
    study("1-9", player=other, out="new", **SMALL, **where)
    assert load_study("runs", "new").player_hash.nunique() == 2


FROM_A_SET = """
import json, sys, solver

RANKS = {kind: len(kind) for kind in {"foundation", "draw", "redeal"}}

def mine(seen, moves, rules):
    liked = [move for move in moves if move.kind in RANKS]
    return max(liked, key=lambda move: RANKS[move.kind], default=None)

if __name__ == "__main__":
    print(len(solver.study("1-2", player=mine, out="runs", **json.loads(sys.argv[1]))))
"""


def test_an_unchanged_player_with_a_dict_built_from_a_set_resumes_in_a_new_process(where):
    Path("script.py").write_text(FROM_A_SET)
    study(1, player=runpy.run_path("script.py")["mine"], out="runs", **SMALL, **where)
    command = [sys.executable, "script.py", json.dumps(SMALL | where)]
    assert int(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "1"})) == 4


def test_a_function_in_numbas_cache_is_studied_twice(where):
    Path("mine.py").write_text(COMPILED)
    for seeds in ("1", "1-2"):
        rows = study(seeds, player="mine.py:mine", out="runs", **SMALL, **where)
    assert [nodes for _, nodes in games(rows)] == [4, 4]
    assert [*Path(os.environ.get("NUMBA_CACHE_DIR", "__pycache__")).rglob("mine.enough*.nbi")]


def test_a_file_that_unpickles_a_class_from_beside_it_is_studied(where):
    Path("mine.py").write_text(UNPICKLES)
    Path("model.py").write_text(MODEL)
    Path("model.pickle").write_bytes(PICKLED_MODEL)
    assert games(study(1, player="mine.py:mine", **SMALL, **where)) == [(1, 4)]


RANDOM = """
import random, numpy

STOPS = random.randrange(50, 150)

def mine(seen, moves, rules):
    return random.choice(moves) if numpy.random.randint(STOPS) else None
"""


def test_a_random_player_makes_the_same_rows_on_any_workers_and_others_by_its_seed(where):
    Path("mine.py").write_text(RANDOM)
    two = where if "scheduler" in where else {"workers": 2, "memory": 50e6}
    on_two = study("1-30", player="mine.py:mine", **SMALL, **two)
    # In two steps, so that the stored games are replayed too.
    for seeds in ("1-10", "1-30"):
        rows = study(seeds, player="mine.py:mine", out="runs", **SMALL, **where)
    assert games(on_two) == games(rows) == alone("mine.py:mine", range(1, 31))
    seeded = study("1-30", player="mine.py:mine", player_seed=1, out="runs", **SMALL, **where)
    seeded = seeded[seeded.setting == "whizz player=mine.py:mine player-seed=1"]
    assert games(seeded) == alone("mine.py:mine", range(1, 31), player_seed=1) != games(rows)


# The file shortens the ticks of each process that loads it, so that 60 of them pass in a moment.
WAITS = """
import queue, time
from solver.players import guard

guard._TICK_SECONDS = 0.002

def mine(seen, moves, rules):
    {wait}
"""


@pytest.mark.parametrize("wait", ["time.sleep(10**6)", "queue.Queue().get()"])
def test_a_player_that_waits_for_ever_is_stopped(where, wait, request, monkeypatch):
    monkeypatch.setattr(guard, "_TICK_SECONDS", guard._TICK_SECONDS)
    Path("mine.py").write_text(WAITS.format(wait=wait))
    done = run("", *flags(where), "--seeds=1", "--player=mine.py:mine")
    if "scheduler" in where:
        with request.getfixturevalue("cluster").get_client() as client:
            client.run(exec, "from solver.players import guard; guard._TICK_SECONDS = 1.0", {})
    assert done.status == 2
    assert "move 1: mine.py:mine gave no move in 60 seconds" in done.err.splitlines()[-1]


def test_the_manuals_player_is_stuck_under_unlimited_redeals_and_the_study_goes_on(where):
    for _, title, body in BLOCK.findall(page("laboratory.md")):
        if title:
            Path(title).write_text(body, encoding="utf-8")
    done = run("", *flags(where), "--seeds=1-6", "--redeals=2,unlimited", "--player=mine.py:eager")
    rows = load_study("runs").query("task == 'play'").set_index(["seed", "redeals"])
    assert (done.status, len(rows), rows.verdict[1, "unlimited"]) == (0, 12, "stuck")
    assert rows.nodes[1, "unlimited"] < 2000


def test_workers_play_a_file_that_they_cannot_see(where):
    Path("kinds.py").write_text("kinds = lambda: ('foundation', 'draw')")
    Path("mine.py").write_text(f"from kinds import kinds\n{BY_KIND}")
    expected, player = alone("mine.py:mine", range(1, 5)), find_player("mine.py:mine")
    for name in ("mine.py", "kinds.py"):
        Path(name).unlink()
    assert games(study("1-4", player=player, **SMALL, **where)) == expected
