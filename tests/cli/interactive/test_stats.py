"""The player's record of games."""

import json
import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from solver import Rules, deal, solve
from solver.session.starts import seeded_game
from solver.session.stats import PAY, STAKE, Scorer, stats
from solver.studies.reports import estimates
from tests.cli.interactive.running import replies
from tests.samples import DEALS, run

pytestmark = pytest.mark.usefixtures("own_folders")
WHIZZ = Rules.preset()


def win(seed):
    return " ".join(map(str, solve(deal(seed)).moves))


def record(rules=""):
    """Games, wins, streak, longest streak and best score, unaided and helped."""
    found = replies(f"--seed 1 {rules}", "stats")[1]["stats"]
    return tuple(found["unaided"].values())[:5], tuple(found["helped"].values())[:5]


def balances(rules="--rules casino"):
    found = replies(f"--seed 1 {rules}", "stats")[1]["stats"]
    return found["unaided"]["balance"], found["helped"]["balance"]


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


def test_the_casino_takes_its_stake_and_pays_for_each_card_up():
    assert (STAKE, PAY) == (estimates.STAKE, estimates.PAY) == (52, 5)
    assert balances() == (0, 0)
    replies("--seed 42 --rules casino", "kc", "new 7", "draw", "new 8")
    assert balances() == (2 * 5 - 52 + 5 - 52, 0)
    replies("--seed 1 --rules casino", "jh", "undo", "redo")
    replies("--resume", "r")
    assert balances() == (-89, 2 * 5 - 52)
    shown = run("game --seed 9 --rules casino", stdin="stats").prose
    assert re.search(r"Unaided: 2 games.* 2, balance -89\. Helped: 1 game.*balance -42\.", shown)


def test_a_win_at_the_casino_pays_for_every_card():
    rules = Rules.preset("casino", spaces="free", build="any", columns=8)
    options = "--rules casino --spaces free --build any --columns 8"
    replies(f"--seed 1 {options}", " ".join(map(str, solve(deal(1, rules), rules).moves)))
    assert "balance +208." in run(f"game --seed 9 {options}", stdin="stats").prose


def test_other_rules_are_not_played_for_money():
    replies("--seed 42", "kc")
    assert balances("") == (None, None)
    assert "balance" not in run("game --seed 9", stdin="stats").prose


@pytest.mark.parametrize(
    "line", ["hint", "y", "peek", "win", "solution", "undo", "review peek", "rewind"]
)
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


@pytest.mark.parametrize("line", ["solution", "win", "peek"])
def test_advice_before_the_first_move_is_no_game_but_helps_the_next_of_that_deal(line):
    replies("--seed 42", line)
    assert record() == (NONE, NONE)
    replies("--seed 42", win(42))
    replies("--seed 2", line, "new 2", win(2))
    assert record() == (NONE, (2, 2, 2, 2, 52))


def test_a_deal_that_was_only_looked_at_is_still_unaided():
    replies("--seed 42", "cards", "save a.json", "new 42", "load a.json", win(42))
    assert record() == ((1, 1, 1, 1, 52), NONE)


@pytest.mark.parametrize("played", [0, 1])
@pytest.mark.parametrize("quits", [False, True])
def test_going_back_to_an_earlier_save_is_help(played, quits):
    moves = win(42).split()
    looking, rest = [*moves[:played], "save a.json", "draw"], " ".join(moves[played:])
    replies("--seed 42", *looking, *["load a.json", rest] * (not quits))
    if quits:
        replies("--resume a.json", rest)
    assert record() == (NONE, (1, 1, 1, 1, 52))


def test_going_on_from_a_save_of_the_last_move_is_no_help():
    first, _, rest = win(42).partition(" ")
    replies("--seed 42", first, "save a.json", "new 7", "load a.json", rest)
    assert record() == ((1, 1, 1, 1, 52), NONE)


@pytest.mark.parametrize("leaving", [[], ["quit"], ["new 7"]])
def test_a_game_left_with_a_sure_win_is_won(leaving):
    *_, last = replies("--seed 42", " ".join(win(42).split()[:-5]), *leaving)
    assert last["status"] == "playing"
    assert record() == ((1, 1, 1, 1, 52), NONE)


def test_a_sure_win_left_while_the_reserve_lasts_is_helped_until_it_is_played_out():
    rules = WHIZZ.with_options(reserve_size=2, base="A", redeals="unlimited")
    options = "--reserve-size 2 --base A --redeals unlimited"
    first, *rest = map(str, solve(deal(7, rules), rules).moves)
    assert replies(f"--seed 7 {options}", first)[-1]["deal"]["reserve"]
    assert record(options) == (NONE, (1, 1, 1, 1, 52))
    replies("--resume", " ".join(rest))
    assert record(options) == ((1, 1, 1, 1, 52), NONE)


def test_a_followed_game_left_with_a_sure_win_is_won():
    options = "--rules classic --draw 1"
    Path("seen.json").write_text(
        json.dumps(replies(f"--deal finish-stops.txt {options}")[0]["deal"])
    )
    start = replies(f"--deal seen.json {options}")[0]
    card = replies(f"--deal finish-stops.txt {options} --no-save", "draw")[1]["deal"]["waste"][-1]
    assert replies(f"--deal seen.json {options}", f"draw {card}")[1]["score"] == start["score"]
    assert record(options) == (NONE, (1, 1, 1, 1, 52))


def test_a_game_left_that_finish_would_not_win_is_not_won():
    options = "--deal finish-loses-the-win.txt --rules classic"
    assert replies(options, "7S-1", "win")[-1]["verdict"] == "won"
    assert record("--rules classic")[1][:2] == (1, 0)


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
        game.play([game.state.turn])
    with ThreadPoolExecutor(len(games)) as pool:
        list(pool.map(Scorer.note, scorers))
    assert stats(WHIZZ)["unaided"]["games"] == 8


def test_a_damaged_record_is_left_alone_and_stops_no_game():
    Path("stats.sqlite").write_text(text := "my notes " * 100)
    done = run("game --json --seed 42", stdin="kc\nr\nstats")
    assert (done.status, done.out.count("is not counted")) == (0, 1)
    assert json.loads(done.out.splitlines()[-1])["error_code"] == "file"
    assert Path("stats.sqlite").read_text() == text


def test_a_stored_record_of_version_1_is_read_and_a_later_one_is_left_alone():
    shutil.copy(Path(__file__).parents[2] / "data" / "stats-1.sqlite", "stats.sqlite")
    assert record() == ((1, 1, 1, 1, 52), (1, 0, 0, 0, 2))
    replies("--seed 3", "draw")
    assert record() == ((2, 1, 1, 1, 52), (1, 0, 0, 0, 2))
    with closing(sqlite3.connect("stats.sqlite")) as database:
        database.execute("PRAGMA user_version = 3")
    assert "later release" in replies("--seed 1", "stats")[1]["error"]


@pytest.mark.parametrize("release", ["0.3.0", "0.4.0"])
def test_the_record_of_a_release_is_read_whole_and_its_games_count_once(release):
    shutil.copytree(DEALS.parent / f"saved-games-{release}", ".", dirs_exist_ok=True)
    assert balances() == (-42, -47)
    for file in Path("games").iterdir():
        replies(f"--resume {file}")
    for preset, tallies in json.loads(Path("stats.json").read_text()).items():
        assert record(f"--rules {preset}") == tuple(tuple(t.values()) for t in tallies.values())
