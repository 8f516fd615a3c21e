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
    prepare()
    games = "[solve(deal(4, r), r, max_nodes=9e4, best_score=True) for r in PRESETS.values()]"
    imports = "from solver import deal, solve; from solver.game.rules import PRESETS"
    assert run(f"{imports}; {games}") == ["0"]


def test_a_change_in_another_subfolder_recompiles(call, tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert call(1, **cache) == ["1", "1"]
    assert call(1, **cache) == ["1", "0"]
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


@pytest.mark.parametrize("ending", ["nbi", pytest.param("nbc", marks=pytest.mark.slow)])
def test_a_cache_file_that_is_cut_short_or_unreadable_is_compiled_again(call, tmp_path, ending):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    call(1, **cache)
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(file.read_bytes()[:100])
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
