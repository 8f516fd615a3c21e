import tracemalloc
from dataclasses import replace

import pytest

from solver import InputError, Rules, deal, solve
from solver.task import DEFAULT_TUNING
from tests.checks import solve_with

CLASSIC = Rules.preset("classic")
# Lost, after about 150,000 and over 2 million nodes.
HARD, VERY_HARD = deal(231), deal(1001416)


def test_a_node_budget_is_met_exactly():
    result = solve(HARD, CLASSIC, max_nodes=12_345)
    assert (result.verdict, result.nodes, result.ran_out) == ("unknown", 12_345, "max_nodes")
    assert result.moves == ()


def test_the_nodes_of_a_verdict_are_enough_for_it():
    for seed in range(30):
        result = solve(deal(seed), CLASSIC)
        again = solve(deal(seed), CLASSIC, max_nodes=result.nodes + 1)
        assert (again.verdict, again.nodes, again.moves) == (
            result.verdict,
            result.nodes,
            result.moves,
        )


def test_a_timeout_gives_unknown():
    result = solve(VERY_HARD, CLASSIC, timeout=1e-6)
    assert (result.verdict, result.ran_out) == ("unknown", "timeout")


@pytest.mark.parametrize("rules", [CLASSIC, Rules.preset("whizz"), Rules.preset("strict")])
def test_the_size_of_a_slice_changes_no_result(rules):
    for seed in range(12):
        results = {
            replace(solve_with(deal(seed), rules, tuning, nodes=5000)[0], seconds=0)
            for tuning in (
                DEFAULT_TUNING,
                replace(DEFAULT_TUNING, slice_nodes=1),
                replace(DEFAULT_TUNING, slice_nodes=97, first_slots=4, first_frames=2),
            )
        }
        assert len(results) == 1


def test_a_full_table_costs_nodes_but_keeps_the_verdict_and_the_cap():
    roomy = solve(HARD, CLASSIC)
    tracemalloc.start()
    cramped = solve(HARD, CLASSIC, memory=10**7, max_nodes=10**8)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert roomy.verdict == cramped.verdict == "lost"
    assert cramped.nodes > roomy.nodes
    assert peak < 10**7 // 3


def test_a_line_that_does_not_fit_in_memory_gives_unknown():
    tiny = replace(DEFAULT_TUNING, first_slots=8, max_slots=8)
    result, _ = solve_with(HARD, CLASSIC, tiny)
    assert (result.verdict, result.ran_out) == ("unknown", "memory")


def test_a_best_score_cut_short_is_not_called_optimal():
    result = solve(HARD, CLASSIC, best_score=True, max_nodes=2000)
    assert (result.verdict, result.optimal, result.ran_out) == ("unknown", False, "max_nodes")
    assert HARD.score < result.score <= solve(HARD, CLASSIC, best_score=True).score


def test_progress_is_reported_and_can_stop_the_search():
    seen = []

    def stop_at_the_second(nodes):
        seen.append(nodes)
        if len(seen) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(VERY_HARD, CLASSIC, engine="search", progress=stop_at_the_second)
    assert 0 < seen[0] < seen[1]


@pytest.mark.parametrize(
    "budget",
    [
        {"max_nodes": 0},
        {"timeout": -1},
        {"timeout": float("nan")},
        {"memory": 10},
        {"memory": "2GB"},
    ],
)
def test_a_senseless_budget_is_refused(budget):
    with pytest.raises(InputError, match=next(iter(budget))):
        solve(HARD, CLASSIC, **budget)
