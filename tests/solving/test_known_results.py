"""Deals and positions whose results come from other solvers, or from brute force."""

import csv
from pathlib import Path

import pytest

from solver import Rules, deal, parse_moves, read_position, replay, solve
from solver.search.switches import REACHABILITY
from tests.checks import EAGER, solve_with
from tests.samples import DEALS

VERDICTS = Path(__file__).parents[1] / "data" / "verdicts"
preset = Rules.preset
FILES = {
    "acme": preset("acme"),
    "classic": preset("classic"),
    "classic-draw-1": preset("classic", draw=1),
    "classic-draw-1-redeals-0": preset("classic", draw=1, redeals=0),
    "classic-redeals-2": preset("classic", redeals=2),
    "strict": preset("strict"),
    "whizz": preset("whizz"),
    "whizz-last-on-base-no": preset("whizz", last_on_base=False),
    "whizz-redeal-order-kept": preset("whizz", redeal_order="kept"),
    "whizz-redeals-0": preset("whizz", redeals=0),
    "whizz-redeals-1": preset("whizz", redeals=1),
    "whizz-redeals-unlimited": preset("whizz", redeals="unlimited"),
}
# Each position defeats a tempting shortcut. None stands for a loss whose best score is not known.
POSITIONS = [
    ("seed-42", preset("classic"), "", None),
    ("seed-42", preset("whizz"), "", 52),
    ("out-of-redeals", preset("whizz"), "", 15),
    ("out-of-redeals", preset("whizz", redeals=3), "", 52),
    ("too-early", preset("whizz"), "", 52),
    ("too-early", preset("whizz"), "AS-F", 35),
    ("safe-looking-waste-card", preset("classic"), "", 52),
    ("safe-looking-waste-card", preset("classic"), "3H-F", 13),
    ("partial-run", preset("classic"), "", 52),
    ("partial-run", preset("classic", runs="whole"), "", 28),
    ("last-pass", preset("whizz", redeals=0), "", 52),
    ("covered-base", preset("classic", redeals=2, last_on_base=True), "", 38),
    ("later-pass", preset("whizz", draw=3, redeals=1, last_on_base=False), "", 52),
    ("shuffled-draw-3", preset("whizz", draw=3, spaces="any"), "", 52),
    ("free-space", preset("superior"), "", 52),
    ("twin-in-a-space", preset("whizz", redeals="unlimited"), "", 52),
    *(("second-twin-in-a-space", preset(redeals=n), "", 52) for n in (2, 20, "unlimited")),
    ("any-suit", preset("rainbow"), "", 52),
    ("any-suit", preset("rainbow"), "JH-F", 41),
]


@pytest.mark.parametrize("name", FILES)
def test_verdicts_agree_with_other_solvers(name):
    with (VERDICTS / f"{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    rules = FILES[name]
    assert len(rows) == 60
    for row in rows:
        assert (
            solve(deal(int(row["seed"]), rules), rules, max_nodes=10**7).verdict == row["verdict"]
        )


@pytest.mark.parametrize(("name", "rules", "moves", "best"), POSITIONS)
def test_sample_positions_have_their_known_results(name, rules, moves, best):
    position = replay(read_position(DEALS / f"{name}.txt", rules), rules, parse_moves(moves))
    verdict = "won" if best == 52 else "lost"
    assert solve(position, rules).verdict == verdict
    if best is not None:
        assert solve_with(position, rules, EAGER)[0].verdict == verdict
        for result in (
            solve(position, rules, best_score=True),
            solve_with(position, rules, EAGER, best_score=True)[0],
        ):
            assert (result.verdict, result.score, result.optimal) == (verdict, best, True)
            assert replay(position, rules, result.moves).score == best


def test_relaxed_reachability_sees_a_base_card_under_its_own_suit():
    rules = preset("whizz")
    position = read_position(DEALS / "covered-base.txt", rules)
    result, fired = solve_with(position, rules, EAGER, switches=REACHABILITY)
    assert (result.verdict, result.nodes, fired) == ("lost", 1, REACHABILITY)


# Release 0.1.0 called these lost. Each needs the second of two twins from the hand in a space.
SECOND_TWIN_SEEDS = (
    6684, 6851, 12951, 16747, 18236, 23077, 25444, 27480, 30717, 32049, 39525, 46424, 48546,
    57407, 59203, 61277, 63550, 71698, 75138, 81283, 81980, 91212, 93707, 95465, 97968,
)  # fmt: skip


def test_twins_from_the_hand_stay_unnamed_until_one_goes_up():
    rules = preset(redeals="unlimited")
    assert {solve(deal(seed), rules).verdict for seed in SECOND_TWIN_SEEDS} == {"won"}
