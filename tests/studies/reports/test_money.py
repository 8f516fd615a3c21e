"""Under `casino`, money comes first."""

from dataclasses import replace

import pytest

from solver.game.rules import Rules
from solver.studies.reports.documents import report_page, report_record, report_text
from solver.studies.reports.plots import plots
from solver.studies.reports.prose import findings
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


@pytest.mark.parametrize("setting", [GREEDY, replace(BEST, rules=GREEDY.rules)])
def test_other_rules_show_people_no_money_but_programs_keep_the_return(setting):
    found = summarise_arrays({setting: scored(8, 10, verdict="lost")})
    assert "casino" not in (report_text(found) + report_page("", found, [])).lower()
    assert report_record(found)["settings"][0]["casino_return"] == -7
    (scores,) = (table.frame() for table in tables(found) if table.name == "scores")
    assert list(scores["casino return"]) == [-7]


def test_beside_other_rules_only_the_casino_has_a_return():
    found = summarise_arrays({PLAYER: scored(8, 10), GREEDY: scored(30, 30)})
    assert "-7.00" in report_text(found)
    assert "98.00" not in report_text(found)
    assert not any("money" in text for text in findings(found))


@pytest.mark.parametrize("step", [1, -1])
def test_players_who_win_alike_are_told_apart_by_their_money(step):
    games = [(PLAYER, scored(8, 10)), (replace(PLAYER, player="careful"), scored(9, 13))]
    money, wins = findings(summarise_arrays(dict(games[::step])))[-2:]
    assert "careful gets 10.00 more money a game than greedy" in money
    assert "no clear difference in win rate" in wins


def test_a_difference_in_money_within_the_noise_is_not_asserted():
    games = {PLAYER: scored(8, 20), replace(PLAYER, player="careful"): scored(21, 8)}
    assert "no clear difference in money" in findings(summarise_arrays(games))[-2]


def test_of_many_comparisons_at_the_casino_the_largest_in_money_is_told():
    games = {replace(PLAYER, player=f"p{n}"): scored(n, n) for n in (8, 9, 30, 10, 11)}
    assert "p30 gets 110.00 more money a game than p8" in findings(summarise_arrays(games))[-2]
