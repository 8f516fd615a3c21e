from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from solver import Result, Rules, deal, legal_moves, read_position, solve
from solver.analysis.why import why
from solver.game.cards import DECK
from solver.game.referee import replay
from tests.naive import TooLargeError, best_score, uncounted
from tests.positions import random_position, random_rules
from tests.samples import DEALS

CLASSIC = Rules.preset("classic")


def every_continuation(position, rules, limit=400):
    seen, waiting = {position}, [position]
    while waiting:
        before = waiting.pop()
        for move in legal_moves(before, rules):
            after = replay(before, rules, [move])
            after = uncounted(replace(after, columns=tuple(sorted(after.columns))), rules)
            if after not in seen:
                seen.add(after)
                waiting.append(after)
        if len(seen) > limit:
            raise TooLargeError
    return seen


def small_losses(count):
    rng = Random(5)
    while count:
        rules = random_rules(rng)
        if rules.redeals == "unlimited":
            rules = rules.with_options(redeal_order="kept")
        position = random_position(rng, rules, rng.randint(8, 14))
        if solve(position, rules).verdict == "lost":
            with suppress(TooLargeError):
                yield position, rules, every_continuation(position, rules)
                count -= 1


def test_each_reason_is_what_trying_every_move_shows(monkeypatch):
    monkeypatch.setattr("solver.analysis.why.SHUFFLES", 3)
    stuck_cards = winning_changes = 0
    for position, rules, reachable in small_losses(60):
        found = why(position, rules)
        assert found.best_score == max(each.score for each in reachable)
        left = min(len(each.reserve) for each in reachable)
        assert found.stuck_reserve == (position.reserve[left - 1] if left else None)
        heights = [max(each.foundations[suit] for each in reachable) for suit in range(4)]
        firsts = [DECK[(position.base + up) % 13 * 4 + suit] for suit, up in enumerate(heights)]
        if "never_up" in found.undecided:
            assert rules.runs == "top"
            assert all(position.height(card) >= heights[card.suit] for card in found.never_up)
        else:
            assert found.never_up == tuple(card for card in firsts if heights[card.suit] < 13)
        for option, value in found.would_win_with:
            changed = rules.with_options(**{option: value})
            assert replay(position, changed, solve(position, changed).moves).is_won
        if found.blame == "deal":
            with suppress(TooLargeError):
                assert best_score(position, rules.with_options(redeals="unlimited"), 300) < 52
        stuck_cards += left > 0
        winning_changes += len(found.would_win_with)
    assert 10 < stuck_cards < 60
    assert winning_changes > 30


@pytest.mark.parametrize(
    ("file", "rules", "change"),
    [
        ("out-of-redeals.txt", Rules.preset(), ("redeals", 3)),
        ("partial-run.txt", CLASSIC.with_options(runs="whole"), ("runs", "any")),
        ("card-comes-back.txt", CLASSIC, ("from_foundations", True)),
    ],
)
def test_the_rule_change_that_wins_a_sample_is_named(file, rules, change):
    assert change in why(read_position(DEALS / file, rules), rules).would_win_with


@pytest.mark.parametrize(
    ("preset", "tried"),
    [
        ("strict", "draw draw redeal_order build build runs runs spaces spaces last_on_base"),
        ("rainbow", "redeals runs spaces"),
    ],
)
def test_each_change_that_could_help_is_tried_and_no_stricter_one(preset, tried):
    lost = Result(verdict="lost", moves=(), nodes=1, seconds=0)
    found = why(deal(1), Rules.preset(preset), solved=lost, timeout=1e-9)
    assert [option for option, _ in found.undecided_changes] == [*tried.split(), "from_foundations"]


def test_only_a_proved_loss_is_explained():
    assert why(deal(42)) is None
    assert why(deal(42), CLASSIC, max_nodes=1) is None


@pytest.mark.parametrize("limit", [{"max_nodes": 1}, {"timeout": 1e-9}])
def test_what_a_budget_hides_is_not_stated(limit):
    found = why(deal(20), solved=solve(deal(20)), **limit)
    assert (found.best_score, found.stuck_reserve, found.blame) == (None, None, None)
    assert found.never_up == found.would_win_with == ()
    assert len(found.undecided) == 5
    assert ("redeals", "unlimited") in found.undecided_changes
    assert {found.ran_out} == limit.keys()
