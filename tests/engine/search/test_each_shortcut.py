"""Each shortcut against its own absence, in the games that `aimed` makes for it."""

import numpy as np
import pytest

from solver.budget import Budget
from solver.engine.meter import Meter
from solver.engine.search.depth_first import REAL
from solver.engine.search.driver import Driver
from solver.engine.search.table import UNFINISHED, stored_level, stored_reach
from solver.engine.switches import (
    ALL_SHORTCUTS,
    BEST_FIRST,
    REACHABILITY,
    RELAXATION,
    RESTARTS,
    SHORTCUTS,
    Tuning,
)
from tests.engine.checks import EAGER, small_game, solve_with
from tests.engine.search.aimed import tally

# Lost if a pair's names freeze once both are placed, which about one loss in a thousand shows.
TELLING_SEEDS = {"hand-twins": [8095]}


@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_a_shortcut_keeps_every_loss_in_which_it_fires(shortcut):
    seeds = [*TELLING_SEEDS.get(shortcut, ()), *range(5000)]
    counts, differing = tally(shortcut, seeds, wanted=200, nodes=1500)
    assert not differing
    assert counts["same"] == 200


@pytest.mark.parametrize("seed", [3489, 4629, 5799])
def test_a_card_is_not_safe_just_because_its_children_could_go_up(seed):
    game = small_game(seed, (18, 32), build="alternate", last_on_base=True, columns=2)
    switches = ALL_SHORTCUTS, ALL_SHORTCUTS & ~SHORTCUTS["safe-moves"]
    with_it, without = (
        solve_with(*game, EAGER, switches=on, best_score=True)[0] for on in switches
    )
    assert with_it.optimal
    assert with_it.score == without.score


def test_an_exhausted_search_leaves_nothing_unfinished():
    # A refuted position rightly leaves its successors unfinished, so nothing refutes here.
    switches = ALL_SHORTCUTS & ~(REACHABILITY | RELAXATION | BEST_FIRST)
    tuning = Tuning(switches=switches, restart_after=2, first_slots=256)
    restarted = 0
    for seed in range(1500):
        position, rules = small_game(
            seed, (18, 32), draw=1, redeals="unlimited", runs="whole-or-top", columns=2
        )
        meter = Meter(Budget.of(1000, None, None))
        driver = Driver(position, rules, meter, tuning, meter.memory)
        next(driver.search(to_win=True, keep_best=False), None)
        if driver.score < 52 and not meter.ran_out and driver.fired & RESTARTS:
            restarted += 1
            table = driver.space.table
            real = [
                slot for slot in np.flatnonzero(table[:, 0]) if stored_level(table, slot) == REAL
            ]
            assert real
            assert UNFINISHED not in [stored_reach(table, slot) for slot in real], seed
    assert restarted > 150
