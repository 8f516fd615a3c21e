"""Solving again just the rows of a committed study that are in doubt, or undecided."""

import shutil
from pathlib import Path

from publishing.archive import archive
from solver.studies.reports.summary import summarise_stored
from solver.studies.running.request import DEFAULT_MAX_NODES, Request, study_budget
from solver.studies.running.run import run_study
from solver.studies.store.folder import Snapshot


def correct(study: Path, work: Path, workers: int | None, undecided: bool = False) -> None:
    """`work` holds a copy of the study until it is done, so that a broken run resumes."""
    stored = Snapshot.of([study])
    doubted = [
        entry.setting
        for entry in summarise_stored(stored).settings
        if entry.tally.in_doubt or (undecided and entry.tally.unknown)
    ]
    if not doubted:
        return
    shutil.copytree(study, work, dirs_exist_ok=True, copy_function=_copy_if_absent)
    manifest = stored.manifest
    nodes = max(DEFAULT_MAX_NODES, *(run.budget.max_nodes or 0 for run in manifest.runs))
    nodes *= 2 if undecided else 1  # a row is tried again only with more than it has had
    # The most redeals first: their losses are the cheapest, and carry to fewer.
    for setting in sorted(doubted, key=lambda setting: -setting.passes):
        request = Request(
            seeds=manifest.seeds(setting),
            settings=[setting],
            budget=study_budget(nodes, None, None),
            retry=undecided,
            workers=workers,
        )
        run_study(work, request, progress=True)
    archive(work, study)
    shutil.rmtree(work)


def _copy_if_absent(source: str, target: str) -> None:
    if not Path(target).exists():
        shutil.copyfile(source, target)
