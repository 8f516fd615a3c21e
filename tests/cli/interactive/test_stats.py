"""The player's record of games."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from solver import Rules, deal, solve
from solver.session.starts import seeded_game
from solver.session.stats import Scorer, stats
from tests.cli.interactive.running import replies
from tests.samples import run

pytestmark = pytest.mark.usefixtures("own_folders")
WHIZZ = Rules.preset()


def win(seed):
    return " ".join(map(str, solve(deal(seed)).moves))


def record(rules=""):
    """Games, wins, streak, longest streak and best score, unaided and helped."""
    found = replies(f"--seed 1 {rules}", "stats")[1]["stats"]
    return tuple(found["unaided"].values()), tuple(found["helped"].values())


NONE = (0, 0, 0, 0, None)


def test_wins_in_a_row_are_counted_for_these_rules():
    assert record() == (NONE, NONE)
    replies("--seed 42", win(42), "new 2", win(2), "new 3", "draw")
    assert record() == ((3, 2, 2, 2, 52), NONE)
    replies("--seed 1", win(1))
    assert record() == ((4, 3, 1, 2, 52), NONE)
    assert record("--redeals 3") == (NONE, NONE)
    shown = run("game --seed 9", stdin="stats").prose
    assert "Unaided: 4 games, 3 wins, streak 1 (longest 2), best score 52." in shown


@pytest.mark.parametrize("line", ["hint", "y", "peek", "win", "solution", "undo", "review peek"])
def test_a_helped_game_is_counted_apart(line):
    replies("--seed 42", "kc", line)
    unaided, helped = record()
    assert (unaided, helped[:2]) == (NONE, (1, 0))


def test_a_resumed_or_undone_game_counts_once():
    first, _, rest = win(42).partition(" ")
    replies("--seed 42", first, "save copy.json")
    replies("--resume", rest, "undo", "redo")
    replies("--resume copy.json", "draw")
    assert record() == ((1, 1, 1, 1, 52), NONE)


def test_a_deal_begun_again_is_helped():
    replies("--seed 42", "draw x9", "new 42", win(42))
    assert record() == (NONE, (1, 1, 1, 1, 52))


def test_a_game_lost_unaided_stays_lost():
    replies("--seed 42 --rules casino --columns 1 --reserve-size 0", "draw x50")
    before = record("--rules casino --columns 1 --reserve-size 0")
    replies("--resume", "undo")
    assert before[0][:2] == (1, 0)
    assert record("--rules casino --columns 1 --reserve-size 0") == before


def test_a_position_that_was_set_up_is_helped():
    replies("--deal finish-stops.txt --rules classic --draw 1", "finish")
    assert record("--rules classic --draw 1") == (NONE, (1, 1, 1, 1, 52))


def test_a_followed_game_counts_once_after_its_deal_is_fixed():
    deal_file = Path("seen.json")
    deal_file.write_text(json.dumps(replies("--seed 42")[0]["deal"]))
    assert replies(f"--deal {deal_file}", "kc", "fix 3s 3h")[-1]["error"] is None
    assert record() == (NONE, (1, 0, 0, 0, 2))


def test_games_that_are_not_kept_are_not_counted():
    replies("--seed 42 --no-save", "kc")
    replies("--seed 42 --save a.json", "kc")
    assert record() == (NONE, NONE)


def test_games_that_end_at_the_same_moment_are_all_counted():
    games = [seeded_game(seed, WHIZZ, "solvitaire") for seed in range(8)]
    scorers = list(map(Scorer, games))
    for game in games:
        game.play([game.table.turn])
    with ThreadPoolExecutor(len(games)) as pool:
        list(pool.map(Scorer.note, scorers))
    assert stats(WHIZZ).unaided.games == 8


def test_a_damaged_record_is_left_alone_and_stops_no_game():
    Path("stats.sqlite").write_text(text := "my notes " * 100)
    done = run("game --json --seed 42", stdin="kc\nr\nstats")
    assert (done.status, done.err.count("is not counted")) == (0, 1)
    assert json.loads(done.out.splitlines()[-1])["error_code"] == "file"
    assert Path("stats.sqlite").read_text() == text


def test_a_stored_record_of_version_1_is_read_and_a_later_one_is_left_alone():
    shutil.copy(Path(__file__).parents[2] / "data" / "stats-1.sqlite", "stats.sqlite")
    assert record() == ((1, 1, 1, 1, 52), (1, 0, 0, 0, 2))
    with closing(sqlite3.connect("stats.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "later release" in replies("--seed 1", "stats")[1]["error"]
