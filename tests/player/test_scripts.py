import numpy as np
import pytest

import learn_weights
from solver.game.deals import deal
from solver.game.rules import PRESETS
from solver.player.encoding import encode_rules, encode_state
from solver.player.networks import read_weights, write_weights
from solver.player.observation import observe
from solver.player.planner.rollouts import roll_out
from solver.player.planner.search import new_tree

CLASSIC = PRESETS["classic"]


def wins(weights):
    setting = (new_tree(800), encode_rules(CLASSIC), weights, 100, 1.0)
    values = np.empty((400, 1))
    for number, value in enumerate(values):
        state = encode_state(observe(deal(2 * 10**9 + number, CLASSIC), CLASSIC), CLASSIC)
        roll_out(state, *setting, 1000, number, 0, value)
    return (values == 1).sum()


@pytest.mark.slow
def test_self_play_teaches_a_network_to_win_more(tmp_path):
    *_, learned = learn_weights.learn("classic", None, 3000, learn_weights.FIRST_SEED, 5e-3)
    write_weights(tmp_path / "learned.npz", learned)
    untaught = learn_weights.fresh_weights(np.random.default_rng(0))
    assert wins(read_weights(tmp_path / "learned.npz")) > wins(untaught) + 20


def test_weights_for_other_features_are_refused(tmp_path):
    write_weights(tmp_path / "old.npz", np.zeros((10, 32), np.float32))
    with pytest.raises(ValueError, match="other features"):
        read_weights(tmp_path / "old.npz")
