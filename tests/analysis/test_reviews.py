import random
from dataclasses import replace

import pytest

from solver import IllegalMoveError, Move, Rules, deal, read_position, replay, review, solve
from solver.game.deals import is_forced_fill
from solver.game.moves import DRAW
from solver.game.referee import Game, shuffled
from tests import naive
from tests.positions import random_position, random_rules
from tests.samples import DEALS

WHIZZ = Rules.preset()


def careless_games(seed, count, size):
    """Random play that makes each fill at once, with the moves that are not fills."""
    rng = random.Random(seed)
    for _ in range(count):
        rules = random_rules(rng, redeals=rng.choice([0, 1]))
        game = Game(random_position(rng, rules, size), rules)
        positions, moves = [game.position()], []
        while len(moves) < 12 and (legal := game.legal_moves()):
            moves.append(next((m for m in legal if is_forced_fill(game, m)), rng.choice(legal)))
            game.play(moves[-1])
            positions.append(game.position())
        yield rules, positions, moves


def test_the_fatal_move_is_the_first_after_which_the_naive_solver_loses():
    thrown_away = 0
    for rules, positions, moves in careless_games(1, 90, 8):
        wins = [naive.best_score(position, rules) == 52 for position in positions]
        found = review(positions[0], rules, moves)
        assert (found.start_verdict == "won", found.end_verdict == "won") == (wins[0], wins[-1])
        if wins[0] and not wins[-1]:
            thrown_away += 1
            assert found.fatal_move == wins.index(False)
            assert found.before == positions[found.fatal_move - 1]
            assert naive.best_score(replay(found.before, rules, [found.better]), rules) == 52
        else:
            assert (found.fatal_move, found.better) == (None, None)
    assert thrown_away >= 5


def test_a_small_budget_gives_a_range_or_nothing_but_never_the_wrong_move():
    hidden = 0
    for rules, positions, moves in careless_games(2, 50, 14):
        full = review(positions[0], rules, moves)
        for max_nodes in (1, 4, 10):
            short = review(positions[0], rules, moves, max_nodes=max_nodes)
            assert short.start_verdict in (full.start_verdict, "unknown")
            assert short.end_verdict in (full.end_verdict, "unknown")
            assert short.fatal_move in (full.fatal_move, None)
            if short.fatal_range:
                assert short.fatal_range[0] <= full.fatal_move <= short.fatal_range[1]
            if short.fatal_move != full.fatal_move:
                assert short.ran_out == "max_nodes"
                hidden += 1
    assert hidden >= 5


def test_the_fatal_move_is_counted_by_its_place_in_the_file():
    start = deal(2)
    game, typed, complete = Game(start, WHIZZ), [], list(solve(start).moves[:40])
    for move in complete:
        typed += [] if is_forced_fill(game, move) else [move]
        game.play(move)
    idle = []
    while turn := [move for move in game.legal_moves() if move.card is None]:
        idle += turn
        game.play(*turn)
    with_fills = review(start, WHIZZ, complete + idle)
    assert len(typed) < len(complete) < with_fills.fatal_move
    without = review(start, WHIZZ, typed + idle)
    assert without.fatal_move == with_fills.fatal_move - (len(complete) - len(typed))


def shuffle_that_decides():
    """A position just before its last redeal, an order that wins it and one that loses it."""
    rng = random.Random(3)
    rules = Rules.preset("whizz", redeals=1, columns=2)
    while True:
        position = replace(random_position(rng, rules, 12), redeals_used=0)
        position = replay(position, rules, [DRAW] * len(position.stock))
        orders = {}
        for seed in range(6 if position.waste else 0):
            redeal = Move("redeal", order=tuple(shuffled(position.waste, seed, 1)))
            orders[solve(replay(position, rules, [redeal]), rules).verdict] = seed, redeal
        if len(orders) == 2:
            lucky, unlucky = (replace(position, shuffle_seed=orders[v][0]) for v in ("won", "lost"))
            if solve(unlucky, rules).verdict == "lost":
                return rules, lucky, unlucky, orders["won"][1], orders["lost"][1]


def test_a_real_shuffle_can_lose_a_game_or_save_one():
    rules, lucky, unlucky, good_redeal, bad_redeal = shuffle_that_decides()
    spoilt = review(lucky, rules, [bad_redeal])
    assert (spoilt.start_verdict, spoilt.end_verdict, spoilt.fatal_move) == ("won", "lost", 1)
    assert spoilt.better is None or spoilt.better.kind != "redeal"
    saved = review(unlucky, rules, [good_redeal])
    assert (saved.start_verdict, saved.end_verdict, saved.fatal_move) == ("lost", "won", None)


def test_a_game_with_an_illegal_move_has_no_review():
    with pytest.raises(IllegalMoveError, match=r"move 2 \(AS-F\)"):
        review(read_position(DEALS / "too-early.txt"), WHIZZ, "AS-F AS-F")
