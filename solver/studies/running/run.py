"""One run of a study: from what is asked for to rows on disk."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from solver.budget import Budget
from solver.errors import InputError
from solver.formats.quantities import size_text
from solver.game.rules import Rules
from solver.game.seeds import Seeds
from solver.player import check_player
from solver.studies.running.cluster import check_address, cluster_workers
from solver.studies.running.pending import Pending, Standing
from solver.studies.running.pool import LocalWorkers, usable_cores, workers_that_fit
from solver.studies.running.runner import Runner, Workers
from solver.studies.running.work import Plan, prepare
from solver.studies.settings import Setting, Task
from solver.studies.store import folder as store
from solver.studies.store.manifest import Run, solver_version
from solver.studies.store.rows import WON
from solver.wording import counted

DEFAULT_MAX_NODES = 10**7
_RATES_IN_THE_BAR = 5


@dataclass(frozen=True, kw_only=True)
class Request:
    """What to solve, and where."""

    seeds: Seeds
    settings: Sequence[Setting]
    budget: Budget
    infer: bool = True
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not self.settings:
            raise InputError("a study needs at least one rule set.")
        if self.workers is not None and not (type(self.workers) is int and self.workers > 0):
            raise InputError(f"workers must be a whole number above 0, not {self.workers!r}.")
        if self.scheduler is not None:
            check_address(self.scheduler)
            if self.workers is not None:
                raise InputError("a scheduler brings its own workers; leave out their number.")


def study_budget(max_nodes: float | None, timeout: float | None, memory: float | None) -> Budget:
    """The default is in nodes, so that verdicts are the same on every machine."""
    if max_nodes is None and timeout is None:
        max_nodes = DEFAULT_MAX_NODES
    return Budget.of(max_nodes, timeout, memory)


def study_settings(
    rule_sets: Iterable[Rules],
    dealer: str,
    *,
    best_score: bool = False,
    players: Sequence[str] = (),
    player_seed: int = 0,
    effort: int | None = None,
) -> list[Setting]:
    """Under each rule set, the players and then the solver, whose rate is their ceiling."""
    if not players and (player_seed or effort is not None):
        raise InputError("a player seed or an effort needs a player.")
    task: Task = "best-score" if best_score else "verdict"
    settings = []
    for rules in rule_sets:
        settings += [_player_setting(rules, dealer, name, player_seed, effort) for name in players]
        settings.append(Setting(rules, dealer, task))
    return list(dict.fromkeys(settings))


def run_study(
    folder: Path,
    request: Request,
    *,
    progress: bool = False,
    tell: Callable[[str], None] = lambda message: None,
) -> None:
    """Store in the folder every row of the request that it lacks. `tell` gets any messages."""
    with store.opened(folder, request.settings, request.seeds) as stored:
        pending = Pending(stored, request.settings, request.seeds, request.budget, request.infer)
        standing = pending.standing()
        if not (left := request.seeds.count - standing.done):
            return
        if standing.done:
            tell(f"Resuming: {counted(standing.done, 'seed')} done, {left:,} to go.")
        settings = stored.manifest.settings
        plan = Plan.of(settings, request.budget, request.infer)
        writer = store.Writer(folder, stored.manifest, Run(solver_version(), request.budget))
        shown = [settings.index(setting) for setting in request.settings[-_RATES_IN_THE_BAR:]]
        with (
            _workers(request, left, tell) as workers,
            tqdm(
                total=request.seeds.count,
                initial=standing.done,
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
                    bar.set_postfix_str(_running_rates(standing, rows, shown), refresh=False)
                    bar.update(finished)

            try:
                Runner(workers, plan, pending.jobs(), left, receive).run()
            finally:
                writer.flush()


def _player_setting(rules: Rules, dealer: str, name: str, seed: int, effort: int | None) -> Setting:
    effort = check_player(name, seed, effort)
    if name == "greedy":
        # It has no use for either, so they must not tell its rows apart.
        return Setting(rules, dealer, "play", name)
    return Setting(rules, dealer, "play", name, int(seed), effort)


def _workers(
    request: Request, jobs: int, tell: Callable[[str], None]
) -> AbstractContextManager[Workers]:
    if request.scheduler is not None:
        return cluster_workers(request.scheduler, tell)
    for setting in request.settings:
        prepare(setting)
    count = min(request.workers or usable_cores(), jobs)
    if (fit := workers_that_fit(request.budget.memory)) < count:
        tell(
            f"Using {counted(fit, 'worker')}, not {count}: no more fit in memory at "
            f"{size_text(request.budget.memory)} each. A lower --memory allows more."
        )
    return LocalWorkers(min(count, fit))


def _running_rates(standing: Standing, rows: np.ndarray, shown: list[int]) -> str:
    np.add.at(standing.rows, rows["setting"], 1)
    np.add.at(standing.won, rows["setting"], rows["verdict"] == WON)
    rates = standing.won[shown] / np.maximum(standing.rows[shown], 1)
    return "won " + " ".join(f"{rate:.1%}" for rate in rates)
