from dataclasses import replace
from random import Random

import pytest

from solver import IllegalMoveError, Rules, deal, parse_moves, read_position, solve
from solver.analysis import trimming
from solver.analysis.short_wins import fewest_redeals, shorten
from solver.analysis.trimming import redeals_in
from solver.game.deals import is_forced_fill
from solver.game.referee import Game, replay
from tests.naive import with_best_scores
from tests.positions import random_position, random_rules
from tests.samples import DEALS

UNLIMITED = Rules.preset(redeals="unlimited")


def small_games(seed, count, **fixed):
    rng = Random(seed)
    for _ in range(count):
        rules = random_rules(rng, **fixed)
        if rules.draw == 1 and rng.random() < 0.5:
            rules = rules.with_options(open_stock=True)
        yield random_position(rng, rules, rng.randint(6, 14)), rules


def wandering_line(rng, position, rules):
    """Random legal moves, with each forced fill made at once."""
    game, moves = Game(position, rules), []
    while len(moves) < 60 and (legal := game.legal_moves()):
        moves.append(rng.choice([move for move in legal if is_forced_fill(game, move)] or legal))
        game.play(moves[-1])
    return moves


def score_after(position, rules, moves):
    try:
        return replay(position, rules, moves).score
    except IllegalMoveError:
        return -1


@pytest.mark.parametrize("from_foundations", [False, True])
def test_any_line_shortens_to_one_with_its_score_and_no_needless_move(
    from_foundations, monkeypatch
):
    monkeypatch.setattr(trimming, "_MAX_ANNEALING", 300)
    rng, saved = Random(1), 0
    for position, rules in small_games(2, 60, from_foundations=from_foundations):
        line = wandering_line(rng, position, rules)
        score = score_after(position, rules, line)
        short = shorten(position, rules, line, max_nodes=rng.choice([0, 0, None]))
        assert score_after(position, rules, short) >= score
        assert (redeals_in(short), len(short)) <= (redeals_in(line), len(line))
        saved += len(line) - len(short)
        game = Game(position, rules)
        for index, move in enumerate(short):
            if any(is_forced_fill(game, other) for other in game.legal_moves()):
                assert is_forced_fill(game, move)
            else:
                assert score_after(position, rules, short[:index] + short[index + 1 :]) < score
            game.play(move)
    assert saved > 500


def test_seed_42_needs_two_redeals_and_under_120_moves():
    line = solve(deal(42), UNLIMITED).moves
    short = shorten(deal(42), UNLIMITED, line)
    assert replay(deal(42), UNLIMITED, short).is_won
    assert redeals_in(short) == 2
    assert len(short) < 120


def test_a_best_score_of_4_takes_12_moves():
    strict = Rules.preset("strict")
    position = read_position(DEALS / "long-best-score.txt", strict)
    short = shorten(position, strict, solve(position, strict, best_score=True).moves)
    assert (len(short), replay(position, strict, short).score) == (12, 4)


def test_the_moves_up_to_a_real_shuffle_are_kept():
    order = " ".join(map(str, sorted(deal(42).stock)))
    start = parse_moves(f"draw x34 redeal({order})")
    rest = solve(replay(deal(42), UNLIMITED, start), UNLIMITED).moves
    short = shorten(deal(42), UNLIMITED, [*start, *rest], max_nodes=1000)
    assert list(short[:35]) == list(start)
    assert len(short) < 35 + len(rest)
    assert replay(deal(42), UNLIMITED, short).is_won


def test_a_line_still_wins_when_no_time_is_left():
    short = shorten(deal(42), UNLIMITED, solve(deal(42), UNLIMITED).moves, timeout=1e-9)
    assert replay(deal(42), UNLIMITED, short).is_won
    assert redeals_in(short) > 2


def test_the_naive_solver_loses_with_one_redeal_less_than_the_fewest():
    tighter = []
    for position, rules in small_games(3, 250):
        fewest = fewest_redeals(position, rules)
        assert (fewest.needed is None) == (fewest.verdict == "lost")
        if fewest.needed is not None:
            assert replay(position, rules, fewest.moves).is_won
            assert redeals_in(fewest.moves) == fewest.needed == fewest.at_least
        if fewest.needed:
            redeals = position.redeals_used + fewest.needed - 1
            tighter.append((position, rules.with_options(redeals=redeals)))
    scores = [score for _, _, score in with_best_scores(tighter, 300)]
    assert len(scores) > 10
    assert max(scores) < 52


def test_a_number_of_redeals_that_a_budget_hides_is_not_claimed():
    fewest = fewest_redeals(deal(42), UNLIMITED, solved=solve(deal(42), UNLIMITED), max_nodes=1)
    assert (fewest.verdict, fewest.needed, fewest.ran_out) == ("won", None, "max_nodes")
    assert fewest.at_least <= 2 < redeals_in(fewest.moves)


def test_redeals_are_counted_from_the_position_however_many_went_before():
    classic = Rules.preset("classic")
    late = replace(deal(2), redeals_used=500)
    assert fewest_redeals(late, classic).needed == fewest_redeals(deal(2), classic).needed > 0


def test_in_mid_game_the_fewest_redeals_keep_the_draw_of_each_pass():
    needed = set()
    for position, rules in small_games(4, 80, draw=(4, 3, 1), redeals=3, columns=1):
        position = replace(position, redeals_used=1)
        by_limit = [solve(position, rules.with_options(redeals=n)).verdict for n in (1, 2, 3)]
        fewest = fewest_redeals(position, rules)
        assert fewest.needed == (by_limit.index("won") if "won" in by_limit else None)
        needed.add(fewest.needed)
    assert needed >= {None, 0, 1}
