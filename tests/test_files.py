"""An output replaces only a file that we wrote, and that nobody has changed since."""

import os
import subprocess
import sys

import pytest
from matplotlib.image import imread

import solver
from solver.studies.reports.figures import NUMBERS
from solver.studies.reports.outputs import FIGURE_FORMATS, FIGURE_NAMES, Outputs
from tests.samples import run
from tests.studies.synthetic import TWO, UNLIMITED, store_rows, verdicts

PLAY = "play --seed 2 --player greedy"
posix = pytest.mark.skipif(os.name != "posix", reason="uses links, modes and limits")


@pytest.fixture
def study(tmp_path):
    return store_rows(tmp_path / "s", "1-4", {TWO: verdicts("wlll"), UNLIMITED: verdicts("wwwl")})


def assert_refused(file, line, *more):
    before = file.read_bytes()
    done = run(line, *more)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert file.name in done.err
    assert file.read_bytes() == before


def test_a_users_figure_is_refused_before_any_work(tmp_path):
    (mine := tmp_path / "redeals.png").write_bytes(b"mine")
    assert_refused(mine, "study --seeds 1-5 --figures", tmp_path, "--out", tmp_path / "study")
    assert [*tmp_path.iterdir()] == [mine]


@pytest.mark.parametrize("kind", FIGURE_FORMATS)
def test_our_figure_is_replaced_until_somebody_changes_it(kind, study, tmp_path):
    line = f"report {study} --figure-format {kind} --figures {tmp_path / 'f'}"
    assert run(line).status == 0
    Outputs(figures=tmp_path / "f", figure_format=kind)
    assert {path.stem for path in (tmp_path / "f").iterdir()} <= set(FIGURE_NAMES)
    figure = tmp_path / "f" / f"redeals.{kind}"
    if kind == "png":
        assert imread(figure).size
    figure.write_bytes(figure.read_bytes().replace(b"Matplotlib", b"MyOwnTools"))
    assert_refused(figure, line)


def test_each_sweep_has_its_figures_name_checked():
    assert {number.replace("_", "-") for number in NUMBERS} <= set(FIGURE_NAMES)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", ",notes\n"),
        lambda text: text.replace(",nodes,seconds,", ",nodes,seconds,notes,"),
        lambda text: text + "Seed 4 is the odd one.\n",
    ],
)
def test_our_rows_are_replaced_until_somebody_adds_notes(change, study, tmp_path):
    rows = tmp_path / "rows.csv"
    assert [run("report", study, "--csv", rows).status for _ in range(2)] == [0, 0]
    rows.write_text(change(rows.read_text()))
    assert_refused(rows, "report", study, "--csv", rows)


def test_a_page_that_somebody_has_changed_is_theirs(tmp_path):
    run(f"{PLAY} --html", page := tmp_path / "game.html")
    page.write_text(page.read_text().replace("<h1>", "<h1>My best game. "))
    assert_refused(page, f"{PLAY} --html", page)


def test_a_file_that_appears_during_the_work_is_kept(study, tmp_path):
    outputs = Outputs(csv=(rows := tmp_path / "rows.csv"))
    rows.write_text("mine")
    with pytest.raises(solver.InputError, match="there already"):
        outputs.write_rows(None)
    assert rows.read_text() == "mine"


@posix
def test_rows_behind_a_link_stay_whole_on_a_full_disk(study, tmp_path):
    run("report", study, "--csv", rows := tmp_path / "rows.csv")
    (link := tmp_path / "link.csv").symlink_to(rows)
    before = rows.read_bytes()
    code = "import resource as r, solver.cli; r.setrlimit(r.RLIMIT_FSIZE, (99, 99)); "
    command = [sys.executable, "-c", code + "solver.cli.main()", "report", study, "--csv", link]
    assert subprocess.run(command, capture_output=True).returncode == 2
    assert link.read_bytes() == before
    assert link.is_symlink()


@posix
def test_a_page_keeps_its_mode_and_says_where_it_is(tmp_path):
    run(f"{PLAY} --html", page := tmp_path / "game.html")
    page.chmod(0o600)
    done = run(f"{PLAY} --html", page)
    assert (done.status, page.stat().st_mode & 0o777) == (0, 0o600)
    assert str(page) in done.err


@pytest.mark.parametrize(
    "line",
    [
        "--seed 1 --html --why",
        "--seed 1 --certificate --json",
        "study --seeds 1 --csv --json",
        "train --out --json",
        "game --save --json",
    ],
)
def test_an_option_is_not_taken_for_the_name_of_a_file(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = run(line)
    assert (done.status, [*tmp_path.iterdir()]) == (2, [])
    assert f"{line.split()[-2]} needs a value" in done.err
