"""The cache of compiled kernels: used when it is there, never stale, never in the way."""

import os
import subprocess
import sys

import pytest

from solver.solving import prepare

COUNT_COMPILING = """
from solver.jit import watch_compiling
compiled = []
with watch_compiling(lambda: compiled.append(1), lambda: None):
    {}
print(len(compiled))
"""
CALLER = """
from solver.jit import entry_point
from kernels.callee import answer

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


def run(statement, cwd=None, **environment):
    command = [sys.executable, "-B", "-c", COUNT_COMPILING.format(statement)]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return done.stdout.split()


@pytest.fixture
def call(tmp_path):
    """Runs a kernel whose callee is in another file. Gives its answer and the compilations."""
    package = tmp_path / "kernels"
    package.mkdir()
    (package / "caller.py").write_text(CALLER)

    def call(answer, **environment):
        (package / "callee.py").write_text(CALLEE.format(answer))
        return run("from kernels.caller import call; print(call())", tmp_path, **environment)

    return call


def test_a_second_process_compiles_nothing():
    prepare()
    games = "[solve(deal(4, r), r, max_nodes=9e4, best_score=True) for r in PRESETS.values()]"
    imports = "from solver import deal, solve; from solver.game.rules import PRESETS"
    assert run(f"{imports}; {games}") == ["0"]


def test_a_change_to_a_callee_is_never_answered_from_the_cache(call, tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert call(1, **cache) == ["1", "1"]
    assert call(1, **cache) == ["1", "0"]
    assert call(2, **cache) == ["2", "1"]
    assert not (tmp_path / "kernels" / "__pycache__").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep caches elsewhere")
def test_a_cache_folder_that_cannot_be_made_gives_way_to_another(call, tmp_path):
    blocked = tmp_path / "file"
    blocked.touch()
    places = {"NUMBA_CACHE_DIR": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert call(1, TMPDIR=str(tmp_path), **places) == ["1", "1"]
    assert call(1, TMPDIR=str(tmp_path), **places) == ["1", "0"]
