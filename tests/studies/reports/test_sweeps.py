"""The figures of a sweep, and what a figure says of the settings that it lacks."""

from dataclasses import replace

import numpy as np
import pytest

from solver.game.rules import Rules
from solver.studies.reports.plots import plots
from solver.studies.settings import Setting
from tests.studies.synthetic import TWO, summary


def whizz(**options):
    return Setting(Rules.preset("whizz", **options))


def wins(count, other="l"):
    return "w" * count + other * (10 - count)


def drawn(letters):
    return {plot.name: plot.figure for plot in plots(summary(letters))}


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


@pytest.fixture(scope="module")
def grid():
    sizes = enumerate((19, 16, 13, 10, 7))
    return drawn(
        {whizz(reserve_size=size, columns=c): wins(c + n) for n, size in sizes for c in (3, 4, 5)}
    )


def test_a_sweep_of_one_number_is_a_curve_to_scale():
    figures = drawn({whizz(draw=3): wins(2), whizz(draw=7): wins(1), TWO: wins(9)})
    assert "heat-map" not in figures
    (curve,) = figures["draw"].axes[0].containers
    assert curve[0].get_xydata().tolist() == [[1, 0.9], [3, 0.2], [7, 0.1]]


def test_a_sweep_of_two_numbers_opens_with_a_heat_map(grid):
    assert list(grid)[:3] == ["heat-map", "reserve-size", "columns"]
    axes = grid["heat-map"].axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("reserve size", "columns")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["7", "10", "13", "16", "19"]
    expected = np.add.outer([3, 4, 5], [4, 3, 2, 1, 0]) / 10
    assert axes.collections[0].get_array().tolist() == expected.tolist()
    assert {text.get_position(): text.get_text() for text in axes.texts}[4, 0] == (
        "30.0%\n10.8 to 60.3"
    )


def test_each_curve_of_a_grid_names_the_other_number_even_where_it_is_the_presets(grid):
    names = [name.partition(":")[0] for name in legend(grid["reserve-size"])]
    assert names == ["whizz columns=3", "whizz columns=4", "whizz columns=5"]


def test_changing_one_number_at_a_time_makes_no_heat_map():
    figures = drawn(dict.fromkeys([TWO, whizz(columns=5), whizz(reserve_size=7)], wins(5)))
    assert "heat-map" not in figures
    assert figures["columns"].get_suptitle() == "Only 2 of 3 settings are drawn."


def test_against_effort_the_solver_is_a_level():
    expert = replace(TWO, task="play", player="expert")
    games = {replace(expert, effort=10**n): wins(n, "s") for n in (2, 3)}
    figure = drawn(games | {TWO: wins(9)})["player-effort"]
    assert sorted(legend(figure)) == ["whizz: expert", "whizz: solver, which sees every card"]
    assert list(figure.axes[0].containers[0][0].get_ydata()) == [0.2, 0.3]
    assert list(figure.axes[0].lines[-1].get_ydata()) == [0.9, 0.9]


def test_the_expert_is_one_curve_though_each_rule_set_has_its_own_network():
    games = {
        replace(whizz(redeals=n), task="play", player="expert", network=f"whizz-0{n}"): wins(n, "s")
        for n in (1, 2)
    }
    assert legend(drawn(games)["redeals"]) == ["whizz: expert"]


def test_convergence_draws_every_setting_or_says_that_it_does_not(grid):
    assert (len(legend(grid["convergence"])), grid["convergence"].get_suptitle()) == (15, "")
    figure = drawn({whizz(draw=draw): wins(5) for draw in range(30, 0, -1)})["convergence"]
    assert figure.get_suptitle() == "Only 28 of 30 settings are drawn."
    assert "whizz (draw=1)" in legend(figure)


def test_undecided_deals_are_marked():
    letters = {whizz(draw=d, columns=c): wins(5) for d in (1, 3) for c in (3, 4)}
    figures = drawn(letters | {TWO: "wwww???lll"})
    (band,) = (bar for bar in figures["rates"].axes[0].patches if bar.get_width())
    assert (band.get_x(), band.get_width()) == pytest.approx((0.4, 0.3))
    cells = [text.get_text().split()[0] for text in figures["heat-map"].axes[0].texts]
    assert sorted(cells) == ["40.0%*", "50.0%", "50.0%", "50.0%"]
