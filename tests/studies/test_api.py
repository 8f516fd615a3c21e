"""Whole studies on the real engine, with budgets so small that some deals stay undecided."""

import doctest
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from solver import Rules, deal, load_study, play, solve, study, study_report
from solver.errors import IllegalMoveError, InputError
from solver.game.deals import Seeds
from solver.studies import work
from solver.studies.request import Request
from solver.studies.rows import WON
from tests.studies.synthetic import FORMAT_1, contents

SEEDS = range(1, 41)
NODES = 2000
REDEALS = [Rules.preset("whizz", redeals=number) for number in (0, 1, 2, "unlimited")]


def small(seeds=SEEDS, rules=REDEALS, **options):
    return study(seeds, rules, **{"max_nodes": NODES, "workers": 1} | options)


def by_seed(frame):
    return {(row.seed, row.redeals): row.verdict for row in frame.itertuples()}


@pytest.fixture(scope="module")
def single_solves():
    return {
        (seed, rules.redeals): solve(deal(seed, rules), rules, max_nodes=NODES)
        for seed in SEEDS
        for rules in REDEALS
    }


def test_without_inference_each_row_is_a_single_solve(single_solves, capfd):
    frame = small(infer=False, workers=2)
    assert [(row.seed, row.redeals, row.verdict, row.nodes) for row in frame.itertuples()] == [
        (*key, result.verdict, result.nodes) for key, result in single_solves.items()
    ]
    assert frame["inferred_from"].isna().all()
    assert capfd.readouterr() == ("", "")


def test_a_win_carries_to_more_redeals_and_a_loss_to_fewer(single_solves):
    frame = small()
    order = [rules.redeals for rules in REDEALS]
    for (seed, redeals), verdict in by_seed(frame).items():
        own = [single_solves[seed, other].verdict for other in order]
        won, lost = "won" in own[: order.index(redeals) + 1], "lost" in own[order.index(redeals) :]
        assert verdict == ("won" if won else "lost" if lost else "unknown")
    inferred = frame[frame["inferred_from"].notna()]
    assert len(inferred) > 10
    assert inferred[["nodes", "seconds"]].isna().all(axis=None)
    searched = frame[frame["nodes"].notna()].set_index(["seed", "setting"])["verdict"]
    assert len(searched) + len(inferred) == len(frame) == 160
    assert all(
        searched[row.seed, row.inferred_from] == row.verdict for row in inferred.itertuples()
    )


def test_an_inferred_win_is_replayed_under_its_own_rules():
    request = Request(Seeds(42), [REDEALS[3], REDEALS[0]], "solvitaire", max_nodes=10**5)
    backwards = work.Plan(request.settings, request)
    backwards.chains = [[0, 1]]
    with pytest.raises(IllegalMoveError, match="no redeal is left"):
        backwards.rows((42, bytes([WON, work.WANTED])))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (2, 0, 3, 1)])
def test_settings_added_one_by_one_get_the_verdicts_of_one_run(tmp_path, order):
    for place in order:
        frame = small(rules=REDEALS[place], out=tmp_path)
    assert by_seed(frame) == by_seed(small())
    assert frame["inferred_from"].notna().any()


def test_more_seeds_extend_a_study_and_a_finished_one_is_left_alone(tmp_path):
    first = small("11-20", "classic", out=tmp_path)
    extended = small("1-15,30", "classic", out=tmp_path)
    assert extended["seed"].tolist() == [*range(1, 21), 30]
    assert extended["seconds"][10:20].tolist() == first["seconds"].tolist()
    before = contents(tmp_path)
    pd.testing.assert_frame_equal(small("1-15,30", "classic", out=tmp_path), extended)
    assert contents(tmp_path) == before


def test_a_larger_budget_retries_only_the_undecided(tmp_path):
    first = small(rules="classic", max_nodes=60, out=tmp_path)
    undecided = first["verdict"] == "unknown"
    assert 0 < undecided.sum() < len(first)
    assert set(first["ran_out"][undecided]) == {"max_nodes"}
    for no_larger in (60, 30):
        small(rules="classic", max_nodes=no_larger, out=tmp_path)
        assert len(pd.read_parquet(tmp_path / "rows")) == len(first)
    second = small(rules="classic", out=tmp_path)
    stored = pd.read_parquet(tmp_path / "rows")
    assert sorted(stored["seed"][stored["max_nodes"] == NODES]) == first["seed"][undecided].tolist()
    assert by_seed(second) == by_seed(small(rules="classic")) != by_seed(first)


def test_no_infer_gives_inferred_rows_a_search_of_their_own_once(tmp_path):
    inferred = small(out=tmp_path)["inferred_from"].notna().sum()
    for _ in range(2):
        small(out=tmp_path, infer=False)
        assert len(pd.read_parquet(tmp_path / "rows")) == 160 + inferred


def test_best_scores_are_those_of_single_solves_and_only_wins_are_shared():
    rule_sets = [Rules.preset("classic", redeals=number) for number in (1, "unlimited")]
    frame = small(rules=rule_sets, best_score=True)
    for row in frame[frame["nodes"].notna()].itertuples():
        rules = Rules.preset("classic", redeals=row.redeals)
        result = solve(deal(row.seed), rules, max_nodes=NODES, best_score=True)
        assert (row.verdict, row.score, row.optimal) == (
            result.verdict,
            result.score,
            result.optimal,
        )
    frame = small(best_score=True)
    shared = frame[frame["nodes"].isna()]
    assert set(zip(shared["verdict"], shared["score"], shared["optimal"], strict=True)) == {
        ("won", 52, True)
    }


@pytest.mark.parametrize(
    "options", [{"player": "greedy"}, {"player": "expert", "player_seed": 3, "effort": 50}]
)
def test_a_players_games_stand_beside_their_ceiling(options):
    rules = Rules.preset("classic")
    frame = small("1-6", rules, **options)
    assert frame["task"].tolist() == ["play", "verdict"] * 6
    games = [play(deal(seed), rules, **options) for seed in range(1, 7)]
    played = frame[frame["task"] == "play"]
    assert played["verdict"].tolist() == [game.verdict for game in games]
    assert played["score"].tolist() == [game.score for game in games]


def test_pysol_game_numbers_get_pysols_deals_and_rules():
    numbers, rules = [1, 2, 32001, 10**20 - 1], Rules.preset("pysol")
    frame = small(numbers, None, dealer="pysol")
    assert frame["seed"].tolist() == numbers
    assert set(frame["setting"]) == set(frame["dealer"]) == {"pysol"}
    positions = [deal(number, rules, dealer="pysol") for number in numbers]
    assert frame["nodes"].tolist() == [solve(p, rules, max_nodes=NODES).nodes for p in positions]


def test_ms_games_are_resumed_and_shown_by_their_names(tmp_path):
    small("ms31999-ms32000", None, dealer="pysol", out=tmp_path)
    frame = small("ms31999-ms32001,32000", None, dealer="pysol", out=tmp_path)
    names, rules = ["ms32000", "ms32001", 31999, 32000], Rules.preset("pysol")
    assert frame["seed"].tolist() == [*map(str, names)]
    positions = [deal(name, rules, dealer="pysol") for name in names]
    assert frame["nodes"].tolist() == [solve(p, rules, max_nodes=NODES).nodes for p in positions]
    assert study_report(frame)["settings"] == (entries := study_report(tmp_path)["settings"])
    assert {hard["seed"] for hard in entries[0]["hardest"]} == set(names)


def test_the_folders_of_a_job_array_report_as_one_study(tmp_path):
    small("1-25", out=tmp_path / "a")
    small("16-40", out=tmp_path / "b")
    merged = load_study(tmp_path / "b", tmp_path / "a", tmp_path / "a")
    assert len(merged) == 160
    assert by_seed(merged) == by_seed(small())
    assert study_report(tmp_path / "a", tmp_path / "b")["pairs"] == study_report(merged)["pairs"]


def test_a_study_in_format_1_can_be_reported_and_extended(tmp_path):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy")
    before = load_study(copy)
    assert study_report(copy)["finished"]
    chunks = contents(copy / "rows")
    assert before["engine"].isna().all()
    after = small("7", REDEALS[1], out=copy)
    assert json.loads((copy / "study.json").read_text())["format_version"] == 3
    assert chunks.items() < contents(copy / "rows").items()
    assert after["seed"].tolist() == sorted([*before["seed"], 7])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"seeds": []}, "no seeds"),
        ({"rules": []}, "at least one rule set"),
        ({"rules": 3}, "rules must be"),
        ({"rules": "klondike"}, "unknown preset"),
        ({"engine": "oracle"}, "engine must be"),
        ({"workers": 0}, "workers must be"),
        ({"max_nodes": -1}, "max_nodes"),
        ({"player": "oracle"}, "unknown player"),
        ({"player_seed": 1}, "needs a player"),
        ({"dealer": "me"}, "unknown dealer"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(tmp_path, options, complaint):
    with pytest.raises(InputError, match=complaint):
        small(out=tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()


def test_the_examples_in_the_manual_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = Path(__file__).parents[2] / "docs" / "studies.md"
    failed, tried = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert (failed, tried) == (0, 10)
