"""Whatever happens to a run, the study ends with the rows of an unbroken one."""

import json
import os
import random
import signal
import socket
import sys
import time

import psutil
import pytest

from solver import workers
from solver.cli import run as run_command
from tests.studies.processes import (
    STUDY,
    chunks,
    started,
    stored_rows,
    study_in,
    wait_until,
    workers_of,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and process groups")


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert run_command(["study", *STUDY, "--workers", "1", "--out", str(folder)]) == 0
    rows = stored_rows(folder)
    assert len(rows) == 480
    return rows


def finish(folder):
    assert run_command(["study", *STUDY, "--workers", "1", "--out", str(folder)]) == 0
    return stored_rows(folder)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("kills", [1, pytest.param(3, marks=pytest.mark.slow)])
def test_a_killed_study_resumes_and_leaves_no_worker_behind(tmp_path, unbroken, kills):
    chance = random.Random(4)
    for _ in range(kills):
        before = chunks(tmp_path)
        with study_in(tmp_path, "--workers", "2") as run:
            wait_until(lambda: chunks(tmp_path) > before)  # noqa: B023
            workers = workers_of(run)
            time.sleep(chance.uniform(0, 0.06))
            run.kill()
            wait_until(lambda: all(map(has_ended, workers)))  # noqa: B023
        assert len(workers) == 2
    assert 0 < len(stored_rows(tmp_path)) < len(unbroken)
    assert finish(tmp_path) == unbroken


@pytest.mark.slow
def test_ctrl_c_keeps_the_rows_and_says_how_to_go_on(tmp_path, unbroken):
    with study_in(tmp_path, "--workers", "1") as run:
        wait_until(lambda: chunks(tmp_path))
        os.killpg(run.pid, signal.SIGINT)
        output, messages = run.communicate(timeout=60)
    assert (run.returncode, output) == (130, "")
    assert messages == f"Interrupted. The same command resumes the study in {tmp_path}.\n"
    assert finish(tmp_path) == unbroken


@pytest.mark.slow
def test_sigterm_leaves_no_scratch_folder_and_no_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with study_in(None, "--seeds", "1-100000", "--workers", "1") as run:
        wait_until(lambda: any(map(chunks, tmp_path.iterdir())))
        (worker,) = workers_of(run)
        run.terminate()
        assert run.communicate(timeout=60) == ("", "")
    assert (run.returncode, list(tmp_path.iterdir()), has_ended(worker)) == (143, [], True)


@pytest.mark.slow
def test_a_killed_worker_is_replaced(tmp_path, unbroken):
    with study_in(tmp_path, "--workers", "2") as run:
        wait_until(lambda: chunks(tmp_path))
        workers_of(run)[0].kill()
        output, messages = run.communicate(timeout=120)
    assert (run.returncode, messages) == (0, "")
    assert json.loads(output)["finished"]
    assert stored_rows(tmp_path) == unbroken


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_rows_of_a_local_run(tmp_path, unbroken):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with distributed.LocalCluster(
        n_workers=0, scheduler_kwargs={"dashboard": False}, **local
    ) as scheduler:
        address = scheduler.scheduler_address
        worker = ["-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        worker += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--local-directory", tmp_path]
        folder, joined = tmp_path / "study", scheduler.scheduler.workers
        with started(*worker) as doomed, started(*worker):
            wait_until(lambda: len(joined) == 2)
            with study_in(folder, "--scheduler", address) as run:
                wait_until(lambda: chunks(folder) > 5)
                doomed.kill()
                at_the_kill = chunks(folder)
                _, messages = run.communicate(timeout=120)
    assert (run.returncode, messages) == (0, "")
    assert chunks(folder) > at_the_kill + 5
    assert stored_rows(folder) == unbroken


def test_a_scheduler_that_does_not_answer_gets_one_line(monkeypatch, capsys):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert run_command(["study", *STUDY, "--scheduler", address]) == 2
    assert capsys.readouterr().err == f"Error: no dask scheduler answers at {address}.\n"
