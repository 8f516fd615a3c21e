from random import Random

import pytest

from solver.formats.deal_files import parse_partial_position
from solver.formats.move_files import parse_moves
from solver.game.deals import deal
from solver.game.observation import observe
from solver.game.referee import Game
from solver.game.rules import PRESETS, Rules
from solver.players.expert import Expert
from solver.players.reasons import plan_text, reason_for
from tests.positions import random_position, random_rules

TABLE = """Base: A
Foundations: 7C 9H 7S KD
Column: JS
Column: 10H
Column: KC
Column: KS
Reserve: 9S ??x5
Stock: 8S QH 9C
Waste: 8C KH 10C
Redeals used: 1
"""
KEPT = Rules.preset("rainfall")


def explained(moves, rules=KEPT, chances=None):
    seen = parse_partial_position(TABLE, rules)
    best, *then = parse_moves(moves)
    chances = chances and dict(zip(parse_moves(" ".join(chances)), chances.values(), strict=True))
    return plan_text(seen, rules, best, then), reason_for(seen, rules, best, then, chances)


def test_a_plan_groups_its_draws_and_shows_its_redeal():
    assert explained("draw 9C-2 8C-F")[0] == "draw x3, 9C-2, redeal, draw x3, 8C-F"


def test_after_a_shuffle_a_plan_counts_no_draws():
    plan, _ = explained("draw QH-3 8C-F", Rules.preset("whizz", redeals="unlimited"))
    assert plan == "draw, QH-3, draw, redeal, 8C-F when it comes up"


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("8C-F", "This puts up 8C."),
        (
            "draw 8S-F 9S-F",
            "The plan gets 9S off the reserve; 8C-F is left for now.",
        ),
        ("9S-2", "This gets 9S off the reserve; 8C-F is left for now."),
        (
            "draw QH-3 9C-2 8C-F",
            "The plan puts up 8C; 8C-F is left for now, as the plan plays 8C later.",
        ),
        (
            "draw 9C-2 8C-F",
            "The plan puts up 8C; 10H-F is left for now, so that 9C or 9S can still lie on it.",
        ),
    ],
)
def test_a_reason_says_what_the_plan_is_for_and_what_it_passes_over(moves, reason):
    assert explained(moves)[1] == reason


def test_a_reason_says_what_the_obvious_move_would_cost():
    _, reason = explained("9S-2", chances={"9S-2": 0.8, "8C-F": 0.55})
    assert reason == "This gets 9S off the reserve; 8C-F now would cost about 25 points."


def test_looking_through_the_stock_is_explained():
    rules = PRESETS["classic"]
    seen = observe(deal(7, rules), rules)
    assert reason_for(seen, rules, *parse_moves("draw")).startswith("A pass is free")


def test_the_experts_plans_can_be_played_as_they_are_written():
    rng = Random(3)
    redeals = 0
    for _ in range(100):
        rules = random_rules(rng)
        game, expert = Game(random_position(rng, rules, 24), rules), Expert(rules, 0, 100)
        for _ in range(12):
            seen = observe(game, rules)
            if not (best := expert.choose(seen)):
                break
            then = expert.intentions(seen.base)
            assert reason_for(seen, rules, best, then).endswith(".")
            written = plan_text(seen, rules, best, then).removesuffix(", ...")
            if "when" not in written:
                copy, moves = game.copy(), parse_moves(written)
                for move in moves:
                    copy.play(move)
                assert [move for move in moves[1:] if move.card is not None] == then[:8]
                redeals += "redeal" in written
            game.play(best)
    assert redeals > 20
