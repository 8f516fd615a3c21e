import re

import pytest

from solver.game.deals import deal
from solver.game.observation import observe
from solver.game.rules import PRESETS
from solver.session.session import Session
from tests.odds import BLUNDERS
from tests.render.reading import frames, stops
from tests.samples import run
from tests.session.dealers import App

BLUNDER = BLUNDERS[0]
QUICK = "--no-peek --max-nodes 20k"


@pytest.fixture
def blunder(tmp_path):
    (tmp_path / "deal.txt").write_text(BLUNDER["deal"])
    return f"--redeals unlimited --deal {tmp_path / 'deal.txt'}"


def test_the_review_names_a_blunder_and_no_hidden_card(blunder):
    shown, record = (
        run(f"review - --no-peek {blunder} {flag}", stdin=BLUNDER["blunder"])
        for flag in ("", "--json")
    )
    assert shown.status == record.status == 0
    assert re.search(r"Move 1, 10C-3, cost 3[78] points; .+ was better", shown.prose)
    assert "The costs are exact" in shown.prose
    assert {"start_chance", "end_chance", "luck"} <= set(record.json)
    assert record.json["uses_hidden_cards"] is False
    (decision,) = record.json["decisions"]
    assert (decision["move"], decision["played"], decision["mistake"]) == (1, "10C-3", True)
    assert decision["cost"] == pytest.approx(BLUNDER["cost"])
    assert decision["best"] != "10C-3"
    for card in BLUNDER["position"].reserve[:-1]:
        assert not re.search(rf"\b{card}\b", shown.out + record.out)


def test_the_hint_says_when_it_is_exact_and_gives_its_reason(blunder):
    record = run(f"hint --no-peek {blunder} --json").json
    assert (record["exact"], record["chance"]) == (True, pytest.approx(BLUNDER["chance"], abs=1e-6))
    shown = run(f"hint --no-peek {blunder}").prose
    assert "Best play wins 91% of the time. That is exact" in shown
    assert record["reason"] in shown
    fresh = run(f"hint {QUICK} --seed 42 --json").json
    assert (fresh["exact"], fresh["chance"]) == (False, fresh["moves"][0]["chance"])
    assert "exact" not in run(f"hint {QUICK} --seed 42").out


def test_the_review_that_sees_every_card_says_so():
    assert "This review sees every card" in run("review - --seed 42", stdin="draw").prose


@pytest.mark.parametrize(
    ("flags", "said"), [("--no-peek", "was better"), ("", "Move 3 threw the game away")]
)
def test_either_review_is_written_as_a_page(blunder, flags, said, tmp_path):
    game, moves = (blunder, "10C-3") if flags else ("--deal too-early.txt", "3C-4 3C-1 AS-F")
    assert run(f"review - {flags} {game} --html", tmp_path / "page.html", stdin=moves).status == 0
    assert said in (tmp_path / "page.html").read_text()


def test_a_costly_run_of_draws_is_marked_and_each_slip_in_it_is_a_step(tmp_path):
    moves = "draw x34 redeal JH-F 2C-2 draw x34 redeal draw x34"
    flags = "review - --seed 1 --no-peek --max-nodes 600k --json --html"
    record = run(flags, tmp_path / "page.html", stdin=moves).json
    page = (tmp_path / "page.html").read_text()
    slips = [move for stretch in record["slips"] for move in stretch["moves"]]
    opens, said = re.search(r'data-go="(\d+)" title="([^"]*a run of draws[^"]*)', page).groups()
    assert said.startswith(f"Moves {slips[0]} to {max(move for move in slips if move < 36)},")
    assert stops(page)[int(opens)] == slips[0] - 1
    for move in slips:
        assert move in stops(page)
        assert "Instead:" in frames(page)[stops(page).index(move - 1)]["remarks"]


def test_a_saved_game_is_reviewed_alike_whether_it_was_dealt_or_followed(tmp_path):
    rules = PRESETS["whizz"]
    start = deal(3, rules)
    app = App(start, rules)
    sessions = {"dealt": Session(start, rules), "followed": Session(observe(start, rules), rules)}
    for _ in range(8):
        app.game.draw()
        for session in sessions.values():
            session.send("draw")
        sessions["followed"].send(f"saw {app.shown(sessions['followed'].state)}")
    for name, session in sessions.items():
        assert session.send(f"save {tmp_path / name}")["error"] is None
    dealt, followed = (run(f"review {QUICK} --json", tmp_path / name).json for name in sessions)
    assert len(dealt["course"]) == 8
    assert dealt["course"] == followed["course"]
    assert run("review --json", tmp_path / "dealt").json["start_verdict"] in ("won", "lost")
    assert "<html" in run(f"review {QUICK} --html -", tmp_path / "followed").out
    assert (
        run("review --max-nodes 20k --json", tmp_path / "followed").json["course"]
        == dealt["course"]
    )
    refused = run(f"review {QUICK} --draw 3", tmp_path / "followed")
    assert (refused.status, "its own deal and rules" in refused.err) == (2, True)
