from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from solver.errors import InputError
from solver.game.deals import deal
from solver.game.moves import DRAW, REDEAL
from solver.game.observation import check_seen, observe
from solver.game.referee import Game
from solver.game.rules import PRESETS, Rules
from tests.guessing import guessed


def face_up(game):
    cards = set(game.waste + game.reserve[-1:] + [c for column in game.columns for c in column])
    cards.update(card for suit in range(4) for card in game.position().foundation(suit))
    cards.update(game.stock[-1:] if game.rules.open_stock else ())
    return cards | set(game.reserve if game.rules.open_reserve else ())


@pytest.mark.parametrize("preset", PRESETS)
def test_an_observation_is_what_someone_watching_the_game_would_remember(preset):
    rng, rules = Random(1), PRESETS[preset]
    for seed in range(4):
        game = Game(deal(seed, rules), rules)
        ever_seen, placed = set(), set()
        for _ in range(150):
            ever_seen |= face_up(game)
            placed |= face_up(game)
            seen = observe(game, rules)
            for pile in ("reserve", "stock", "waste"):
                real = getattr(game, pile)
                assert getattr(seen, pile) == tuple(c if c in placed else None for c in real)
            assert seen.stock_any_order == tuple(sorted(ever_seen - placed))
            assert seen.unseen == tuple(sorted(set(range(52)) - ever_seen))
            assert seen.shuffle_seed == 0
            if not (moves := game.legal_moves()):
                break
            game.play(move := rng.choice(moves))
            if move == REDEAL and rules.redeal_order == "shuffled":
                placed -= set(game.stock)


def after_a_pass(rules):
    game = Game(deal(42, rules), rules)
    while game.stock:
        game.play(DRAW)
    game.play(REDEAL)
    return game


def test_a_kept_pass_teaches_the_stock_and_a_shuffle_leaves_only_its_cards():
    kept = after_a_pass(Rules.preset("classic"))
    assert observe(kept, kept.rules).stock == tuple(kept.stock)
    shuffled = after_a_pass(Rules.preset("classic", redeal_order="shuffled"))
    seen = observe(shuffled, shuffled.rules)
    assert set(seen.stock) == {None}
    assert set(seen.stock_any_order) == set(shuffled.stock)


def test_a_guess_fits_what_is_seen_and_favours_no_card():
    game = after_a_pass(Rules.preset("whizz"))
    seen, rng = observe(game, game.rules), Random(2)
    guesses = [guessed(seen, rng) for _ in range(1200)]
    assert all(observe(guess, game.rules) == seen for guess in guesses)
    counts = Counter(guess.reserve[-2] for guess in guesses)
    assert len(counts) == 12
    assert 65 < min(counts.values()) <= max(counts.values()) < 135


def test_more_unknown_places_than_cards_are_refused():
    rules = Rules.preset("classic")
    seen = observe(deal(42, rules), rules)
    with pytest.raises(InputError, match="unknown places"):
        check_seen(replace(seen, unseen=seen.unseen[1:]), rules)
