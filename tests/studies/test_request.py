"""The expert in a study: its efforts, goals and networks, and the names that keep them apart."""

import io
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from solver import InputError, Rules, deal, load_study, play, study, study_report
from solver.cli import run
from solver.game.deals import Seeds
from solver.hidden.network_files import network_for, read_network, write_network
from solver.players.playing import PlayerSpec
from solver.studies.request import Request, player_specs
from solver.studies.settings import Setting, distinct_names, families
from tests.studies.synthetic import CLASSIC, FORMAT_3, TWO, UNLIMITED, row, store_rows

OLD = Setting(TWO.rules, task="play", player="expert", player_seed=0, effort=40_000)


def expert(network, rules=TWO.rules, goal="win"):
    usual = Setting.of(PlayerSpec(), TWO.rules, "solvitaire")
    return replace(usual, rules=rules, network=network, goal=goal)


def played(folder, *settings):
    return store_rows(folder, "1", {setting: {1: row("won", score=52)} for setting in settings})


@pytest.fixture
def network_file(tmp_path):
    shipped = network_for(CLASSIC.rules)
    weights = shipped.weights // 2
    write_network(tmp_path / "mine.npz", replace(shipped, rules=CLASSIC.rules, weights=weights))
    return tmp_path / "mine.npz"


@pytest.mark.parametrize(
    ("settings", "players"),
    [
        ([OLD], ["expert"]),
        ([expert("ab12")], ["expert"]),
        ([expert("whizz-ab12"), expert("general-cd34", UNLIMITED.rules)], ["expert", "expert"]),
        ([OLD, expert("whizz-ab12")], ["expert version=0.2.0", "expert"]),
        ([expert("whizz-ab12"), expert("cd34")], ["expert", "expert network=cd34"]),
        ([expert("whizz-ab"), expert("whizz-cd", goal="score")], ["expert", "expert goal=score"]),
        (
            [expert("whizz-ab12"), expert("whizz-cd34")],
            ["expert network=whizz-ab12", "expert network=whizz-cd34"],
        ),
    ],
)
def test_a_name_says_no_more_than_tells_the_experts_apart(settings, players):
    assert [name.partition(" player=")[2] for name in distinct_names(settings)] == players


def test_the_shipped_expert_is_one_player_under_any_redeals(tmp_path):
    settings = [expert("whizz-ab12"), expert("general-cd34", UNLIMITED.rules), expert("ef56"), OLD]
    assert families(settings, "redeals") == [[0, 1], [2], [3]]
    finding = study_report(played(tmp_path, *settings))["finding"]
    assert "from expert under whizz (redeals=2) to expert under whizz redeals=unlimited" in finding


def test_two_experts_stay_apart_in_folders_frames_and_csv(tmp_path, capsys):
    settings = [OLD, expert("000000000123"), expert("000000000124")]
    folders = [played(tmp_path / str(n), setting) for n, setting in enumerate(settings)]
    marks = ["version=0.2.0", "network=000000000123", "network=000000000124"]
    texts = []
    for folder in folders:
        run(["report", str(folder), "--csv", "-"])
        texts.append(io.StringIO(capsys.readouterr().out))
    for sources in (folders, map(load_study, folders), map(pd.read_csv, texts)):
        names = [entry["name"] for entry in study_report(*sources)["settings"]]
        assert names == [f"whizz player=expert {mark}" for mark in marks]


def test_new_games_leave_those_of_the_expert_of_0_2_0_alone(tmp_path):
    def of_old(rows):
        return rows[(rows.player == "expert") & rows.network.isna()][["seed", "nodes", "score"]]

    copy = shutil.copytree(FORMAT_3, tmp_path / "copy")
    before = of_old(load_study(copy))
    after = of_old(study("4", "classic", player="expert", effort=50, out=copy, workers=1))
    assert len(before) == 3
    assert after.to_numpy().tolist() == before.to_numpy().tolist()


def test_the_expert_plays_at_each_effort_with_each_network(network_file, capsys):
    lists = ["--effort", "50,100", "--network", f"shipped,{network_file}", "--workers", "1"]
    rules = ["--rules", "classic", "--player", "expert,greedy", "--max-nodes", "1k"]
    assert run(["study", "--seeds", "1-2", *rules, *lists, "--csv", "-"]) == 0
    rows = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype={"network": str})
    assert rows.setting.nunique() == 6
    files = {network_for(CLASSIC.rules).name: None, read_network(network_file).name: network_file}
    assert set(rows.network.dropna()) == set(files)
    for one in rows[rows.player == "expert"].itertuples():
        game = play(deal(one.seed), CLASSIC.rules, effort=one.effort, network=files[one.network])
        assert (one.nodes, one.network, one.goal) == (game.nodes, game.network, "win")


def test_a_network_plays_under_its_own_rules_and_the_shipped_one_elsewhere(network_file):
    players = player_specs("expert", network=network_file)
    settings = Request(Seeds(1), [CLASSIC.rules, TWO.rules], "solvitaire", players).settings
    names = [read_network(network_file).name, None, network_for(TWO.rules).name, None]
    assert [setting.network for setting in settings] == names


def test_a_goal_is_part_of_a_setting():
    rules = Rules.preset("casino")
    rows = study("1", rules, player="expert", goal="score", effort=50, workers=1, max_nodes=100)
    assert rows.setting[0] == "casino player=expert goal=score effort=50"
    assert rows.nodes[0] == play(deal(1), rules, goal="score", effort=50).nodes


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"rules": "whizz"}, "mine.npz was learned for .*, and the study has no such rules"),
        ({"goal": "score"}, "goal"),
        ({"goal": "fame", "network": None}, "win or score"),
        ({"player": "greedy"}, "for the player expert"),
        ({"network": [3]}, "a network is a file"),
        ({"network": "nowhere.npz"}, "nowhere.npz"),
        ({"effort": [50, 0]}, "effort must be"),
    ],
)
def test_an_expert_that_cannot_be_set_up_makes_no_folder(network_file, options, complaint):
    usual = {"rules": "classic", "player": "expert", "network": network_file}
    with pytest.raises(InputError, match=complaint):
        study("1", out=network_file.with_name("new"), **usual | options)
    assert not network_file.with_name("new").exists()
