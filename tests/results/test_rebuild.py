"""The script that rebuilds results/, in its quick mode."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from click.testing import CliRunner

import publish_results
import solver
from publishing.archive import archive
from publishing.growing import grow
from publishing.plan import STUDIES, steps

ROOT = Path(__file__).parents[2]


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def test_the_quick_mode_makes_every_file_from_its_own_deals(tmp_path):
    done = CliRunner().invoke(publish_results.main, ["--quick", str(tmp_path), "--workers", "1"])
    assert done.exit_code == 0, done.output
    assert files_in(tmp_path / "results") >= files_in(ROOT / "results")
    assert {path.name for path in (tmp_path / "results" / "studies").iterdir()} == set(STUDIES)
    assert set(pd.read_csv(tmp_path / "results" / "settings.csv").deals) == {2}
    assert "points for the player under `classic`." in " ".join(
        (tmp_path / "README.md").read_text(encoding="utf-8").split()
    )


def test_the_quick_mode_does_not_replace_the_published_results():
    done = CliRunner().invoke(publish_results.main, ["--quick", str(ROOT)])
    assert done.exit_code == 2
    assert "would replace" in done.output


def test_an_archived_study_has_the_same_rows_and_can_be_extended(tmp_path):
    rules = [solver.Rules.preset("classic", redeals=count) for count in (2, "unlimited")]
    solver.study("1-12", rules, out=tmp_path / "run", max_nodes=50, workers=1)
    rows = solver.study("1-12", rules, out=tmp_path / "run", max_nodes=500, workers=1)
    archive(tmp_path / "run", tmp_path / "kept")
    pd.testing.assert_frame_equal(solver.load_study(tmp_path / "kept"), rows, atol=1e-4)
    assert (rows.verdict == "unknown").any()
    longer = solver.study("1-14", rules, out=tmp_path / "kept", max_nodes=1e6, workers=1)
    assert len(longer) == 28
    assert not (longer.verdict == "unknown").any()


def test_a_fresh_clone_carries_on_from_the_committed_rows(tmp_path):
    published, batch = tmp_path / "published", replace(STUDIES["strict"][0], budgets=(2000,))
    assert grow(replace(batch, deals=3), tmp_path / "runs" / "strict", published, 1)
    seconds = solver.load_study(published).seconds.tolist()
    assert grow(replace(batch, deals=4), tmp_path / "clone" / "strict", published, 1)
    assert solver.load_study(published).seconds.tolist()[:3] == seconds


def test_a_smaller_study_does_not_replace_the_published_one(tmp_path):
    published, batch = tmp_path / "published", replace(STUDIES["strict"][0], budgets=(2000,))
    assert grow(replace(batch, deals=3), tmp_path / "runs" / "strict", published, 1)
    (stale := tmp_path / "stale" / "strict").mkdir(parents=True)
    assert not grow(replace(batch, deals=2), stale, published, 1)
    assert len(solver.load_study(published)) == 3


def test_the_plan_grows_each_batch_and_ends_with_the_largest():
    sizes = [batch.deals for name, batch in steps(["strict"], 40_000) if not batch.cross_check]
    assert sizes == [2000, 5000, 10_000, 20_000, 40_000]
    assert steps(STUDIES)[-1][1].deals == 10**7
