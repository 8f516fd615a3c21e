"""The engine against the naive solver on small positions, with each shortcut on and off."""

from collections import Counter
from itertools import pairwise

import pytest

from solver.game.rules import PRESETS
from solver.search.switches import ALL_SHORTCUTS, SWITCHES
from solver.task import DEFAULT_TUNING
from tests.checks import CRAMPED, EAGER, solve_with
from tests.stored_games import stored_games

# Wins and losses come in pairs, so a sample must take an odd stride.
STRIDES = [13, pytest.param(1, marks=pytest.mark.slow)]


def games():
    return stored_games()["search"]


def check(tuning, switches, every=1):
    """Verdicts and best scores equal the naive solver's. Counts the games each shortcut cut in."""
    fired = Counter()
    for position, rules, best in games()[::every]:
        for best_score in (False, True):
            result, shortcuts_fired = solve_with(
                position, rules, tuning, switches=switches, best_score=best_score
            )
            assert result.verdict == ("won" if best == 52 else "lost"), (position, rules)
            assert result.score == (best if best_score else None), (position, rules)
            fired.update(name for name, switch in SWITCHES.items() if shortcuts_fired & switch)
    return fired


def test_the_positions_hold_many_losses_and_narrow_wins():
    assert len(games()) > 3000
    assert sum(best < 52 for _, _, best in games()) > 1000
    narrow = sum(
        best == 52 > next_best and next_rules == rules
        for (_, rules, best), (_, next_rules, next_best) in pairwise(games())
    )
    assert narrow > 500


def test_every_shortcut_fires_and_none_changes_a_result():
    fired = check(EAGER, ALL_SHORTCUTS)
    assert {name for name in SWITCHES if fired[name] >= 50} == set(SWITCHES)


def test_the_usual_settings_change_no_result():
    check(DEFAULT_TUNING, ALL_SHORTCUTS, every=5)


def test_a_full_table_and_one_node_slices_change_no_result():
    check(CRAMPED, ALL_SHORTCUTS, every=5)


def test_with_every_shortcut_off_none_fires():
    assert not check(EAGER, 0, every=5)


@pytest.mark.parametrize("every", STRIDES)
@pytest.mark.parametrize("shortcut", SWITCHES)
def test_each_shortcut_can_be_switched_off(shortcut, every):
    assert shortcut not in check(EAGER, ALL_SHORTCUTS & ~SWITCHES[shortcut], every)


@pytest.mark.parametrize("every", STRIDES)
@pytest.mark.parametrize("shortcut", SWITCHES)
def test_each_shortcut_is_sound_with_no_other_to_hide_a_fault(shortcut, every):
    needs = {
        "safe-stock": "safe-moves",
        "canonical-form": "twins",
        "hand-twins": "twins",
    }
    switches = SWITCHES[shortcut] | SWITCHES[needs.get(shortcut, shortcut)]
    assert shortcut in check(EAGER, switches, every)


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_has_the_naive_verdicts_and_scores(preset):
    for position, rules, best in stored_games()[preset]:
        result, _ = solve_with(position, rules, EAGER, best_score=True)
        assert (result.verdict == "won", result.score, result.optimal) == (best == 52, best, True)
