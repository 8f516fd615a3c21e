from dataclasses import replace
from itertools import permutations
from random import Random

import pytest

from solver.errors import InputError
from solver.formats.deal_files import parse_partial_position
from solver.formats.notation import parse_move
from solver.game.deals import deal
from solver.game.moves import DRAW
from solver.game.observation import filled_in, observe
from solver.game.referee import Game, legal_moves
from solver.game.rules import PRESETS, Rules
from solver.players.advice import hint_no_peek
from solver.players.expert import Expert
from solver.solving import solve
from tests.guessing import guessed
from tests.positions import random_position, random_rules

CLASSIC = PRESETS["classic"]
# One column, in which nothing can be built: a card goes up in its turn or the game is lost.
CRAMPED = {"columns": 1, "build": "suit", "spaces": "waste"}


def ending(rules, **piles):
    """Clubs are up to the 8 and all else is up; the 10 of clubs fills the only column."""
    lines = ["Base: A", "Foundations: 8C KH KS KD", "Column 1: 10C"]
    lines += [f"{name.replace('_any', ' (any order)')}: {cards}" for name, cards in piles.items()]
    return parse_partial_position("\n".join(lines), rules)


def chance_of(move, seen, rules):
    advice = hint_no_peek(seen, rules)
    return advice.moves[parse_move(move)].chance


def test_a_chance_is_the_share_of_orders_that_win():
    rules = Rules.preset("casino", **CRAMPED, draw=4)
    seen = ending(rules, Reserve="", Stock_any="9C JC QC KC")
    guess = filled_in(seen)
    verdicts = [solve(replace(guess, stock=o), rules).verdict for o in permutations(guess.stock)]
    assert 0 < verdicts.count("won") < 24
    assert chance_of("draw", seen, rules) == pytest.approx(verdicts.count("won") / 24, abs=0.03)


def test_a_card_known_to_be_in_the_stock_is_never_guessed_elsewhere():
    rules = Rules.preset("casino", **CRAMPED)
    assert chance_of("draw", ending(rules, Reserve="JC ?? ??", Stock_any="9C"), rules) == 1
    unsure = chance_of("draw", ending(rules, Reserve="JC ?? ??", Stock="??"), rules)
    assert unsure == pytest.approx(1 / 3, abs=0.03)


def test_a_forgotten_waste_card_is_one_of_the_unseen():
    rules = Rules.preset("casino", **CRAMPED)
    seen = ending(rules, Reserve="JC ??", Waste="KC ??")
    assert hint_no_peek(seen, rules).moves == {}
    seen = ending(rules, Reserve="KC ??", Waste="9C ??")
    assert chance_of("9C-F", seen, rules) == 1


def test_hidden_cards_and_the_shuffle_seed_change_no_advice():
    rules = PRESETS["whizz"]
    start = deal(42, rules)
    other = guessed(observe(start, rules), Random(1))
    assert other.reserve != start.reserve
    one, two = (hint_no_peek(p, rules, max_nodes=20_000, effort=2000) for p in (start, other))
    assert replace(one, seconds=0) == replace(two, seconds=0)
    assert set(one.moves) == set(legal_moves(start, rules))


def test_every_legal_move_gets_a_chance_and_a_lost_position_none_above_zero():
    rng = Random(6)
    certain = 0
    for _ in range(80):
        rules = random_rules(rng, redeal_order="kept", redeals=rng.choice([1, 2, "unlimited"]))
        rules = rules.with_options(open_reserve=True)
        position = replace(random_position(rng, rules, 12), redeals_used=1)
        advice = hint_no_peek(position, rules, max_nodes=1)
        assert set(advice.moves) == set(legal_moves(position, rules))
        for move, found in advice.moves.items():
            game = Game(position, rules)
            game.play(move)
            if solve(game.position(), rules).verdict == "lost":
                assert found.chance == 0
                certain += 1
            assert found.low <= found.chance <= found.high
    assert certain > 15


def test_advice_copes_with_any_card_left_unnamed():
    rng = Random(7)
    for _ in range(150):
        rules = random_rules(rng)
        rules = rules.with_options(open_stock=rules.draw == 1 and rng.random() < 0.5)
        position = random_position(rng, rules, rng.randint(6, 30))
        under_top = position.reserve[:-1] + position.stock + position.waste
        hidden = {card for card in under_top if rng.random() < 0.6}
        loose = {card for card in hidden & set(position.stock) if rng.random() < 0.5}
        piles = {
            pile: tuple(None if card in hidden else card for card in getattr(position, pile))
            for pile in ("reserve", "stock", "waste")
        }
        seen = replace(
            observe(position, rules),
            **piles,
            stock_any_order=tuple(loose),
            unseen=tuple(hidden - loose),
        )
        advice = hint_no_peek(seen, rules, max_nodes=1, effort=300)
        assert advice.best is None or advice.best in legal_moves(position, rules)
        assert all(position.score <= found.mean_score <= 52 for found in advice.moves.values())


@pytest.mark.parametrize("preset", ["classic", "whizz"])
def test_taking_the_best_move_again_and_again_ends_the_game(preset):
    rules = PRESETS[preset]
    scores = []
    for seed in range(1, 4):
        game = Game(deal(seed, rules), rules)
        for _ in range(600):
            # As a hint does, ask an expert with no memory of its last plan.
            if not (best := Expert(rules, 0, 300).choose(observe(game, rules))):
                break
            game.play(best)
        assert best is None
        scores.append(game.position().score)
    assert 52 in scores


def test_with_unlimited_redeals_it_looks_through_the_stock_first():
    advice = hint_no_peek(deal(7, CLASSIC), CLASSIC, max_nodes=10_000)
    assert advice.best == DRAW
    assert 0 < advice.moves[DRAW].chance < 1


def test_an_unnamed_reserve_top_is_refused():
    rules = Rules.preset("casino", **CRAMPED)
    with pytest.raises(InputError, match="reserve's top card lies face up"):
        hint_no_peek(ending(rules, Reserve="??x4"), rules)
