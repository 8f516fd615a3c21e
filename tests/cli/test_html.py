"""--html on the command line."""

import os
import shutil

import pytest

from solver.render.page import PAGE_START
from tests.render.reading import HOSTILE, frames, listed, pile, stops, text
from tests.samples import DEALS, run

PLAY = "play --seed 2 --player greedy"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.html"


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("--seed 42 --no-short --boards", 0, "Verdict: won."),
        ("--deal out-of-redeals.txt --best-score --no-short", 0, "Best score: 15 of 52"),
        ("--deal out-of-redeals.txt", 0, "Verdict: lost."),
        ("--seed 42 --max-nodes 1", 3, "Verdict: unknown."),
        (PLAY, 0, "Result: won"),
    ],
)
def test_the_page_has_the_answer_that_is_printed(line, status, says, file):
    done = run(f"{line} --json --html", file)
    page = file.read_text()
    assert done.status == status
    assert says in text(page)
    assert stops(page)[-1] == len(done.json["moves"])
    assert ('<main class="game' in page) == bool(done.json["moves"])
    assert "draw x" not in page


@pytest.mark.parametrize("flags", ["", "--best-score"])
def test_the_reasons_for_a_loss_stand_by_the_verdict(flags, file):
    done = run(f"--deal out-of-redeals.txt --why --no-short {flags} --html", file)
    header, rest = file.read_text().split("</header>")
    reasons = [text(item) for item in header.split("<li>")[1:]]
    assert header.index("Verdict: lost.") < header.index("Why it is lost:")
    assert reasons[0] == "At most 15 of the 52 cards can be got up."
    assert len(reasons) == done.out.count("\n- ")
    assert all(reason in done.prose for reason in reasons)
    assert "Why it is lost" not in rest


def test_a_played_game_keeps_its_hidden_cards_face_down(file):
    assert "Result: won" in run(f"{PLAY} --html", file).out
    assert pile(frames(file.read_text())[0]["parts"]["reserve"]).count(None) == 12


def test_a_page_marks_the_moves_that_pysol_makes_by_itself(file):
    automatic = run("--dealer pysol --seed 1 --no-short --json --html", file).json["automatic"]
    marked = [int(number) for number, words in listed(file.read_text()) if "automatic" in words]
    assert marked == automatic != []


def test_a_dash_prints_the_page_alone():
    done = run(f"{PLAY} --html -")
    assert done.out.startswith(PAGE_START)
    assert done.out.endswith("</html>\n")
    assert listed(done.out)


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_a_files_name_stays_text(tmp_path):
    deal = shutil.copy(DEALS / "seed-42.txt", tmp_path / HOSTILE)
    page = run("play --player greedy --html - --deal", deal).out
    assert f"Your deal. Rules: whizz ({HOSTILE})" in text(page)
    assert "<img" not in page
    assert str(tmp_path) not in page


def test_a_page_replaces_an_earlier_one_even_through_a_link(file, tmp_path):
    run(f"{PLAY} --html", file)
    (link := tmp_path / "link.html").symlink_to(file)
    assert run("play --seed 3 --player greedy --html", link).status == 0
    assert link.is_symlink()
    assert "<h1>Seed 3." in file.read_text()


@pytest.mark.parametrize("command", ["", "play"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--seeds 1-9 --html new.html", "use --seed, not --seeds"),
        ("--seed 1 --json --html -", "--json prints JSON alone"),
        ("--seed 1 --html mine.html", "is not a game's page"),
        ("--seed 1 --html .", "is a folder, not a file"),
        ("--seed 1 --html mine.html/new.html", "is a file, not a folder"),
        ("--seed 1 --html ''", "needs a name"),
    ],
)
def test_a_bad_target_is_refused_before_any_work(command, line, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (mine := tmp_path / "mine.html").write_bytes(kept := b"<!DOCTYPE html>\n\xff mine")
    done = run(f"{command} {line}")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_bytes() == kept
