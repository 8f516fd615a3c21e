"""The game through pipes, in words and in JSON."""

import json
import re
from pathlib import Path

import pytest

from solver import Rules, deal, read_position, solve
from solver.formats.records import to_dict
from solver.session.session import Session
from tests.cli.interactive.running import process, replies
from tests.samples import DEALS, run
from tests.session.dealers import App, follow_advice

WHIZZ = Rules.preset()
pytestmark = pytest.mark.usefixtures("own_folders")


def test_a_program_wins_a_whole_game_a_line_at_a_time():
    with process("--seed", "42", "--peek") as (game, send):
        while hint := send("hint")["hint"]:
            reply = send(hint)
        assert (reply["score"], send("quit")["error"], game.wait()) == (52, None, 0)


def test_a_real_game_is_followed_through_a_shuffle(tmp_path):
    app = App(deal(1), WHIZZ)
    (tmp_path / "seen.json").write_text(json.dumps(to_dict(app.seen())))
    lines = follow_advice(Session(app.seen()), app, until="redeal")
    answers = replies("--deal seen.json", *lines)
    assert [answer["error"] for answer in answers] == [None] * (len(lines) + 1)
    shuffled = answers[lines.index("redeal") + 1]
    assert (shuffled["unnamed"], set(shuffled["deal"]["stock"])) == (1, {"??"})
    assert len(shuffled["stock_any_order"]) == len(shuffled["deal"]["stock"])
    assert answers[-1]["score"] == app.game.position().score


def test_a_game_in_words_is_won_and_summed_up():
    moves = solve(deal(42)).moves
    lines = ["\ufeffhelp", "cards", *map(str, moves[:12]), " ".join(map(str, moves[12:]))]
    done = run("game --seed 42", stdin="\r\n".join(lines))
    assert f"You won! All 52 cards are up, after {len(moves)} moves" in done.prose
    assert "\x1b" not in done.out
    assert max(map(len, done.out.splitlines())) <= 80


def test_a_game_that_ends_without_a_win_is_reviewed_fairly_and_once():
    done = run("game --deal too-early.txt", stdin="as\n" + "peek\ny\n" * 30 + "review peek")
    assert "No win is left, but a score of 35 is" in done.prose
    assert re.search("Game over.*By what you could see.*decisions cost", done.prose)
    assert done.prose.count("By what you could see") == 1
    assert re.search("sees every card.*Move 1 threw.*AS-1 in place of AS-F", done.prose)
    assert "By what you could see" in run("game --resume").prose


def test_cards_lists_what_was_seen_and_every_move():
    shown = run("game --seed 42", stdin="kc\ndraw x34 redeal draw x30\ncards").prose
    assert re.search(r"Reserve, top first 5S( \?\?){12} .*Moves KC-F( draw){34} redeal", shown)


def test_a_followed_game_is_reviewed_at_its_end(tmp_path):
    app = App(read_position(DEALS / "finish-stops.txt", WHIZZ), WHIZZ)
    (tmp_path / "seen.json").write_text(json.dumps(to_dict(app.seen())))
    lines = follow_advice(Session(app.seen()), app)
    shown = run("game --deal seen.json", stdin="\n".join(lines)).prose
    assert re.search("You won!.*By what you could see.*No mistake", shown)


def test_a_hint_that_nobody_could_fault_is_not_blamed():
    shown = run("game --seed 1", stdin="hint\ny\nreview").prose
    assert re.search(r"Hint: JH-F, 2C-2. The plan gets 2C off the reserve.*No mistake", shown)
    assert "lost the game" not in shown


def test_a_hint_with_no_reason_is_just_its_move():
    Path("a.txt").write_text(
        "Base: A\nFoundations: 5C 5H 5S 5D\nColumn: 8S\nColumn: 9C\nWaste: 6S\nStock: ??x29"
    )
    options = "--deal a.txt --rules casino --columns 2 --max-nodes 1000"
    assert run(f"game {options}").out.endswith(" Suggested: 6S-F.\n\n")
    assert replies(options, "hint")[1]["reason"] == ""
    assert "to its foundation.\n\nNo hidden card" in run(f"hint --no-peek {options}").out


def test_no_clock_cuts_a_review_short_unless_one_was_asked_for(monkeypatch):
    def review(options):
        return replies(f"--seed 1 {options}", "draw x3", "review")[-1]["fair_review"]["nodes"]

    whole = review("")
    monkeypatch.setattr("solver.cli.commands.game.DEFAULT_TIMEOUT", 1e-9)
    monkeypatch.setattr("solver.session.session.DEFAULT_TIMEOUT", 1e-9)
    assert review("") == whole > review("--timeout 1e-9")


def test_a_dead_game_promises_nothing():
    moves = DEALS.parent / "dead-game-moves.txt"
    shown = run("game --rules classic --seed 11 --after", moves, stdin="win\npeek\nhint").prose
    assert "Game over, with 9 cards up" in shown
    assert "No, and no more cards can go up." in shown
    assert not re.search("within reach|leads there|Hint:", shown)


def test_nothing_is_played_unasked_through_a_pipe_unless_told_to():
    assert replies("--seed 42", "kc")[1]["played"] == ["KC-F"]
    assert "Autoplay" not in run("game --seed 42", stdin="kc").prose
    assert replies("--seed 42 --autoplay", "kc")[1]["played"] == ["KC-F", "5S-3"]


def test_following_asks_for_the_cards_in_view_and_suggests_a_move():
    lines = ["", "qh", "undo", "qc", "10s 3s kc", "10s 3s kc ad", "5s qc", "5s 3d"]
    shown = run("game --follow", stdin="\n".join(lines)).prose
    assert "Name 4 cards, not 3." in shown
    assert "Name the reserve's top card and then the stock's top card." in shown
    assert "QC is already on its foundation" in shown
    assert "Suggested: KC-F" in shown


def test_a_slip_in_the_last_answer_is_corrected_and_new_asks_afresh():
    lines = ["", "qc", "10s 3s kc ah", "undo", "10s 3s kc ad", "5s 3d", "new", "no", "q", "kc"]
    shown = run("game --follow", stdin="\n".join(lines)).prose
    assert shown.count("Which cards are in the 4 columns") == 2
    assert shown.endswith("What is in column 1, most buried card first? Enter for a space.")
    assert replies("--resume")[0]["deal"]["tableau piles"][3] == ["AD"]


def test_the_end_of_input_keeps_the_game_to_resume():
    last = replies("--seed 42 --rules classic", "kc", "r", "")[-1]
    replies("--seed 42 --rules classic")
    resumed = replies("--resume", "undo 3")
    assert resumed[0]["deal"] == last["deal"]
    assert (resumed[0]["seed"], resumed[0]["rules"]["draw"], resumed[1]["score"]) == (42, 3, 1)


def test_a_saved_game_is_resumed_by_either_flag_and_left_as_it_was():
    saved = replies("--seed 42", "kc", "save a.json", "r", "quit", "draw")
    assert len(saved) == 5
    for flag in "--resume", "--deal", "--resume":
        assert replies(f"{flag} a.json", "draw")[0]["deal"] == saved[1]["deal"]
    assert "its own rules, whizz" in run("game --resume a.json --draw 3").err


def test_a_game_under_other_rules_is_loaded_with_their_network():
    own = replies("--seed 1 --rules classic", "save a.json", "hint")[-1]
    _, loaded, hint = replies("--seed 42", "load a.json", "hint")
    assert (loaded["error"], hint["network"]) == (None, own["network"])


def test_other_commands_read_a_saved_game_as_the_position_reached():
    replies("--deal too-early.txt", "as", "save lost.json")
    record = run("hint --deal lost.json --json").json
    assert (record["best"], record["best_score"], record["optimal"]) == (None, 35, True)
    assert f"For that score: {record['for_score']}" in run("hint --deal lost.json").prose
    run("game --follow --rules classic --save seen.json", stdin="\nqc\n10s 3s kc ad\n5s\nkc")
    assert "A pass is free, so look through the stock first" in run("game --resume seen.json").prose
    done = run("hint --no-peek --deal seen.json --max-nodes 100 --json")
    assert {row["move"] for row in done.json["moves"]} == {"5S-3", "draw"}
    assert (done.json["rules"]["draw"], done.err) == (3, "")


def test_a_whole_deal_can_be_followed_into_a_real_shuffle():
    answers = replies("--deal seed-42.txt --follow", "draw x34", "redeal")
    assert "??" not in answers[0]["deal"]["stock"]
    assert [answer["unnamed"] for answer in answers] == [0, 0, 1]


def test_the_default_deal_can_be_won_and_has_the_grade_asked_for():
    start, forecast = replies("--difficulty medium", "win")
    assert (start["difficulty"], forecast["verdict"]) == ("medium", "won")
    assert replies(f"--seed {start['seed']}")[0]["deal"] == start["deal"]


def test_the_search_for_a_deal_ends_with_the_timeout():
    limits = "--rules chameleon --timeout 1e-9"
    done = run(f"game {limits} --difficulty easy")
    assert (done.status, done.out) == (3, "")
    assert "no easy deal was found in 1e-09 s; a longer --timeout" in done.err
    start, refused = replies(f"{limits} --seed 1", "new easy")
    assert (refused["deal"], refused["error"] in done.err) == (start["deal"], True)


def test_a_chance_in_a_followed_game_keeps_to_both_limits(tmp_path):
    (tmp_path / "seen.json").write_text(json.dumps(to_dict(App(deal(1), WHIZZ).seen())))
    least, timed, more = (
        replies(f"--deal seen.json {limit}", "win")[1]
        for limit in ("--max-nodes 1", "--timeout 1e-9", "--max-nodes 100000")
    )
    assert least == timed
    assert more["high"] - more["low"] < least["high"] - least["low"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--seed 1 --difficulty easy", "each name a game"),
        ("--seed 1 --follow", "each name a game"),
        ("--deal -", "standard input carries"),
        ("--follow --peek", "cards are all known"),
        ("--follow --json", "--deal FILE"),
        ("--shuffle-seed 3", "go with --seed"),
        ("--resume", "none to resume"),
        ("--resume seed-42.txt", "not a saved game"),
        ("--seed 1 --save a.json --no-save", "contradict"),
        ("--deal bad-card.txt", "not a card"),
        ("--seed 1 --save seed-42.txt", "is not a saved game"),
    ],
)
def test_a_game_that_cannot_start_says_why(line, cause):
    done = run(f"game {line}")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert cause in done.err


@pytest.mark.parametrize(
    ("game", "line", "says_so"),
    [
        *(("--deal seed-42.txt", line, True) for line in ("win", "peek", "review peek")),
        ("--deal seed-42.txt", "hint", False),
        ("--deal seed-42.txt --redeal-order kept", "win", False),
        ("--seed 42", "win", False),
    ],
)
def test_an_answer_on_a_typed_deal_says_if_it_rests_on_our_shuffles(game, line, says_so):
    assert ("our shuffles" in run(f"game {game} --no-save", stdin=line).prose) == says_so


def test_a_followed_game_offers_to_take_the_apps_fill_for_granted():
    lines = ["", "qc", "10s 3s kc ad", "5s 3d", "kc", "8c", "undo 2", "kc 8c"]
    shown = run("game --follow --max-nodes 1000", stdin="\n".join(lines)).prose
    assert re.search("Suggested: 5S-3.*name the reserve's new card.*5S from the reserve", shown)
    assert "Played KC-F and 5S-3." in shown
    lines = ["", "qc", "10s 3s kc ad", "qh 3d", "kc", "qhf"]
    shown = run("game --follow --max-nodes 1000", stdin="\n".join(lines)).prose
    assert shown.endswith("If your app has put a card in the space, name that one first.")
