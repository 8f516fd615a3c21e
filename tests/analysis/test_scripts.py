"""The scripts behind the figures in the manual still run."""

import sys

import pytest
from click.testing import CliRunner

import measure_chances
import measure_grades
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


@pytest.mark.parametrize("network", ["classic-0", "general-score"])
def test_the_chances_script_puts_each_sample_in_its_fifth(network):
    result = CliRunner().invoke(measure_chances.main, [network, "--seeds=1-4", "--layouts=12"])
    rows = [line.split() for line in result.output.splitlines()[2:]]
    assert 4 <= sum(int(row[1]) for row in rows) <= 12
    assert all(int(row[0]) - 1 <= float(row[2][:-1]) / 20 <= int(row[0]) for row in rows)
