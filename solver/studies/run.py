"""One run of a study: from what is asked for to rows on disk."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from solver.game.deals import seed_name
from solver.game.rules import PRESETS
from solver.parallel import JobLoop
from solver.players import custom
from solver.players.guard import MAX_IDLE_MOVES, OverdueError
from solver.studies.precision import Stages
from solver.studies.request import Request
from solver.studies.rows import LOST, NONE, ROW, UNKNOWN, WON, Block, SeedIndex, is_final
from solver.studies.settings import Setting
from solver.studies.store import (
    Outcomes,
    Snapshot,
    Writer,
    extended,
    manifest_or_new,
    opened,
    stored_games,
)
from solver.studies.work import TO_SOLVE, Job, Plan, Status, prepare
from solver.wording import counted
from solver.workers import Workers, cluster_workers, local_workers, workers_to_use

_RATES_IN_THE_BAR = 5
# A batch's rows then cross a pipe in one write, which a killed worker cannot leave half done.
_MAX_BATCH_ROWS = 450

Tell = Callable[[str], None]
progress_bar = partial(tqdm, smoothing=0, miniters=0, leave=False, dynamic_ncols=True)


def run_study(
    folder: Path, request: Request, *, progress: bool = False, tell: Tell = lambda message: None
) -> str | None:
    """Store in the folder every row of the request that it lacks. `tell` gets any messages.

    The result says why the request's precision was not reached, if it was not.
    """
    with ExitStack() as stack:
        runner = _Runner(folder, stack, progress, tell)
        if any(setting.player_hash for setting in request.settings):
            manifest_or_new(folder)  # which may refuse the folder
            workers = runner.workers(request, request.seeds.count)
            request = _PlayerCheck(request, folder, workers, tell).with_whole_hashes()
        stages, settings, method = Stages(request), request.settings, request.method
        runner.finish(stages, stack.enter_context(opened(folder, settings, stages.seeds, method)))
        while stages.advance(folder):
            runner.finish(stages, extended(folder, settings, stages.seeds, method))
    return stages.shortfall


@dataclass
class _Runner:
    """Its workers and its bar start once there is work for them, and last as long as the stack."""

    folder: Path
    stack: ExitStack
    progress: bool
    tell: Tell
    _workers: Workers | None = None
    _bar: "tqdm[Any] | None" = None

    def workers(self, request: Request, jobs: int) -> Workers:
        if not self._workers and request.scheduler is not None:
            self._workers = self.stack.enter_context(cluster_workers(request.scheduler, self.tell))
        if not self._workers:
            compile_for(request)
            count = workers_to_use(request.workers, jobs, request.budget.memory, self.tell)
            self._workers = self.stack.enter_context(local_workers(count))
        return self._workers

    def finish(self, stages: Stages, stored: Snapshot) -> None:
        """Store the rows that the present stage lacks."""
        request, settings = replace(stages.request, seeds=stages.seeds), stored.manifest.settings
        done = (pending := Pending(stored, request)).done
        if not (left := request.seeds.count - done):
            return
        if done and self._bar is None:
            to_go = f"{'about ' if request.precision else ''}{stages.expected - done:,}"
            self.tell(f"Resuming: {counted(done, 'seed')} done, {to_go} to go.")
        workers = self.workers(request, stages.request.seeds.count - done)
        if self._bar is None:
            bar = progress_bar(
                total=stages.expected, initial=done, unit=" seeds", disable=not self.progress
            )
            self._bar = self.stack.enter_context(bar)
        self._bar.total, self._bar.n = stages.expected, done
        shown = [settings.index(setting) for setting in request.settings[-_RATES_IN_THE_BAR:]]
        writer = Writer(self.folder, stored.manifest, request.run)
        try:
            for seeds, rows, finished in _rows(workers, settings, request, pending.jobs(), left):
                writer.add(seeds, rows)
                writer.flush_if_due()
                if self.progress:
                    rates = " ".join(f"{rate:.1%}" for rate in pending.rates_with(rows)[shown])
                    self._bar.set_postfix_str(stages.interval or f"won {rates}", refresh=False)
                    self._bar.update(finished)
        finally:
            writer.flush()


def compile_for(request: Request) -> None:
    """Compile here and once, so that each worker need only load the kernels."""
    for setting in request.settings:
        prepare(setting, sat=request.engine != "search" or request.cross_check)


def _rows(
    workers: Workers, settings: list[Setting], request: Request, jobs: Iterable[Job], count: int
) -> Iterator[tuple[list[int], np.ndarray, int]]:
    """At least once a slice: any new rows, the seed of each, and how many jobs they came from."""
    work, max_batch = Plan(settings, request).rows, _MAX_BATCH_ROWS // len(settings)
    loop = JobLoop(workers, work, jobs, count, lambda job: f"seed {seed_name(job[0])}", max_batch)
    for finished in loop:
        seeds = [job[0] for job, rows in finished for _ in range(len(rows) // ROW.itemsize)]
        yield seeds, np.frombuffer(b"".join(rows for _, rows in finished), ROW), len(finished)


class Pending:
    """Which seeds of a request still need work, given the stored rows. `done` counts the rest."""

    def __init__(self, stored: Snapshot, request: Request) -> None:
        self._request, self._seed_index = request, SeedIndex(request.seeds)
        self._stored = stored.around(self._seed_index.first, self._seed_index.last)
        asked = set(request.settings)
        self._asked = np.array([setting in asked for setting in stored.manifest.settings])
        self.done = 0
        self._rows, self._won = np.zeros((2, len(self._asked)), int)
        for block in self._stored.blocks(request.run):
            statuses = self._statuses(block)[:, self._seed_index.places(block.seeds) != NONE]
            self.done += int((~np.isin(statuses, TO_SOLVE)).all(axis=0).sum())
            self._rows += (statuses < Status.LOSS_TO_CHECK).sum(axis=1)
            self._won += (statuses == WON).sum(axis=1)

    def rates_with(self, rows: np.ndarray) -> np.ndarray:
        """Each setting's win rate so far, once these new rows are counted too."""
        np.add.at(self._rows, rows["setting"], 1)
        np.add.at(self._won, rows["setting"], rows["verdict"] == WON)
        return np.asarray(self._won / np.maximum(self._rows, 1))

    def jobs(self) -> Iterator[Job]:
        """Each seed that needs work, in ascending order, with its statuses."""
        fresh = np.where(self._asked, Status.WANTED, Status.UNWANTED).astype(np.uint8).tobytes()
        seeds, reached = iter(self._request.seeds), 0
        for block in self._stored.blocks(self._request.run):
            statuses = self._statuses(block).T
            wanted = np.isin(statuses, TO_SOLVE).any(axis=1)
            done = set(block.seeds[~wanted].tolist())
            begun = dict(zip(block.seeds[wanted].tolist(), statuses[wanted], strict=True))
            start, reached = reached, self._seed_index.below(int(block.seeds[-1]) + 1)
            for _, seed in zip(range(start, reached), seeds, strict=False):
                if seed not in done:
                    yield seed, bytes(begun.get(seed, fresh))
        yield from ((seed, fresh) for seed in seeds)

    def _statuses(self, block: Block) -> np.ndarray:
        missing = block.rows["verdict"] == NONE
        settled = is_final(block.rows) & self._request.infer
        enough = block.searched | (settled & ~missing)
        statuses = np.where(missing, Status.UNWANTED, block.rows["verdict"].astype(np.uint8))
        # Nothing may be inferred from a loss that is contradicted.
        statuses[(statuses == LOST) & (block.rows["confirmed"] == 0)] = UNKNOWN
        if self._request.cross_check:
            unchecked = self._asked[:, None] & (statuses == LOST) & ~block.checked
            statuses[unchecked] = Status.LOSS_TO_CHECK
            enough |= unchecked
        return np.where(self._asked[:, None] & ~enough, Status.WANTED, statuses).astype(np.uint8)


@dataclass
class _PlayerCheck:
    """A user's player is known by how it plays. These games run on workers, and are not kept."""

    request: Request
    folder: Path
    workers: Workers
    tell: Tell

    def with_whole_hashes(self) -> Request:
        """The request knows just the hash of each player's source."""
        settings, hashes = [], {}
        for setting in self.request.settings:
            if setting.player_hash:
                if setting.player not in hashes:
                    hashes[setting.player] = self._stored_hash(setting) or self._new_hash(setting)
                # A player whose unseeded games can be replayed has no use for a seed.
                seed = None if custom.is_of_0_3(hashes[setting.player]) else setting.player_seed
                setting = replace(setting, player_hash=hashes[setting.player], player_seed=seed)
            settings.append(setting)
        return replace(self.request, settings=settings)

    def _stored_hash(self, setting: Setting) -> str | None:
        """That of its stored games, if it has any. It must play a spread of them the same again."""
        if not (stored := stored_games(self.folder, setting.player)):
            return None
        found = str(next(iter(stored))[0].player_hash)
        refusal = partial(custom.changed_error, setting.player, self.folder)
        if not (custom.is_of_0_3(found) or found.startswith(str(setting.player_hash))):
            raise refusal()
        replayed = self._play(stored)
        for (played, seed), (old_score, old_nodes) in stored.items():
            score, nodes = replayed[played, seed]
            # 0.3.0 let a fruitless loop run on, in which cards may have gone up and down.
            if custom.is_of_0_3(found) and MAX_IDLE_MOVES <= nodes < old_nodes:
                score, nodes = old_score if played.rules.from_foundations else score, old_nodes
            if (score, nodes) != (old_score, old_nodes):
                raise refusal(seed_name(seed), self._play(stored) == replayed)
        return found

    def _new_hash(self, setting: Setting) -> str:
        """With the same few games in every study, so that a report pools no two players."""
        for rules in dict.fromkeys([PRESETS["whizz"], setting.rules]):
            trial = replace(setting, rules=rules, dealer="solvitaire", player_seed=None)
            games = [(trial, seed) for seed in range(1, 9)]
            try:
                if (outcomes := self._play(games)) == self._play(games):
                    return f"{setting.player_hash}{custom.short_hash([*map(outcomes.get, games)])}"
            except OverdueError:
                raise
            except custom.PlayerError:
                # It may know only the study's rules. If it fails under those, the study says so.
                continue
            fault = f"{setting.player} does not repeat its games, so it cannot resume."
            self.tell(f"{fault} {custom.HOW_TO_REPEAT}")
            break
        return f"{setting.player_hash}{custom.short_hash([])}"

    def _play(self, games: Iterable[tuple[Setting, int]]) -> Outcomes:
        settings = list(dict.fromkeys(setting for setting, _ in games))
        jobs = [
            (seed, bytes(Status.WANTED if one == setting else Status.UNWANTED for one in settings))
            for setting, seed in games
        ]
        return {
            (settings[row["setting"]], seed): (int(row["score"]), int(row["nodes"]))
            for seeds, rows, _ in _rows(self.workers, settings, self.request, jobs, len(jobs))
            for seed, row in zip(seeds, rows, strict=True)
        }
