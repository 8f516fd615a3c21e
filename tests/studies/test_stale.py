"""Stale rows: the losses that release 0.1.0 may have got wrong."""

import pytest

from solver import Rules, load_study, study, study_report
from solver.cli import run
from solver.studies.rows import LOST, NONE, Row
from solver.studies.settings import Setting
from tests.studies.synthetic import TWO, UNLIMITED, contents, row, store_rows, verdicts

EVERY, NO = [True] * 4, [False] * 4


def old(folder, seeds, rows, **options):
    return store_rows(folder, seeds, rows, version="0.1.0", **options)


@pytest.mark.parametrize(
    ("preset", "options", "stale"),
    [
        ("whizz", {"redeals": "unlimited"}, EVERY),
        ("classic", {"redeal_order": "shuffled"}, EVERY),
        ("pysol", {"draw": 1}, EVERY),
        ("rainbow", {"redeals": 34}, EVERY),
        ("storehouse", {"redeals": 31}, EVERY),
        ("rainbow", {"redeals": 33}, EVERY),
        ("whizz", {}, EVERY),
        ("whizz", {"draw": 3, "redeals": 100}, EVERY),
        ("classic", {}, NO),
        ("strict", {"redeals": 2}, NO),
    ],
)
def test_every_loss_of_0_1_0_is_stale_unless_its_fault_could_not_reach_those_rules(
    tmp_path, preset, options, stale
):
    losses = [row("lost", nodes=nodes) for nodes in (9999, 10_000, 60_001)]
    losses.append(Row(NONE, LOST, inferred_from=0))
    others = [row("won", nodes=10**6), row("unknown", nodes=10**6)]
    rows = {Setting(Rules.preset(preset, **options)): dict(enumerate(losses + others))}
    assert load_study(old(tmp_path / "old", "0-5", rows)).in_doubt.tolist() == stale + [False] * 2
    assert not load_study(store_rows(tmp_path / "new", "0-5", rows)).in_doubt.any()


def test_every_form_of_the_report_says_what_is_stale(tmp_path, capsys):
    folder = old(tmp_path / "study", "1-3", {TWO: verdicts("wll"), UNLIMITED: verdicts("wll")})
    warning = "Some losses are stale, with any best scores of theirs: 2 under whizz and 2 under"
    assert run(["report", str(folder), "--html", str(tmp_path / "page.html")]) == 0
    assert capsys.readouterr().out.startswith(warning)
    assert warning in (tmp_path / "page.html").read_text(encoding="utf-8")
    rows = load_study(folder)
    as_0_1_0_gave_them = rows.drop(columns=["from_foundations", "engine", "in_doubt"])
    for report in map(study_report, (folder, rows, as_0_1_0_gave_them)):
        assert [(entry["lost"], entry["in_doubt"]) for entry in report["settings"]] == [
            (2, 2),
            (2, 2),
        ]
        assert report["notes"][0].startswith(warning)


def test_resuming_solves_a_stale_loss_again_once(tmp_path):
    old(tmp_path, "1-3", {UNLIMITED: verdicts(" ?")}, max_nodes=10**7)
    old(tmp_path, "1-3", {UNLIMITED: verdicts("wll")}, max_nodes=10**8)
    assert load_study(tmp_path).verdict.tolist() == ["won", "lost", "lost"]
    rows = study("1-3", UNLIMITED.rules, out=tmp_path, workers=1)
    assert rows.verdict.tolist() == ["won"] * 3
    assert (rows.nodes[0], rows.in_doubt.any()) == (100, False)
    before = contents(tmp_path)
    study("1-3", UNLIMITED.rules, out=tmp_path, workers=1)
    assert contents(tmp_path) == before


def test_a_stale_best_score_gives_way_even_to_an_undecided_row(tmp_path):
    best = Setting(UNLIMITED.rules, task="best-score")
    old(tmp_path, "1", {best: {1: row("lost", score=30, optimal=1)}})
    assert "stale, with any best scores of theirs" in study_report(tmp_path)["notes"][0]
    store_rows(tmp_path, "1", {best: {1: row("unknown", score=9, optimal=0)}})
    assert load_study(tmp_path)[["verdict", "score"]].to_numpy().tolist() == [["unknown", 9]]


def test_a_loss_is_stale_whether_or_not_its_best_score_was_proved(tmp_path):
    rows = {proved: row("lost", score=9, optimal=proved, nodes=10**6) for proved in (0, 1)}
    old(tmp_path, "0-1", {Setting(TWO.rules, task="best-score"): rows})
    assert load_study(tmp_path).in_doubt.tolist() == [True, True]


def test_no_loss_is_inferred_from_a_stale_one(tmp_path):
    old(tmp_path, "2", {UNLIMITED: {2: "lost"}})
    assert study("2", TWO.rules, out=tmp_path, workers=1).verdict.tolist() == ["won", "won"]


def test_an_earlier_try_of_0_1_0_does_not_keep_a_stale_loss_from_being_solved(tmp_path):
    old(tmp_path, "2", {UNLIMITED: {2: "unknown"}}, max_nodes=10**8)
    old(tmp_path, "2", {UNLIMITED: {2: "lost"}}, max_nodes=10**9)
    assert study(2, UNLIMITED.rules, out=tmp_path, engine="search", workers=1).verdict[0] == "won"
