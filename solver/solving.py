"""The public `solve`: checks, budgets, and the replay of every line before it is returned."""

import functools
import time
from collections.abc import Callable
from dataclasses import replace

from solver.budget import Budget
from solver.engine.driver import Driver, Meter
from solver.engine.lines.unfold import RingError, unfold
from solver.engine.switches import BEST_FIRST, DEFAULT_TUNING, RESTARTS, TWINS, Tuning
from solver.game.deals import deal
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.result import Result, Verdict


def solve(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    best_score: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Result:
    """Decide whether the position can be won, seeing every card and every coming shuffle.

    With neither `max_nodes` nor `timeout` the search gets 60 seconds; `memory` is in bytes, 2 GB
    by default. `best_score` asks for the most cards that can be got up. On a long search
    `progress` is called several times a second with the nodes so far.
    """
    check_position(position, rules)
    budget = Budget.of(max_nodes, timeout, memory)
    _load_kernels()
    return solve_tuned(position, rules, Meter(budget, progress), best_score, DEFAULT_TUNING)[0]


def prepare(rules: Rules = DEFAULT_RULES) -> None:
    """Compile the kernels that these rules need, or load them from the cache."""
    _load_kernels()


def solve_tuned(
    position: Position, rules: Rules, meter: Meter, best_score: bool, tuning: Tuning
) -> tuple[Result, int]:
    """`solve` with the private switches. Also gives the shortcuts that cut something."""
    started = time.thread_time()
    driver = Driver(position, rules, meter, tuning)
    # Asking only for a win cuts far more, so that comes first even for the best score.
    driver.search(to_win=True, keep_best=best_score)
    verdict: Verdict = "unknown" if meter.ran_out else "lost"
    if best_score and verdict == "lost" and driver.score < 52:
        driver.search(to_win=False, keep_best=True)
    meter.search_cpu += time.thread_time() - started
    try:
        moves = unfold(position, rules, driver.line, by_pass=not driver.packed.endless)
    except RingError:
        real_columns = replace(tuning, switches=tuning.switches & ~TWINS)
        return solve_tuned(position, rules, meter, best_score, real_columns)
    if moves and replay(position, rules, moves).score != driver.score:
        raise AssertionError("the referee does not confirm the engine's line")
    won = driver.score == 52
    ran_out = None if won else meter.ran_out
    if rules.from_foundations and not won:
        # The search brings no card back, so it proves nothing. Callers go by `ran_out` too.
        verdict, ran_out = "unknown", ran_out or "max_nodes"
    result = Result(
        verdict="won" if won else verdict,
        moves=tuple(moves),
        nodes=meter.nodes,
        seconds=meter.seconds,
        ran_out=ran_out,
        score=driver.score if best_score else None,
        optimal=ran_out is None if best_score else None,
    )
    return result, driver.fired


@functools.cache
def _load_kernels() -> None:
    """Run every kernel once, so that no search spends its time compiling."""
    # The best score traces a line at once, and so small a table grows and then fills.
    tuning = Tuning(
        first_slots=8,
        most_slots=256,
        switches=RESTARTS | BEST_FIRST,
        restart_after=50,
        explore_after=300,
    )
    meter = Meter(Budget.of(400, None, None))
    solve_tuned(deal(42), Rules.preset("classic"), meter, True, tuning)
