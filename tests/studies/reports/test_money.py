"""Under `casino`, money comes first."""

from dataclasses import replace

import pytest

from solver.game.rules import Rules
from solver.studies.reports.findings import findings
from solver.studies.reports.plots import plots
from solver.studies.reports.report import report_text
from solver.studies.reports.tables import tables
from solver.studies.settings import Setting
from tests.studies.synthetic import GREEDY, summarise_arrays, summary

CASINO = Setting(Rules.preset("casino"))
BEST = replace(CASINO, task="best-score")
PLAYER = replace(GREEDY, rules=CASINO.rules)


def scored(*scores, verdict="stuck", **columns):
    return {"seed": range(200), "verdict": verdict, "score": scores * 100, **columns}


def test_the_tables_the_finding_and_the_figures_open_with_money():
    found = summarise_arrays({PLAYER: scored(8, 10), BEST: scored(11, 13, verdict="lost")})
    assert report_text(found).startswith("Money")
    money, pairs = (table.frame() for table in tables(found)[:2])
    assert (list(money["casino return"]), list(pairs["profit"])) == ([-7, 8], [15])
    assert findings(found)[0].startswith("Under casino, greedy loses 7.00 a game (95%: -")
    assert next(plots(found)).name == "money"


@pytest.mark.parametrize(
    ("scores", "outcome"),
    [((8, 10), "the house wins."), ((12, 14), "the house loses."), ((1, 20), "too close to call.")],
)
def test_the_house_is_said_to_win_or_lose_only_beyond_the_interval(scores, outcome):
    assert findings(summarise_arrays({PLAYER: scored(*scores)}))[0].endswith(outcome)


def test_a_return_that_is_not_proved_is_a_bound():
    found = summarise_arrays({BEST: scored(8, 10, verdict="lost", optimal=0)})
    assert "loses at most 7.00 a game" in findings(found)[0]
    assert findings(found)[0].endswith("too close to call.")


def test_a_sweep_at_the_casino_is_drawn_in_money():
    fewer = replace(PLAYER, rules=CASINO.rules.with_options(reserve_size=7))
    found = summarise_arrays({PLAYER: scored(8, 10), fewer: scored(11, 13)})
    (axes,) = next(plot for plot in plots(found) if plot.name == "reserve-size").figure.axes
    assert axes.containers[0][0].get_xydata().tolist() == [[7, 8], [13, -7]]


def test_without_scores_the_report_says_how_to_get_them():
    assert "--best-score gives the solver's return" in report_text(summary({CASINO: "wl"}))


def test_other_rules_open_with_wins():
    assert report_text(summary({GREEDY: "ws"})).startswith("Games won")
