"""What a report compares, and what it says of it."""

import itertools
import re
from dataclasses import replace

import pytest

from solver.errors import InputError
from solver.game.rules import Rules
from solver.studies.reports.documents import report_record, report_text
from solver.studies.reports.prose import findings
from solver.studies.reports.tables import tables
from solver.studies.settings import Setting
from tests.studies.synthetic import CLASSIC, TWO, UNLIMITED, summary


def whizz(**options):
    return Setting(Rules.preset("whizz", **options))


def wins(count, other="l"):
    return "w" * count + other * (100 - count)


def rows_of(found, title):
    return next(table.texts()[1:] for table in tables(found) if table.title.startswith(title))


BY_REDEALS = {TWO: wins(90), UNLIMITED: wins(99)}
BY_REDEALS |= {whizz(redeals=number): wins(won) for number, won in ((0, 1), (1, 50), (3, 97))}


def test_two_against_unlimited_leads_for_the_solver_and_each_player():
    games = {
        replace(setting, task="play", player=name): wins(text.count("w") // share, "s")
        for setting, text in BY_REDEALS.items()
        for name, share in (("greedy", 3), ("expert", 2))
    }
    found = summary(games | BY_REDEALS)
    assert [text.partition(" (95%")[0] for text in findings(found)] == [
        "Under whizz, with every card known, unlimited redeals make 9.0 points more deals "
        "winnable than 2",
        "On the same deals, there is no clear difference in win rate from greedy under whizz "
        "(redeals=2) to greedy under whizz redeals=unlimited",
        "Under whizz, expert wins 4.0 points more games with unlimited redeals than with 2",
    ]
    lines = report_text(found).splitlines()
    assert max(map(len, lines)) <= 100
    assert len(found.shown) == 4 * 3 + 5 * 3


def test_a_players_gain_from_redeals_is_in_games():
    two, unlimited = (replace(s, task="play", player="expert") for s in (TWO, UNLIMITED))
    (text,) = findings(summary({two: wins(54, "s"), unlimited: wins(89, "s")}))
    assert text.startswith("Under whizz, expert wins 35.0 points more games with unlimited redeals")


def test_settings_and_pairs_are_shown_in_their_natural_order_and_json_keeps_every_pair():
    found = summary(BY_REDEALS)
    assert [entry.setting.rules.redeals for entry in found.ordered] == [0, 1, 2, 3, "unlimited"]
    assert [row[0] for row in rows_of(found, "Wins compared")] == [
        f"whizz: redeals {change}" for change in ("0 to 2", "1 to 2", "2 to 3", "2 to unlimited")
    ]
    report = report_record(found)
    names = [entry["name"] for entry in report["settings"]]
    assert names == [setting.name for setting in BY_REDEALS]
    assert [(p["a"], p["b"]) for p in report["pairs"]] == list(itertools.combinations(names, 2))


def test_only_pairs_that_differ_in_one_thing_are_shown():
    settings = [whizz(draw=3, runs="whole"), whizz(runs="whole"), whizz(draw=3), TWO, CLASSIC]
    assert [row[0] for row in rows_of(summary(dict.fromkeys(settings, "wl")), "Wins")] == [
        "whizz runs=whole: draw 1 to 3",
        "whizz: draw 1 to 3",
        "whizz to classic",
        "draw=3: whizz to classic",
        "whizz: runs any to whole",
        "whizz draw=3: runs any to whole",
    ]


@pytest.mark.parametrize(
    ("name", "redeals"),
    [(None, 2), ("whizz redeals=1", 1), ("redeals=0", 0), ("Whizz (redeals=2)", 2)],
)
def test_the_baseline_is_the_one_named_or_else_the_presets_own_rules(name, redeals):
    found = summary({whizz(redeals=n): wins(30 * n) for n in (3, 0, 1, 2)}, name)
    assert found.baseline.setting.rules.redeals == redeals
    assert len(found.shown) == len(findings(found)) == 3
    assert all(found.baseline in (pair.a, pair.b) for pair in found.shown)


def test_a_player_may_be_named_as_the_baseline_by_what_sets_it_apart():
    expert = replace(TWO, task="play", player="expert", network="whizz-0a", goal="win")
    found = summary({expert: "ws", replace(expert, goal="score"): "ss"}, "goal=score")
    assert found.baseline.name == "whizz player=expert goal=score"


def test_without_the_presets_own_rules_the_first_setting_is_the_baseline():
    rows = {whizz(redeals=3): "w", whizz(redeals=1): "w"}
    assert report_record(summary(rows))["baseline"] == "whizz redeals=3"
    with pytest.raises(InputError, match="'whizz redeals=2' is not a setting"):
        summary(rows, "whizz redeals=2")


def test_a_difference_within_the_noise_is_not_asserted():
    (text,) = findings(summary({TWO: "wwwl" * 5, CLASSIC: "wwlw" * 4 + "llww"}))
    assert re.search(r"no clear difference in win rate from whizz to classic \(95%: -.* \+", text)


def player(name, setting=TWO):
    return replace(setting, task="play", player=name)


@pytest.mark.parametrize(
    "letters",
    [
        {TWO: wins(90)},
        {TWO: wins(90), UNLIMITED: wins(99)},
        {TWO: wins(90), UNLIMITED: wins(90)},
        {TWO: wins(90), CLASSIC: wins(70)},
        {TWO: wins(90), CLASSIC: wins(90)},
        {TWO: wins(90), player("greedy"): wins(40, "s")},
        {TWO: wins(90), player("greedy"): wins(90, "s")},
        {TWO: wins(90), player("greedy", CLASSIC): wins(5, "s")},
    ],
)
def test_a_finding_on_the_solver_says_that_it_knows_every_card(letters):
    found = summary(letters)
    assert "every card" in findings(found)[-1]
    has_player = any(setting.player for setting in letters)
    assert ("--player expert" in " ".join(report_text(found).split())) != has_player


@pytest.mark.parametrize(
    ("baseline", "others"),
    [
        ("player=greedy", {"greedy to third", "greedy to solver"}),
        ("player=second", {"second to solver"}),
        (None, {"greedy to solver", "second to solver"}),
    ],
)
def test_each_player_is_compared_with_the_next_and_with_the_baseline(baseline, others):
    games = {player(name): "ws" for name in ("greedy", "second", "third")}
    rows = rows_of(summary(games | {TWO: "ww"}, baseline), "Wins compared")
    neighbours = {"greedy to second", "second to third", "third to solver"}
    assert sorted(row[0].removeprefix("whizz: ") for row in rows) == sorted(neighbours | others)


def test_the_fewest_redeals_are_those_of_the_first_win_after_a_loss():
    found = summary({whizz(redeals=0): "wll?ll", TWO: "wwlwl?", UNLIMITED: "wwwwl?"})
    assert [row[:2] for row in rows_of(found, "The fewest")] == [
        ["0", "1"],
        ["1 to 2", "1"],
        ["3 or more", "1"],
        ["never won", "1"],
        ["undecided", "2"],
    ]
    (record,) = report_record(found)["fewest_redeals"]
    assert (record["redeals"], record["needing"]) == ([0, 2, "unlimited"], [1, 1, 1])


def test_over_a_hundred_settings_are_compared_only_with_the_baseline():
    grid = [whizz(draw=draw, redeals=n) for draw in range(1, 12) for n in range(10)]
    report = report_record(summary(dict.fromkeys(grid, "wl")))
    assert len(report["pairs"]) == 109
    assert all("whizz" in (pair["a"], pair["b"]) for pair in report["pairs"])
    assert any("compared only with the baseline, whizz " in note for note in report["notes"])
