"""A loss is stated. An engine that ends in any other way has found nothing out."""

import pytest

from solver import Rules, deal, solve
from solver.sat.cdcl import SatSolver
from solver.sat.engine import SatEngine, SatQuery
from solver.search import depth_first
from solver.search.engine import DepthFirst, Frontier, Workspace
from solver.search.state import EXHAUSTED
from solver.solving import can_reach, prepare
from tests.checks import EAGER, solve_with

WHIZZ, CLASSIC = Rules.preset("whizz"), Rules.preset("classic")
LAYERS = [
    ("search", DepthFirst, "run_slice"),
    ("search", Workspace, "run_until"),
    ("search", Workspace, "advance"),
    ("search", depth_first, "run"),
    ("sat", SatEngine, "run_slice"),
    ("sat", SatQuery, "advance"),
    ("sat", SatSolver, "run"),
]


@pytest.mark.parametrize("best_score", [False, True])
@pytest.mark.parametrize(("engine", "owner", "function"), LAYERS)
def test_an_early_return_gives_unknown(engine, owner, function, best_score, monkeypatch):
    prepare(sat=True)
    monkeypatch.setattr(owner, function, lambda *_, **__: None)
    for rules in (WHIZZ, CLASSIC):  # the deal is won under one, and lost under the other
        result = solve(deal(42), rules, engine=engine, best_score=best_score)
        assert (result.verdict, result.engine, result.ran_out) == ("unknown", None, None)
        assert not result.optimal


def test_an_early_return_rules_out_no_goal(monkeypatch):
    monkeypatch.setattr(SatQuery, "advance", lambda *_: None)
    assert can_reach(deal(42), CLASSIC, leave_reserve=13) is None


def test_the_search_goes_on_without_a_helper_that_returns_early(monkeypatch):
    monkeypatch.setattr(SatEngine, "run_slice", lambda *_: None)
    result, _ = solve_with(deal(42), WHIZZ, EAGER, engine="auto")
    assert (result.verdict, result.engine) == ("won", "search")


def test_the_best_first_search_never_proves_a_loss(monkeypatch):
    monkeypatch.setattr(Frontier, "advance", lambda *_, **__: EXHAUSTED)
    assert solve_with(deal(42), WHIZZ, EAGER)[0].verdict == "won"
