"""Workers as real processes: what they import, how they die, and forks of their parent."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor

import psutil
import pytest

from solver import InputError, label, parallel
from solver.workers import local_workers
from tests.samples import run
from tests.studies.processes import INSTALLED, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and forks")

STUDY = ["study", "--seeds", "1-2", "--rules", "classic", "--engine", "search", "--json"]
# Python itself imports these to run `python -m`, before any code of ours.
RUNPY = "import sys, runpy; print(*sys.modules)"


def python(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


@pytest.mark.parametrize(
    "start",
    [
        [INSTALLED],
        pytest.param(["-m", "solver"], marks=pytest.mark.slow),
        # As pipx starts a command.
        pytest.param(["-E", INSTALLED], marks=pytest.mark.slow),
    ],
    ids=["installed", "module", "no-environment"],
)
def test_no_process_of_a_study_runs_a_file_of_the_current_folder(tmp_path, start):
    names = {*sys.stdlib_module_names, "loky", "lazy_loader", "numba", "numpy", "psutil", "yaml"}
    if start[0] == "-m":
        names -= set(python("-c", RUNPY).stdout.split())
    for name in names:
        (tmp_path / f"{name}.py").write_text(
            f"open('{name}.ran', 'w').close(); raise SystemExit(9)"
        )
    done = python(*start, *STUDY, "--workers", "1", cwd=tmp_path)
    assert (tmp_path / "random.py").exists()
    assert list(tmp_path.glob("*.ran")) == []
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["settings"][0]["won"] == 2


def test_a_job_that_ends_every_process_is_named_with_the_way_out():
    said = "died 5 times on job 3.*lower --memory"
    with pytest.raises(InputError, match=said), local_workers(1) as workers:
        list(parallel.JobLoop(workers, os._exit, [3], 1, "job {}".format))


def test_a_crash_replaces_the_pool_once():
    with local_workers(1) as workers:
        workers.submit(os._exit, 3).exception()
        first, second = workers.submit(os.getpid), workers.submit(os.getpid)
        assert first.result() == second.result()


def solved(workers):
    done = run(f"--seeds 1-6 --rules classic --engine search --memory 50MB --workers {workers}")
    assert done.status == 0
    return [line.split()[:3] for line in done.out.splitlines()]


def labelled(workers):
    return label("1-4", "casino", player="greedy", memory=50e6, workers=workers).to_json()


@pytest.mark.parametrize("answers", [solved, labelled])
def test_a_worker_that_is_killed_costs_no_answer(answers, monkeypatch):
    killed, wait = [], parallel.wait

    def kill_one_and_wait(*given):
        if not killed:
            killed.append(next(p for p in multiprocessing.active_children() if "Loky" in p.name))
            os.kill(killed[0].pid, signal.SIGKILL)
        return wait(*given)

    monkeypatch.setattr(parallel, "wait", kill_one_and_wait)
    assert answers(workers=2) == answers(workers=1)
    assert killed[0].exitcode == -signal.SIGKILL


def test_idle_workers_serve_the_next_study_and_then_leave(monkeypatch):
    with local_workers(1) as workers:
        first = workers.submit(os.getpid).result()
    monkeypatch.setattr("solver.workers._IDLE_SECONDS", 0)
    with local_workers(1) as workers:
        assert workers.submit(os.getpid).result() == first
    wait_until(lambda: not psutil.pid_exists(first))
    with pytest.raises(BrokenExecutor), local_workers(1) as workers:
        workers.submit(os._exit, 3).result(timeout=120)


def test_workers_are_in_the_folder_that_their_caller_is_in_now(tmp_path, monkeypatch):
    before = dict(os.environ)
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        with local_workers(1) as workers:
            assert workers.submit(os.getcwd).result() == str(folder)
    assert os.environ == before


FORKS = """
import multiprocessing, os, sys
from solver import study

def wins(seeds):
    return int((study(seeds, "classic", engine="search", workers=1).verdict == "won").sum())

def in_a_process():
    child = fork.Process(target=lambda: sys.exit(wins("1-3")))
    child.start()
    child.join()
    return child.exitcode

def in_a_pool():
    with fork.Pool(1) as pool:
        return pool.apply(wins, ["1-3"])

def in_a_bare_fork():
    if not (child := os.fork()):
        sys.exit(wins("1-3"))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

fork = multiprocessing.get_context("fork")
print(wins("1"), globals()[sys.argv[1]]())
if sys.argv[1] == "in_a_bare_fork":
    assert wins("1-2") == 2
"""


@pytest.mark.parametrize(
    "where",
    [
        "in_a_pool",
        *(pytest.param(w, marks=pytest.mark.slow) for w in ("in_a_process", "in_a_bare_fork")),
    ],
)
def test_a_forked_child_can_run_a_study_after_its_parent_has(where):
    done = python("-W", "ignore::DeprecationWarning", "-c", FORKS, where)
    assert (done.stdout, done.stderr, done.returncode) == ("1 3\n", "", 0)
