"""The choice of engine, and cross-checks."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest

from solver import Rules, deal, load_study, solve, solving, study, study_report
from solver.cli import run as run_command
from solver.solving import solve_checked
from solver.studies import run
from tests.studies.synthetic import CLASSIC, FORMAT_1, contents, store_rows, verdicts

OPTIONS = {"max_nodes": 200_000, "workers": 1}


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """So that a test can watch the solver, or spoil it."""
    with ThreadPoolExecutor(1) as executor:
        workers = SimpleNamespace(submit=executor.submit, crash=(), count=1)
        monkeypatch.setattr(run, "local_workers", lambda count: nullcontext(workers))
        yield


@pytest.mark.parametrize("engine", ["search", "sat"])
def test_rows_name_the_engine_that_decided(engine):
    rows = study("1-4,42", "classic", engine=engine, **OPTIONS)
    results = [solve(deal(s), CLASSIC.rules, max_nodes=200_000, engine=engine) for s in rows.seed]
    assert rows.nodes.tolist() == [result.nodes for result in results]
    assert set(rows.engine.dropna()) == {engine}
    assert rows.confirmed.isna().all()


def test_another_engine_retries_the_undecided_on_the_same_budget(tmp_path):
    store_rows(tmp_path, "3", {CLASSIC: {3: "unknown"}}, max_nodes=10**6)
    assert study(3, "classic", out=tmp_path, **OPTIONS).verdict[0] == "unknown"
    assert study(3, "classic", out=tmp_path, engine="search", **OPTIONS).verdict[0] == "won"


def test_a_later_cross_check_checks_each_stored_loss_once(tmp_path):
    rules = [Rules.preset("classic", redeals=number) for number in (2, 0)]
    folder = shutil.copytree(FORMAT_1, tmp_path / "study")
    before = load_study(folder)
    rows = study("1-2", rules, out=folder, cross_check=True, **OPTIONS)
    asked = rows.setting.isin([each.name for each in rules])
    assert rows.verdict.tolist() == before.verdict.tolist()
    assert rows.confirmed.fillna(False).tolist() == (asked & (rows.verdict == "lost")).tolist()
    for report in (study_report(folder), study_report(rows)):
        assert sum(entry["confirmed"] for entry in report["settings"]) == 3
        assert "The other engine tried 3 of the 3 lost deals, and confirmed 3." in report["notes"]
    files = contents(folder)
    study("1-2", rules, out=folder, cross_check=True, **OPTIONS)
    assert contents(folder) == files


def test_a_check_that_could_not_tell_is_tried_again_only_with_more(tmp_path, monkeypatch):
    budgets = []

    def unsure(position, rules, budget, *questions, **options):
        budgets.append(budget.max_nodes)
        return replace(solve_checked(position, rules, budget, *questions), confirmed=None)

    monkeypatch.setattr(solving, "solve_checked", unsure)
    for nodes in (10**5, 10**5, 10**6):
        study(42, "classic", out=tmp_path, cross_check=True, max_nodes=nodes)
    assert budgets == [10**5, 10**6]


def test_a_report_tells_losses_never_tried_from_those_not_confirmed(tmp_path, monkeypatch):
    hopeless = Rules.preset("classic", redeals=0)
    study("1-6", hopeless, out=tmp_path, **OPTIONS)
    study("1-2", hopeless, out=tmp_path, cross_check=True, **OPTIONS)
    monkeypatch.setattr(
        solving, "solve_checked", lambda *given, **_: replace(solve_checked(*given), confirmed=None)
    )
    study(3, hopeless, out=tmp_path, cross_check=True, **OPTIONS)
    rows = load_study(tmp_path)
    assert rows.cross_checked.tolist() == [True] * 3 + [False] * 3
    sentence = "The other engine tried 3 of the 6 lost deals, and confirmed 2."
    for report in (study_report(tmp_path), study_report(rows)):
        assert report["settings"][0]["cross_checked"] == 3
        assert sentence in report["notes"]


def test_a_stored_loss_that_can_be_won_is_printed_and_exits_with_1(tmp_path, capsys):
    store_rows(tmp_path, "3", {CLASSIC: verdicts("l", 3)})
    command = ["study", "--seeds", "3", "--rules", "classic", "--out", str(tmp_path), "--json"]
    assert run_command([*command, "--cross-check"]) == 1
    printed, message = capsys.readouterr()
    assert "The engines contradict each other under classic, on seed 3" in message
    (entry,) = json.loads(printed)["settings"]
    assert (entry["won"], entry["contradicted"]) == (1, [3])
    assert load_study(tmp_path).confirmed.tolist() == [False]
