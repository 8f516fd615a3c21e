import os
import shutil
import subprocess
import sys

import pytest

import solver
from solver.limits import Meter
from solver.session import lessons as module
from solver.session import saves
from tests.odds import BLUNDERS
from tests.samples import run

BLUNDER = BLUNDERS[0]
RULES = solver.Rules.preset("whizz", redeals="unlimited")
QUICK = "--max-nodes 600k"


@pytest.fixture(autouse=True)
def reviews(tmp_path, monkeypatch):
    """The games that were reviewed, in folders of this test's own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(saves, "folder", lambda: tmp_path / "games")
    monkeypatch.setattr(module, "_cache", lambda: tmp_path / "reviews")
    made, review = [], module.review_seen
    monkeypatch.setattr(module, "review_seen", lambda *a, **k: made.append(a) or review(*a, **k))
    return made


def kept(position, moves, rules=RULES, age=0):
    game = solver.Session(position, rules)
    assert not moves or game.send(moves)["error"] is None
    game.save("game.json")
    path = saves.keep(saves.load("game.json"))
    os.utime(path, (1000 - age, 1000 - age))
    return path


def test_the_costs_are_the_reviews_and_the_example_is_the_players_own():
    files = [kept(each["position"], each["blunder"]) for each in BLUNDERS[:4]]
    decisions = [run("review --no-peek --json", file).json["decisions"][0] for file in files]
    found = run("lessons --json").json
    assert found["games"] == sum(kind["count"] for kind in found["kinds"]) == 4
    for kind in found["kinds"]:
        costs = [each["cost"] for each in decisions if each["kind"] == kind["kind"]]
        assert (kind["count"], kind["cost"]) == (len(costs), pytest.approx(sum(costs)))
        assert (
            kind["example"]["decision"]
            == decisions[files.index(saves.resolved(kind["example"]["file"]))]
        )
        assert kind["example"]["decision"]["cost"] == max(costs)
    assert found["kinds"] == sorted(found["kinds"], key=lambda kind: -kind["cost"])
    assert solver.to_dict(solver.lessons()) == found


def test_a_player_who_only_draws_is_told_to_play_and_sees_no_hidden_card():
    whizz = solver.Rules.preset()
    start = solver.deal(1, whizz)
    file = kept(start, "draw x34 redeal draw x34 redeal draw x34", whizz)
    shown = run(f"lessons {QUICK}")
    assert "A play passed over The habit: Play every card that you can" in shown.prose
    assert f"From {file}:" in shown.out
    assert not {str(card) for card in start.reserve[:-1]} & set(shown.out.split())


def test_a_game_is_reviewed_once_and_a_copy_is_not_counted(reviews, tmp_path):
    file = kept(BLUNDER["position"], BLUNDER["blunder"])
    first = solver.lessons([file, shutil.copy(file, "copy.json")])
    assert (first.games, len(reviews)) == (1, 1)
    assert (solver.lessons(file), len(reviews)) == (first, 1)
    (cached,) = (tmp_path / "reviews").iterdir()
    for number, damage in enumerate(["[{", "7", '[{"move": 1}]'], 2):
        cached.write_text(damage)
        assert (solver.lessons(file), len(reviews)) == (first, number)
    solver.lessons(file, max_nodes=10**6)
    assert len(reviews) == 5


def test_lessons_with_nothing_to_review_load_no_compiler():
    code = "import solver, sys; solver.lessons([]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "solver.session.lessons" in loaded
    assert "numba" not in loaded


def test_a_budget_that_ran_out_is_told_every_time(reviews):
    whizz = solver.Rules.preset()
    kept(solver.deal(1, whizz), "draw x34", whizz)
    unjudged = len(run("review --no-peek --max-nodes 1 --json").json["unjudged"])
    assert f"ran out with {unjudged} moves still in doubt" in run("lessons --max-nodes 1").out
    assert (run("lessons --max-nodes 1 --json").json["unjudged"], len(reviews)) == (unjudged, 1)


def test_a_slow_machine_gives_the_same_lessons_and_review(monkeypatch, tmp_path):
    monkeypatch.setattr("solver.analysis.fair_review.REVIEW_NODES", 300_000)
    whizz = solver.Rules.preset()
    file = kept(solver.deal(1, whizz), "draw x34 redeal draw x34", whizz)

    def answers():
        shutil.rmtree(tmp_path / "reviews", ignore_errors=True)
        return solver.lessons(file), run("review --no-peek --json", file).json["decisions"]

    quick = answers()
    monkeypatch.setattr(Meter, "seconds", 3600)
    assert quick[0].kinds
    assert answers() == quick


def test_a_review_with_no_file_takes_the_last_game_that_was_played():
    kept(solver.deal(2, RULES), "draw", age=3)
    last = kept(BLUNDER["position"], BLUNDER["blunder"], age=2)
    kept(solver.deal(3, RULES), "", age=1)
    kept(solver.deal(4, RULES), "draw").write_text("{")
    found = run("review --no-peek --json")
    assert [each["played"] for each in found.json["decisions"]] == [BLUNDER["blunder"]]
    assert f"Your last game is {last}" in found.err
    assert "Left out: " in found.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("lessons", "no game has been played yet"),
        ("review", "no game has been played yet"),
        ("review --seed 1", "a deal needs its MOVES_FILE"),
        ("lessons seed-42.txt", "not a saved game"),
        ("lessons missing.json", "cannot read 'missing.json'"),
    ],
)
def test_nothing_to_review_is_one_line(line, cause):
    refused = run(line)
    assert (refused.status, refused.out, refused.err.count("\n")) == (2, "", 1)
    assert cause in refused.err
