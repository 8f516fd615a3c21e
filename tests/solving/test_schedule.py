"""The schedules, and the scripts that fit them, learn their networks and time the result."""

import sys
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner

from solver import Rules, deal, replay
from solver.game.rules import PRESETS
from solver.search.engine import shipped_weights
from solver.task import SCHEDULES, Tuning, kind_of_rules
from tests.checks import solve_with


def test_every_row_serves_a_preset_and_has_its_network():
    assert {kind_of_rules(rules) for rules in PRESETS.values()} == set(SCHEDULES)
    assert len({shipped_weights(schedule.network).shape for schedule in SCHEDULES.values()}) == 1


@pytest.mark.parametrize("kind", SCHEDULES)
def test_no_method_is_starved(kind):
    schedule = SCHEDULES[kind]
    for nodes in (schedule.best_first_nodes, schedule.reserve_nodes, schedule.game_nodes):
        shares = [*map(nodes, islice(schedule.rounds(), 40))]
        assert shares == sorted(shares)
        assert shares[-1] > shares[-2] > 0


def test_neither_the_schedule_nor_simplifying_changes_a_verdict():
    rules = Rules.preset("whizz")
    tunings = [Tuning(schedule=schedule, simplify=False) for schedule in SCHEDULES.values()]
    for seed in range(12):
        results = [solve_with(deal(seed), rules, tuning, engine="auto")[0] for tuning in tunings]
        assert {result.verdict for result in results} in ({"won"}, {"lost"})
        for result in results:
            assert replay(deal(seed), rules, result.moves).is_won == (result.verdict == "won")


@pytest.mark.slow
def test_a_fitted_schedule_costs_no_more_than_todays():
    import fit_schedule

    done = CliRunner().invoke(fit_schedule.main, ["whizz", "--deals", "40", "--max-nodes", "10000"])
    today, fitted = (float(line.split(" ms")[0].split()[-1]) for line in done.output.splitlines())
    assert 0 < fitted <= today


@pytest.mark.slow
def test_a_network_can_be_learned(tmp_path):
    import learn_evaluation

    options = ["--rounds", "1", "--deals", "40", "--out", tmp_path / "weights.npy"]
    assert CliRunner().invoke(learn_evaluation.main, ["few-passes", *options]).exit_code == 0
    assert np.load(tmp_path / "weights.npy").shape == shipped_weights("few-passes").shape


@pytest.mark.slow
def test_a_release_agrees_with_itself():
    import compare_release

    arguments = [sys.executable, "--seeds", "1-20", "--rules", "classic"]
    done = CliRunner().invoke(compare_release.main, arguments)
    assert (done.exit_code, "0 verdicts differ" in done.output) == (0, True)
