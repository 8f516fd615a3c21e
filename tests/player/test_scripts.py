import importlib.util
from pathlib import Path

import numpy as np
import pytest

from solver.game.deals import deal
from solver.game.rules import PRESETS
from solver.player.encoding import encode_rules, encode_state
from solver.player.networks import read_weights, write_weights
from solver.player.observation import observe
from solver.player.planner.rollouts import roll_out
from solver.player.planner.search import new_tree
from solver.player.playing import play_with

CLASSIC = PRESETS["classic"]


def script(name):
    path = Path(__file__).parents[2] / "scripts" / f"{name}.py"
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def wins(weights):
    setting = (new_tree(800), encode_rules(CLASSIC), weights, 100, 1.0)
    worths = np.empty((400, 1))
    for number, worth in enumerate(worths):
        state = encode_state(observe(deal(2 * 10**9 + number, CLASSIC), CLASSIC), CLASSIC)
        roll_out(state, *setting, 1000, number, 0, worth)
    return (worths == 1).sum()


def test_self_play_teaches_a_network_to_win_more(tmp_path):
    learning = script("learn_weights")
    *_, learned = learning.learn("classic", None, 3000, learning.FIRST_SEED, 5e-3)
    write_weights(tmp_path / "learned.npz", learned)
    untaught = learning.fresh_weights(np.random.default_rng(0))
    assert wins(read_weights(tmp_path / "learned.npz")) > wins(untaught) + 20


def test_weights_for_other_features_are_refused(tmp_path):
    write_weights(tmp_path / "old.npz", np.zeros((10, 32), np.float32))
    with pytest.raises(ValueError, match="other features"):
        read_weights(tmp_path / "old.npz")


def test_a_planners_state_keeps_all_that_was_seen():
    comparing = script("compare_players")
    rules = PRESETS["whizz"]
    start = next(start for seed in range(99) if (start := deal(seed, rules)).base == 0)
    seen = observe(start, rules)
    assert comparing.decode(encode_state(seen, rules)[0], rules) == seen


def test_rollouts_cost_nodes_that_the_network_alone_does_not():
    comparing = script("compare_players")
    network, expert = (
        play_with(comparing.new_player(design, CLASSIC), deal(7, CLASSIC), CLASSIC)
        for design in ("network:5k", "expert:5k")
    )
    assert 0 < network.nodes < expert.nodes
