"""Growing a study by one step of the plan, and committing it once it is fit to be."""

import shutil
from pathlib import Path

from publishing.archive import archive
from publishing.plan import Batch, planned_deals
from solver.game.seeds import Seeds
from solver.studies.reports.summary import summarise_stored
from solver.studies.running.request import Request, study_budget
from solver.studies.running.run import run_study
from solver.studies.store.chunks import list_chunks
from solver.studies.store.folder import Snapshot, manifest_or_new


def grow(batch: Batch, work: Path, published: Path, workers: int | None) -> bool:
    """Solve the batch in `work`, unless it is past that size. True if `published` has changed."""
    before = manifest_or_new(published)
    # A fresh clone carries on from the committed rows.
    if before.requests and not work.exists():
        shutil.copytree(published, work)
    begun = manifest_or_new(work).deals()
    passed = all(begun.get(setting, 0) > batch.deals for setting in batch.settings)
    if passed and not batch.cross_check:
        return False
    chunks = list_chunks(work)
    for nodes in batch.budgets:
        request = Request(
            seeds=Seeds(range(1, batch.deals + 1)),
            settings=batch.settings,
            budget=study_budget(nodes, None, batch.memory),
            cross_check=batch.cross_check,
            workers=workers,
        )
        run_study(work, request, progress=True)
    stored, planned = Snapshot.of([work]), planned_deals(work.name)
    now = stored.manifest.deals()
    if stored.manifest == before and list_chunks(work) == chunks:
        return False
    # No published figure may come to rest on fewer deals, unless the plan itself has fewer.
    if any(now.get(s, 0) < min(deals, planned.get(s, 0)) for s, deals in before.deals().items()):
        return False
    if not summarise_stored(stored).finished:
        return False
    archive(work, published)
    return True
