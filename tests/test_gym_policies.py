import gymnasium
import numpy as np
import pytest

from solver import InputError, Rules, deal, play, study
from solver.gym import as_player

RULES = Rules.preset("casino")


def linear(weights_seed):
    weights = np.random.default_rng(weights_seed).random((262, 628))

    def agent(observation, mask):
        return np.argmax(weights @ observation * mask)

    return agent


def episode(policy, seed):
    env = gymnasium.make("solver.gym:Canfield-v0", rules=RULES, max_episode_steps=60)
    (observation, info), steps, ended = env.reset(seed=seed), 0, []
    while not any(ended):
        observation, _, *ended, info = env.step(policy(observation, info["action_mask"]))
        steps += 1
    return info["score"], steps


def test_a_policy_plays_in_a_study_as_it_does_in_the_environment():
    policy = linear(1)
    rows = study("1-8", RULES, player=as_player(policy, max_steps=60), workers=1)
    rows = rows[rows.player == "agent"]
    episodes = [episode(policy, seed) for seed in range(1, 9)]
    assert list(rows.score) == [score for score, _ in episodes]
    games = [
        play(deal(n, RULES), RULES, player=as_player(policy, max_steps=60)) for n in range(1, 9)
    ]
    assert [(game.score, len(game.moves)) for game in games] == episodes
    assert len(set(episodes)) > 2


def test_a_study_does_not_resume_with_other_weights(tmp_path):
    def run(weights_seed):
        player = as_player(linear(weights_seed), name="ppo", max_steps=5)
        return study(1, RULES, player=player, out=tmp_path, workers=1)

    assert run(1).equals(run(1))
    with pytest.raises(InputError, match="ppo"):
        run(2)


def test_a_policy_that_is_a_class_starts_afresh_in_each_game():
    class ThreeDraws:
        draws = 0

        def __call__(self, observation, mask):
            self.draws += 1
            return 0 if self.draws <= 3 else None

    player = as_player(ThreeDraws)
    assert [len(play(deal(seed), player=player).moves) for seed in (1, 2)] == [3, 3]


@pytest.mark.parametrize(
    ("action", "cause"), [(1, "move 1: .* redeal.*illegal"), (999, "from 0 to 261, not 999")]
)
def test_a_policy_that_ignores_the_mask_is_told_so(action, cause):
    with pytest.raises(InputError, match=cause):
        play(deal(1), player=as_player(lambda observation, mask: action))


def test_what_is_no_policy_is_refused():
    with pytest.raises(InputError, match="a function or a class, not str"):
        as_player("model.zip")
    with pytest.raises(InputError, match="max_steps"):
        as_player(linear(1), max_steps=0)
