"""Studies of a user's own player."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from solver import InputError, deal, load_study, play, study, study_report
from solver.workers import _dismiss_idle_workers
from tests.players.own_files import MADE_BY_0_3
from tests.samples import run
from tests.studies.processes import chunks, enter_shared_folder
from tests.studies.synthetic import contents

ROOT = Path(__file__).parents[2]
SMALL = {"max_nodes": 100, "engine": "search", "workers": 1}
STUDY = "study --max-nodes 100 --engine search --workers 1 --out runs"
BASELINE = "whizz player=mine.py:mine"
MINE = """
from kinds import KINDS

def mine(seen, moves, rules):
    return next((move for move in moves if move.kind in KINDS), None)
"""
# Slow enough that rows are stored long before the study ends.
SLOWLY = """
import time

def slowly(*given):
    time.sleep(0.004)
    return mine(*given)
"""


@pytest.fixture(autouse=True)
def beside_a_players_file(tmp_path_factory, monkeypatch):
    enter_shared_folder(tmp_path_factory, monkeypatch)
    Path("mine.py").write_text(MINE)
    Path("kinds.py").write_text("KINDS = 'foundation', 'draw'")


def making(*kinds):
    return lambda seen, moves, rules: next((move for move in moves if move.kind in kinds), None)


def scores(rows, name):
    return rows.score[rows.player == name].tolist()


def test_files_and_closures_play_as_they_do_alone_and_are_paired():
    players = {
        "mine.py:mine": "mine.py:mine",
        "lambda": making("draw"),
        "lambda-2": making("foundation", "draw", "redeal"),
        "greedy": "greedy",
    }
    rows = study("1-4", player=players.values(), **SMALL)
    for name, player in players.items():
        assert scores(rows, name) == [play(deal(seed), player=player).score for seed in range(1, 5)]
    assert rows.player_hash.nunique() == 3
    assert [pair["deals"] for pair in study_report(rows)["pairs"]] == [4] * 10


def test_a_study_resumes_with_the_same_code_and_with_no_other():
    assert run(f"{STUDY} --seeds 1-2 --player mine.py:mine").status == 0
    assert "2 seeds done" in run(f"{STUDY} --seeds 1-3 --player mine.py:mine").err
    Path("kinds.py").write_text("KINDS = 'draw',")
    before = contents(Path("runs"))
    refused = run(f"{STUDY} --seeds 1-4 --player mine.py:mine")
    assert (refused.status, refused.out, len(refused.err.splitlines())) == (2, "", 1)
    assert "mine.py:mine has changed" in refused.err
    assert contents(Path("runs")) == before


def test_a_closure_over_other_values_does_not_resume_and_merged_folders_keep_both():
    for seeds in ("1", "1-2"):
        study(seeds, player=making("draw"), out="a", **SMALL)
    with pytest.raises(InputError, match="lambda has changed"):
        study("1-3", player=making("foundation"), out="a", **SMALL)
    study("1-3", player=making("foundation"), out="b", **SMALL)
    played = [entry for entry in study_report("a", "b")["settings"] if "player" in entry]
    assert [(entry["name"], entry["deals"]) for entry in played] == [
        (f"whizz player=lambda hash={entry['player_hash']}", deals)
        for entry, deals in zip(played, (2, 3), strict=True)
    ]


def test_a_change_of_source_is_refused_even_if_no_game_shows_it():
    study("1-2", player="mine.py:mine", out="runs", **SMALL)
    Path("mine.py").write_text(MINE + "RARELY = 1")
    with pytest.raises(InputError, match=r"has changed .*its source"):
        study("1-3", player="mine.py:mine", out="runs", **SMALL)


def test_one_player_is_pooled_from_folders_whatever_their_seeds_and_rules():
    study("1-2", player=making("draw"), out="a", **SMALL)
    study("3-5", ["classic", "whizz"], player=making("draw"), out="b", **SMALL)
    deals = {entry["name"]: entry["deals"] for entry in study_report("a", "b")["settings"]}
    assert (deals["whizz player=lambda"], deals["classic player=lambda"]) == (5, 3)


def test_a_player_that_knows_only_the_studys_rules_is_still_told_from_another():
    def only_classic(kind):
        return lambda seen, moves, rules: {3: making(kind)}[rules.draw](seen, moves, rules)

    rows = [study(1, "classic", player=only_classic(k), **SMALL) for k in ("draw", "foundation")]
    assert pd.concat(rows).player_hash.nunique() == 2


def test_a_player_that_does_not_repeat_is_told_so_at_the_start_and_cannot_resume():
    dice = "import random\ndice = random.Random()\n"
    Path("mine.py").write_text(dice + "def mine(_, moves, __): return dice.choice([None, *moves])")
    first, second = (run(f"{STUDY} --seeds 1-{n} --player mine.py:mine") for n in (20, 21))
    assert (first.status, second.status) == (0, 2)
    assert "does not repeat" in first.err
    assert "does not repeat" in second.err


def test_a_baseline_may_be_a_stored_player():
    for seeds in (1, 2):
        done = run(f"{STUDY} --seeds {seeds} --player mine.py:mine --json --baseline", BASELINE)
        assert done.json["baseline"] == BASELINE


@pytest.mark.parametrize(
    ("player", "rules"), [("mine.py:mine", "whizz"), ("mine.py:looper", "classic")]
)
def test_a_study_of_0_3_0_resumes_by_the_replay_alone(player, rules):
    shutil.copytree(MADE_BY_0_3, ".", dirs_exist_ok=True)
    before = load_study("study")
    Path("mine.py").write_text(Path("mine.py").read_text() + "# edited")
    rows = study("1-5", rules, player=player, player_seed=3, out="study", **SMALL)
    assert set(rows.setting) == set(before.setting)
    assert set(rows.player_hash.dropna()) == set(before.player_hash.dropna())
    assert len(scores(rows, player)) == 5


def test_a_study_of_0_3_0_refuses_a_player_that_now_plays_otherwise():
    shutil.copytree(MADE_BY_0_3, ".", dirs_exist_ok=True)
    Path("kinds.json").write_text('["foundation", "draw"]')
    with pytest.raises(InputError, match=r"has changed .* seed 1 "):
        study("1-5", player="mine.py:mine", out="study", **SMALL)


def test_opening_or_extending_a_study_runs_no_code_that_it_names():
    run(f"{STUDY} --seeds 1-2 --player mine.py:mine")
    Path("mine.py").write_text(f"open({str(Path('ran').absolute())!r}, 'w')")
    assert run("report runs").status == run(f"{STUDY} --seeds 1-3 --player greedy").status == 0
    assert len(scores(load_study("runs"), "mine.py:mine")) == 2
    assert not Path("ran").exists()


def test_a_fault_names_its_seed_and_the_games_before_it_are_kept():
    columns = deal(30).columns

    def fussy(seen, moves, rules):
        return "redeal" if seen.columns == columns else None

    with pytest.raises(InputError, match=r"^seed 30, move 1: fussy chose redeal, which is illegal"):
        study("1-99", player=fussy, out="runs", **SMALL)
    assert len(scores(load_study("runs"), "fussy")) == 29


def test_a_player_that_failed_its_first_game_may_be_mended():
    Path("kinds.py").write_text("KINDS = None")
    assert "seed 1, move 1" in run(f"{STUDY} --seeds 1-2 --player mine.py:mine").err
    Path("kinds.py").write_text("KINDS = ()")
    report = run(f"{STUDY} --seeds 1-2 --player mine.py:mine --json").json
    assert (report["finished"], len(report["settings"])) == (True, 2)


def test_what_a_player_prints_in_a_worker_stays_out_of_the_results(capfd):
    Path("mine.py").write_text("print('loaded')\ndef mine(*_): print('asked')")
    _dismiss_idle_workers()
    assert run(f"{STUDY} --seeds 1-2 --player mine.py:mine --json").json["finished"]
    printed, said = capfd.readouterr()
    assert (printed, said.split()) == ("", ["loaded", *["asked"] * (2 * 8 + 2)])


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("uv"), reason="signals and uv")
def test_from_a_wheel_a_player_is_stopped_resumed_and_reported_beside_the_expert():
    outside = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    options = {"env": outside, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

    def finish(*command):
        done = subprocess.run(command, timeout=900, **options)
        assert done.returncode == 0, done.stderr
        return done

    finish("uv", "build", "--wheel", "--out-dir", "dist", ROOT)
    finish("uv", "venv", "--python", sys.executable, "env")
    finish("uv", "pip", "install", "--python", "env", *Path("dist").glob("*.whl"))
    home = finish("env/bin/python", "-c", "import solver; print(solver.__file__)").stdout
    assert Path(home).is_relative_to(Path.cwd())
    Path("mine.py").write_text(MINE + SLOWLY)
    command = ["env/bin/canfield-solve", "study", "--seeds", "1-100", "--workers", "2", "--json"]
    command += ["--player", "mine.py:slowly,expert", "--effort", "200", "--out", "runs"]
    command += ["--engine", "search", "--max-nodes", "10k", "--memory", "50MB"]
    with subprocess.Popen(command, **options) as first:
        try:
            while not chunks(Path("runs")) and first.poll() is None:
                time.sleep(0.01)
            first.send_signal(signal.SIGINT)
            assert "The same command resumes" in first.communicate(timeout=120)[1]
        finally:
            first.kill()
    assert first.returncode == 130
    assert "Resuming: " in finish(*command).stderr
    report = json.loads(finish(command[0], "report", "runs", "--json").stdout)
    names = ["whizz player=mine.py:slowly", "whizz player=expert effort=200", "whizz"]
    assert [(one["name"], one["deals"]) for one in report["settings"]] == [(n, 100) for n in names]
    assert [report["pairs"][0][side] for side in ("a", "b", "deals")] == [*names[:2], 100]
    alone = [play(deal(seed), player="mine.py:mine").score for seed in range(1, 101)]
    assert scores(load_study("runs"), "mine.py:slowly") == alone
