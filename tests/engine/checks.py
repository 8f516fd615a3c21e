"""What the engine's tests and the soak share."""

import random
from bisect import bisect_left
from contextlib import closing
from dataclasses import replace

from solver.budget import Budget
from solver.engine.meter import Meter
from solver.engine.sat.encoding.events import Goal, has_named_parents
from solver.engine.sat.prover import Prover
from solver.engine.switches import ALL_SHORTCUTS, DEFAULT_TUNING, Tuning
from solver.game.referee import legal_moves, replay
from solver.game.rules import PRESETS
from solver.solving import solve, solve_tuned
from tests import naive
from tests.positions import random_position, random_rules

# Every rule starts at the first node, and every array starts too small.
EAGER = Tuning(
    first_slots=4,
    first_frames=2,
    relax_after=1,
    relax_growth=1,
    prefix_step=1,
    relax_from_redeals=0,
    free_redeals_after=1,
    restart_after=2,
    explore_after=1,
    prove_after=3,
    prove_whole_after=0,
    reserve_share=300,
    prover_share=300,
    plain_first=False,
)
CRAMPED = replace(EAGER, most_slots=128, slice_nodes=1)


def solve_with(
    position,
    rules,
    tuning,
    *,
    switches=ALL_SHORTCUTS,
    best_score=False,
    nodes=10**6,
    engine="search",
):
    """The result, and the switches whose rules cut something."""
    meter = Meter(Budget.of(nodes, None, None))
    return solve_tuned(
        position, rules, meter, best_score, replace(tuning, switches=switches), engine
    )


def small_game(seed, sizes=(8, 15), **fixed):
    rng = random.Random(seed)
    rules = random_rules(rng, **fixed)
    return random_position(rng, rules, rng.randint(*sizes)), rules


def game_with_a_hand(seed):
    """Random rules seldom give twins at hand, which also take a few more cards to matter."""
    return small_game(seed, (12, 18), draw=1, redeals="unlimited", build="alternate", runs="any")


def narrow_games(seed):
    """The positions on either side of a fatal move in a game played at random, if it has one."""
    rng = random.Random(seed)
    position, rules = small_game(seed, sizes=(11, 20))
    line = [position]
    while len(line) < 30 and (moves := legal_moves(line[-1], rules)):
        weights = [1 if move.card is None else 3 for move in moves]
        line.append(replay(line[-1], rules, rng.choices(moves, weights)))
    first_lost = bisect_left(
        line, True, key=lambda place: solve(place, rules, engine="search").verdict == "lost"
    )
    if 0 < first_lost < len(line):
        return [(line[first_lost - 1], rules), (line[first_lost], rules)]
    return []


def preset_games(preset, count):
    """Positions under a preset. Its columns leave more room, so they hold a few more cards."""
    rng, rules = random.Random(preset), PRESETS[preset]
    sizes = (10, 17) if rules.build == "alternate" else (14, 28)
    for _ in range(count):
        yield random_position(rng, rules, rng.randint(*sizes)), rules


def cramped_game(seed, sizes, **fixed):
    """So few columns that a position which the naive solver can finish is often lost."""
    columns = random.Random(-seed).choice([1, 1, 2, 2, 2, 3])
    return small_game(seed, sizes, columns=columns, **fixed)


def is_exact(rules):
    """As docs/sat.md claims."""
    return (rules.runs == "any" or has_named_parents(rules)) and not rules.from_foundations


def could_hold_a_ring(position, rules):
    """Counting lets a run with a card of every kind move onto its own top."""
    ring = 26 if rules.build == "alternate" else 13
    return rules.last_on_base and rules.runs == "any" and 52 - position.score >= ring


def compare_sat(seed):
    """What there is to count about the second engine alone, on one game."""
    position, rules = cramped_game(seed, (7, 14), from_foundations=seed % 10 == 0)
    for _, _, best in naive.with_best_scores([(position, rules)], limit=400):
        result, _ = solve_with(
            position, rules, DEFAULT_TUNING, engine="sat", best_score=seed % 4 == 0
        )
        truth = "won" if best == 52 else "lost"
        is_open = result.verdict == "unknown" or result.optimal is False
        is_wrong = result.verdict not in (truth, "unknown") or (
            result.optimal and result.score != best
        )
        claims_to_be_exact = is_exact(rules) and not could_hold_a_ring(position, rules)
        yield from ("compared", truth)
        if is_open:
            yield "open, in a ring" if is_exact(rules) else "open, in a relaxation"
        if is_wrong or (is_open and claims_to_be_exact):
            yield "differing"


def hopping_game(seed):
    """A whole-or-top game, and its best scores as ever more runs may move. None if one is open."""
    options = {"runs": "whole-or-top", "spaces": "waste"}
    position, rules = small_game(seed, (18, 36), columns=2 + seed % 2, **options)
    results = [
        solve(position, replace(rules, runs=runs), best_score=True, engine="search", max_nodes=3000)
        for runs in ("whole", "whole-or-top", "any")
    ]
    is_known = all(result.optimal for result in results)
    return position, rules, [result.score if is_known else None for result in results]


def compare_hops(seed):
    """The second engine against the search, on a game whose best score needs a top card to move."""
    position, rules, (whole, best, _) = hopping_game(seed)
    if whole != best:
        meter = Meter(Budget.of(10**6, None, None))
        with closing(Prover(position, rules, Goal(score=best), meter, meter.memory)) as asked:
            asked.advance(10**6, 10**6)
        yield from ("compared", "differing" if asked.status == "refuted" else asked.status)


def compare_returns(seed):
    """What there is to count about one game in which cards may come back."""
    position, rules = cramped_game(seed, (7, 13), from_foundations=True)
    # Most of these are easy wins, of which one in eight is enough.
    plain = solve(
        position, replace(rules, from_foundations=False), best_score=True, engine="search"
    )
    if plain.score == 52 and seed % 8:
        return
    for _, _, best in naive.with_best_scores([(position, rules)], limit=400):
        results = [
            solve_with(position, rules, EAGER, best_score=True)[0],
            solve_with(position, rules, DEFAULT_TUNING, best_score=True, engine="auto")[0],
        ]
        yield "compared"
        if plain.score < best:
            yield "it matters"
        if any(
            (r.verdict == "won", r.score, r.optimal) != (best == 52, best, True) for r in results
        ):
            yield "differing"
