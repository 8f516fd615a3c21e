"""The scripts behind the figures in the manual still run."""

import re
import sys

import pytest
from click.testing import CliRunner

import measure_chances
import measure_grades
import measure_luck
import measure_short_wins
from solver import Rules

pytestmark = pytest.mark.slow


def test_the_short_wins_script_gives_a_row_in_which_the_line_is_shorter():
    row = measure_short_wins.measure(Rules.preset("classic"), wins=1, first_seed=2).split("|")
    assert float(row[3]) < float(row[2])


def test_the_grades_script_counts_each_deal_once(monkeypatch, capsys):
    arguments = "--rules classic --deals 2 --effort 1 --first-seed 1"
    monkeypatch.setattr(sys, "argv", ["measure_grades", *arguments.split()])
    measure_grades.main()
    rows = capsys.readouterr().out.splitlines()[2:6]
    assert sum(int(row.split("|")[2]) for row in rows) == 2


def test_the_chances_script_puts_each_position_in_one_band(tmp_path):
    line = ["bands", "--seeds=1-4", "--rules=storehouse", "--rules=whizz", f"--games={tmp_path}"]
    played, kept = (CliRunner().invoke(measure_chances.main, line).output for _ in range(2))
    assert played == kept
    _, rules, stage, positions, *bands = played.splitlines()[-2].split("|")
    assert (rules.strip(), stage.strip()) == ("all", "mid-game")
    assert 4 <= int(positions) == sum(map(int, re.findall(r"\((\d+)\)", "".join(bands))))


def test_the_chances_script_marks_a_band_that_is_off():
    def band(wins):
        games = [measure_chances.Outcome("", seed, "", 2, 0.5, seed < wins) for seed in range(400)]
        return measure_chances.band_text(games)

    assert (band(232), band(240)) == ("+8 ± 5 (400)", "+10 ± 5 (400) !")


def test_rule_sets_that_share_their_luck_do_not_narrow_a_bands_margin():
    games = [
        measure_chances.Outcome(rules, seed, "", 2, 0.5, seed < 200)
        for rules in ("strict", "pysol", "classic")
        for seed in range(400)
    ]
    assert measure_chances.band_text(games) == "+0 ± 5 (1200)"


def test_the_chances_script_plays_out_low_positions():
    line = ["low", "--seeds=2-3", "--rules=casino", "--layouts=2"]
    *rows, total = CliRunner().invoke(measure_chances.main, line).output.splitlines()
    assert total.startswith(f"{len(rows)} positions")
    assert all(float(re.search(r"stated (.*?)%", row)[1]) < 10 for row in rows)


def test_the_luck_script_gives_the_mean_of_its_games():
    line = ["idle", "--seeds=1-2", "--max-nodes=20000"]
    _, *games, row = CliRunner().invoke(measure_luck.main, line).output.splitlines()
    first, second = (float(game.split(",")[1]) for game in games)
    assert row.startswith(f"| idle | 2 | {(first + second) / 2:+.1f} ± ")
