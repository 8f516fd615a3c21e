"""Seeded games for the engines' tests and soaks."""

import functools
import random
from bisect import bisect_left
from dataclasses import replace

from solver.game.referee import legal_moves, replay
from solver.game.rules import PRESETS
from solver.solving import solve
from tests.positions import random_position, random_rules


def small_game(seed, sizes=(8, 15), **fixed):
    rng = random.Random(seed)
    rules = random_rules(rng, **fixed)
    return random_position(rng, rules, rng.randint(*sizes)), rules


def game_with_a_hand(seed):
    """Random rules seldom give twins in the hand, which also take a few more cards to matter."""
    return small_game(seed, (12, 18), draw=1, redeals="unlimited", build="alternate", runs="any")


def narrow_games(seed):
    """The positions on either side of a fatal move in a game played at random, if it has one."""
    rng = random.Random(seed)
    position, rules = small_game(seed, sizes=(11, 20))
    line = [position]
    while len(line) < 30 and (moves := legal_moves(line[-1], rules)):
        weights = [1 if move.card is None else 3 for move in moves]
        line.append(replay(line[-1], rules, rng.choices(moves, weights)))
    first_lost = bisect_left(
        line, True, key=lambda place: solve(place, rules, engine="search").verdict == "lost"
    )
    if 0 < first_lost < len(line):
        return [(line[first_lost - 1], rules), (line[first_lost], rules)]
    return []


def preset_games(preset, count):
    """Positions under a preset. Its columns leave more room, so they hold a few more cards."""
    rng, rules = random.Random(preset), PRESETS[preset]
    sizes = (10, 17) if rules.build == "alternate" else (14, 28)
    for _ in range(count):
        yield random_position(rng, rules, rng.randint(*sizes)), rules


def cramped_game(seed, sizes, **fixed):
    """So few columns that a position which the naive solver can finish is often lost."""
    columns = random.Random(-seed).choice([1, 1, 2, 2, 2, 3])
    return small_game(seed, sizes, columns=columns, **fixed)


def whole_or_top_game(seed):
    return small_game(seed, (18, 36), columns=2 + seed % 2, runs="whole-or-top", spaces="waste")


def best_score_with(runs, position, rules):
    """None if that is not soon proved."""
    rules = replace(rules, runs=runs)
    result = solve(position, rules, best_score=True, engine="search", max_nodes=3000)
    return result.score if result.optimal else None


@functools.lru_cache(maxsize=3000)  # several tests go through the same games
def hopping_game(seed):
    """A whole-or-top game, and its best scores as ever more runs may move. None if one is open."""
    game = whole_or_top_game(seed)
    scores = [best_score_with(runs, *game) for runs in ("whole", "whole-or-top", "any")]
    return *game, [None] * 3 if None in scores else scores


def game_for_sat(seed):
    return cramped_game(seed, (7, 14), from_foundations=seed % 10 == 0)


def game_with_returns(seed):
    """Most are won with no card back, and of those one in eight is enough. None for the others."""
    position, rules = cramped_game(seed, (7, 13), from_foundations=True)
    plain = solve(position, replace(rules, from_foundations=False), engine="search")
    return None if plain.verdict == "won" and seed % 8 else (position, rules)
