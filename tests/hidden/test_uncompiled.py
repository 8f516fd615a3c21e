"""With NUMBA_DISABLE_JIT=1 the expert is plain Python, in which every index is checked."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

from solver.players.playing import play
from tests.positions import random_position, random_rules


def games():
    rng = Random(2)
    rule_sets = [random_rules(rng) for _ in range(4)]
    return [play(random_position(rng, rules, 9), rules, effort=1).moves for rules in rule_sets]


def test_the_expert_plays_the_same_without_the_compiler():
    code = "from tests.hidden.test_uncompiled import games; print(games())"
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert all(games())
    assert done.stdout == f"{games()}\n", done.stderr
