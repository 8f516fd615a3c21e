"""The scripts behind the figures in docs/answers.md still run."""

import sys

import pytest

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
