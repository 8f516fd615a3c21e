import subprocess
import sys
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest

from solver.errors import InputError
from solver.game.deals import deal
from solver.game.moves import DRAW, REDEAL
from solver.game.observation import observe
from solver.game.referee import Game, replay
from solver.game.rules import PRESETS, Rules
from solver.players import playing
from solver.players.playing import PLAYERS, play
from solver.solving import solve
from tests.guessing import guessed
from tests.positions import random_position, random_rules

QUICK = 1000
CLASSIC, WHIZZ = PRESETS["classic"], PRESETS["whizz"]


def in_view(game):
    """What lies face up, worked out apart from `observe`."""
    reserve = game.reserve if game.rules.open_reserve else game.reserve[-1:]
    stock = game.stock[-1:] if game.rules.open_stock else []
    return game.foundations, game.columns, game.waste, reserve, stock


def moves_in_step(one, other, rules, player):
    """Check that two games go alike until they look different, and count those moves."""
    lines = [play(start, rules, player=player, effort=QUICK).moves for start in (one, other)]
    games = Game(one, rules), Game(other, rules)
    number = 0
    while in_view(games[0]) == in_view(games[1]):
        assert lines[0][number : number + 1] == lines[1][number : number + 1]
        if number == len(lines[0]):
            break
        for game in games:
            game.play(lines[0][number])
        number += 1
    return lines[0][:number]


def with_swap(position, first, second):
    """The position with the cards at two places, each a pile and a depth, exchanged."""
    piles = {"reserve": list(position.reserve), "stock": list(position.stock)}
    (a, i), (b, j) = first, second
    piles[a][i], piles[b][j] = piles[b][j], piles[a][i]
    return replace(position, reserve=tuple(piles["reserve"]), stock=tuple(piles["stock"]))


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("preset", ["classic", "whizz", "rainfall", "chameleon"])
def test_cards_not_yet_seen_change_no_move(player, preset):
    rules, rng = PRESETS[preset], Random(3)
    for seed in range(2):
        start = deal(seed, rules)
        reserve_order = (*rng.sample(start.reserve[:-1], len(start.reserve) - 1), start.reserve[-1])
        for place in (("stock", 0), ("reserve", 3)):
            swapped = with_swap(start, ("reserve", 0), place)
            assert len(moves_in_step(start, swapped, rules, player)) > 10
        assert moves_in_step(start, replace(start, reserve=reserve_order), rules, player)
        assert moves_in_step(start, guessed(observe(start, rules), rng), rules, player)


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("options", [{}, {"draw": 3}, {"redeals": "unlimited"}])
def test_the_shuffle_seed_changes_no_move_before_a_shuffle_shows(player, options):
    rules = Rules.preset("whizz", **options)
    for seed in range(4):
        start = deal(seed, rules)
        assert REDEAL in moves_in_step(start, replace(start, shuffle_seed=99), rules, player)


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize("preset", PRESETS)
def test_the_referee_replays_a_game_to_its_score(player, preset):
    rules = PRESETS[preset]
    for seed in range(3):
        game = play(deal(seed, rules), rules, player=player, effort=QUICK)
        assert replay(deal(seed, rules), rules, game.moves).score == game.score
        assert game.verdict == ("won" if game.score == 52 else "stuck")


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize(
    "options",
    [
        {"draw": 34, "redeals": "unlimited"},
        {"draw": 2, "redeals": 100},
        {"redeals": 100, "redeal_order": "kept"},
        {"columns": 8, "reserve_size": 26, "build": "any", "spaces": "free"},
        {"columns": 1, "reserve_size": 0, "redeals": "unlimited"},
        {"columns": 8, "reserve_size": 0, "build": "any", "spaces": "any"},
        {"reserve_size": 2, "open_reserve": True, "redeals": 0},
    ],
    ids=str,
)
def test_a_game_ends_under_the_strangest_rules_and_the_least_effort(player, options):
    rules = Rules.preset("whizz", **options)
    for seed in range(2):
        game = play(deal(seed, rules), rules, player=player, effort=1)
        assert replay(deal(seed, rules), rules, game.moves).score == game.score


@pytest.mark.parametrize("player", PLAYERS)
def test_no_player_wins_what_the_solver_calls_lost(player):
    rng = Random(4)
    outcomes = set()
    for _ in range(150):
        rules = random_rules(rng)
        position = random_position(rng, rules, rng.randint(6, 16))
        played = play(position, rules, player=player, effort=QUICK).verdict
        outcomes.add((played, solve(position, rules).verdict))
    assert outcomes == {("won", "won"), ("stuck", "won"), ("stuck", "lost")}


def test_with_nothing_hidden_the_expert_wins_all_that_can_be_won():
    rng = Random(5)
    verdicts = []
    for _ in range(300):
        redeals = rng.choice([1, 2, "unlimited"])
        runs = rng.choice(["any", "whole"])
        rules = random_rules(rng, redeals=redeals, redeal_order="kept", runs=runs)
        rules = rules.with_options(open_reserve=True)
        position = replace(random_position(rng, rules, rng.randint(8, 20)), redeals_used=1)
        verdicts.append(solve(position, rules).verdict)
        assert (play(position, rules).verdict == "won") == (verdicts[-1] == "won"), position
    assert min(map(verdicts.count, ["won", "lost"])) > 50


def test_the_expert_wins_far_more_often_than_greedy():
    def wins(player):
        games = (play(deal(seed, CLASSIC), CLASSIC, player=player, effort=QUICK) for seed in seeds)
        return sum(game.verdict == "won" for game in games)

    seeds = range(10**9 + 1, 10**9 + 61)
    assert wins("expert") >= max(22, 2 * wins("greedy"))


def test_greedy_stops_after_one_idle_pass_through_a_kept_stock():
    game = play(deal(42, CLASSIC), CLASSIC, player="greedy")
    last_card = max(n for n, move in enumerate(game.moves) if move.card is not None)
    assert game.verdict == "stuck"
    assert game.moves[last_card:].count(REDEAL) == 1


def test_a_player_that_draws_for_ever_is_stopped(monkeypatch):
    monkeypatch.setattr(playing, "MAX_MOVES", 500)
    idler = SimpleNamespace(nodes=0, choose=lambda seen: DRAW if seen.stock else REDEAL)
    game = playing.play_with(idler, deal(1, CLASSIC), CLASSIC)
    assert (game.verdict, len(game.moves), game.score) == ("stuck", 500, 1)


def test_a_game_repeats_exactly_and_depends_on_the_player_seed():
    def game(player_seed):
        result = play(deal(7, WHIZZ), WHIZZ, player_seed=player_seed, effort=QUICK)
        return result.moves, result.nodes

    assert game(0) == game(0) != game(2**63 - 1)


def test_more_effort_spends_more_nodes():
    small, large = (play(deal(7, CLASSIC), CLASSIC, effort=n).nodes for n in (500, 50_000))
    assert 5 * small < large


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"player": "oracle"}, "unknown player 'oracle'"),
        ({"player_seed": -1}, "player seed"),
        ({"player_seed": 2**63}, "player seed"),
        ({"player_seed": 1.5}, "player seed"),
        ({"effort": 0}, "effort"),
        ({"effort": float("nan")}, "effort"),
        ({"effort": "lots"}, "effort"),
    ],
)
def test_a_player_that_cannot_be_set_up_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        play(deal(1), **arguments)


def test_greedy_plays_without_numba():
    code = "import solver, sys; solver.play(solver.deal(1), player='greedy'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "solver.players.greedy" in modules
    assert "numba" not in modules


@pytest.mark.parametrize("redeals", [3, "unlimited"])
def test_the_expert_waits_for_the_pass_whose_draw_wins(redeals):
    rng, needed = Random(6), 0
    for _ in range(150):
        draw = rng.choice([(3, 3, 2, 1), (1, 4, 2, 3), (1, 2, 4, 3)])
        rules = random_rules(rng, draw=draw, redeals=redeals, redeal_order="kept", columns=2)
        rules = rules.with_options(open_reserve=True)
        position = replace(random_position(rng, rules, rng.randint(10, 18)), redeals_used=1)
        verdict = solve(position, rules).verdict
        assert (play(position, rules).verdict == "won") == (verdict == "won"), (position, rules)
        needed += verdict != solve(position, rules.with_options(draw=draw[1])).verdict
    assert needed > 5
