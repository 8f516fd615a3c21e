import base64
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from solver.studies.api import study_report
from solver.studies.reports import plots
from solver.studies.reports.arrays import summarise_arrays
from tests.studies.synthetic import FORMAT_1, TWO, UNLIMITED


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
    assert [ElementTree.fromstring(image).tag[-3:] for image in images] == ["svg"] * 6
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert report["finding"] in page


@pytest.fixture
def summary():
    verdicts = {UNLIMITED: ["won"] * 9 + ["unknown"], TWO: ["won"] * 6 + ["lost"] * 4}
    return summarise_arrays({s: {"seed": range(10), "verdict": v} for s, v in verdicts.items()})


def test_the_redeals_figure_draws_each_rate_and_interval_from_fewest_to_unlimited(summary):
    (axes,) = plots.redeals(summary.settings).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["2", "unlimited"]
    line, _, (bars,) = axes.containers[0]
    assert list(line.get_ydata()) == [0.6, 0.9]
    for bar, entry in zip(bars.get_segments(), summary.settings[::-1], strict=True):
        assert bar[:, 1] == pytest.approx(entry.interval)


@pytest.mark.parametrize(("file_format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml")])
def test_the_same_rows_give_the_same_figure(summary, file_format, start):
    first, second = (next(plots.plots(summary)).image(file_format) for _ in range(2))
    assert first.startswith(start)
    assert first == second
