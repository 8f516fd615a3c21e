"""One run of a study: from what is asked for to rows on disk."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import loky
import numpy as np
from tqdm import tqdm

from solver.formats.quantities import size_text
from solver.studies.running.cluster import cluster_workers
from solver.studies.running.pending import Pending
from solver.studies.running.pool import local_workers, workers_that_fit
from solver.studies.running.request import Request
from solver.studies.running.runner import Runner, Workers
from solver.studies.running.work import Plan, prepare
from solver.studies.store import folder as store
from solver.studies.store.rows import WON
from solver.wording import counted

_RATES_IN_THE_BAR = 5


def run_study(
    folder: Path,
    request: Request,
    *,
    progress: bool = False,
    tell: Callable[[str], None] = lambda message: None,
) -> None:
    """Store in the folder every row of the request that it lacks. `tell` gets any messages."""
    with store.opened(folder, request.settings, request.seeds) as stored:
        pending = Pending(stored, request)
        if not (left := request.seeds.count - pending.done):
            return
        if pending.done:
            tell(f"Resuming: {counted(pending.done, 'seed')} done, {left:,} to go.")
        settings = stored.manifest.settings
        plan = Plan.of(settings, request.run, request.infer, request.supplies)
        writer = store.Writer(folder, stored.manifest, request.run)
        shown = [settings.index(setting) for setting in request.settings[-_RATES_IN_THE_BAR:]]
        with (
            _workers(request, left, tell) as workers,
            tqdm(
                total=request.seeds.count,
                initial=pending.done,
                unit=" seeds",
                smoothing=0,
                miniters=0,
                leave=False,
                dynamic_ncols=True,
                disable=not progress,
            ) as bar,
        ):

            def receive(seeds: list[int], rows: np.ndarray, finished: int) -> None:
                writer.add(seeds, rows)
                writer.flush_if_due()
                if progress:
                    bar.set_postfix_str(_running_rates(pending, rows, shown), refresh=False)
                    bar.update(finished)

            try:
                Runner(workers, plan, pending.jobs(), left, receive).run()
            finally:
                writer.flush()


def compile_for(request: Request) -> None:
    """Compile here and once, so that each worker need only load the kernels."""
    for setting in request.settings:
        prepare(setting, sat=request.engine != "search" or request.cross_check)


def _workers(
    request: Request, jobs: int, tell: Callable[[str], None]
) -> AbstractContextManager[Workers]:
    if request.scheduler is not None:
        return cluster_workers(request.scheduler, tell)
    compile_for(request)
    count = min(request.workers or loky.cpu_count(), jobs)
    if (fit := workers_that_fit(request.budget.memory)) < count:
        tell(
            f"Using {counted(fit, 'worker')}, not {count}: no more fit in memory at "
            f"{size_text(request.budget.memory)} each. A lower --memory allows more."
        )
    return local_workers(min(count, fit))


def _running_rates(pending: Pending, rows: np.ndarray, shown: list[int]) -> str:
    np.add.at(pending.rows, rows["setting"], 1)
    np.add.at(pending.won, rows["setting"], rows["verdict"] == WON)
    rates = pending.won[shown] / np.maximum(pending.rows[shown], 1)
    return "won " + " ".join(f"{rate:.1%}" for rate in rates)
