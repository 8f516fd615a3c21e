"""One run of a study: from what is asked for to rows on disk."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from solver.game.deals import seed_name
from solver.parallel import JobLoop
from solver.player.own import is_of_0_3
from solver.studies.running.identity import Outcomes, whole_hash
from solver.studies.running.pending import Pending
from solver.studies.running.request import Request
from solver.studies.running.work import Job, Plan, Status, prepare
from solver.studies.settings import Setting
from solver.studies.store import folder as store
from solver.studies.store.rows import ROW, WON
from solver.wording import counted
from solver.workers import Workers, cluster_workers, local_workers, workers_to_use

_RATES_IN_THE_BAR = 5
# A batch's rows then cross a pipe in one write, which a killed worker cannot leave half done.
_MAX_BATCH_ROWS = 450


def run_study(
    folder: Path,
    request: Request,
    *,
    progress: bool = False,
    tell: Callable[[str], None] = lambda message: None,
) -> None:
    """Store in the folder every row of the request that it lacks. `tell` gets any messages."""
    with ExitStack() as stack:
        workers = None
        if any(setting.player_hash for setting in request.settings):
            store.manifest_or_new(folder)  # which may refuse the folder
            workers = stack.enter_context(_workers(request, request.seeds.count, tell))
            request = _with_whole_hashes(request, folder, workers, tell)
        stored = stack.enter_context(store.opened(folder, request.settings, request.seeds))
        pending = Pending(stored, request)
        if not (left := request.seeds.count - pending.done):
            return
        if pending.done:
            tell(f"Resuming: {counted(pending.done, 'seed')} done, {left:,} to go.")
        settings = stored.manifest.settings
        writer = store.Writer(folder, stored.manifest, request.run)
        shown = [settings.index(setting) for setting in request.settings[-_RATES_IN_THE_BAR:]]
        workers = workers or stack.enter_context(_workers(request, left, tell))
        with tqdm(
            total=request.seeds.count,
            initial=pending.done,
            unit=" seeds",
            smoothing=0,
            miniters=0,
            leave=False,
            dynamic_ncols=True,
            disable=not progress,
        ) as bar:
            try:
                for seeds, rows, finished in _rows(
                    workers, settings, request, pending.jobs(), left
                ):
                    writer.add(seeds, rows)
                    writer.flush_if_due()
                    if progress:
                        bar.set_postfix_str(_running_rates(pending, rows, shown), refresh=False)
                        bar.update(finished)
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
    return local_workers(workers_to_use(request.workers, jobs, request.budget.memory, tell))


def _rows(
    workers: Workers, settings: list[Setting], request: Request, jobs: Iterable[Job], count: int
) -> Iterator[tuple[list[int], np.ndarray, int]]:
    """At least once a slice: any new rows, the seed of each, and how many jobs they came from."""
    work, max_batch = Plan.of(settings, request).rows, _MAX_BATCH_ROWS // len(settings)
    loop = JobLoop(workers, work, jobs, count, lambda job: f"seed {seed_name(job[0])}", max_batch)
    for finished in loop:
        seeds = [job[0] for job, rows in finished for _ in range(len(rows) // ROW.itemsize)]
        yield seeds, np.frombuffer(b"".join(rows for _, rows in finished), ROW), len(finished)


def _with_whole_hashes(
    request: Request, folder: Path, workers: Workers, tell: Callable[[str], None]
) -> Request:
    settings, hashes = [], {}
    for setting in request.settings:
        if setting.player_hash:
            if setting.player not in hashes:
                play = partial(_played, request, workers)
                hashes[setting.player] = whole_hash(setting, folder, play, tell)
            # A player whose unseeded games can be replayed has no use for a seed.
            seed = None if is_of_0_3(hashes[setting.player]) else setting.player_seed
            setting = replace(setting, player_hash=hashes[setting.player], player_seed=seed)
        settings.append(setting)
    return replace(request, settings=settings)


def _played(request: Request, workers: Workers, games: Iterable[tuple[Setting, int]]) -> Outcomes:
    """Games that are not stored."""
    settings = list(dict.fromkeys(setting for setting, _ in games))
    jobs = [
        (seed, bytes(Status.WANTED if one == setting else Status.UNWANTED for one in settings))
        for setting, seed in games
    ]
    return {
        (settings[row["setting"]], seed): (int(row["score"]), int(row["nodes"]))
        for seeds, rows, _ in _rows(workers, settings, request, jobs, len(jobs))
        for seed, row in zip(seeds, rows, strict=True)
    }


def _running_rates(pending: Pending, rows: np.ndarray, shown: list[int]) -> str:
    np.add.at(pending.rows, rows["setting"], 1)
    np.add.at(pending.won, rows["setting"], rows["verdict"] == WON)
    rates = pending.won[shown] / np.maximum(pending.rows[shown], 1)
    return "won " + " ".join(f"{rate:.1%}" for rate in rates)
