import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from solver.formats.deal_files import parse_partial_position
from solver.formats.move_files import parse_moves
from solver.formats.notation import parse_card
from solver.game.deals import deal
from solver.game.observation import observe
from solver.game.referee import Game, why_cannot_build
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
CARD = r"\b(?:10|[2-9AJQK])[CHSD]\b"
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
        ("8C-F", ""),
        (
            "draw 8S-F 9S-F",
            "The plan gets 9S off the reserve; 8C-F is left for now.",
        ),
        ("9S-2", "This uncovers the reserve's next card; 8C-F is left for now."),
        (
            "draw QH-3 9C-2 8C-F",
            "The plan puts up 8C; 8C-F is left for now, as the plan plays 8C later.",
        ),
        (
            "draw 9C-2 8C-F",
            "The plan puts up 8C; 10H-F is left for now, so that 9C can lie on it.",
        ),
    ],
)
def test_a_reason_says_what_the_plan_is_for_and_what_it_passes_over(moves, reason):
    assert explained(moves)[1] == reason


@pytest.mark.parametrize(
    ("piles", "moves", "reason"),
    [
        ("Column: 8S\nColumn: 9C\nWaste: 6S\nStock: ??x", "6S-F", ""),
        ("Column: 7S\nColumn: 9C\nWaste: 6S\nStock: ??x", "6S-F", "This lets 7S go up."),
        ("Column: 8S\nColumn: 6S\nStock: ??x", "6S-F", "This makes a space."),
        (
            "Column: 8S\nColumn: QC\nWaste: JH\nStock: ??x",
            "JH-2",
            "This makes a place for 10C or 10S.",
        ),
        ("Column: JD\nColumn: QC\nWaste: JH\nStock: ??x", "JH-2", "JD-2 is left for now."),
        ("Column: 8S\nColumn: QC\nReserve: JH\nStock: ??x", "JH-2", "This empties the reserve."),
        ("Column: 8S\nColumn: QC\nStock: ??x", "draw", ""),
        (
            "Column: 8S\nColumn: QC\nWaste: JH\nStock: ??x",
            "draw",
            "JH-2 is left for now, which keeps QC uncovered.",
        ),
    ],
)
def test_a_lone_move_is_told_by_what_it_opens_up_or_not_at_all(piles, moves, reason):
    rules, hidden = KEPT.with_options(columns=2), 32 - len(re.findall(CARD, piles))
    seen = parse_partial_position(f"Base: A\nFoundations: 5C 5H 5S 5D\n{piles}{hidden}", rules)
    assert reason_for(seen, rules, *parse_moves(moves)) == reason


@pytest.mark.parametrize(
    ("piles", "move", "reason"),
    [
        ("8S, QC, 6H", "draw", "6H-F is left for now, as it can still be played after the draw."),
        ("7S, QC, 6H", "draw", "6H-F is left for now, so that 5C or 5S can still lie on it."),
        ("7S 6H, 6D 5C, KC", "draw", "6H-F is left for now, so that 5S can still lie on it."),
        ("8S, QC, JH", "draw", "JH-2 is left for now, as it can still be played after the draw."),
        ("10S 9H, 6H, 5C", "5C-2", "6H-F is left for now, so that 5C can lie on it."),
        ("10S 9H, QC, JH", "JH-2", "This makes a place for 10C or 10S."),
    ],
)
def test_a_reason_names_only_what_can_happen(piles, move, reason):
    rules, hidden = PRESETS["whizz"].with_options(columns=2), 36 - len(re.findall(CARD, piles))
    text = "Base: A\nFoundations: 3C 5H 3S 5D\nColumn: {}\nColumn: {}\nStock: {} ??x{}"
    seen = parse_partial_position(text.format(*piles.split(", "), hidden), rules)
    assert reason_for(seen, rules, *parse_moves(move)) == reason


def test_no_card_is_said_to_need_a_place_if_it_can_go_up():
    rules = PRESETS["whizz"].with_options(columns=1)
    text = "Base: A\nFoundations: 4C 5H 4S 5D\nColumn: 6H\nStock: KC ??x32"
    reason = reason_for(parse_partial_position(text, rules), rules, *parse_moves("draw"))
    assert reason == "6H-F is left for now, as it can still be played after the draw."


def test_a_reason_says_what_the_obvious_move_would_cost():
    _, reason = explained("9S-2", chances={"9S-2": 0.8, "8C-F": 0.55})
    assert reason == "This uncovers the reserve's next card; 8C-F now would cost about 25 points."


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
            assert re.fullmatch(r"(\w.*\w\.)?", reason_for(seen, rules, best, then))
            written = plan_text(seen, rules, best, then).removesuffix(", ...")
            if "when" not in written:
                copy, moves = game.copy(), parse_moves(written)
                for move in moves:
                    copy.play(move)
                assert [move for move in moves[1:] if move.card is not None] == list(then[:8])
                redeals += "redeal" in written
            game.play(best)
    assert redeals > 20


def test_what_a_move_is_said_to_open_up_is_so_however_the_hidden_cards_lie():
    rng, claims = Random(5), Counter()
    for _ in range(1500):
        rules = random_rules(rng)
        game = Game(random_position(rng, rules, 24), rules)
        seen, before = observe(game, rules), game.copy()
        if not (moves := [move for move in game.legal_moves() if move.card is not None]):
            continue
        game.play(move := rng.choice(moves))
        reason = reason_for(seen, rules, move)
        assert reason == reason_for(replace(seen, unseen=seen.unseen[::-1]), rules, move)
        if not (claim := re.search("lets|a place|a space|uncovers|empties", reason)):
            continue
        claims[claim[0]] += 1
        cards = list(map(parse_card, re.findall(CARD, reason[claim.end() :].partition(";")[0])))
        assert move.card not in cards
        match claim[0]:
            case "lets":
                for up in parse_moves(" ".join(f"{card}-F" for card in cards)):
                    assert up in set(game.legal_moves()) - set(before.legal_moves())
                    assert up.card not in seen.unseen + seen.stock_any_order
            case "a place":
                assert all(fits(card, game) and not fits(card, before) for card in cards)
            case "a space":
                assert game.columns.count([]) > before.columns.count([])
            case _:
                assert game.reserve == before.reserve[:-1]
                assert bool(game.reserve) == (claim[0] == "uncovers")
    assert len(claims) == 5


def fits(card, game):
    tops = [column[-1] for column in game.columns if column]
    return any(not why_cannot_build(card, top, game.base, game.rules) for top in tops)
