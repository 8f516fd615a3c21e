"""A new rule is outside every argument until somebody proves otherwise."""

from dataclasses import dataclass

import pytest

import solver
from solver import InputError, Rules, deal, solve
from solver.game.observation import observe
from solver.game.rules import YES_NO, option
from solver.game.scopes import STANDARD_RULES, allows_all_of
from solver.hidden import endings
from solver.hidden.endings import SHORTCUTS, Expectimax, proved_shortcuts
from solver.limits import Limits, Meter
from solver.render.text import rules_in_words
from solver.search import switches
from solver.solving import can_reach, solve_tuned
from solver.task import DEFAULT_TUNING
from tests.odds import AT_WILL, ODDS


@dataclass(frozen=True, kw_only=True)
class MadeUp(Rules):
    jokers: bool = option(
        YES_NO, "", default=False, is_later=True, looser=YES_NO, words={True: "Jokers are wild."}
    )


USUAL = Rules.preset("whizz")
OFF, ON = (MadeUp(**USUAL.to_dict(), jokers=jokers) for jokers in YES_NO)


def test_a_new_option_is_checked_shown_and_stored_by_its_row_alone():
    with pytest.raises(InputError, match="jokers must be true or false"):
        OFF.with_options(jokers="perhaps")
    assert rules_in_words(ON) == f"{rules_in_words(USUAL)} Jokers are wild."
    assert (OFF.to_stored(), ON.to_stored()["jokers"]) == (USUAL.to_stored(), True)


def test_a_new_option_that_is_off_changes_nothing():
    assert solve(deal(42), OFF).moves == solve(deal(42), USUAL).moves


@pytest.mark.parametrize("engine", ["auto", "search", "sat"])
def test_each_engine_refuses_a_new_option(engine):
    with pytest.raises(InputError, match="cannot play with jokers=yes"):
        solve(deal(42), ON, engine=engine)


def test_nothing_is_proved_or_inferred_under_a_new_option(tmp_path):
    assert can_reach(deal(42), ON, leave_reserve=1) is None
    assert not allows_all_of(OFF, ON)
    with pytest.raises(InputError, match="cannot play with jokers=yes"):
        solver.certify(deal(100), ON, folder=tmp_path)


def test_once_the_search_plays_a_new_option_every_shortcut_is_still_off(monkeypatch, request):
    monkeypatch.setattr(switches, "SEARCH_SCOPE", STANDARD_RULES.but(jokers=YES_NO))
    request.addfinalizer(switches.proved_switches.cache_clear)

    def search(rules):
        meter = Meter(Limits.of(50_000, None, None))
        return solve_tuned(deal(100), rules, meter, False, DEFAULT_TUNING, "auto")

    assert switches.proved_switches(ON) == 0
    (unproved, fired), (_, usually_fired) = search(ON), search(OFF)
    assert (unproved.verdict, fired) == ("unknown", 0)
    assert usually_fired


def test_the_planner_and_expectimax_refuse_a_new_option():
    with pytest.raises(InputError, match="the planner cannot play with jokers=yes"):
        solver.play(deal(42), ON)
    with pytest.raises(InputError, match="expectimax cannot play with jokers=yes"):
        solver.hint_no_peek(deal(42), ON)


def test_once_expectimax_plays_a_new_option_its_shortcuts_are_still_off(monkeypatch):
    monkeypatch.setattr(endings, "EXPECTIMAX_SCOPE", STANDARD_RULES.but(jokers=YES_NO))
    off, on = (MadeUp(**AT_WILL.to_dict(), jokers=jokers) for jokers in YES_NO)
    assert (proved_shortcuts(off), proved_shortcuts(on)) == (set(SHORTCUTS), set())

    def nodes(rules, without=()):
        search = Expectimax(rules, 10**5, without=without)
        search.chance(observe(ODDS[1]["position"], AT_WILL))
        return search.nodes

    assert nodes(off) < nodes(on) == nodes(off, without=SHORTCUTS)


def test_a_new_value_of_an_old_option_is_outside_too():
    assert STANDARD_RULES.but(runs=["whole"]).outside(USUAL) == ["runs"]
