import base64
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from solver.studies.api import deal_features, study_report
from solver.studies.reports.plots import plots
from tests.studies.synthetic import FORMAT_1, GREEDY, TWO, UNLIMITED, summarise_arrays


def test_the_page_holds_every_figure_loads_nothing_and_keeps_text_as_text(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "study")
    manifest = json.loads((folder / "study.json").read_text())
    manifest["runs"][0]["solver_version"] = "<script>1</script>"
    (folder / "study.json").write_text(json.dumps(manifest))
    report = study_report(folder, html=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert all(link.startswith("data:") for link in links)
    images = [base64.b64decode(link.split(",")[1]) for link in links if "svg" in link[:20]]
    assert [ElementTree.fromstring(image).tag[-3:] for image in images] == ["svg"] * 7
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert report["finding"].partition(". ")[0] in page


@pytest.fixture
def summary():
    verdicts = {UNLIMITED: ["won"] * 9 + ["unknown"], TWO: ["won"] * 6 + ["lost"] * 4}
    return summarise_arrays({s: {"seed": range(10), "verdict": v} for s, v in verdicts.items()})


def test_the_redeals_figure_draws_each_rate_and_interval_from_fewest_to_unlimited(summary):
    (axes,) = next(plots(summary)).figure.axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["2", "unlimited"]
    line, _, (bars,) = axes.containers[0]
    assert list(line.get_ydata()) == [0.6, 0.9]
    for bar, entry in zip(bars.get_segments(), summary.settings[::-1], strict=True):
        assert bar[:, 1] == pytest.approx(entry.interval)


@pytest.mark.parametrize(
    ("file_format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_same_rows_give_the_same_figure(summary, file_format, start):
    first, second = (next(plots(summary)).image(file_format) for _ in range(2))
    assert first.startswith(start)
    assert first == second


def drawn(rows):
    return {plot.name: plot.figure for plot in plots(summarise_arrays(rows))}


def test_the_hardest_figure_never_shows_just_the_budget():
    verdicts = ["unknown"] * 20 + ["lost"] * 10
    rows = {"seed": range(30), "verdict": verdicts}
    (axes,) = drawn({TWO: rows | {"nodes": [1000] * 20 + [*range(10, 101, 10)]}})["hardest"].axes
    assert [bar.get_width() for bar in axes.patches] == [*range(100, 9, -10)]
    assert axes.get_title("left") == "Not shown: 20 that ran out of budget"
    assert "hardest" not in drawn({TWO: rows | {"nodes": [1000] * 20 + [*range(990, 1000)]}})


def test_the_hardest_deals_may_all_be_of_one_setting():
    rows = {"seed": range(30), "verdict": "won"}
    nodes = {TWO: rows | {"nodes": range(100, 130)}, UNLIMITED: rows | {"nodes": range(10, 40)}}
    (axes,) = drawn(nodes)["hardest"].axes
    assert [bar.get_width() for bar in axes.patches] == [*range(129, 117, -1)]


def test_the_effort_figure_leaves_out_a_setting_that_was_mostly_inferred():
    searched = {"seed": range(4), "verdict": ["won"] * 3 + ["lost"], "nodes": [50] * 4}
    inferred = searched | {"nodes": [None] * 3 + [9], "inferred_from": ["whizz"] * 3 + [None]}
    figures = drawn({TWO: searched, UNLIMITED: inferred})
    assert figures["effort"].axes[0].get_legend_handles_labels()[1] == ["whizz (redeals=2)"]
    (name,) = figures["redeals"].axes[0].get_legend_handles_labels()[1]
    assert name == "whizz: solver, which sees every card"


def test_the_mean_score_is_labelled():
    figures = drawn({GREEDY: {"seed": [1, 2], "verdict": ["won", "stuck"], "score": [52, 9]}})
    assert [text.get_text() for text in figures["scores"].axes[0].texts] == ["mean 30.5"]


def test_the_features_figure_draws_the_win_rate_at_each_value():
    found = deal_features("1-100")
    verdicts = ["lost" if count else "won" for count in found.base_cards_in_reserve]
    axes = drawn({TWO: {"seed": found.seed, "verdict": verdicts}})["features"].axes[0]
    assert [line.get_xydata().tolist() for line in axes.lines][:2] == [[[0, 1]], [[1, 0]]]


def test_the_figures_intervals_allow_for_a_stale_loss_being_a_win():
    stale, undecided = (
        drawn({TWO: {"seed": range(1, 41), "verdict": verdict, "in_doubt": verdict == "lost"}})
        for verdict in ("lost", "unknown")
    )
    for name in ("convergence", "features"):
        ours, theirs = (found[name].axes[0].collections[0] for found in (stale, undecided))
        assert ours.get_paths()[0].vertices.tolist() == theirs.get_paths()[0].vertices.tolist()
