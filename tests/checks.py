"""What the engine's tests and the soaks share."""

from contextlib import closing
from dataclasses import replace

from solver.limits import Limits, Meter
from solver.sat.engine import SatQuery
from solver.sat.events import Goal, has_named_parents
from solver.search.switches import ALL_SHORTCUTS
from solver.solving import solve, solve_tuned
from solver.task import DEFAULT_TUNING, Lost, Schedule, Tuning
from tests.games import best_score_with, whole_or_top_game

# Every rule starts at the first node, and every array starts too small.
EAGER = Tuning(
    first_slots=4,
    first_frames=2,
    relax_after=1,
    relax_growth=1,
    prefix_step=1,
    relax_from_redeals=0,
    restart_after=2,
    schedule=Schedule(1, 0, 0, 3, 300, 2, 300),
    plain_first=False,
)
CRAMPED = replace(EAGER, max_slots=128, slice_nodes=1)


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
    meter = Meter(Limits.of(nodes, None, None))
    return solve_tuned(
        position, rules, meter, best_score, replace(tuning, switches=switches), engine
    )


def is_exact(rules):
    """As docs/sat.md claims."""
    return (rules.runs == "any" or has_named_parents(rules)) and not rules.from_foundations


def could_hold_a_ring(position, rules):
    """Counting lets a run with a card of every kind move onto its own top."""
    ring = 26 if rules.build == "alternate" else 13
    return rules.last_on_base and rules.runs == "any" and 52 - position.score >= ring


def judge_sat(position, rules, best, best_score):
    """What there is to count about the SAT engine alone, on one game whose best score is known."""
    result, _ = solve_with(position, rules, DEFAULT_TUNING, engine="sat", best_score=best_score)
    truth = "won" if best == 52 else "lost"
    is_open = result.verdict == "unknown" or result.optimal is False
    is_wrong = result.verdict not in (truth, "unknown") or (result.optimal and result.score != best)
    claims_to_be_exact = is_exact(rules) and not could_hold_a_ring(position, rules)
    yield from ("compared", truth)
    if is_open:
        yield "open, in a ring" if is_exact(rules) else "open, in a relaxation"
    if is_wrong or (is_open and claims_to_be_exact):
        yield "differing"


def judge_returns(position, rules, best):
    """The same for both engines, where cards may come back."""
    results = [
        solve_with(position, rules, EAGER, best_score=True)[0],
        solve_with(position, rules, DEFAULT_TUNING, best_score=True, engine="auto")[0],
    ]
    yield "compared"
    plain = replace(rules, from_foundations=False)
    if solve(position, plain, best_score=True, engine="search").score < best:
        yield "it matters"
    if any((r.verdict == "won", r.score, r.optimal) != (best == 52, best, True) for r in results):
        yield "differing"


def compare_hops(seed):
    """The SAT engine against the search, on a game whose best score needs a top card to move."""
    position, rules = whole_or_top_game(seed)
    if (whole := best_score_with("whole", position, rules)) in (None, 52):
        return
    if (best := best_score_with("whole-or-top", position, rules)) not in (None, whole):
        meter = Meter(Limits.of(10**6, None, None))
        with closing(SatQuery(position, rules, Goal(score=best), meter, meter.memory)) as asked:
            outcome = asked.advance()
        yield from ("compared", "differing" if isinstance(outcome, Lost) else "allowed")
