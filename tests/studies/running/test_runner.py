"""The runner on threads, with deals that are as hard, or as deadly, as a test needs."""

import pickle
import time
from collections import Counter
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import pytest

from solver.budget import Budget
from solver.errors import InputError
from solver.result import Result
from solver.studies.running import runner, work
from solver.studies.running.runner import Runner
from solver.studies.running.work import WANTED, Plan
from solver.studies.store.manifest import Run, solver_version
from tests.studies.synthetic import CLASSIC, GREEDY


class Threads:
    crashes = (BrokenExecutor,)

    def __init__(self, count):
        self.executor, self.count = ThreadPoolExecutor(count), lambda: count

    def recover(self):
        pass

    def cause(self, crash):
        return "by a test's wish"


@pytest.fixture
def run(monkeypatch):
    def run(seeds, workers, on_search, received):
        def search(_plan, _place, position):
            on_search(position.shuffle_seed)
            return Result(verdict="lost", moves=(), nodes=position.shuffle_seed, seconds=0)

        def receive(row_seeds, rows, finished):
            assert rows["nodes"].tolist() == row_seeds
            assert finished == len(rows)
            received.update(row_seeds)

        monkeypatch.setattr(work, "_search", search)
        monkeypatch.setattr(work, "prepare", lambda setting: None)
        monkeypatch.setattr(runner, "SLICE_SECONDS", 0.02)
        plan = Plan.of([CLASSIC], Run(solver_version(), Budget.of(1, None, None)), infer=True)
        jobs = ((seed, bytes([WANTED])) for seed in seeds)
        Runner(Threads(workers), plan, jobs, len(seeds), receive).run()

    return run


def test_a_batch_hands_back_what_it_did_not_reach_and_none_is_searched_twice(run):
    searched, received = Counter(), Counter()

    def search(seed):
        searched[seed] += 1
        time.sleep(0.03 * (seed % 200 == 50))

    run(range(1000), 1, search, received)
    assert searched == received == Counter(range(1000))


def test_the_seeds_of_a_dead_worker_are_run_again_and_counted_once(run):
    deadly, received = {3, 400, 401, 999}, Counter()

    def search(seed):
        if seed in deadly:
            deadly.remove(seed)
            raise BrokenExecutor

    run(range(1000), 2, search, received)
    assert not deadly
    assert received == Counter(range(1000))


def test_a_seed_that_kills_every_worker_is_named(run):
    def search(seed):
        if seed == 321:
            raise BrokenExecutor

    with pytest.raises(InputError, match="a worker died 5 times on seed 321"):
        run(range(1000), 2, search, Counter())


def test_supplies_go_only_to_a_worker_that_lacks_them(monkeypatch):
    sent, done = [], []

    def run_batch(plan, jobs, seconds):
        sent.append(bool(plan.supplies))
        if len(sent) == 5:
            work._supplies.clear()
        return work.run_batch(plan, jobs, seconds)

    monkeypatch.setattr(runner, "run_batch", run_batch)
    made = Run(solver_version(), Budget.of(1, None, None))
    plan = Plan.of([GREEDY], made, True, {"large": pickle.dumps(1)}, "ticket")
    jobs = ((seed, bytes([WANTED])) for seed in range(30))
    Runner(Threads(1), plan, jobs, 30, lambda seeds, *_: done.extend(seeds)).run()
    assert done == list(range(30))
    assert sent == [batch in (1, 5) for batch in range(len(sent))]


def test_four_billion_seeds_are_not_listed_before_work_starts(run):
    def search(seed):
        if seed == 100:
            raise KeyboardInterrupt

    received = Counter()
    with pytest.raises(KeyboardInterrupt):
        run(range(2**32), 1, search, received)
    assert 0 < len(received) <= 100
