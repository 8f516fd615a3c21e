"""The loop over jobs, on threads, with jobs that are as hard or as deadly as a test needs."""

import time
from collections import Counter
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from functools import partial
from itertools import chain
from threading import Event

import pytest

from solver import parallel
from solver.errors import InputError
from solver.parallel import JobLoop


class Threads:
    crash = BrokenExecutor

    def __init__(self, count):
        self.submit, self.count = ThreadPoolExecutor(count).submit, count


@pytest.fixture
def loop(monkeypatch):
    """Threads share the work, so a test's closure need not pickle."""
    monkeypatch.setattr(parallel, "SLICE_SECONDS", 0.02)

    def loop(jobs, workers, work):
        monkeypatch.setattr(parallel.pickle, "dumps", lambda _: b"work")
        monkeypatch.setattr(parallel.pickle, "loads", lambda _: lambda job: (work(job), -job)[1])
        return JobLoop(Threads(workers), work, jobs, len(jobs), "seed {}".format)

    return loop


def finished(loop):
    pairs = [*chain.from_iterable(loop)]
    assert all(output == -job for job, output in pairs)
    return Counter(job for job, _ in pairs)


def fails_on(jobs, error, job):
    if job in jobs:
        raise error


def test_a_batch_hands_back_what_it_did_not_reach_and_no_job_is_done_twice(loop):
    started = Counter()

    def work(job):
        started[job] += 1
        time.sleep(0.03 * (job % 200 == 50))

    assert finished(loop(range(1000), 1, work)) == started == Counter(range(1000))


@pytest.mark.parametrize("in_order", [False, True])
def test_the_jobs_of_a_dead_worker_are_run_again_and_counted_once(loop, in_order):
    deadly = {3, 400, 401, 999}

    def work(job):
        if job in deadly:
            deadly.remove(job)
            raise BrokenExecutor

    jobs = loop(range(1000), 2, work)
    if in_order:
        assert [*jobs.in_order()] == [-job for job in range(1000)]
    else:
        assert finished(jobs) == Counter(range(1000))
    assert not deadly


def test_a_job_that_kills_every_worker_is_named(loop):
    with pytest.raises(InputError, match="a worker died 5 times on seed 321"):
        finished(loop(range(1000), 2, partial(fails_on, [321], BrokenExecutor)))


def test_a_slow_job_is_not_blamed_for_the_crashes_of_another(loop):
    slow_is_running, crash = Event(), Event()

    def work(job):
        # As in a real pool, the crash takes down the slow job too, which may be reported first.
        if job == 0:
            slow_is_running.set()
            crashed = crash.wait(0.3)
            slow_is_running.clear()
            crash.clear()
            if not crashed:
                return
        elif slow_is_running.wait(0.1):
            crash.set()
            time.sleep(0.01)
        raise BrokenExecutor

    with pytest.raises(InputError, match="on seed 1"):
        finished(loop([0, 1], 2, work))


def test_the_jobs_before_one_that_fails_are_kept(loop):
    outputs = []
    with pytest.raises(InputError):
        outputs.extend(loop(range(1000), 1, partial(fails_on, [321], InputError)).in_order())
    assert len(outputs) == 321


def test_outputs_do_not_pile_up_behind_a_hard_job(loop, monkeypatch):
    monkeypatch.setattr(parallel, "MAX_WAITING", 50)
    started = []

    def work(job):
        started.append(job)
        time.sleep(0.3 * (job == 0))

    next(loop(range(10**6), 2, work).in_order())
    assert len(started) < 300


def test_the_work_goes_only_to_a_worker_that_lacks_it(loop, monkeypatch):
    sent, run_batch = [], parallel._run_batch

    def forgetful(version, ticket, payload, *batch):
        sent.append(payload is not None)
        if len(sent) == 5:
            parallel._work.clear()
        return run_batch(version, ticket, payload, *batch)

    monkeypatch.setattr(parallel, "_run_batch", forgetful)
    assert finished(loop(range(30), 1, abs)) == Counter(range(30))
    assert sent == [batch in (1, 5) for batch in range(len(sent))]


def test_four_billion_jobs_are_not_listed_before_work_starts(loop):
    with pytest.raises(KeyboardInterrupt):
        finished(loop(range(2**32), 1, partial(fails_on, [100], KeyboardInterrupt)))
