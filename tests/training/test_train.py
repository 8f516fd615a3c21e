import json
import signal
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from learn_networks import fresh_weights, rules_of
from solver import InputError, Rules, deal, play, train
from solver.hidden.network_files import Network, network_for, read_network
from solver.players.advice import lifted
from solver.training import rounds
from solver.training.rounds import TrainConfig, learn
from solver.training.train import Trial, fitted_lift, scores_alone
from tests.samples import run
from tests.studies.processes import started, wait_until

RULES = Rules.preset("casino", reserve_size=5)
FLAGS = "--rules casino --reserve-size 5"


def test_a_network_is_learned_tried_and_played_with(tmp_path):
    out = tmp_path / "my net"
    found = run(f"train {FLAGS} --goal score --games 100 --json --out", out).json
    assert found["low"] <= found["gain"] <= found["high"]
    assert found["gain"] == pytest.approx(found["after"] - found["before"])
    assert found["shipped"] == network_for(RULES, "score").name
    assert [*tmp_path.iterdir()] == [out]
    network = read_network(out)
    assert (network.name, network.rules, network.goal) == (found["network"], RULES, "score")
    for command in ("play", "hint --no-peek --max-nodes 1000"):
        used = run(f"{command} --seed 1 {FLAGS} --effort 100 --json --network", out).json
        assert (used["network"], used["goal"]) == (network.name, "score")


def test_a_file_that_takes_the_name_meanwhile_is_kept_and_so_is_the_network(tmp_path, monkeypatch):
    out = tmp_path / "net.npz"

    def learn_and_lose_the_name(*arguments):
        out.write_text("mine")
        return learn(*arguments)

    monkeypatch.setattr("solver.training.train.learn", learn_and_lose_the_name)
    found = train(RULES, out=out, games=1)
    assert out.read_text() == "mine"
    assert read_network(found.out).name == found.network


def test_it_says_what_it_gained_with_an_interval(tmp_path):
    done = run(f"train {FLAGS} --games 1 --out", tmp_path / "net")
    assert "on 200 fresh deals" in done.prose
    assert "points (95%: " in done.prose


def test_neither_the_cores_nor_a_stop_change_what_is_learned(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "GAMES_PER_ROUND", 60)
    monkeypatch.setattr(rounds, "GAMES_FOR_FULL_RATE", 180)
    config = TrainConfig([RULES], "win", network_for(RULES), 180)
    monkeypatch.setattr(rounds, "SECONDS_PER_SAVE", 0)
    saved, done = tmp_path / "saved", []

    def stop(games):
        if games == 120:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        whole = learn(config, one, tmp_path / "whole", lambda games: None)
        with pytest.raises(KeyboardInterrupt):
            learn(config, three, saved, stop)
        with pytest.raises(InputError, match="begun with other"):
            learn(config._replace(games=5), three, saved, stop)
        assert (learn(config, three, saved, done.append) == whole).all()
    assert done[0] == 120
    assert (whole != config.start.weights).any()


@pytest.mark.parametrize("name", ["net", "net.unfinished"])
def test_no_file_is_written_over(tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = run("train --games 1 --out", tmp_path / "net")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 0}, "games must be"),
        ({"games": 10**9}, "games must be"),
        ({"workers": 0}, "workers must be"),
        ({"goal": "fun"}, "win or score"),
        ({"network": "absent.npz"}, "no network file"),
        ({"out": "absent/net"}, "no folder"),
        ({"out": ""}, "name a new file"),
    ],
)
def test_what_cannot_be_done_is_refused_at_once(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        train(RULES, **{"out": tmp_path / "net"} | options)


def test_the_fitted_lift_is_the_one_that_the_games_had():
    random = np.random.RandomState(1)
    shares, to_play = random.uniform(size=(2, 40_000))
    won = random.uniform(size=40_000) < lifted(shares, 0.6 * to_play)
    games = [[Trial(*row)] for row in zip(shares, to_play, won, strict=True)]
    assert fitted_lift(games, 0.0) == pytest.approx(0.6, abs=0.06)
    assert fitted_lift([], 0.25) == 0.25


def test_games_that_end_early_do_not_lower_the_lift():
    lost, won = [Trial(0.5, 1.0, False)], [Trial(0.5, 1.0, True), *[Trial(1.0, 0.6, True)] * 2]
    assert fitted_lift([lost, won] * 1000, 0.0) == 0


@pytest.mark.parametrize(
    ("share", "won", "lift"), [(1, True, 0), (0, False, 0), (0, True, 5), (1, False, -5)]
)
def test_games_that_looked_certain_give_a_lift_that_a_file_can_hold(share, won, lift):
    assert fitted_lift([[Trial(share, 1.0, won)]] * 5000, 0.0) == lift


def test_a_new_preset_or_option_does_not_change_what_the_shared_network_learns_on():
    rule_sets = json.dumps([rules.to_stored() for rules in rules_of("general")], sort_keys=True)
    assert zlib.crc32(rule_sets.encode()) == 334167659  # as the script of release 0.3.0 mixed them


@pytest.mark.slow
def test_self_play_teaches_a_network_to_win_more(tmp_path):
    classic, untaught = Rules.preset("classic"), Network.of(fresh_weights(), None, "win", 0.0)
    with ThreadPoolExecutor() as pool:
        config = TrainConfig([classic], "win", untaught, 3000)
        weights = learn(config, pool, tmp_path / "saved", lambda games: None)
        networks = untaught, Network.of(weights, None, "win", 0.0)
        before, after = ((scores_alone(classic, n, 400, pool) == 52).sum() for n in networks)
    assert after > before + 20


@pytest.mark.slow
def test_after_ctrl_c_the_same_command_carries_on(tmp_path):
    out, line = tmp_path / "net", f"train {FLAGS} --games 4000 --json --out"
    with started("-m", "solver", *line.split(), out) as process:
        wait_until((tmp_path / "net.unfinished").exists)
        process.send_signal(signal.SIGINT)
        assert "carries on" in process.communicate()[1]
    assert (process.returncode, out.exists()) == (130, False)
    assert run(line, out).json["network"] == run(line, tmp_path / "whole").json["network"]
    assert play(deal(1, RULES), RULES, network=out).goal == "win"
