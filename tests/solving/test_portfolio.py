"""The two engines together, and each as a check on the other."""

import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from solver import InputError, Rules, deal, replay, solve
from solver.limits import Limits, Meter
from solver.sat.engine import SatEngine
from solver.search.engine import DepthFirst
from solver.task import DEFAULT_TUNING, Lost, PartialLine, Reached, SearchTask
from tests.checks import EAGER, solve_with
from tests.games import cramped_game

WHIZZ, CLASSIC = Rules.preset("whizz"), Rules.preset("classic")
# Lost. The search alone needs over 2 million nodes.
VERY_HARD = deal(1001416)


def test_the_sat_engine_decides_a_deal_that_outlasts_the_search():
    assert solve(VERY_HARD, CLASSIC, max_nodes=200_000, engine="search").verdict == "unknown"
    result = solve(VERY_HARD, CLASSIC, max_nodes=200_000)
    assert (result.verdict, result.engine) == ("lost", "sat")


def test_an_undecided_deal_names_no_engine():
    result = solve(VERY_HARD, CLASSIC, max_nodes=1234, engine="sat")
    assert (result.verdict, result.engine, result.nodes) == ("unknown", None, 1234)
    assert solve(VERY_HARD, CLASSIC, timeout=1e-6, engine="sat").ran_out == "timeout"


def test_neither_slices_nor_earlier_deals_change_the_sat_engines_result():
    for seed in range(4):
        results = {
            replace(solve_with(deal(seed), CLASSIC, tuning, engine="sat")[0], seconds=0)
            for tuning in (DEFAULT_TUNING, replace(DEFAULT_TUNING, slice_nodes=97))
        }
        assert len(results) == 1


def test_turns_from_the_first_node_change_no_best_score():
    engines = set()
    for seed in range(200):
        game = cramped_game(seed, (14, 24), from_foundations=seed % 5 == 0)
        alone, _ = solve_with(*game, DEFAULT_TUNING, best_score=True, nodes=5000)
        if alone.optimal:
            both, _ = solve_with(*game, EAGER, best_score=True, engine="auto")
            assert (both.verdict, both.score, both.optimal) == (alone.verdict, alone.score, True)
            assert replay(*game, both.moves).score == both.score
            engines.add((both.verdict, both.engine))
    assert len(engines) == 4


def test_a_false_count_of_reserve_cards_from_the_search_changes_no_verdict():
    refuted_in_part = 0
    for seed in range(300):
        position, rules = cramped_game(seed, (16, 28), from_foundations=seed % 5 == 0)
        truth = solve_with(position, rules, DEFAULT_TUNING, nodes=5000)[0].verdict
        for played in range(1, len(position.reserve) + 1, 2):
            meter = Meter(Limits.of(10**5))
            task = SearchTask(position, rules, meter, DEFAULT_TUNING, True, False, 0, played)
            with closing(SatEngine(task, meter.memory)) as sat:
                first = outcome = sat.run_slice(10**6)
                while isinstance(outcome, PartialLine):
                    outcome = sat.run_slice(10**6)
            assert not isinstance(outcome, {"won": Lost, "lost": Reached}.get(truth, ())), seed
            refuted_in_part += isinstance(first, Lost) and played + 2 < len(position.reserve)
    assert refuted_in_part > 20


def test_the_sat_engine_can_be_stopped_and_keeps_to_the_memory():
    def stop(_nodes):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(deal(100), WHIZZ, engine="sat", progress=stop)
    assert solve(deal(100), WHIZZ, engine="sat", memory=10**8).ran_out == "memory"
    assert solve(deal(231), CLASSIC, memory=10**8).engine == "search"


@pytest.mark.parametrize("engine", ["search", "sat"])
def test_a_loss_is_confirmed_by_the_other_engine(engine):
    result = solve(deal(42), CLASSIC, engine=engine, cross_check=True)
    assert (result.verdict, result.engine, result.confirmed) == ("lost", engine, True)
    assert result.nodes == solve(deal(42), CLASSIC, engine=engine).nodes
    assert solve(deal(42), WHIZZ, engine=engine, cross_check=True).confirmed is None


def test_a_check_that_runs_out_confirms_nothing():
    result = solve(VERY_HARD, CLASSIC, max_nodes=200_000, cross_check=True)
    assert (result.verdict, result.confirmed) == ("lost", None)


def test_a_false_loss_is_contradicted(monkeypatch):
    monkeypatch.setattr(DepthFirst, "run_slice", lambda *_: Lost("search"))
    result = solve(deal(42), WHIZZ, cross_check=True)
    assert (result.verdict, result.engine, result.confirmed) == ("won", "sat", False)
    assert replay(deal(42), WHIZZ, result.moves).is_won


def test_an_unknown_engine_is_refused():
    with pytest.raises(InputError, match="auto, search or sat"):
        solve(deal(42), engine="oracle")


def output_of(code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, timeout=300).stdout


def test_an_easy_deal_does_not_wait_for_the_sat_engine_to_compile():
    code = """
from solver import deal, solve
from solver.sat.encoding import encode
print(solve(deal(42)).verdict, len(encode.signatures))
"""
    assert output_of(code) == "won 0\n"


@pytest.mark.skipif(sys.platform != "linux", reason="limits memory as Linux does")
@pytest.mark.parametrize("engine", ["auto", "sat"])
def test_memory_that_the_system_refuses_gives_unknown(engine):
    code = f"""
import resource, psutil
from solver import Rules, deal, solve, solving
solving.prepare(sat=True)
limit = psutil.Process().memory_info().vms + 20 * 10**6
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
rules = Rules.preset("chameleon")
result = solve(deal(2, rules), rules, max_nodes=12e6, engine="{engine}")
print(result.verdict, result.ran_out)
"""
    assert output_of(code) == "unknown memory\n"


def test_two_cards_just_before_a_third_are_a_conflict_and_not_a_hang():
    # In a process of its own, since a kernel that never returns cannot be interrupted.
    code = """
from solver import Rules, deal, solve
rules = Rules.preset("strict")
print(solve(deal(2012015, rules), rules, max_nodes=1e6).verdict)
"""
    assert output_of(code) == "lost\n"
