"""What results/ says is what its data holds, and the data is what the solver finds."""

import functools
import re
from pathlib import Path

import pytest

import solver
from publishing import pages, tables
from publishing.findings import Findings
from publishing.plan import STUDIES
from solver.studies.running.request import study_settings
from solver.studies.settings import distinct_names
from solver.studies.store.manifest import Manifest

ROOT = Path(__file__).parents[2]
STORED = ROOT / "results" / "studies"
SAMPLE = 12
SAMPLE_NODES = 20_000


@functools.cache
def findings():
    return Findings(STORED)


def test_the_published_tables_are_those_of_the_data():
    for path, text in pages.texts(findings(), ROOT).items():
        assert (ROOT / path).read_text(encoding="utf-8") == text, path


def test_the_results_page_has_every_table_and_figure():
    page = (ROOT / "results" / "README.md").read_text(encoding="utf-8")
    assert set(re.findall(r"<!-- generated: (\S+) -->", page)) == set(tables.blocks(findings()))
    figures = {path.name for path in (ROOT / "results" / "figures").iterdir()}
    assert set(re.findall(r"\(figures/(\S+)\)", page)) == figures


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_has_the_seeds_of_the_plan(name):
    manifest = Manifest.read(STORED / name)
    planned = {
        setting: f"1-{batch.deals}"
        for batch in sorted(STUDIES[name], key=lambda batch: batch.deals)
        for setting in study_settings(
            batch.rules, "solvitaire", best_score=batch.best_score, players=batch.players
        )
    }
    assert {setting: str(manifest.seeds(setting)) for setting in manifest.settings} == planned


@pytest.mark.parametrize("name", STUDIES)
def test_a_sample_of_seeds_solves_the_same(name):
    rows, settings = solver.load_study(STORED / name), Manifest.read(STORED / name).settings
    for setting, label in zip(settings, distinct_names(settings), strict=True):
        mine = rows[(rows.setting == label) & (rows.verdict != "unknown") & ~rows.in_doubt]
        quick = mine if setting.player else mine[mine.nodes.fillna(0) < SAMPLE_NODES]
        # As many of each verdict, so that a rare one is checked too.
        sample = quick.sample(frac=1, random_state=0).groupby("verdict", observed=True)
        compared = 0
        for row in sample.head(2 if setting.player else SAMPLE // 2).itertuples():
            position = solver.deal(row.seed, setting.rules)
            if setting.player:
                result = solver.play(position, setting.rules, player=setting.player)
                assert result.nodes == row.nodes, (label, row.seed)
            else:
                options = {"max_nodes": 5 * SAMPLE_NODES, "best_score": setting.task != "verdict"}
                result = solver.solve(position, setting.rules, **options)
                if result.ran_out:
                    continue
            assert result.verdict == row.verdict, (label, row.seed)
            assert setting.task == "verdict" or result.score == row.score, (label, row.seed)
            compared += 1
        assert compared >= 4, label


def test_the_results_are_under_20_mb():
    files = [path for path in (ROOT / "results").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 20e6
