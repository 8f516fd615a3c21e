"""The published pages word themselves from whatever the studies hold."""

import io
from dataclasses import replace

import pandas as pd
import pytest

from publishing import casino, tables
from publishing.findings import Findings
from solver.errors import InputError
from solver.game.rules import PRESETS
from solver.studies.settings import Setting
from tests.studies.synthetic import CLASSIC, GREEDY, row, store_rows, verdicts

BEST = Setting(PRESETS["casino"], task="best-score")
EXPERT = replace(GREEDY, player="expert", network="classic-0a", goal="win")


def store_scores(folder, setting, scores, deals):
    verdict = "stuck" if setting.player else "lost"
    rows = {seed: row(verdict, score=scores[seed % 2]) for seed in range(1, deals + 1)}
    store_rows(folder, f"1-{deals}", {setting: rows})


def store_games(folder, setting, letters):
    score = {"score": 10} if setting.player else {}
    rows = {seed: row(verdict, **score) for seed, verdict in verdicts(letters).items()}
    store_rows(folder, f"1-{len(letters)}", {setting: rows})


@pytest.mark.parametrize(
    ("scores", "opening"),
    [
        (
            (8, 10),
            "the house wins against our players. For a stake of 52, our best, `expert goal=s",
        ),
        ((12, 14), "the house can be beaten without seeing a hidden card."),
        ((1, 20), "our games do not show whether the house wins."),
    ],
)
def test_whether_the_house_wins_follows_the_best_player(tmp_path, scores, opening):
    store_scores(tmp_path / "casino", replace(EXPERT, rules=BEST.rules, goal="score"), scores, 300)
    store_scores(tmp_path / "casino", replace(GREEDY, rules=BEST.rules), (3, 5), 300)
    store_scores(tmp_path / "casino", BEST, (20, 22), 10)
    store_scores(tmp_path / "scores", BEST, (20, 24), 200)
    text = " ".join(casino.section(Findings(tmp_path)).split())
    assert text.startswith(f"At the casino, {opening}")
    assert "A solver that sees every card makes 58.00 a game" in text
    assert "| `greedy` | -32.00 (" in text


def test_without_players_the_casino_speaks_of_the_solver_alone(tmp_path):
    store_scores(tmp_path / "scores", BEST, (4, 6), 200)
    (sentence,) = casino.sentences(Findings(tmp_path))
    assert "loses 27.00 a game" in sentence
    assert sentence.endswith("so no way of playing beats the house.")


@pytest.fixture
def studies(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "BY_REDEALS", [CLASSIC.rules])
    store_games(tmp_path / "classic", CLASSIC, "wwwl" + "l" * 6)
    for setting, letters in ((GREEDY, "ws"), (EXPERT, "wsss"), (CLASSIC, "wwwll")):
        store_games(tmp_path / "players", setting, letters)
    return tmp_path


def test_the_solver_is_shown_on_the_experts_own_deals(studies):
    cells = tables.players(Findings(studies)).splitlines()[-1].strip("| ").split(" | ")
    assert [cell.split()[0] for cell in cells[2:]] == ["4", "50.0%", "25.0%", "75.0%", "50.0"]
    assert [" on 2" in cell for cell in cells[3:]] == [True, False, False, False]


@pytest.mark.parametrize(("last", "left"), [("lost", "none"), ("unknown", "1")])
def test_the_largest_study_states_its_own_time_and_undecided_deals(tmp_path, last, left):
    rows = {1: row("won", seconds=1800), 2: row(last, seconds=3600)}
    store_rows(tmp_path / "classic", "1-2", {CLASSIC: rows})
    text = " ".join(tables.largest_study(Findings(tmp_path)).split())
    assert f"2 `classic` deals. It took 1.5 CPU-hours of solving, left {left} undecided" in text
    assert "finds 50.0% (" in text


def test_a_setting_in_two_studies_has_rows_that_say_which(studies):
    frame = pd.read_csv(io.StringIO(tables.csv_files(Findings(studies))["settings.csv"]))
    twins = frame[frame["name"] == "classic"]
    assert twins[["studies", "deals"]].values.tolist() == [["classic", 10], ["players", 5]]


def test_last_on_base_is_measured_for_the_solver_and_the_expert_apart(tmp_path):
    for allowed, solved, played in (True, "wwww", "wsws"), (False, "wlll", "sw"):
        rules = PRESETS["whizz"].with_options(last_on_base=allowed)
        store_games(tmp_path / "whizz", Setting(rules), solved)
        store_games(tmp_path / "players", replace(EXPERT, rules=rules), played)
    rows = [line.split(" | ")[1:] for line in tables.last_on_base(Findings(tmp_path)).splitlines()]
    assert [[cell.split()[0] for cell in cells] for cells in rows[2:]] == [
        ["4", "25.0%", "100.0%", "75.0"],
        ["2", "50.0%", "50.0%", "0.0"],
    ]


def test_two_experts_are_never_published_as_one(studies):
    store_games(studies / "players-more", replace(EXPERT, effort=7), "ww")
    with pytest.raises(InputError, match="more than one expert under classic"):
        tables.players(Findings(studies))
