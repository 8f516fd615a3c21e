"""A report as files, DataFrames and matplotlib figures."""

import shutil

import pytest
from matplotlib.figure import Figure

import solver
from solver.studies.reports.outputs import Outputs
from solver.studies.rows import ENGINES
from tests.studies.synthetic import (
    CLASSIC,
    FORMAT_1,
    TWO,
    UNLIMITED,
    row,
    store_rows,
    summary,
    verdicts,
)


def test_the_tables_hold_the_numbers_of_the_json():
    report, tables = solver.study_report(FORMAT_1), solver.study_tables(FORMAT_1)
    solved = [entry for entry in report["settings"] if entry["task"] != "play"]
    shown = tables["winnable"][["deals", "rate", "rate low", "rate high"]]
    assert sorted(shown.values.tolist()) == sorted(
        [entry[key] for key in ("deals", "rate", "low", "high")] for entry in solved
    )
    assert all(table.to_latex().startswith(r"\begin{tabular}") for table in tables.values())


def test_a_frame_keeps_the_columns_that_the_text_leaves_out(tmp_path):
    store_rows(tmp_path, "1-4", {TWO: verdicts("wlll"), UNLIMITED: verdicts("wwwl")})
    pairs = solver.study_tables(tmp_path)["pairs"]
    assert pairs[["deals", "undecided", "points"]].values.tolist() == [[4, 0, 50]]
    assert pairs["points low"][0] < 50 < pairs["points high"][0]
    assert pairs["p"].isna().all()


def test_a_figure_can_be_restyled_and_shows_itself_in_a_notebook(tmp_path):
    store_rows(tmp_path, "1-4", {TWO: verdicts("wlll")})
    figure = solver.study_figures(solver.load_study(tmp_path))["rates"]
    assert isinstance(figure, Figure)
    before = figure._repr_png_()
    figure.axes[0].set_title("Mine")
    assert before.startswith(b"\x89PNG")
    assert figure._repr_png_() != before


def test_a_report_takes_the_place_of_its_own_earlier_output_or_of_an_empty_file(tmp_path):
    study, page = store_rows(tmp_path / "study", "1", {TWO: {}}), tmp_path / "page.html"
    page.touch()
    for _ in range(2):
        solver.study_report(study, html=page)
    assert "No deal has been finished" in page.read_text(encoding="utf-8")
    released = shutil.copy(FORMAT_1.with_suffix(".csv"), tmp_path)
    Outputs(csv=released)
    for wrong in ({"csv": page}, {"html": released}):
        with pytest.raises(solver.InputError, match="it is there already"):
            Outputs(**wrong)


def test_a_p_value_is_never_0():
    (pair,) = summary({TWO: "w" * 2000, CLASSIC: "l" * 2000}).pairs
    assert pair.to_dict()["p_value"] == 1e-300


def test_confirmed_losses_are_counted_by_the_engine_that_found_them(tmp_path):
    found = [row("lost", engine=ENGINES.index(e), confirmed=1) for e in ("sat", "search", "search")]
    rows = solver.load_study(store_rows(tmp_path, "1-3", {TWO: dict(enumerate(found, 1))}))
    assert solver.study_report(tmp_path)["settings"][0]["sat_confirmed"] == 1
    rows.loc[1, ["engine", "confirmed"]] = "sat", None
    (entry,) = solver.study_report(rows)["settings"]
    counts = ("confirmed", "cross_checked", "sat_confirmed", "sat_cross_checked")
    assert [entry[name] for name in counts] == [2, 3, 1, 2]
