from dataclasses import replace
from random import Random

import pytest

from solver import Rules, deal, hint_no_peek, play, read_position, replay
from solver.game.moves import DRAW
from solver.game.observation import observe
from solver.game.rules import PRESETS
from solver.hidden.network_files import network_for
from solver.players.advice import interval
from tests.guessing import guessed
from tests.samples import DEALS

AT_WILL = Rules.preset("whizz", redeals="unlimited")
CLASSIC, SUPERIOR = PRESETS["classic"], PRESETS["superior"]


def test_a_long_plan_has_the_chance_that_the_expert_gets_from_it():
    position = read_position(DEALS / "long-plan.txt", AT_WILL)
    found = hint_no_peek(position, AT_WILL, max_nodes=200_000).moves[DRAW]
    layouts = [guessed(observe(position, AT_WILL), Random(seed)) for seed in range(8)]
    assert sum(play(layout, AT_WILL).score == 52 for layout in layouts) >= 5
    # The expert wins 34 of 40 layouts.
    assert 0.5 < found.low < 34 / 40 < found.high


def test_a_move_that_delays_a_long_plan_keeps_its_chance():
    position = read_position(DEALS / "long-plan.txt", AT_WILL)
    stock = sorted(position.stock, key=lambda card: str(card) == "6S")
    advice = hint_no_peek(replace(position, stock=tuple(stock)), AT_WILL, max_nodes=200_000)
    assert len(advice.moves) == 2
    assert all(found.chance > 0.6 for found in advice.moves.values())


def test_every_preset_has_a_network_of_its_own():
    for name, rules in PRESETS.items():
        assert network_for(rules).name.startswith(f"{name}-")


def test_under_superior_a_fresh_deal_is_given_what_the_expert_wins():
    hints = [hint_no_peek(deal(seed, SUPERIOR), SUPERIOR, max_nodes=70_000) for seed in range(30)]
    assert sum(hint.chance for hint in hints) / 30 == pytest.approx(0.78, abs=0.05)


def test_with_every_card_known_a_win_that_only_the_expert_finds_is_certain():
    known = replay(deal(5, SUPERIOR), SUPERIOR, "draw x12 redeal")
    advice = hint_no_peek(known, SUPERIOR, max_nodes=1)
    assert play(known, SUPERIOR).verdict == "won"
    assert (advice.exact, advice.chance) == (False, 1)


def test_with_every_card_known_a_game_that_the_expert_loses_is_all_but_lost():
    positions = (replay(deal(seed, SUPERIOR), SUPERIOR, "draw x12 redeal") for seed in range(30))
    known = next(one for one in positions if play(one, SUPERIOR).verdict != "won")
    advice = hint_no_peek(known, SUPERIOR, max_nodes=1)
    assert (advice.exact, advice.chance) == (False, 0)
    assert 0 < advice.moves[advice.best or DRAW].high < 0.1


def test_an_interval_is_wider_for_rules_with_no_network_of_their_own():
    def width(rules):
        low, high = interval(0.5, 0.49, 0.51, network_for(rules).doubt)
        return high - low

    own = max(width(rules) for rules in (PRESETS["whizz"], CLASSIC))
    assert own < width(AT_WILL) < width(AT_WILL.with_options(reserve_size=16))
    others = [width(rules) for name, rules in PRESETS.items() if name not in ("whizz", "classic")]
    assert own < min(others)
    assert max(others) < width(Rules.preset("whizz", reserve_size=16))


def test_more_layouts_do_not_take_away_the_doubt():
    advice = hint_no_peek(deal(42), max_nodes=1_500_000)
    found = advice.moves[advice.best]
    assert found.high - found.low > 2 * 2 * 1.96 * 0.5 / advice.layouts**0.5


def test_a_game_that_no_layout_won_may_still_be_won():
    low, high = interval(0, 0, 0.001, network_for(CLASSIC).doubt)
    assert low == 0
    assert high > 0.03
