import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from solver.errors import InputError
from solver.game.rules import Rules
from solver.intervals import Paired, tango, wilson
from solver.studies import store
from solver.studies.api import deal_features, load_study, study_report
from solver.studies.reports.documents import report_record, report_text
from solver.studies.reports.frames import write_csv
from solver.studies.reports.summary import summarise_stored
from solver.studies.settings import Setting
from solver.studies.store import Snapshot
from tests.studies.synthetic import (
    BEST,
    CLASSIC,
    FORMAT_1,
    GREEDY,
    TWO,
    UNLIMITED,
    row,
    store_rows,
    summarise_arrays,
    summary,
    verdicts,
)

WITH_TWO = "w" * 80 + "l" * 17 + "???"
WITH_UNLIMITED = "w" * 90 + "l" * 7 + "ww?"


def holds(record, **fields):
    return {name: record[name] for name in fields} == pytest.approx(fields)


def text_of(folder):
    return " ".join(report_text(summarise_stored(Snapshot([folder]))).split())


def test_more_redeals_are_reported_as_the_share_gained_with_no_p_value():
    report = report_record(summary({TWO: WITH_TWO, UNLIMITED: WITH_UNLIMITED}))
    first, (pair,) = report["settings"][0], report["pairs"]
    assert (first["name"], first["rules"]) == ("whizz", TWO.rules.to_dict())
    assert holds(first, deals=100, won=80, lost=17, unknown=3, rate=0.8)
    assert holds(first, low=0.711171, high=wilson(83, 100).high)
    assert (pair["a"], pair["b"], pair["p_value"]) == ("whizz", "whizz redeals=unlimited", None)
    assert holds(pair, deals=100, only_a=0, only_b=10, undecided=3, difference=0.12)
    assert holds(pair, low=wilson(10, 100).low, high=wilson(13, 100).high)
    assert report["finding"] == (
        "Under whizz, with every card known, unlimited redeals make 12.0 points more deals "
        "winnable than 2 (95%: 5.5 to 21.0). Of that, 2.0 points are deals still undecided "
        "under whizz (redeals=2), so the true gap may be smaller."
    )


def test_the_order_of_two_settings_changes_only_the_sign():
    forward = report_record(summary({TWO: WITH_TWO, UNLIMITED: WITH_UNLIMITED}))
    backward = report_record(summary({UNLIMITED: WITH_UNLIMITED, TWO: WITH_TWO}))
    (there,), (back,) = forward["pairs"], backward["pairs"]
    assert holds(
        back, only_a=10, only_b=0, difference=-0.12, low=-there["high"], high=-there["low"]
    )
    assert backward["finding"] == forward["finding"]


def test_unlike_rules_get_tangos_interval_and_mcnemars_test_on_the_seeds_both_have():
    report = report_record(summary({TWO: "wwwwwwwlww" + "ww", CLASSIC: "lllllllwww"}))
    (pair,) = report["pairs"]
    low, high = tango(Paired(np.array([[2, 7, 0], [1, 0, 0], [0, 0, 0]])))
    assert holds(pair, deals=10, only_a=7, only_b=1, difference=-0.6, low=low, high=high)
    assert holds(pair, p_value=18 / 256)
    assert "60.0 points more deals are winnable under whizz than under classic" in report["finding"]


def test_a_loss_under_looser_rules_is_reported_as_a_contradiction():
    text = report_text(summary({TWO: "ww", UNLIMITED: "wl"}))
    assert text.startswith("whizz and whizz redeals=unlimited contradict each other on 1 deal")


def test_a_difference_lies_in_its_interval_when_the_looser_rules_ran_out_of_budget():
    (pair,) = summary({TWO: "wwwl", UNLIMITED: "???w"}).pairs
    assert pair.interval.low <= pair.difference == -0.5 < pair.interval.high


def test_deals_from_two_dealers_are_not_paired():
    report = report_record(summary({TWO: "wl", Setting(TWO.rules, "pysol"): "ww"}))
    assert [entry["name"] for entry in report["settings"]] == ["whizz", "whizz dealer=pysol"]
    assert report["pairs"] == []


def test_an_unfinished_study_says_so_and_is_not_swayed_by_deals_that_finish_fast(tmp_path):
    store_rows(tmp_path, "1-100", {TWO: verdicts("wl" * 10 + " w" * 30)})
    report = study_report(tmp_path)
    assert not report["finished"]
    assert holds(report["settings"][0], deals=20, rate=0.5, asked=100, set_aside=30)
    assert text_of(tmp_path).startswith(
        "This study is unfinished: the figures rest on 20 of its 100"
    )
    assert load_study(tmp_path)["counted"].tolist() == [True] * 20 + [False] * 30


def test_a_study_with_no_rows_yet_can_be_reported(tmp_path):
    store_rows(tmp_path, "1-100", {BEST: {}, GREEDY: {}})
    report = study_report(tmp_path, html=tmp_path / "page.html")
    assert holds(report["settings"][0], deals=0, rate=None, low=0, high=1, mean_score=None)
    assert "NaN" not in json.dumps(report)
    assert text_of(tmp_path).endswith("No deal has been finished yet.")
    assert load_study(tmp_path).empty


def test_the_finding_owns_up_to_many_undecided_deals():
    assert report_record(summary({TWO: "w???"}))["finding"] == (
        "Under whizz, with every card known, 25.0% of deals are winnable (95%: 4.6% to 100.0%), "
        "but 75.0% of the deals are undecided."
    )


def test_a_report_says_that_the_solver_sees_everything():
    assert "The solver sees all cards and shuffles" in report_text(summary({TWO: "w"}))


def test_a_score_that_is_not_proved_raises_only_the_high_end_of_the_mean(tmp_path):
    reports = []
    for name, optimal in (("proved", 1), ("unproved", 0)):
        made = [row("won", score=52, optimal=1)] * 50 + [row("lost", score=10, optimal=1)] * 40
        made += [row("lost", score=20, optimal=optimal)] * 10
        store_rows(tmp_path / name, "1-100", {BEST: dict(enumerate(made, 1))})
        reports += study_report(tmp_path / name)["settings"]
    proved, unproved = reports
    assert holds(proved, mean_score=32, casino_return=5 * 32 - 52, unproved=0)
    assert holds(
        proved, casino_low=5 * proved["score_low"] - 52, score_high=64 - proved["score_low"]
    )
    assert holds(unproved, mean_score=32, score_low=proved["score_low"], unproved=10)
    assert unproved["score_high"] > proved["score_high"] + 3.1
    assert [unproved["histogram"][score] for score in (10, 20, 52)] == [40, 10, 50]
    assert "lower bounds" in text_of(tmp_path / "unproved")
    assert "lower bounds" not in text_of(tmp_path / "proved")


def test_a_player_is_stuck_in_a_game_and_never_said_to_show_it_unwinnable(tmp_path):
    games = {1: row("won", score=52)} | dict.fromkeys((2, 3, 4), row("stuck", score=12))
    store_rows(tmp_path, "1-4", {GREEDY: games, CLASSIC: verdicts("wwwl")})
    report = study_report(tmp_path)
    assert holds(report["settings"][0], won=1, rate=0.25, mean_score=22)
    assert holds(report["pairs"][0], only_a=0, only_b=2, difference=0.5, p_value=None)
    text = text_of(tmp_path)
    assert "deals won stuck rate 95% interval classic player=greedy 4 1 3 25.0%" in text
    assert "unwinnable" not in text
    assert "winnable" not in report["finding"]


def test_two_players_are_compared_by_wins_and_by_score(tmp_path):
    expert = replace(GREEDY, player="expert", player_seed=0, effort=9)
    scores = {GREEDY: (5, 10, 15), expert: (8, 20, 17)}
    rows = {s: {n: row("stuck", score=up) for n, up in enumerate(scores[s])} for s in scores}
    (pair,) = study_report(store_rows(tmp_path, "0-2", rows))["pairs"]
    assert pair["b"] == "classic player=expert effort=9"
    assert holds(pair, score_difference=5, p_value=1)


def test_the_hardest_seeds_and_the_running_estimate_span_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BLOCK_ROWS", 16)
    rows = {n: row("won" if n % 4 else "lost", nodes=n * 37 % 101) for n in range(1, 101)}
    (entry,) = summarise_stored(Snapshot([store_rows(tmp_path, "1-100", {TWO: rows})])).settings
    assert [deal.nodes for deal in entry.hardest] == list(range(100, 88, -1))
    assert all(deal.seed * 37 % 101 == deal.nodes for deal in entry.hardest)
    assert all(won == deals - deals // 4 for deals, (won, _) in entry.checkpoints.items())
    assert max(entry.checkpoints) == entry.effort.sum() == 100


def test_a_folder_its_frame_and_its_csv_give_one_report():
    write_csv(Snapshot([FORMAT_1]), file := io.BytesIO())
    from_csv = pd.read_csv(io.BytesIO(file.getvalue()))
    reports = [study_report(rows) for rows in (FORMAT_1, load_study(FORMAT_1), from_csv)]
    by_name = [{entry["name"]: entry for entry in report["settings"]} for report in reports]
    assert by_name[0] == by_name[1]
    for name, entry in by_name[2].items():
        # Text does not keep a time's last binary digit.
        assert entry | {"seconds": 0, "hardest": 0} == by_name[0][name] | {
            "seconds": 0,
            "hardest": 0,
        }
    assert len(by_name[0]) == len(by_name[2]) == 7


def test_a_frame_has_a_column_for_each_rule_with_the_values_of_rules(tmp_path):
    ten = Setting(Rules.preset("whizz", redeals=10))
    store_rows(tmp_path, "1", {setting: {1: "won"} for setting in (UNLIMITED, ten, TWO)})
    frame = load_study(tmp_path)
    assert frame[list(TWO.rules.to_dict())].iloc[2].to_dict() == TWO.rules.to_dict()
    assert frame.sort_values("redeals")["redeals"].tolist() == [2, 10, "unlimited"]
    assert frame["seed"].dtype == np.int64


def test_a_frame_and_any_part_of_it_can_be_saved_as_parquet(tmp_path):
    store_rows(tmp_path / "study", "1-2", {TWO: verdicts("wl"), UNLIMITED: verdicts("ww")})
    frame = load_study(tmp_path / "study")
    assert ((frame.redeals == 2).sum(), (frame.redeals == "unlimited").sum()) == (2, 2)
    joined = deal_features(frame)
    for rows in (frame, frame[frame.seed > 1], pd.concat([frame[:1], frame[1:]]), joined):
        rows.to_parquet(tmp_path / "rows.parquet")
        again = pd.read_parquet(tmp_path / "rows.parquet")
        assert again.redeals.tolist() == [*map(str, rows.redeals)]
        assert study_report(again) == study_report(rows)


def test_rows_saved_by_release_0_1_0_lack_later_columns_and_still_report():
    frame = load_study(FORMAT_1)
    early = frame.drop(columns=["in_doubt", "cross_checked", "from_foundations"], errors="ignore")
    assert study_report(early)["pairs"] == study_report(frame)["pairs"]


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda frame: frame.drop(columns="draw"), "no column 'draw'"),
        (lambda frame: frame.assign(verdict="drawn"), "unknown verdict 'drawn'"),
        (lambda frame: pd.concat([frame, frame]), "seed 1 has two rows"),
        (lambda frame: frame.drop(columns="score"), "needs a score"),
        (lambda frame: frame.head(0), "no rows"),
    ],
)
def test_rows_that_cannot_be_reported_are_refused(spoil, complaint):
    with pytest.raises(InputError, match=complaint):
        study_report(spoil(load_study(FORMAT_1)))


@pytest.mark.parametrize(
    ("doubtful", "other"), [(TWO, UNLIMITED), (UNLIMITED, TWO), (TWO, CLASSIC)]
)
def test_intervals_allow_for_a_stale_loss_being_a_win(doubtful, other):
    def report(doubted, **columns):
        rows = {"seed": range(100), "verdict": ["won"] * 80 + [doubted] * 20, **columns}
        sure = {"seed": range(100), "verdict": "won", "in_doubt": False}
        return report_record(summarise_arrays({doubtful: rows, other: sure}))

    stale = report("lost", in_doubt=[False] * 80 + [True] * 20)
    undecided = report("unknown", in_doubt=False)
    assert holds(stale["settings"][0], lost=20, high=1)
    for part in "settings", "pairs":
        assert holds(stale[part][0], **{end: undecided[part][0][end] for end in ("low", "high")})
    assert stale["pairs"][0]["p_value"] == undecided["pairs"][0]["p_value"]
    assert "contradict" not in " ".join(stale["notes"])


def test_a_stale_best_score_may_have_been_a_win():
    rows = {"seed": range(50), "verdict": "lost", "score": 9, "optimal": True, "in_doubt": True}
    (entry,) = report_record(summarise_arrays({BEST: rows}))["settings"]
    assert holds(entry, mean_score=9, score_high=52)
