"""The SAT engine alone against the naive solver, and each family of clauses against a fault."""

import functools
from collections import Counter

import pytest

from solver import Rules, deal, solve
from solver.sat.events import Goal
from solver.sat.formula import Family
from solver.sat.literals import negated
from solver.task import DEFAULT_TUNING
from tests.checks import compare_hops, judge_sat, solve_with
from tests.games import cramped_game, hopping_game, small_game
from tests.sat.formulas import cdcl_satisfies, formula_of
from tests.stored_games import stored_games

AIMS = [
    {},
    {"runs": "whole"},
    {"runs": "any", "spaces": "free"},
    {"runs": "any", "spaces": "waste"},
    {"draw": 3, "redeals": 2, "runs": "any"},
    {"draw": 3, "redeals": "unlimited", "redeal_order": "kept", "runs": "any"},
    {"from_foundations": True, "spaces": "waste", "runs": "any"},
]


def test_the_naive_solver_agrees():
    games = enumerate(stored_games()["sat"])
    counts = Counter(outcome for n, game in games for outcome in judge_sat(*game, n % 4 == 0))
    assert not counts["differing"]
    assert min(counts["won"], counts["lost"]) > 100


def test_the_search_agrees_on_larger_positions():
    exact = 0
    for seed in range(150):
        position, rules = small_game(seed, (18, 32), **AIMS[seed % len(AIMS)])
        search, _ = solve_with(position, rules, DEFAULT_TUNING, nodes=20_000)
        sat, _ = solve_with(position, rules, DEFAULT_TUNING, engine="sat")
        assert {search.verdict, sat.verdict} != {"won", "lost"}, seed
        exact += search.verdict == sat.verdict
    assert exact > 120


@pytest.mark.parametrize(("columns", "draw"), [(5, 1), (6, 5), (7, 7), (8, 11), (4, 34)])
def test_the_search_agrees_on_many_columns_and_large_draws(columns, draw):
    verdicts = Counter()
    for seed in range(20):
        options = {"columns": columns, "draw": draw, "runs": "any", "build": "alternate"}
        position, rules = small_game(seed, (36, 46), redeals=seed % 2, **options)
        pair = [solve_with(position, rules, DEFAULT_TUNING, engine=engine, nodes=30_000)[0].verdict
                for engine in ("search", "sat")]  # fmt: skip
        assert set(pair) != {"won", "lost"}, seed
        verdicts[tuple(pair)] += 1
    assert verdicts["lost", "lost"] >= 2


def test_last_hops_refute_a_deal_that_is_won_if_any_run_may_move():
    rules = Rules.preset("whizz", runs="whole-or-top")
    assert solve(deal(112), Rules.preset("whizz")).verdict == "won"
    assert solve(deal(112), rules, engine="sat", max_nodes=10**6).verdict == "lost"


def test_no_score_that_needs_a_hop_is_refuted():
    counts = Counter(outcome for seed in range(2800) for outcome in compare_hops(seed))
    assert not counts["differing"]
    assert counts["compared"] > 20


@functools.cache
def queries(seed, about):
    """A position's best score and one more, each with the formula's answer, where that is right."""
    if about == "joins":
        position, rules = cramped_game(seed, (10, 22), runs="top", build="suit", spaces="waste")
    elif about == "hops":
        position, rules, by_runs = hopping_game(seed)
        if len(set(by_runs)) == 1:
            return []
    else:
        position, rules = cramped_game(seed, (10, 22), **AIMS[seed % len(AIMS)])
    best = solve(position, rules, best_score=True, engine="search", max_nodes=5000)
    scores = {best.score, min(best.score + 1, 52), 52} if best.optimal else ()
    formulas = [(formula_of(position, rules, Goal(score=n)), n <= best.score) for n in scores]
    assert all(cdcl_satisfies(formula) for formula, truth in formulas if truth)
    return [(formula, truth) for formula, truth in formulas if cdcl_satisfies(formula) == truth]


def dropped(clauses, family):
    return [(kind, clause) for kind, clause in clauses if kind != family]


def flipped(clauses, family):
    return [
        (kind, [*clause[:-1], negated(clause[-1])] if kind == family and clause else clause)
        for kind, clause in clauses
    ]


@pytest.mark.parametrize("damage", [dropped, flipped])
@pytest.mark.parametrize("family", Family, ids=lambda family: family.name)
def test_a_fault_in_any_family_gives_a_wrong_answer(family, damage):
    about = "hops" if "hops" in family.title else "joins" if family == Family.JOINS_ALONE else ""
    # Few games turn on a hop, so those families get more to choose from.
    for seed in range(3000 if about else 600):
        for formula, truth in queries(seed, about):
            clauses = damage(formula.clauses, family.value)
            if (
                clauses != formula.clauses
                and cdcl_satisfies(formula._replace(clauses=clauses)) != truth
            ):
                return
    pytest.fail("no position needs these clauses as they are")


@pytest.mark.parametrize(
    "rules",
    [
        Rules.preset("whizz", redeals=100, draw=3, columns=8, reserve_size=0),
        Rules.preset("classic", draw=34, columns=1, reserve_size=0, spaces="free", build="any"),
        Rules.preset("whizz", redeals=50, draw=3, runs="whole-or-top", build="any"),
        Rules.preset("aisleriot", columns=8, reserve_size=26, build="any"),
    ],
    ids=lambda rules: rules.name,
)
def test_the_largest_formulas_fit(rules):
    assert solve(deal(1, rules), rules, engine="sat", max_nodes=20_000).ran_out in (
        None,
        "max_nodes",
    )
