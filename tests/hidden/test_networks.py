import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from solver import InputError, Rules, Session, deal, hint_no_peek, play, read_position
from solver.game.observation import observe
from solver.game.referee import Game
from solver.hidden.network_files import FOLDER, SHIPPED, network_for, read_network, write_network
from solver.hidden.plan_search import encode_state
from solver.hidden.rollouts import TO_THE_END, Rollouts
from solver.players.expert import Planner
from solver.players.playing import play_with
from tests.samples import DEALS, run

CLASSIC, CASINO = Rules.preset("classic"), Rules.preset("casino")


@pytest.fixture
def file(tmp_path):
    write_network(tmp_path / "net.npz", replace(network_for(CLASSIC), rules=CLASSIC))
    return tmp_path / "net.npz"


def rewrite(file, weights=None, **changes):
    with np.load(file) as stored:
        about = json.dumps(json.loads(stored["about"].item()) | changes)
        weights = stored["weights"] if weights is None else weights
    np.savez_compressed(file, about=about, weights=weights)


def test_each_shipped_file_is_for_its_rules_and_all_fit_in_a_wheel_of_15_mb():
    for (rules, goal), name in SHIPPED.items():
        stored = read_network(FOLDER / f"{name}.npz")
        assert (stored.rules, stored.goal) == (rules, goal)
    assert {file.stem for file in FOLDER.iterdir()} == {
        *SHIPPED.values(),
        "general",
        "general-score",
    }
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) < 14.6e6


def test_a_file_plays_as_the_network_that_it_holds(file):
    games = [play(deal(3, CLASSIC), CLASSIC, effort=500, network=n) for n in (file, None)]
    assert games[0].moves == games[1].moves
    assert games[1].network == f"classic-unlimited-{games[0].network}"


@pytest.mark.parametrize(
    ("release", "rules", "goal", "name"),
    [
        ("0.3.0", CLASSIC.with_options(reserve_size=16), "score", "b90acdac0de5"),
        ("0.4.0", Rules.preset("rush", runs="top"), "win", "845e7987387b"),
    ],
)
def test_a_network_that_a_release_wrote_opens_whole_and_plays(release, rules, goal, name):
    """Most of its weights are 0, so that the file is small. Never to be made again."""
    file = DEALS.parent / f"network-{release}.npz"
    stored = read_network(file)
    assert (stored.rules.name, stored.goal, stored.lift) == (rules.name, goal, 0.25)
    game = play(deal(1, rules), rules, effort=1, network=file)
    assert (game.network, game.goal) == (name, goal)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_bytes(file.read_bytes()[:-100]), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b"\x11", b"\x12")), "is damaged"),
        (lambda file: file.write_text(""), "is damaged"),
        (lambda file: file.write_bytes(pickle.dumps(Trap())), "not a network"),
        (lambda file: rewrite(file, np.array([Trap()])), "not a network"),
        (lambda file: rewrite(file, np.zeros(10**7)), "not a network"),
        (lambda file: np.savez(file, weights=np.zeros((7000, 32))), "not a network"),
        (lambda file: rewrite(file, lift=float("nan")), "is damaged"),
        (lambda file: rewrite(file, goal=None), "is damaged"),
        (lambda file: rewrite(file, rules={"draw": 0}), "is damaged"),
        (lambda file: rewrite(file, inputs={}), "other inputs"),
        (lambda file: rewrite(file, np.zeros((10, 32), np.int16)), "other inputs"),
        (lambda file: rewrite(file, format_version=2), "newer format"),
        (lambda file: rewrite(file, goal="score"), "the goal score, not win"),
        (
            lambda file: rewrite(file, rules={"redeals": 2}),
            "for classic redeals=2, not for classic.",
        ),
        (Path.unlink, "no network file"),
    ],
)
def test_a_damaged_or_foreign_file_gets_one_line(file, spoil, cause, monkeypatch):
    monkeypatch.chdir(file.parent)
    spoil(file)
    for command in ("play", "hint --no-peek", "game --no-save"):
        done = run(f"{command} --seed 1 --rules classic --goal win --network net.npz")
        assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
        assert cause in done.err
    assert not Path("ran").exists()


def test_playing_for_the_score_puts_more_cards_up():
    def cards(goal):
        rollouts = Rollouts(CASINO, network_for(CASINO, goal))
        states = [encode_state(observe(deal(seed, CASINO), CASINO), CASINO) for seed in range(200)]
        values = [rollouts.play_round(s, TO_THE_END, n, 0, 10) for n, s in enumerate(states)]
        return rollouts.scores(np.hstack(values)).mean()

    assert cards("score") > cards("win") + 0.1


def test_hints_name_their_goal_and_rank_by_it():
    advice = hint_no_peek(deal(42, CASINO), CASINO, goal="score", max_nodes=20_000, effort=500)
    _, *others = (found.mean_score for found in advice.moves.values())
    assert others == sorted(others, reverse=True)
    reply = Session(deal(42, CASINO), CASINO, goal="score").send("hint")
    assert (advice.goal, advice.network) == (reply["goal"], reply["network"])
    assert advice.network.startswith("casino-score-")
    with pytest.raises(InputError, match="win or score"):
        Session(deal(42), goal="fun")


def test_a_chance_is_lifted_from_the_networks_to_the_experts():
    def chances(lift):
        network = replace(network_for(CLASSIC), lift=lift)
        advice = hint_no_peek(deal(7, CLASSIC), CLASSIC, network=network, max_nodes=30_000)
        return advice.chance

    alone, expert = chances(0), chances(np.log(2))
    assert expert / (1 - expert) == pytest.approx(2 * alone / (1 - alone))


def test_the_planner_brings_a_card_back_where_only_that_wins():
    rules = Rules.preset("aisleriot", open_reserve=True)
    position = read_position(DEALS / "hint-never-brings-back.txt", rules)
    for allowed in (False, True):
        rules = rules.with_options(from_foundations=allowed)
        game = play_with(Planner(rules, 0, 2000, network_for(rules)), position, rules)
        assert (game.verdict == "won") == allowed
    assert Game(position, rules).is_up(game.moves[0].card)
