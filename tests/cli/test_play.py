import json

import pytest

from solver.game.rules import DEFAULT_RULES
from solver.hidden.network_files import network_for
from tests.samples import run

QUICK = "--effort 1000"


@pytest.mark.parametrize("player", ["expert", "greedy"])
def test_verify_replays_what_play_prints(player):
    game = run(f"play --seed 3 --player {player} {QUICK} --json")
    record = game.json
    assert game.status == 0
    assert {"seed", "dealer", "deal", "rules", "moves", "nodes", "seconds"} <= set(record)
    assert (record["player"], record["player_seed"], record["effort"]) == (player, 0, 1000)
    checked = run("verify - --json", stdin=game.out)
    assert checked.json["score"] == record["score"]
    assert checked.status == {"won": 0, "stuck": 1}[record["verdict"]]


@pytest.mark.parametrize(("flags", "goal"), [("", "win"), ("--goal score", "score")])
def test_the_experts_game_names_its_network_and_goal(flags, goal):
    record = run(f"play --seed 3 {flags} {QUICK} --json").json
    assert (record["network"], record["goal"]) == (network_for(DEFAULT_RULES, goal).name, goal)


def test_many_seeds_give_the_games_that_each_gives_alone():
    lines = run(f"play --seeds 2,1 --rules classic {QUICK} --json").out.splitlines()
    alone = [run(f"play --seed {seed} --rules classic {QUICK} --json").json for seed in (2, 1)]
    assert [json.loads(line)["moves"] for line in lines] == [game["moves"] for game in alone]


def test_many_seeds_end_with_a_total():
    games = run("play --seeds 1-5 --player greedy")
    assert len(games.out.splitlines()) == 5
    assert f"5 games under whizz: greedy won {games.out.count(': won')} " in games.err


def test_a_stuck_game_is_an_answer_and_is_not_called_lost():
    game = run("play --seed 42 --rules classic --player greedy")
    assert game.status == 0
    assert "Result: stuck with" in game.out
    assert "may still be winnable" in game.prose
    assert "lost" not in game.out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--player oracle", "oracle"),
        ("--player-seed -1", "player seed"),
        ("--player-seed x", "--player-seed"),
        ("--effort 0", "--effort"),
        ("--effort 1e12", "effort"),
        ("--goal fame", "--goal"),
        ("--network nowhere.npz", "nowhere.npz"),
        ("--player greedy --goal score", "for the player expert"),
    ],
)
def test_a_bad_flag_gets_one_line(flags, cause):
    refused = run(f"play --seed 1 {flags}")
    assert (refused.status, refused.out, len(refused.err.splitlines())) == (2, "", 1)
    assert cause in refused.err
