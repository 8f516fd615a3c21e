"""With NUMBA_DISABLE_JIT=1 the kernels are plain Python, in which every index is checked."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.checks import CRAMPED, EAGER, solve_with
from tests.games import small_game


def outcomes(sat_seeds):
    results = [
        solve_with(*small_game(seed, (10, 24)), tuning, best_score=seed % 2 == 0, nodes=100)[0]
        for seed, tuning in enumerate([EAGER, EAGER, CRAMPED] * 4 * len(sat_seeds))
    ]
    results += [
        solve_with(*small_game(seed, (8, 12)), EAGER, engine="sat")[0] for seed in sat_seeds
    ]
    return [(result.verdict, result.score, result.nodes, result.moves) for result in results]


@pytest.mark.parametrize("seeds", [range(2, 4), pytest.param(range(20), marks=pytest.mark.slow)])
def test_the_kernels_give_the_same_answers_without_the_compiler(seeds):
    code = f"from tests.solving.test_uncompiled import outcomes; print(outcomes({seeds}))"
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{outcomes(seeds)}\n", done.stderr
