"""One run of a study: from what is asked for to rows on disk."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import loky
import numpy as np
from tqdm import tqdm

from solver.formats.quantities import size_text
from solver.player.own import is_of_0_3
from solver.studies.running.cluster import cluster_workers
from solver.studies.running.identity import Outcomes, whole_hash
from solver.studies.running.pending import Pending
from solver.studies.running.pool import local_workers, workers_that_fit
from solver.studies.running.request import Request
from solver.studies.running.runner import Runner, Workers
from solver.studies.running.work import UNWANTED, WANTED, Plan, prepare
from solver.studies.settings import Setting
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
        plan = Plan.of(settings, request.run, request.infer, request.supplies, request.ticket)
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
    states = {one: bytes(WANTED if s == one else UNWANTED for s in settings) for one in settings}
    jobs = [(seed, states[setting]) for setting, seed in games]
    outcomes: Outcomes = {}

    def receive(seeds: list[int], rows: np.ndarray, finished: int) -> None:
        for seed, row in zip(seeds, rows, strict=True):
            outcomes[settings[row["setting"]], seed] = int(row["score"]), int(row["nodes"])

    plan = Plan.of(settings, request.run, False, request.supplies, request.ticket)
    Runner(workers, plan, iter(jobs), len(jobs), receive).run()
    return outcomes


def _running_rates(pending: Pending, rows: np.ndarray, shown: list[int]) -> str:
    np.add.at(pending.rows, rows["setting"], 1)
    np.add.at(pending.won, rows["setting"], rows["verdict"] == WON)
    rates = pending.won[shown] / np.maximum(pending.rows[shown], 1)
    return "won " + " ".join(f"{rate:.1%}" for rate in rates)
