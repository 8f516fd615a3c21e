import csv
import io
import json
import os
import re
import subprocess
import sys

import pytest

import solver
from solver.cli import run, terminal
from solver.game.rules import OPTIONS
from tests.studies.processes import enter_shared_folder
from tests.studies.synthetic import FORMAT_1, contents

SMALL = ["study", "--seeds", "1-20", "--max-nodes", "2k", "--workers", "1"]


@pytest.fixture(autouse=True)
def here(tmp_path_factory, monkeypatch):
    return enter_shared_folder(tmp_path_factory, monkeypatch)


def output(capsys, *arguments):
    assert run(arguments) == 0
    return capsys.readouterr().out


def test_without_a_folder_a_study_prints_its_report_and_keeps_nothing(capsys, here):
    text = output(capsys, *SMALL, "--rules", "classic", "--redeals", "2,unlimited")
    assert text.split("\n\n")[-1].startswith("Under classic, with every card known, unlimited")
    assert not list(here.iterdir())


def test_the_settings_are_all_combinations_in_the_order_given(capsys):
    lists = ["--rules", "classic,whizz", "--redeals", "2,0"]
    report = json.loads(output(capsys, *SMALL, *lists, "--json"))
    names = ["classic redeals=2", "classic redeals=0", "whizz", "whizz redeals=0"]
    assert [entry["name"] for entry in report["settings"]] == names
    assert [(pair["a"], pair["b"]) for pair in report["pairs"]] == [
        (a, b) for place, a in enumerate(names, 1) for b in names[place:]
    ]


def test_ranges_and_layouts_can_be_swept_against_a_chosen_baseline(capsys):
    lists = ["--redeals", "0-1,unlimited", "--base", "dealt,K", "--columns", "5"]
    lists += ["--reserve-size", "10", "--from-foundations", "no,yes", "--seeds", "1-2"]
    report = json.loads(output(capsys, *SMALL, *lists, "--baseline", "redeals=1 base=K", "--json"))
    assert [entry["deals"] for entry in report["settings"]] == [2] * 12
    assert report["baseline"] == "whizz redeals=1 columns=5 reserve-size=10 base=K"
    assert len(report["fewest_redeals"]) == 4


def test_report_repeats_what_study_printed(capsys):
    for extra in ([], ["--json"]):
        printed = output(capsys, *SMALL, "--player", "greedy", "--best-score", "--out", "a", *extra)
        assert output(capsys, "report", "a", *extra) == printed


def test_the_default_budget_is_in_nodes(capsys):
    report = json.loads(
        output(capsys, "study", "--seeds", "42", "--redeals", "unlimited", "--json")
    )
    (made,) = report["runs"]
    assert (made["max_nodes"], made["timeout"], made["memory"]) == (10**7, None, 2 * 10**9)


def test_the_bar_shows_the_running_win_rate_on_a_terminal_only(capsys, monkeypatch):
    assert run(SMALL) == 0
    assert "seeds/s" not in capsys.readouterr().err
    monkeypatch.setattr(terminal, "is_terminal", lambda stream: True)
    assert run([*SMALL, "--seeds", "1-1000"]) == 0
    assert re.search(
        r"/1000 \[\d\d:\d\d<\d\d:\d\d, +[\d.]+ seeds/s, won \d+\.\d%", capsys.readouterr().err
    )


def test_csv_has_a_row_for_each_seed_and_setting(capsys, here):
    text = output(capsys, *SMALL, "--redeals", "2,unlimited", "--out", "a", "--csv", "-")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {"seed", "setting", *OPTIONS, "verdict", "nodes", "seconds"} <= set(rows[0])
    assert [(row["seed"], row["redeals"]) for row in rows] == [
        (str(seed), redeals) for seed in range(1, 21) for redeals in ("2", "unlimited")
    ]
    output(capsys, "report", "a", "--csv", "new/rows.csv")
    assert (here / "new" / "rows.csv").read_text() == text


def test_figures_are_saved_a_file_each(capsys, here):
    output(capsys, *SMALL, "--redeals", "1,2", "--figures", "f", "--figure-format", "svg")
    names = {
        "redeals.svg",
        "fewest-redeals.svg",
        "rates.svg",
        "features.svg",
        "convergence.svg",
        "effort.svg",
        "hardest.svg",
    }
    assert {path.name for path in (here / "f").iterdir()} == names


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["study"], "--seeds"),
        ([*SMALL, "--seeds", "9-1"], "runs backwards"),
        ([*SMALL, "--redeals", "2,many"], "redeals must be"),
        ([*SMALL, "--workers", "0"], "--workers"),
        ([*SMALL, "--shuffle-seed", "1"], "--shuffle-seed"),
        ([*SMALL, "--out", "a", "--baseline", "classic"], "is not a setting"),
        (["report", str(FORMAT_1), "--baseline", "clasic"], "Did you mean classic?"),
        ([*SMALL, "--draw", "1-34", "--redeals", "0-100", "--reserve-size", "0-26"], "at most 1"),
        ([*SMALL, "--player", "oracle"], "unknown player"),
        (["study", "--precision", "0", "--out", "a"], "a precision must be from 0.001 to 50"),
        (["study", "--precision", "fine"], "--precision"),
        (["study", "--precision", "1", "--redeals", "0-100"], "up to 100 settings"),
        ([*SMALL, "--no-ceiling", "--out", "a"], "needs a --player"),
        ([*SMALL, "--no-ceiling", "--player", "greedy", "--best-score"], "is for the solver"),
        ([*SMALL, "--no-ceiling", "--player", "greedy", "--cross-check"], "is for the solver"),
        ([*SMALL, "--rules", "classic redeal=2"], "Did you mean redeals?"),
        ([*SMALL, "--player-seed", "1"], "needs a player"),
        ([*SMALL, "--scheduler", "tcp://127.0.0.1"], "tcp://HOST:PORT"),
        ([*SMALL, "--scheduler", "tcp://127.0.0.1:99999"], "tcp://HOST:PORT"),
        ([*SMALL, "--out", "notes.txt"], "is a file"),
        ([*SMALL, "--out", "."], "is not a study"),
        ([*SMALL, "--out", ""], "needs a name"),
        ([*SMALL, "--out", "a", "--html", "notes.txt/page.html"], "is a file, not a folder"),
        ([*SMALL, "--out", "a", "--csv", "a"], "cannot both go"),
        ([*SMALL, "--csv", "."], "is a folder"),
        ([*SMALL, "--out", "a", "--csv", "notes.txt"], "is not a study's rows"),
        (["report", str(FORMAT_1), "--html", "notes.txt"], "is not a study's report"),
        ([*SMALL, "--csv", "-", "--json"], "JSON alone"),
        ([*SMALL, "--csv", "x", "--html", "./x"], "cannot both go"),
        ([*SMALL, "--figure-format", "svg"], "needs --figures"),
        (["report"], "DIR"),
        (["report", "nowhere"], "no such folder"),
        (["report", "notes.txt"], "not a study"),
        (["report", ".", str(FORMAT_1)], "no study.json"),
        (["report", str(FORMAT_1), "--csv", "study.json"], "a study's own files"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(capsys, here, arguments, complaint):
    (here / "notes.txt").write_text("mine")
    before = contents(here)
    assert run(arguments) == 2
    printed, message = capsys.readouterr()
    assert (printed, message.count("\n")) == ("", 1)
    assert complaint in message
    assert (contents(here), os.listdir()) == (before, ["notes.txt"])  # noqa: PTH208


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["study", "--help"], {"numba", "numpy", "pandas", "pyarrow", "scipy"}),
        (["report", str(FORMAT_1)], {"numba", "matplotlib"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    script = f"import sys, solver.cli as c; assert not c.run({arguments!r}); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not unwanted & set(done.stdout.splitlines()[-1].split())


def test_a_draw_for_each_pass_is_a_setting_like_any_other(capsys):
    lists = ["--rules", "pysol", "--draw", "3,3/2/1,3/3,1", "--redeals", "0,2", "--out", "draws"]
    report = json.loads(output(capsys, *SMALL, *lists, "--player", "greedy", "--json"))
    solved = [entry for entry in report["settings"] if entry["task"] == "verdict"]
    assert [entry["rules"]["draw"] for entry in solved] == [3, 3, [3, 2, 1], [3, 2, 1], 1, 1]
    assert solved[3]["name"] == "pysol draw=3/2/1 redeals=2"
    assert solved[1]["won"] < solved[3]["won"] < solved[5]["won"]
    assert "--draw 3,3/2/1,1" in report["command"]
    rows = csv.DictReader(io.StringIO(output(capsys, "report", "draws", "--csv", "-")))
    assert {row["draw"] for row in rows} == {"1", "3", "3/2/1"}
    frame = solver.load_study("draws")
    assert set(frame["draw"]) == {1, 3, "3/2/1"}
    again = solver.study_report(frame)["settings"]
    assert [entry["won"] for entry in again] == [entry["won"] for entry in report["settings"]]
    ticks = solver.study_figures("draws")["draw"].axes[0].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["1", "3", "3/2/1"]
