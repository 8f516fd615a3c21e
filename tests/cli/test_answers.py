"""Short lines, the fewest redeals, boards along the way, reasons, grades and `find`."""

import functools
import json
import re
from dataclasses import replace

import pytest

from solver import (
    Rules,
    deal,
    parse_moves,
    parse_position,
    read_position,
    replay,
    shuffle_odds,
    solve,
    why,
)
from solver.analysis import grading
from solver.formats.deal_json import deal_record
from solver.render.answer import why_in_words
from tests.samples import DEALS, SEED_42, run

CLASSIC = Rules.preset("classic")
LAST_PASSES = "--deal out-of-redeals.txt --redeals 5"


def test_one_deal_gets_a_short_line_and_many_only_when_they_ask():
    long = list(map(str, solve(deal(2), CLASSIC).moves))
    short = run("--seed 2 --rules classic --json")
    assert len(short.json["moves"]) < len(long)
    assert run("verify -", stdin=short.out).status == 0
    assert run("--seeds 2 --rules classic --json --short").json["moves"] == short.json["moves"]
    assert run("--seeds 2 --rules classic --json").json["moves"] == long
    assert run("--seed 2 --rules classic --json --no-short").json["moves"] == long


def test_a_best_score_line_is_short_and_not_called_the_shortest():
    shown = run("--deal long-best-score.txt --rules strict --best-score").out
    assert "12. 6H-F" in shown
    assert "13." not in shown.partition("Best score")[2]
    assert "shortest" not in shown


def test_the_fewest_redeals_are_counted_from_the_position():
    answer = run(LAST_PASSES, "--fewest-redeals", "--json").json
    assert answer["redeals_needed"] == answer["moves"].count("redeal") == 1
    assert "Fewest redeals: 1, proved." in run(LAST_PASSES, "--fewest-redeals").out
    assert "; fewest redeals: 2, proved" in run("--seeds 2 --rules classic --fewest-redeals").out


def test_no_number_of_redeals_is_given_for_a_loss_or_without_proof():
    assert run("--deal out-of-redeals.txt --fewest-redeals --json").json["redeals_needed"] is None
    nodes = solve(deal(7), CLASSIC).nodes + 1
    cut_short = f"--seed 7 --rules classic --fewest-redeals --no-short --max-nodes {nodes}"
    answer = run(cut_short, "--json")
    assert (answer.json["verdict"], answer.json["redeals_needed"]) == ("won", None)
    assert "--max-nodes" in answer.err
    assert re.search(r"Fewest redeals: from \d to \d+, not proved", run(cut_short).out)


def test_a_range_of_redeals_names_the_cap_of_100_where_it_met_it():
    game = "--seed 1 --draw 34 --redeals unlimited --columns 2 --reserve-size 2"
    shown = run(f"{game} --fewest-redeals --max-nodes 50000 --no-short").prose
    assert int(re.search(r"Fewest redeals: from \d+ to (\d+), not proved", shown)[1]) <= 100
    assert "limit of 50,000 nodes ran out" in shown
    assert "capped at 100 redeals" in shown
    late = "--deal - --redeals unlimited --fewest-redeals --no-short --json"
    answer = run(late, stdin=f"{SEED_42}Redeals used: 100")
    assert (answer.json["verdict"], answer.json["redeals_needed"]) == ("won", None)
    assert answer.err.startswith("A search for fewer is capped at 100 redeals")


@pytest.mark.parametrize("game", [LAST_PASSES, "--dealer pysol --seed 1"])
def test_boards_come_between_the_same_moves(game):
    game += " --no-short"
    answer = run(game, "--boards", "7", "--json").json
    rules = Rules.preset(**answer["rules"])
    start, moves = parse_position(json.dumps(answer["deal"]), rules), answer["moves"]
    for board in answer["boards"]:
        reached = replay(start, rules, moves[: board["after"]])
        assert board["deal"] == deal_record(reached, rules)
    card_moves = sum(move.card is not None for move in parse_moves(" ".join(moves)))
    assert len(answer["boards"]) == -(-card_moves // 7)
    plain, shown = run(game).out, run(game, "--boards", "7").out
    numbered = re.compile(r"(?m)^ *\d+(?:-\d+)?\. .*")
    assert numbered.findall(shown) == numbered.findall(plain)
    assert shown.count("\nFoundations") == len(answer["boards"])


def test_boards_do_not_fit_in_a_line_a_deal():
    refused = run("--seeds 1-2 --boards")
    assert (refused.status, refused.out, "use --seed" in refused.err) == (2, "", True)


def test_why_names_the_stuck_card_and_the_rule_that_would_win():
    why = run("--deal out-of-redeals.txt --why --json").json["why"]
    assert (why["best_score"], why["stuck_reserve"], why["blame"]) == (15, "7S", None)
    assert why["would_win_with"][0] == {"option": "redeals", "value": 3}
    shown = run("--deal out-of-redeals.txt --why").prose
    assert "7S can never leave the reserve, and it buries 5 cards." in shown
    assert "6C, 10H, QS and AD can never go up." in shown
    assert "would win: --redeals 3 or --redeals unlimited." in shown


def test_why_is_null_for_a_win_and_brief_for_many_seeds():
    assert run("--seeds 2 --why --json").json["why"] is None
    line = run("--seeds 42 --rules classic --why --best-score --max-nodes 200k").out
    assert line.startswith("Seed 42: lost; best score: 26 of 52 cards, proved; ")
    assert line.count("best score") == 1


def test_why_says_where_its_budget_ran_out():
    shown = run("--deal out-of-redeals.txt --why --max-nodes 2")
    assert shown.status == 0
    assert re.search("Undecided: .*whether --redeals unlimited", shown.prose)
    assert "limit of 2 nodes ran out" in shown.prose


@pytest.mark.slow
def test_shuffles_that_were_not_decided_are_not_said_to_lose(monkeypatch):
    starved = functools.partial(shuffle_odds, max_nodes=1)
    monkeypatch.setattr("solver.analysis.why.shuffle_odds", lambda *game, **_: starved(*game))
    shown = run("--seed 100 --why --max-nodes 300k").prose
    assert "lost under 0 of 30 other shuffles (30 undecided)." in shown
    assert re.search("Undecided: .*whether another shuffle would win", shown)


def test_shuffles_with_no_verdict_are_given_no_rate():
    shown = run("--seeds 20 --shuffles 3 --max-nodes 1")
    assert "no verdict under any of 3 random shuffles" in shown.out
    assert "0.0%" not in shown.out


@pytest.mark.parametrize(
    ("blame", "won", "unknown", "sentence"),
    [
        (None, 0, 0, "It was lost under 30 of 30 other shuffles."),
        (None, 0, 25, "It was lost under 5 of 30 other shuffles (25 undecided)."),
        ("shuffle", 2, 3, "It takes a lucky shuffle: it was won under 2 of 30"),
        ("shuffle", 2, 20, "Our shuffle is to blame: it was won under 2 of 30"),
        ("shuffle", 0, 30, "one that happened to keep the order would win."),
    ],
)
def test_wins_are_called_rare_only_where_the_losses_show_it(blame, won, unknown, sentence):
    position = read_position(DEALS / "out-of-redeals.txt")
    odds = replace(shuffle_odds(position, shuffles=30), won=won, unknown=unknown)
    found = replace(why(position), blame=blame, shuffles=replace(odds, lost=30 - won - unknown))
    assert sentence in " ".join(" ".join(why_in_words(found, position)).split())


def test_find_prints_what_a_graded_solve_does():
    found = run("find --rules classic --from 3 --count 2 --json").out.splitlines()
    solved = run("--rules classic --seeds 3-9 --grade --json").out.splitlines()
    answers = [json.loads(line) | {"seconds": 0} for line in solved]
    won = [answer for answer in answers if answer["verdict"] == "won"]
    assert [json.loads(line) | {"seconds": 0} for line in found] == won[:2]
    assert {answer["difficulty"] for answer in answers if answer not in won} == {None}


def test_find_lists_deals_of_the_difficulty_asked_for():
    (line,) = run("find --rules classic --difficulty Hard --from 1 --count 1").out.splitlines()
    seed = re.fullmatch(r"Seed (\d+): hard", line)[1]
    assert "Difficulty: hard." in run("--rules classic --grade --no-short --seed", seed).out


def test_find_takes_pysol_game_numbers():
    answer = run("find --dealer pysol --from ms100000 --count 1 --json")
    assert answer.json["seed"].startswith("ms1000")
    assert run("verify -", stdin=answer.out).status == 0


def test_find_says_what_it_passed_over_and_when_it_gives_up(monkeypatch):
    monkeypatch.setattr(grading, "MAX_MISSES", 3)
    shown = run("find --from 1 --max-nodes 1")
    assert (shown.status, shown.out) == (3, "")
    assert "Passed over 3 undecided deals. The limit of 1 node ran out" in shown.err
    assert "in a row was shown to be won." in shown.err


@pytest.mark.parametrize("flags", ["--count 0", "--from x", "--difficulty tricky", "--seed 1"])
def test_find_refuses_bad_input_in_one_line(flags):
    refused = run(f"find {flags}")
    assert (refused.status, refused.out, refused.err.count("\n")) == (2, "", 1)
