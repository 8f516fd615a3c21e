"""The command that a report gives makes the same study again."""

import html
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pytest

import solver
from solver import Rules, load_study, read_rules, study, study_report
from solver.hidden.network_files import network_for, write_network
from solver.studies import store
from tests.samples import run
from tests.studies.processes import INSTALLED, enter_shared_folder
from tests.studies.synthetic import FORMAT_1, FORMAT_2, FORMAT_3
from tests.studies.test_names import AWKWARD

SMALL = {"max_nodes": 300, "engine": "search", "workers": 1}
STUDY = "study --rules classic --engine search --workers 1"
MINE = "def mine(seen, moves, rules): return next((m for m in moves if m.kind != 'column'), None)"


@pytest.fixture(autouse=True)
def here(tmp_path_factory, monkeypatch):
    return enter_shared_folder(tmp_path_factory, monkeypatch)


def outcomes(rows):
    columns = ["seed", "setting", "dealer", "verdict", "score", "confirmed", "player_hash"]
    return sorted(map(str, rows[columns].to_numpy().tolist()))


def made_by(command):
    for line in command.split(" &&\n"):
        assert (
            run(line.strip().removeprefix("canfield-solve"), "--out=again", "--workers=1").status
            == 0
        )
    return load_study("again")


def forget_the_methods(folder):
    """As releases up to 0.4.0 wrote it."""
    manifest = store.Manifest.read(Path(folder))
    replace(manifest, methods={}).write(Path(folder))


def test_the_text_the_page_the_json_and_the_folder_give_the_command_and_the_versions():
    line = (
        "--seeds 1-3,9 --rules classic --redeals 2,0 --player greedy --max-nodes 2k --memory 50MB"
    )
    report = run(f"study {line} --workers 1 --out runs --json").json
    assert (report["command"], report["version"]) == (
        f"canfield-solve study {line}",
        solver.__version__,
    )
    text = run("report runs --html page.html").out
    for shown in (text, html.unescape(Path("page.html").read_text(encoding="utf-8"))):
        assert report["command"] in shown
        assert f"again, with canfield-solve {solver.__version__}:" in shown
    kept = json.loads(Path("runs/study.json").read_text())
    assert (kept["command"], kept["version"]) == (report["command"], solver.__version__)
    assert [kept["runs"][0][f"{name}_version"] for name in ("python", "numpy", "numba")] == [
        platform.python_version(),
        *map(metadata.version, ("numpy", "numba")),
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"rules": ["strict", Rules.preset(draw=3), Rules.preset(redeals=0, open_stock=False)]},
        {
            "rules": [Rules.preset(draw=d, columns=c) for c in (5, 4) for d in (1, 2)],
            "infer": False,
        },
        {"dealer": "pysol", "seeds": "ms31999-ms32001,7", "best_score": True, "memory": 2**26},
        {"rules": "classic", "player": "greedy", "ceiling": False},
        {
            "rules": "casino",
            "player": "expert",
            "effort": [9, 20],
            "goal": "score",
            "player_seed": 2,
        },
        {"rules": Rules.preset("classic", redeals=0), "seeds": None, "precision": 10},
    ],
)
def test_a_study_from_python_is_made_again_by_one_command(options):
    rows = study(**{"seeds": [5, 1, 2]} | SMALL | options)
    command = study_report(rows)["command"]
    assert "&&" not in command
    again = made_by(command)
    assert again.drop(columns="seconds").equals(rows.drop(columns="seconds"))
    assert study_report(rows[1:])["command"] is None


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(
    ("runs", "commands"),
    [
        (["--seeds 1-9 --max-nodes 40", "--seeds 1-20 --max-nodes 90"], 1),
        (["--seeds 1-9 --max-nodes 90", "--seeds 1-9 --max-nodes 40 --player greedy"], 1),
        (["--seeds 1-9 --max-nodes 900", "--seeds 1-20 --max-nodes 40"], 2),
        (["--seeds 1-20 --max-nodes 40", "--seeds 11-30 --max-nodes 900"], 2),
        (["--seeds 1-9 --max-nodes 60", "--seeds 1-5 --max-nodes 60 --best-score"], 2),
        (["--seeds 1-20 --max-nodes 60 --redeals 2,3 --no-infer"], 1),
    ],
)
def test_a_study_that_grew_is_made_again(runs, commands, is_old):
    for line in runs:
        run(f"{STUDY} {line} --out runs")
    if is_old:
        forget_the_methods("runs")
    command = study_report("runs")["command"]
    assert command.count("canfield-solve") == commands
    assert outcomes(made_by(command)) == outcomes(load_study("runs"))


def test_the_folders_of_a_job_array_have_one_command():
    for first in (1, 6, 11):
        study(range(first, first + 5), "classic", out=f"part-{first}", **SMALL)
    forget_the_methods("part-6")
    command = study_report(*Path().glob("part-*"))["command"]
    assert command.startswith("canfield-solve study --seeds 1-15 --rules classic --max-nodes 300")
    assert outcomes(made_by(command)) == outcomes(load_study(*Path().glob("part-*")))


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["0.1.0", "0.2.0"])
def test_an_earlier_releases_study_is_made_again_though_other_deals_may_be_undecided(folder):
    assert "may differ from those that made it" in run("report", folder).prose
    again = made_by(study_report(folder)["command"])
    both = load_study(folder).merge(again, how="outer", on=["seed", "setting"])
    assert len(both) == len(again) == len(load_study(folder))
    decided = both.query("verdict_x != 'unknown' and verdict_y != 'unknown'")
    assert decided.verdict_x.tolist() == decided.verdict_y.tolist() != []


def test_an_earlier_release_kept_a_players_file_name_and_only_a_networks_hash():
    text = run("report", FORMAT_3).prose
    assert "--player mine.py:hasty " in text
    assert "--network 31ced5b453b1-FILE.npz " in text


def test_a_named_rule_set_needs_no_file():
    Path("app.json").write_text(json.dumps({"name": AWKWARD, "preset": "strict", "draw": 2}))
    run("study --seeds 1-3 --rules app.json --redeals 0,2 --max-nodes 300 --workers 1 --out runs")
    Path("app.json").unlink()
    assert outcomes(made_by(study_report("runs")["command"])) == outcomes(load_study("runs"))


def test_a_network_is_named_by_its_file_and_plays_under_its_own_rules():
    shipped = network_for(rules := Rules.preset("classic"))
    write_network(Path("my net.npz"), replace(shipped, rules=rules, weights=shipped.weights // 2))
    options = {"player": "expert", "effort": 9, "network": "my net.npz", "ceiling": False}
    rows = study("1-2", ["classic", "whizz"], workers=1, **options)
    assert outcomes(made_by(study_report(rows)["command"])) == outcomes(rows)


def test_a_player_from_python_is_named_by_its_module_or_else_asked_for(monkeypatch):
    Path("of_mine.py").write_text(MINE)
    monkeypatch.syspath_prepend(Path.cwd())
    try:
        players = [__import__("of_mine").mine, lambda *_: None]
        study(1, player=players, ceiling=False, out="runs", workers=1)
    finally:
        del sys.modules["of_mine"]
    text = run("report runs").prose
    assert "--player of_mine:mine,FILE.py:lambda --no-ceiling" in text
    assert "FILE stands for a file" in text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("sh"), reason="a POSIX shell")
def test_a_shell_runs_the_command_without_the_rules_file_and_nothing_else():
    folder = Path("it's $(touch bad); <b>")
    folder.mkdir()
    (folder / "mine.py").write_text(MINE)
    Path("app.json").write_text(json.dumps({"name": f"{AWKWARD} `touch bad`", "draw": 3}))
    rules = [read_rules("app.json").with_options(redeals=number) for number in (0, 2)]
    Path("app.json").unlink()
    study("1-3", rules, player=f"{folder}/mine.py:mine", out="runs", **SMALL)
    rows = study(9, "classic", out="runs", **SMALL)
    command = study_report("runs", html="page.html")["command"]
    assert "<b>" not in Path("page.html").read_text(encoding="utf-8")
    path = {"PATH": f"{Path(INSTALLED).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-c", command], env=os.environ | path, check=True, capture_output=True)
    assert outcomes(load_study(shlex.split(command)[-1])) == outcomes(rows)
    assert not Path("bad").exists()
