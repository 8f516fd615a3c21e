"""Losses that release 0.1.0 may have got wrong."""

import pytest

from solver import Rules, load_study, study, study_report
from solver.cli import run
from solver.studies.settings import Setting
from solver.studies.store.rows import LOST, NONE, Row
from tests.studies.synthetic import TWO, UNLIMITED, contents, row, store_rows, verdicts

EVERY, COSTLY, NO = [True] * 4, [False, True, False, True], [False] * 4


def old(folder, seeds, rows, **options):
    return store_rows(folder, seeds, rows, version="0.1.0", **options)


@pytest.mark.parametrize(
    ("preset", "options", "doubted"),
    [
        ("whizz", {"redeals": "unlimited"}, EVERY),
        ("classic", {"redeal_order": "shuffled"}, EVERY),
        ("pysol", {"draw": 1}, EVERY),
        ("rainbow", {"redeals": 34}, EVERY),
        ("storehouse", {"redeals": 31}, EVERY),
        ("rainbow", {"redeals": 33}, COSTLY),
        ("whizz", {}, COSTLY),
        ("whizz", {"draw": 3, "redeals": 100}, COSTLY),
        ("classic", {}, NO),
        ("strict", {"redeals": 2}, NO),
    ],
)
def test_the_rules_and_the_cost_of_a_loss_say_whether_it_is_in_doubt(
    tmp_path, preset, options, doubted
):
    losses = [row("lost", nodes=nodes) for nodes in (9999, 10_000, 60_001)]
    losses.append(Row(NONE, LOST, inferred_from=0))
    others = [row("won", nodes=10**6), row("unknown", nodes=10**6)]
    rows = {Setting(Rules.preset(preset, **options)): dict(enumerate(losses + others))}
    assert load_study(old(tmp_path / "old", "0-5", rows)).in_doubt.tolist() == doubted + [False] * 2
    assert not load_study(store_rows(tmp_path / "new", "0-5", rows)).in_doubt.any()


def test_every_form_of_the_report_says_what_is_in_doubt(tmp_path, capsys):
    folder = old(tmp_path / "study", "1-3", {TWO: verdicts("wll"), UNLIMITED: verdicts("wll")})
    warning = "Some losses are in doubt: 2 under whizz redeals=unlimited."
    assert run(["report", str(folder), "--html", str(tmp_path / "page.html")]) == 0
    assert capsys.readouterr().out.startswith(warning)
    assert warning in (tmp_path / "page.html").read_text(encoding="utf-8")
    for report in (study_report(folder), study_report(load_study(folder))):
        assert [(entry["lost"], entry["in_doubt"]) for entry in report["settings"]] == [
            (2, 0),
            (2, 2),
        ]
        assert report["notes"][0].startswith(warning)


def test_resuming_solves_a_loss_in_doubt_again_once(tmp_path):
    old(tmp_path, "1-3", {UNLIMITED: verdicts(" ?")}, max_nodes=10**7)
    old(tmp_path, "1-3", {UNLIMITED: verdicts("wll")}, max_nodes=10**8)
    assert load_study(tmp_path).verdict.tolist() == ["won", "lost", "lost"]
    rows = study("1-3", UNLIMITED.rules, out=tmp_path, workers=1)
    assert rows.verdict.tolist() == ["won"] * 3
    assert (rows.nodes[0], rows.in_doubt.any()) == (100, False)
    before = contents(tmp_path)
    study("1-3", UNLIMITED.rules, out=tmp_path, workers=1)
    assert contents(tmp_path) == before


def test_a_best_score_in_doubt_gives_way_even_to_an_undecided_row(tmp_path):
    best = Setting(UNLIMITED.rules, task="best-score")
    old(tmp_path, "1", {best: {1: row("lost", score=30, optimal=1)}})
    assert "losses and best scores are in doubt" in study_report(tmp_path)["notes"][0]
    store_rows(tmp_path, "1", {best: {1: row("unknown", score=9, optimal=0)}})
    assert load_study(tmp_path)[["verdict", "score"]].to_numpy().tolist() == [["unknown", 9]]


def test_under_limited_redeals_a_proved_best_score_stands(tmp_path):
    rows = {proved: row("lost", score=9, optimal=proved, nodes=10**6) for proved in (0, 1)}
    old(tmp_path, "0-1", {Setting(TWO.rules, task="best-score"): rows})
    assert load_study(tmp_path).in_doubt.tolist() == [True, False]


def test_no_loss_is_inferred_from_one_in_doubt(tmp_path):
    old(tmp_path, "2", {UNLIMITED: {2: "lost"}})
    assert study("2", TWO.rules, out=tmp_path, workers=1).verdict.tolist() == ["won", "won"]
