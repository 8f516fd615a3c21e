import subprocess
import sys
from dataclasses import replace
from random import Random

import gymnasium
import numpy as np
import pytest
from click.testing import CliRunner
from gymnasium.utils.env_checker import check_env, data_equivalence

import benchmark_gym
from solver import InputError, Rules, deal, legal_moves, parse_partial_position, parse_position
from solver.game.cards import DECK
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import observe
from solver.game.referee import Game, replay
from solver.game.rules import PRESETS
from solver.gym import CanfieldEnv, Encoding
from tests.guessing import guessed
from tests.positions import random_position, random_rules

RULES = {
    **PRESETS,
    "endless 2/3": Rules.preset("classic", draw=(2, 3)),
    "wide": Rules.preset("whizz", columns=8, reserve_size=26, redeals=100),
    "narrow": Rules.preset("classic", columns=1, reserve_size=0, redeal_order="shuffled"),
}
each_rule_set = pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
TWO_TO_GO = "Base: A\nFoundations: KC KH KS JD\nColumn: KD\nColumn: QD\nColumn:\nColumn:\n"


def make(**options):
    return gymnasium.make("solver.gym:Canfield-v0", **options)


def random_game(env, rules, seed, steps=150):
    """The referee's own game, and what the environment gave, at each step of a random episode."""
    rng, game = Random(seed), Game(deal(seed, rules), rules)
    observation, info = env.reset(seed=seed)
    for _ in range(steps):
        yield game, observation, info
        move = rng.choice(game.legal_moves())
        game.play(move)
        observation, _, terminated, _, info = env.step(Encoding(rules).action(move, game.base))
        assert terminated or game.legal_moves()
        if terminated:
            return


def play(env, text):
    """The reward and the ending of the move that prints so."""
    inner = env.unwrapped
    move = next(move for move in inner.moves if str(move) == text)
    return env.step(inner.encoding.action(move, inner.seen.base))[1:3]


@each_rule_set
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checks_pass(rules):
    check_env(make(rules=rules, goal="score", render_mode="ansi").unwrapped)


@each_rule_set
def test_an_episode_is_the_referees_game_of_that_seed(rules):
    env = make(rules=rules, render_mode="ansi")
    for game, observation, info in random_game(env, rules, 42):
        moves = [Encoding(rules).move(n, game.base) for n in np.flatnonzero(info["action_mask"])]
        assert env.unwrapped.moves == game.legal_moves()
        assert sorted(map(str, moves)) == sorted(map(str, game.legal_moves()))
        assert env.get_wrapper_attr("action_masks")().tolist() == info["action_mask"].tolist()
        assert parse_partial_position(env.render(), rules) == observe(game, rules)
        assert observation in env.observation_space
        assert info["score"] == sum(game.foundations)


@each_rule_set
def test_nothing_shown_changes_when_hidden_cards_and_shuffles_do(rules):
    env, twin = (make(rules=rules, render_mode="ansi") for _ in range(2))
    rng, changed = Random(1), 0
    for game, observation, info in random_game(env, rules, 7):
        other = guessed(observe(game, rules), rng)
        changed += replace(other, shuffle_seed=game.shuffle_seed) != game.position()
        shown = twin.reset(options={"position": other})
        assert data_equivalence(shown, (observation, info), exact=True)
        assert twin.render() == env.render()
    assert changed


@each_rule_set
def test_an_observation_holds_all_that_is_seen_where_the_manual_says(rules):
    for game, observation, _ in random_game(make(rules=rules), rules, 3):
        seen = observe(game, rules)
        cards = DECK[4 * seen.base :] + DECK[: 4 * seen.base]
        planes = observation[:-4].reshape(-1, 52)
        up, unseen, any_order, reserve, stock, waste, *columns, top, depth = planes
        assert {cards[n] for n in up.nonzero()[0]} == set(filter(game.is_up, DECK))
        assert {cards[n] for n in unseen.nonzero()[0]} == set(seen.unseen)
        assert {cards[n] for n in any_order.nonzero()[0]} == set(seen.stock_any_order)
        piles = [seen.reserve, seen.stock, seen.waste, *seen.columns]
        for plane, pile in zip([reserve, stock, waste, *columns], piles, strict=True):
            found = {cards[n]: (round(52 * depth[n]), top[n]) for n in plane.nonzero()[0]}
            assert found == {c: (n, n == 0) for n, c in enumerate(pile[::-1]) if c is not None}
        assert (52 * observation[-4:-1]).round().tolist() == [*map(len, piles[:3])]
        if rules.redeals == "unlimited":
            left = max(len(rules.draws) - seen.redeals_used, 1) / len(rules.draws)
        else:
            left = 1 - seen.redeals_used / (rules.redeals or 1)
        assert observation[-1] == pytest.approx(left if rules.redeals else 0)


def test_each_action_is_one_move_counted_from_the_base():
    encoding = Encoding(Rules.preset())
    for base in range(13):
        moves = [encoding.move(action, base) for action in range(encoding.actions)]
        assert [encoding.action(move, base) for move in moves] == [*range(262)]
        assert moves[:3] == [DRAW, REDEAL, Move("foundation", DECK[4 * base])]


@pytest.mark.parametrize(("goal", "rewards"), [("win", [0, 1]), ("score", [1, 1])])
def test_a_win_ends_the_episode_and_is_paid_once(goal, rewards):
    env = make(goal=goal)
    env.reset(options={"position": parse_position(TWO_TO_GO + "Reserve:\nStock:")})
    assert [play(env, "QD-F"), play(env, "KD-F")] == [(rewards[0], False), (rewards[1], True)]
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["is_success"]) == (0, True, True)


def can_gain(position, rules):
    """By trying every move, with all cards known: one more up, or one less left to play."""

    def waiting(position):
        return len(position.reserve + position.stock + position.waste)

    reached, known = [position], {position}
    for one in reached:
        for move in legal_moves(one, rules):
            after = replay(one, rules, [move])
            if after.score > position.score or waiting(after) < waiting(position):
                return True
            # Forty shuffles of a few cards bring each of them up. The first passes never return.
            if after.redeals_used >= 45:
                after = replace(after, redeals_used=5)
            if after not in known:
                known.add(after)
                reached.append(after)
    return False


def test_an_episode_ends_just_when_nothing_can_be_gained():
    rng, ends = Random(1), 0
    for _ in range(150):
        rules = random_rules(rng, from_foundations=rng.random() < 0.2)
        rules = rules.with_options(columns=min(rules.columns, 3))
        env = CanfieldEnv(rules)
        env.reset(options={"position": (position := random_position(rng, rules, 24))})
        terminated = not env.moves
        for _ in range(200):
            if terminated:
                break
            move = rng.choice(env.moves)
            position = replay(position, rules, [move])
            terminated = env.step(env.encoding.action(move, position.base))[2]
            assert env.moves == legal_moves(position, rules)
            if terminated:
                assert not can_gain(position, rules)
                ends += bool(env.moves)
            elif rules.redeal_order == "kept" and position.redeals_used:
                assert can_gain(position, rules)
    assert ends > 20


def test_random_classic_episodes_end_long_before_they_are_cut_short():
    env, rng = make(rules="classic", goal="score"), Random(1)
    for seed in range(1, 13):
        (_, info), steps, terminated = env.reset(seed=seed), 0, False
        while not terminated and steps < 1000:
            _, _, terminated, _, info = env.step(rng.choice(info["action_mask"].nonzero()[0]))
            steps += 1
        assert terminated


def test_reset_takes_any_seed_that_gymnasium_does():
    env = make()
    deals = [env.reset(seed=seed)[0].tobytes() for seed in (2**32, 2**32, 2**100, 0, np.int64(0))]
    assert deals[0] == deals[1] != deals[2] != deals[3] == deals[4] != deals[0]


def test_rules_may_be_a_path(tmp_path):
    (path := tmp_path / "mine").write_text('preset = "classic"\nredeals = 1')
    assert make(rules=path).unwrapped.rules == Rules.preset("classic", redeals=1)


def test_a_card_that_comes_back_costs_what_it_earned():
    rules = PRESETS["aisleriot"]
    env = make(rules="aisleriot", goal="score")
    env.reset(options={"position": parse_position(TWO_TO_GO + "Reserve:\nStock:", rules)})
    assert [play(env, "KS-3"), play(env, "KS-F")] == [(-1, False), (1, False)]


def test_an_illegal_action_changes_nothing_and_says_so():
    env = make(max_episode_steps=2)
    before, _ = env.reset(seed=42)
    after, *outcome, info = env.step(1)
    assert (after.tolist(), outcome, info["illegal"]) == (before.tolist(), [0, False, False], True)
    *_, truncated, info = env.step(np.array(0))
    assert (truncated, info["illegal"]) == (True, False)


def test_deals_without_a_seed_differ_and_follow_from_the_last_seed():
    def deals(env):
        return [env.reset(seed=seed)[0].tobytes() for seed in (5, None, None)]

    assert deals(make()) == deals(make())
    assert len(set(deals(make()))) == 3


def test_a_vector_of_environments_deals_seeds_in_a_row():
    envs = gymnasium.make_vec("solver.gym:Canfield-v0", 3, rules="classic")
    _, info = envs.reset(seed=10)
    rules = PRESETS["classic"]
    counts = [len(legal_moves(deal(seed, rules), rules)) for seed in (10, 11, 12)]
    assert info["action_mask"].sum(axis=1).tolist() == counts
    assert envs.step(np.zeros(3, int))[0].shape == (3, 628)


def test_only_the_human_mode_prints(capsys):
    env = make(render_mode="ansi")
    env.reset(seed=42)
    text = env.render()
    assert not capsys.readouterr().out
    make(render_mode="human").reset(seed=42)
    assert capsys.readouterr().out == text + "\n"


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: make(rules="wizz"), "Did you mean whizz"),
        (lambda: make(rules=3), "expected Rules"),
        (lambda: make(goal="money"), "win or score"),
        (lambda: make().reset(seed=-1), "a seed must be"),
        (lambda: make().reset(seed=1.5), "a seed must be"),
        (lambda: make().reset(options={"deal": 1}), "unknown option 'deal'"),
        (lambda: make().reset(options={"position": 1}), "expected a Position"),
        (lambda: Encoding(Rules.preset()).move(262, 0), "from 0 to 261, not 262"),
        (lambda: Encoding(Rules.preset()).move(-1, 0), "from 0 to 261"),
        (lambda: Encoding(Rules.preset()).move(0.5, 0), "from 0 to 261"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_without_gymnasium_one_line_names_the_extra():
    code = "import sys; sys.modules['gymnasium'] = None; import solver.gym"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "install this package's gym extra" in done.stderr.splitlines()[-1]
    assert done.stderr.count("Error:") == 1


def test_the_benchmark_gives_a_line_for_each_rule_set():
    done = CliRunner().invoke(benchmark_gym.main, ["--rules", "casino,classic", "--steps", "200"])
    assert [line.split()[0] for line in done.output.splitlines()] == ["rules", "casino", "classic"]
