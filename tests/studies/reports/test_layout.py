"""Long names and narrow screens."""

import itertools
from copy import copy
from dataclasses import replace

import pytest

from solver.formats.rule_files import named_rules
from solver.studies.reports.documents import report_page, report_text
from solver.studies.reports.plots import plots
from solver.studies.settings import Setting
from tests.render.test_browser import SCREENS
from tests.studies.synthetic import summarise_arrays

LONG = named_rules(
    "whizz name=The rules of the house redeal-order=kept runs=whole-or-top last-on-base=no "
    "from-foundations=yes reserve-size=10"
)
PLAYER = "a_rather_long_file_name.py:and_a_rather_long_function"
OUT_OF_VIEW = """[...document.querySelectorAll('td, code')].filter(part =>
    part.getBoundingClientRect().right > innerWidth || part.scrollWidth > part.clientWidth
).map(part => part.textContent)"""


@pytest.fixture(scope="module")
def summary():
    rows = {
        "seed": range(12),
        "verdict": ["won", "lost", "unknown"] * 4,
        "nodes": range(10, 130, 10),
    }
    games = rows | {"verdict": ["won", "stuck", "stuck"] * 4, "score": [52, 9, 9] * 4}
    solver = [Setting(LONG.with_options(redeals=redeals)) for redeals in (0, 1, "unlimited")]
    players = [replace(setting, task="play", player=PLAYER) for setting in solver]
    return summarise_arrays(dict.fromkeys(solver, rows) | dict.fromkeys(players, games))


def test_the_text_breaks_no_word_of_a_long_name(summary):
    text = report_text(summary)
    assert max(map(len, text.splitlines())) <= 120
    for word in ("runs=whole-or-top", "from-foundations=yes", f"player={PLAYER}"):
        assert text.count(word) == text.count(word[:7]) > 0


def test_long_names_stay_inside_a_figure_and_apart(summary):
    for plot in plots(summary):
        figure = plot.figure
        if plot.name in ("rates", "hardest", "redeals", "scores"):
            figure.draw_without_rendering()
            axes = figure.axes[0]
            labels = [label.get_window_extent() for label in axes.get_yticklabels()]
            assert not any(a.overlaps(b) for a, b in itertools.pairwise(labels)), plot.name
            assert figure.get_tightbbox().width <= figure.get_figwidth(), plot.name
            assert axes.get_position().width > 0.25, plot.name


def test_the_ticks_of_an_axis_that_long_names_have_narrowed_stay_apart():
    verdicts = ["won"] * 31 + ["lost"] * 5 + ["unknown"] * 4
    rows = {"seed": range(40), "verdict": verdicts, "nodes": range(1, 41)}
    settings = [Setting(LONG.with_options(build=build)) for build in ("suit", "any")]
    for plot in plots(summarise_arrays(dict.fromkeys(settings, rows))):
        plot.figure.draw_without_rendering()
        ticks = [label for label in plot.figure.axes[0].get_xticklabels() if label.get_text()]
        boxes = [label.get_window_extent().padded(1) for label in ticks]
        assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes)), plot.name


def test_the_marks_of_two_curves_do_not_overlap(summary):
    figure = next(plots(summary)).figure
    figure.draw_without_rendering()
    (axes,) = figure.axes
    (one, (cap, _), _), (other, _, _) = axes.containers
    apart = axes.transData.transform(other.get_xydata()) - axes.transData.transform(
        one.get_xydata()
    )
    assert (abs(apart[:, 0]) * 72 / figure.dpi > cap.get_markersize()).all()


@pytest.mark.slow
def test_a_phone_shows_every_value_of_a_table_with_its_heading(summary, browser):
    summary = copy(summary)
    summary.command = f"canfield-solve study --player {PLAYER} --seeds {'1,' * 99}1"
    tab = browser.new_page(**SCREENS["phone"])
    tab.set_content(report_page("A study", summary, []))
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    assert tab.evaluate(OUT_OF_VIEW) == []
    interval = tab.locator("td", has_text="13.8% to 60.9%").first
    label, heading = interval.evaluate(
        "cell => [cell.dataset.heading, getComputedStyle(cell, '::before').content]"
    )
    # Firefox does not fill in the attribute here.
    assert "95% interval" in heading.replace("attr(data-heading)", label)
