"""What results/ says is what its data holds, and the data is what the solver finds."""

import functools
import re
from pathlib import Path

import pytest

import solver
from publishing import pages, tables
from publishing.findings import Findings
from publishing.plan import STUDIES
from solver.game.rules import PRESETS
from solver.studies.reports.frames import to_frame
from solver.studies.run import Pending
from solver.studies.settings import distinct_names
from solver.studies.store import Snapshot

ROOT = Path(__file__).parents[2]
STORED = ROOT / "results" / "studies"
PRESENT = sorted(path.name for path in STORED.iterdir())
SAMPLE = 12
SAMPLE_SEEDS = 100_000
SAMPLE_NODES = 20_000


@functools.cache
def findings():
    return Findings(STORED)


@pytest.mark.slow
def test_the_published_tables_are_those_of_the_data():
    for path, text in pages.texts(findings(), ROOT).items():
        assert (ROOT / path).read_text(encoding="utf-8") == text, path


@pytest.mark.slow
def test_each_table_stands_once_and_the_results_page_has_every_figure():
    texts = {page: (ROOT / page).read_text(encoding="utf-8") for page in pages.PAGES}
    marks = re.findall(r"<!-- generated: (\S+) -->", "".join(texts.values()))
    assert len(marks) == len(set(marks))
    assert set(marks) == set(tables.blocks(findings()))
    figures = {path.name for path in (ROOT / "results" / "figures").iterdir()}
    assert set(re.findall(r"\(figures/(\S+)\)", texts[Path("results/README.md")])) == figures


@pytest.mark.slow
def test_each_published_interval_overlaps_ours():
    for preset, (middle, margin) in tables.PUBLISHED.items():
        low, high = findings().rate(PRESETS[preset]).interval
        assert 100 * low - margin <= middle <= 100 * high + margin


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_a_study_has_just_the_settings_and_seeds_of_the_plan_and_lacks_no_row(name):
    stored, planned = Snapshot([STORED / name]), {}
    for request in (request for batch in STUDIES[name] for request in batch.requests()):
        pending = Pending(stored, request.settings, request.seeds, request.method)
        assert pending.done == request.seeds.count
        for setting in request.settings:
            planned[setting] = max(planned.get(setting, 0), request.seeds.count)
    assert stored.manifest.deals() == planned
    assert "0.1.0" not in {run.solver_version for run in stored.manifest.runs}
    assert sorted(STUDIES) == PRESENT


@pytest.mark.slow
@pytest.mark.parametrize("name", PRESENT)
def test_a_sample_of_seeds_solves_the_same(name):
    stored = Snapshot([STORED / name])
    # All the rows of the largest study would not fit in memory.
    stored.groups = [group for group in stored.groups if group.first <= SAMPLE_SEEDS]
    rows, settings = to_frame(stored), stored.manifest.settings
    for setting, label in zip(settings, distinct_names(settings), strict=True):
        mine = rows[(rows.setting == label) & (rows.verdict != "unknown")]
        quick = mine if setting.player else mine[mine.nodes.fillna(0) < SAMPLE_NODES]
        # The verdicts take turns, so that a rare one is checked too.
        shuffled = quick.sample(frac=1, random_state=0)
        turns = shuffled.groupby("verdict", observed=True).cumcount()
        sample = shuffled.loc[turns.nsmallest(4 if setting.player else SAMPLE).index]
        compared = 0
        for row in sample.itertuples():
            position = solver.deal(row.seed, setting.rules)
            if setting.player:
                result = solver.play(
                    position, setting.rules, player=setting.player, goal=setting.goal
                )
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


def test_the_results_are_under_45_mb():
    files = [path for path in (ROOT / "results").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 45e6
