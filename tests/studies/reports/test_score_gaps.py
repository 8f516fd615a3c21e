"""The interval of the gap between two mean scores."""

import json
import subprocess
from pathlib import Path

import pytest
from scipy import stats

import measure_coverage
from solver import load_study, study_report
from solver.intervals import gap_interval
from tests.studies.processes import INSTALLED
from tests.studies.synthetic import BEST, GREEDY, row, store_rows

# Scores of the expert of 0.2.0, which fell short of the best in a few deals.
RARE_GAPS = Path(__file__).parents[2] / "data" / "rare-gaps"


def gap(report):
    return [report["pairs"][-1][name] for name in ("score_low", "score_difference", "score_high")]


def test_under_storehouse_the_expert_cannot_beat_the_best_score():
    rows = load_study(RARE_GAPS).query("seed <= 500 and player != 'greedy'")
    low, mean, high = gap(study_report(rows))
    assert (low, mean, high) == pytest.approx((0.01, 0.16, 0.36), abs=0.01)
    played, best = (rows.score[rows.task == task].to_numpy(int) for task in ("play", "best-score"))
    student = stats.ttest_rel(best, played).confidence_interval()
    assert high - low < 1.25 * (student.high - student.low)


@pytest.mark.slow
def test_the_commands_interval_holds_no_impossible_gap():
    line = "study --seeds 1-500 --rules storehouse --player expert --best-score --json"
    done = subprocess.run([INSTALLED, *line.split()], capture_output=True, check=True)
    low, mean, high = gap(json.loads(done.stdout))
    assert 0 <= low <= mean < high < 0.4


def gap_of(folder, played, best, optimal=1, order=1):
    rows = {
        GREEDY: dict(enumerate(row("stuck", score=up) for up in played)),
        BEST: dict(enumerate(row("lost", score=up, optimal=optimal) for up in best)),
    }
    return gap(study_report(store_rows(folder, range(len(best)), dict([*rows.items()][::order]))))


@pytest.mark.parametrize("deals", [1, 2, 50])
def test_no_end_lies_beyond_what_a_deal_allows_in_either_order(tmp_path, deals):
    low, mean, high = gap_of(tmp_path / "a", [9] * deals, [9] * deals)
    assert 0 == low == mean < high <= 51
    assert gap_of(tmp_path / "b", [9] * deals, [9] * deals, order=-1) == [-high, 0, 0]


def test_a_best_score_that_is_not_proved_is_at_least_the_players(tmp_path):
    assert gap_of(tmp_path, [20] * 9, [5] * 9, optimal=0)[:2] == [0, 0]


def test_a_player_that_beats_a_proved_best_score_is_not_hidden(tmp_path):
    assert gap_of(tmp_path, [20] * 9, [5] * 9)[1] == -15


@pytest.mark.parametrize("deals", [30, pytest.param(500, marks=pytest.mark.slow)])
def test_on_real_scores_it_covers_where_students_does_not(deals):
    cover, _ = measure_coverage.trial(gap_interval, deals, 200)
    assert cover.mean() >= 0.95
    assert cover.min() >= 0.9
    cover, _ = measure_coverage.trial(measure_coverage.METHODS["Student's"], deals, 200)
    assert cover.min() < 0.9
