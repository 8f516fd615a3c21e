"""Each shortcut against its own absence, in the games that `aimed` makes for it."""

import pytest

from solver import Rules, read_position
from solver.limits import Limits, Meter
from solver.search.engine import DepthFirst
from solver.search.state import pack
from solver.search.switches import (
    ALL_SHORTCUTS,
    BEST_FIRST,
    REACHABILITY,
    RELAXATION,
    RESTARTS,
    SWITCHES,
)
from solver.search.transposition_table import REAL, UNFINISHED
from solver.task import Lost, SearchTask, Tuning
from tests.checks import EAGER, solve_with
from tests.games import small_game
from tests.samples import DEALS
from tests.search.aimed import BRISK, tally

WHIZZ = Rules.preset("whizz", columns=2, open_stock=False)


@pytest.mark.parametrize("shortcut", SWITCHES)
def test_a_shortcut_keeps_every_loss_in_which_it_fires(shortcut):
    counts, differing = tally(shortcut, range(5000), wanted=100, nodes=1500)
    assert not differing
    assert counts["same"] == 100


def test_the_names_of_twins_stay_open_once_both_are_placed():
    # About one loss in a thousand shows this fault.
    rules = WHIZZ.with_options(redeals="unlimited")
    position = read_position(DEALS / "twins-both-placed.txt", rules)
    with_it, without = (
        solve_with(position, rules, BRISK, switches=on)[0].verdict
        for on in (ALL_SHORTCUTS, ALL_SHORTCUTS & ~SWITCHES["hand-twins"])
    )
    assert with_it == without != "unknown"


@pytest.mark.parametrize(
    ("number", "rules"),
    [
        (1, WHIZZ),
        (2, WHIZZ.with_options(draw=3, redeals=3, spaces="any")),
        (3, Rules.preset("classic", last_on_base=True, columns=2)),
    ],
)
def test_a_card_is_not_safe_just_because_its_children_could_go_up(number, rules):
    game = read_position(DEALS / f"not-yet-safe-{number}.txt", rules), rules
    switches = ALL_SHORTCUTS, ALL_SHORTCUTS & ~SWITCHES["safe-moves"]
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
    for seed in range(900):
        position, rules = small_game(
            seed, (18, 32), draw=1, redeals="unlimited", runs="whole-or-top", columns=2
        )
        meter = Meter(Limits.of(1000, None, None))
        packed = pack(position, rules, switches)
        task = SearchTask(position, rules, meter, tuning, True, False, position.score)
        search = DepthFirst(task, packed, meter.memory)
        if isinstance(search.run_slice(1000), Lost) and packed.fired & RESTARTS:
            restarted += 1
            levels, reaches = search.table[:, 0] >> 59, search.table[:, 1] >> 58 & 63
            assert REAL in levels
            assert UNFINISHED not in reaches[levels == REAL], seed
    assert restarted > 80


@pytest.mark.parametrize("games", [400, pytest.param(20_000, marks=pytest.mark.slow)])
def test_freeing_runs_keeps_every_loss_and_best_score_under_a_changing_draw(games):
    compared = 0
    for seed in range(games):
        runs = ("whole-or-top", "whole-or-top", "top", "whole")[seed % 4]
        aim = {"draw": ((3, 2, 1), (2, 1), (1, 3, 1))[seed % 3], "build": "alternate", "runs": runs}
        game = small_game(seed, (22, 38), redeals=2, columns=2 + seed % 5 // 3, **aim)
        tuning, off = EAGER if seed % 7 == 0 else BRISK, ALL_SHORTCUTS & ~RELAXATION
        result, fired = solve_with(*game, tuning, best_score=True, nodes=3000)
        if fired & RELAXATION and result.optimal and result.verdict == "lost":
            other, _ = solve_with(*game, BRISK, switches=off, best_score=True, nodes=30_000)
            assert other.score <= result.score, seed
            compared += other.optimal
    assert compared > games // 5
