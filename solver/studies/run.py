"""One run of a study: from what is asked for to rows on disk."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from solver.game.deals import Seeds, seed_name
from solver.game.rules import PRESETS
from solver.parallel import JobLoop
from solver.players import custom
from solver.players.guard import MAX_IDLE_MOVES, OverdueError
from solver.studies.precision import Stages
from solver.studies.request import Method, Request
from solver.studies.rows import LOST, NONE, ROW, UNKNOWN, WON, is_final
from solver.studies.settings import Setting
from solver.studies.store import Outcomes, Snapshot, Writer, opened, stored_games
from solver.studies.work import LOSS_TO_CHECK, TO_SOLVE, UNWANTED, WANTED, Job, Plan, prepare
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
        runner = _Runner(folder, request, stack, progress, tell)
        stages = Stages(request.seeds, _with_whole_hashes(runner), request.precision)
        writer = stack.enter_context(opened(folder, stages.settings, request.run))
        runner.finish(stages, writer)
        while stages.advance(folder):
            runner.finish(stages, writer)
    return stages.shortfall


def compile_for(request: Request) -> None:
    """Compile here and once, so that each worker need only load the kernels."""
    for setting in request.settings:
        prepare(setting, sat=request.method.engine != "search" or request.method.cross_check)


@dataclass
class _Runner:
    """Its workers and its bar start once there is work for them, and last as long as the stack."""

    folder: Path
    request: Request
    stack: ExitStack
    progress: bool
    tell: Tell
    _workers: Workers | None = None
    _bar: "tqdm[Any] | None" = None

    def finish(self, stages: Stages, writer: Writer) -> None:
        """Store the rows that the present stage lacks."""
        writer.ask(stages.settings, stages.seeds)
        pending = Pending(Snapshot([self.folder]), stages.settings, stages.new, self.request.method)
        if not (left := stages.new.count - pending.done):
            return
        done, settings = stages.seeds.count - left, writer.manifest.settings
        if self._bar is None:
            self._say_resuming(stages, done)
            self._start_workers(self.request.seeds.count - done)
            bar = progress_bar(
                total=stages.expected, initial=done, unit=" seeds", disable=not self.progress
            )
            self._bar = self.stack.enter_context(bar)
        self._bar.total, self._bar.n = stages.expected, done
        shown = [settings.index(setting) for setting in stages.settings[-_RATES_IN_THE_BAR:]]
        try:
            for seeds, rows, finished in self.rows(settings, pending.jobs(), left):
                writer.add(seeds, rows)
                if self.progress:
                    rates = " ".join(f"{rate:.1%}" for rate in pending.rates_with(rows)[shown])
                    self._bar.set_postfix_str(stages.interval or f"won {rates}", refresh=False)
                    self._bar.update(finished)
        finally:
            writer.flush()

    def _say_resuming(self, stages: Stages, done: int) -> None:
        total, about = stages.expected, "about " * bool(self.request.precision)
        if about:
            held = stages.held(stored := Snapshot([self.folder]))
            done = Pending(stored, stages.settings, held, self.request.method).done
            total = max(total, held.count)
        if done:
            self.tell(f"Resuming: {counted(done, 'seed')} done, {about}{total - done:,} to go.")

    def play(self, games: Iterable[tuple[Setting, int]]) -> Outcomes:
        """These games are not stored."""
        settings = list(dict.fromkeys(setting for setting, _ in games))
        jobs = [
            (seed, bytes(WANTED if one == setting else UNWANTED for one in settings))
            for setting, seed in games
        ]
        return {
            (settings[row["setting"]], seed): (int(row["score"]), int(row["nodes"]))
            for seeds, rows, _ in self.rows(settings, jobs, len(jobs))
            for seed, row in zip(seeds, rows, strict=True)
        }

    def rows(
        self, settings: list[Setting], jobs: Iterable[Job], count: int
    ) -> Iterator[tuple[list[int], np.ndarray, int]]:
        """At least once a slice: any new rows, the seed of each, and how many jobs gave them."""
        workers = self._start_workers(self.request.seeds.count)
        work, most = Plan(settings, self.request).rows, _MAX_BATCH_ROWS // len(settings)
        for done in JobLoop(workers, work, jobs, count, lambda j: f"seed {seed_name(j[0])}", most):
            seeds = [job[0] for job, rows in done for _ in range(len(rows) // ROW.itemsize)]
            yield seeds, np.frombuffer(b"".join(rows for _, rows in done), ROW), len(done)

    def _start_workers(self, jobs: int) -> Workers:
        request = self.request
        if not self._workers and request.scheduler is not None:
            self._workers = self.stack.enter_context(cluster_workers(request.scheduler, self.tell))
        if not self._workers:
            compile_for(request)
            count = workers_to_use(request.workers, jobs, request.method.budget.memory, self.tell)
            self._workers = self.stack.enter_context(local_workers(count))
        return self._workers


class Pending:
    """Which of some seeds still need work, given the stored rows. `done` counts the rest."""

    def __init__(self, stored: Snapshot, settings: list[Setting], seeds: Seeds, method: Method):
        self._stored, self._seeds, self._method = stored, seeds, method
        asked = set(settings)
        self._asked = np.array([setting in asked for setting in stored.manifest.settings])
        self.done = 0
        self._rows, self._won = np.zeros((2, len(self._asked)), int)
        for block in stored.blocks(seeds, method):
            statuses = self._statuses(block.rows)
            self.done += int((~np.isin(statuses, TO_SOLVE)).all(axis=0).sum())
            self._rows += (statuses < LOSS_TO_CHECK).sum(axis=1)
            self._won += (statuses == WON).sum(axis=1)

    def rates_with(self, rows: np.ndarray) -> np.ndarray:
        """Each setting's win rate so far, once these new rows are counted too."""
        np.add.at(self._rows, rows["setting"], 1)
        np.add.at(self._won, rows["setting"], rows["verdict"] == WON)
        return np.asarray(self._won / np.maximum(self._rows, 1))

    def jobs(self) -> Iterator[Job]:
        """Each seed that needs work, in ascending order, with its statuses."""
        fresh = np.where(self._asked, WANTED, UNWANTED).astype(np.uint8).tobytes()
        seeds = iter(self._seeds)
        for block in self._stored.blocks(self._seeds, self._method):
            statuses, last = self._statuses(block.rows).T, int(block.seeds[-1])
            wanted = np.isin(statuses, TO_SOLVE).any(axis=1)
            done = set(block.seeds[~wanted].tolist())
            begun = dict(zip(block.seeds[wanted].tolist(), statuses[wanted], strict=True))
            for seed in seeds:
                if seed not in done:
                    yield seed, bytes(begun.get(seed, fresh))
                if seed == last:
                    break
        yield from ((seed, fresh) for seed in seeds)

    def _statuses(self, rows: np.ndarray) -> np.ndarray:
        missing, stale = rows["verdict"] == NONE, rows["in_doubt"]
        enough = (rows["searched"] | (is_final(rows) & self._method.infer)) & ~(missing | stale)
        statuses = np.where(missing, UNWANTED, rows["verdict"])
        # Nothing may be inferred from a loss that is stale or contradicted.
        statuses[(statuses == LOST) & (stale | (rows["confirmed"] == 0))] = UNKNOWN
        if self._method.cross_check:
            unchecked = self._asked[:, None] & (statuses == LOST) & ~rows["checked"]
            statuses[unchecked] = LOSS_TO_CHECK
            enough |= unchecked
        return np.where(self._asked[:, None] & ~enough, WANTED, statuses).astype(np.uint8)


def _with_whole_hashes(runner: _Runner) -> list[Setting]:
    """A user's player is known by how it plays, but a request has just the hash of its source."""
    settings, hashes = [], {}
    for setting in runner.request.settings:
        if setting.player_hash:
            if setting.player not in hashes:
                hashes[setting.player] = _stored_hash(setting, runner) or _new_hash(setting, runner)
            # A player whose unseeded games can be replayed has no use for a seed.
            seed = None if custom.is_of_0_3(hashes[setting.player]) else setting.player_seed
            setting = replace(setting, player_hash=hashes[setting.player], player_seed=seed)
        settings.append(setting)
    return settings


def _stored_hash(setting: Setting, runner: _Runner) -> str | None:
    """That of its stored games, if it has any. It must play a spread of them the same again."""
    if not (stored := stored_games(runner.folder, setting.player)):
        return None
    found = str(next(iter(stored))[0].player_hash)
    refusal = partial(custom.changed_error, setting.player, runner.folder)
    if not (custom.is_of_0_3(found) or found.startswith(str(setting.player_hash))):
        raise refusal()
    replayed = runner.play(stored)
    for (played, seed), (old_score, old_nodes) in stored.items():
        score, nodes = replayed[played, seed]
        # 0.3.0 let a fruitless loop run on, in which cards may have gone up and down.
        if custom.is_of_0_3(found) and MAX_IDLE_MOVES <= nodes < old_nodes:
            score, nodes = old_score if played.rules.from_foundations else score, old_nodes
        if (score, nodes) != (old_score, old_nodes):
            raise refusal(seed_name(seed), runner.play(stored) == replayed)
    return found


def _new_hash(setting: Setting, runner: _Runner) -> str:
    """With the same few games in every study, so that a report pools no two players."""
    for rules in dict.fromkeys([PRESETS["whizz"], setting.rules]):
        trial = replace(setting, rules=rules, dealer="solvitaire", player_seed=None)
        games = [(trial, seed) for seed in range(1, 9)]
        try:
            if (outcomes := runner.play(games)) == runner.play(games):
                return f"{setting.player_hash}{custom.short_hash([*map(outcomes.get, games)])}"
        except OverdueError:
            raise
        except custom.PlayerError:
            # It may know only the study's rules. If it fails under those, the study says so.
            continue
        fault = f"{setting.player} does not repeat its games, so it cannot resume."
        runner.tell(f"{fault} {custom.HOW_TO_REPEAT}")
        break
    return f"{setting.player_hash}{custom.short_hash([])}"
