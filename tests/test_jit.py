"""The cache of compiled kernels: used when it is there, never stale, never in the way."""

import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numba
import pytest

from solver.errors import TESTED_WITH
from solver.limits import clock, clock_stopped
from solver.solving import prepare

ROOT = Path(__file__).parent.parent
COUNT_COMPILING = """
from solver.jit import watch_compiling
compiled = []
with watch_compiling(lambda: compiled.append(1), lambda: None):
    {}
print(len(compiled))
"""
CALLER = """
from solver.jit import entry_point
from kernels.engine.board.callee import answer

@entry_point
def call():
    return answer()
"""
CALLEE = """
from solver.jit import kernel

@kernel
def answer():
    return {}
"""
# Permissions would not stop root.
READ_ONLY = """
import os, sys
def refuse(event, arguments):
    if event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        raise PermissionError
sys.addaudithook(refuse)
"""


def run(statement, cwd=None, **environment):
    command = [sys.executable, "-B", "-c", COUNT_COMPILING.format(statement)]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return done.stdout.split()


@pytest.fixture
def call(tmp_path):
    """Runs a kernel whose callee is in another folder. Gives its answer and the compilations."""
    package = tmp_path / "kernels" / "engine"
    for folder in ("search", "board"):
        (package / folder).mkdir(parents=True)
    (package / "search" / "caller.py").write_text(CALLER)

    def call(answer, first="", **environment):
        (package / "board" / "callee.py").write_text(CALLEE.format(answer))
        statement = f"{first}from kernels.engine.search.caller import call; print(call())"
        return run(statement, tmp_path, **environment)

    return call


def test_a_second_process_compiles_nothing():
    prepare(sat=True)
    games = "[solve(deal(4, r), r, max_nodes=9e4, best_score=True) for r in PRESETS.values()]"
    imports = "from solver import deal, solve; from solver.game.rules import PRESETS"
    assert run(f"{imports}; {games}") == ["0"]


def test_a_cache_is_used_even_if_read_only_until_a_callee_changes(call, tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert call(1, **cache) == ["1", "1"]
    (tmp_path / "read_only.py").write_text(READ_ONLY)
    assert call(1, "import read_only; ", **cache) == ["1", "0"]
    assert call(2, **cache) == ["2", "1"]
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep caches elsewhere")
def test_a_cache_folder_that_cannot_be_made_gives_way_to_another_or_to_none(call, tmp_path):
    blocked = tmp_path / "file"
    blocked.touch()
    for user_cache, compilations in ((tmp_path, "0"), (blocked, "1")):
        places = {"NUMBA_CACHE_DIR": str(blocked), "XDG_CACHE_HOME": str(user_cache)}
        assert call(1, **places) == ["1", "1"]
        assert call(1, **places) == ["1", compilations]


def test_a_cache_file_that_is_damaged_or_unreadable_is_compiled_again(call, tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "XDG_CACHE_HOME": str(tmp_path)}
    call(1, **cache)
    (file,) = tmp_path.rglob("*.bin")
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)
    assert call(1, **cache) == ["1", "1"]
    assert call(1, **cache) == ["1", "0"]
    # Even root can neither read nor replace a folder as a file.
    file.unlink()
    file.mkdir()
    assert call(1, **cache) == ["1", "1"]


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_does_not_cost_the_answer(call, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert call(1, limit, NUMBA_CACHE_DIR=str(tmp_path / "cache")) == ["1", "1"]


def test_a_thread_that_compiles_stops_only_its_own_clock():
    started = clock()
    began, done = threading.Event(), threading.Event()

    def compile_for_a_while():
        with clock_stopped():
            began.set()
            done.wait()

    (thread := threading.Thread(target=compile_for_a_while)).start()
    began.wait()
    time.sleep(0.05)
    meanwhile = clock()
    done.set()
    thread.join()
    assert started < meanwhile <= clock()


@pytest.mark.parametrize(
    "fault",
    [
        "sys.modules['numba'] = None",
        "import numba.core.compiler as c; c.compile_extra = None",
    ],
)
def test_kernels_that_cannot_be_built_give_the_versions_and_no_traceback(fault, tmp_path):
    code = f"import sys; {fault}; import solver.cli; sys.exit(solver.cli.run(['--seed', '42']))"
    empty = {"NUMBA_CACHE_DIR": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | empty, capture_output=True, text=True
    )
    (error,) = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert done.returncode == 2
    assert f"numba {numba.__version__}" in error
    assert TESTED_WITH in error


def test_numba_is_capped_at_the_newest_version_that_is_said_to_be_tested():
    newest = int(re.search(r"numba 0\.61 to 0\.(\d+)", TESTED_WITH)[1])
    assert f'"numba>=0.61,<0.{newest + 1}"' in (ROOT / "pyproject.toml").read_text()


def test_the_vector_instructions_equal_plain_loops():
    import numba
    import numpy as np

    from solver.jit import mark, over_rows

    random = np.random.default_rng(0)
    rows, cards = random.integers(0, 9, 30, np.int16), 0x7123456789ABCDEF
    table = random.integers(-99, 99, (10, 32), np.int16)
    sum_rows, add_to_rows = over_rows(32, sums=True), over_rows(32, sums=False)

    @numba.njit
    def compiled(labels, integers, floats):
        mark(labels, cards, 77)
        sum_rows(integers[9], integers, rows, 20)
        add_to_rows(floats[9], floats, rows, 20)

    labels, integers, floats = np.zeros(64, np.int8), table.copy(), table.astype(np.float32)
    compiled(labels, integers, floats)
    assert labels.tolist() == [77 * (cards >> card & 1) for card in range(64)]
    assert (integers[9] == table[rows[:20]].sum(axis=0)).all()
    assert (floats == table + np.outer(np.bincount(rows[:20], minlength=10), table[9])).all()
