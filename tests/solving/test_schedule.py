"""The table of turns, and the scripts that fit it, learn its networks and time the result."""

import sys
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner

from solver import Rules, deal, replay
from solver.game.rules import PRESETS
from solver.search.best_first import shipped_weights
from solver.task import SCHEDULES, Tuning, kind_of_rules
from tests.checks import solve_with


def test_every_row_serves_a_preset_and_has_its_network():
    assert {kind_of_rules(rules) for rules in PRESETS.values()} == set(SCHEDULES)
    assert len({shipped_weights(turns.network).shape for turns in SCHEDULES.values()}) == 1


@pytest.mark.parametrize("kind", SCHEDULES)
def test_no_method_is_starved(kind):
    turns = SCHEDULES[kind]
    for nodes in (turns.explorer_nodes, turns.reserve_nodes, turns.game_nodes):
        shares = [*map(nodes, islice(turns.rounds(), 40))]
        assert shares == sorted(shares)
        assert shares[-1] > shares[-2] > 0


def test_neither_the_turns_nor_tidying_change_a_verdict():
    rules = Rules.preset("whizz")
    tunings = [Tuning(turns=turns, simplify=False) for turns in SCHEDULES.values()]
    for seed in range(12):
        results = [solve_with(deal(seed), rules, tuning, engine="auto")[0] for tuning in tunings]
        assert {result.verdict for result in results} in ({"won"}, {"lost"})
        for result in results:
            assert replay(deal(seed), rules, result.moves).is_won == (result.verdict == "won")


@pytest.mark.slow
def test_fitted_turns_cost_no_more_than_todays():
    import fit_turns

    done = CliRunner().invoke(fit_turns.main, ["whizz", "--deals", "40", "--most", "10000"])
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
