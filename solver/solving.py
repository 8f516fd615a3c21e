"""The public `solve`: checks, budgets, and what is asked of the engines."""

import functools
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

from solver.budget import Budget
from solver.engine.meter import Meter
from solver.engine.outcomes import Lost, Reached, Unknown
from solver.engine.portfolio import Portfolio
from solver.engine.sat.encoding.events import SAT_SCOPE, Goal
from solver.engine.sat.question import Question, load_kernels
from solver.engine.switches import BEST_FIRST, RESTARTS
from solver.engine.tuning import DEFAULT_TUNING, Tuning
from solver.engine.turns import TURNS
from solver.errors import InputError
from solver.game.cards import Card
from solver.game.deals import deal
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.result import ENGINE_CHOICES, EngineChoice, Result, Verdict


def solve(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    best_score: bool = False,
    engine: EngineChoice = "auto",
    cross_check: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Result:
    """Decide whether the position can be won, seeing every card and every coming shuffle.

    With neither `max_nodes` nor `timeout` the search gets 60 seconds; `memory` is in bytes, 2 GB
    by default. `best_score` asks for the most cards that can be got up. `engine` is `search`,
    `sat` or both. With `cross_check` the other engine tries a loss too, on a budget of its own.
    On a long search `progress` is called several times a second with the nodes so far.
    """
    check_position(position, rules)
    budget = Budget.of(max_nodes, timeout, memory)
    if engine not in ENGINE_CHOICES:
        raise InputError(f"engine must be auto, search or sat, not {engine!r}.")
    return solve_checked(position, rules, budget, best_score, engine, cross_check, progress)


def solve_checked(
    position: Position,
    rules: Rules,
    budget: Budget,
    best_score: bool,
    engine: EngineChoice,
    cross_check: bool,
    progress: Callable[[int], None] | None = None,
    tuning: Tuning = DEFAULT_TUNING,
) -> Result:
    """`solve`, for arguments that need no checks."""

    def solve_by(engine: EngineChoice, best_score: bool) -> Result:
        meter = Meter(budget, progress)
        return solve_tuned(position, rules, meter, best_score, tuning, engine)[0]

    result = solve_by(engine, best_score)
    if not (cross_check and result.verdict == "lost"):
        return result
    other = solve_by("search" if result.engine == "sat" else "sat", False)
    if other.verdict == "won":
        # The win has been replayed, so it is the loss that was wrong.
        score, optimal = (52, True) if best_score else (None, None)
        return replace(other, confirmed=False, score=score, optimal=optimal)
    confirmed = True if other.verdict == "lost" else None
    return replace(result, confirmed=confirmed, seconds=result.seconds + other.seconds)


def can_reach(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    up: Iterable[Card] = (),
    leave_reserve: int = 0,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
) -> bool | None:
    """Can these cards be up, and so many have left the reserve, at once? None if undecided."""
    if not SAT_SCOPE.holds_for(rules):
        return None
    meter = Meter(Budget.of(max_nodes, timeout, memory))
    goal = Goal(up=tuple(up), leave_reserve=leave_reserve)
    # A line that brings no card back will do, and only such a line can be read from a model.
    for tried in dict.fromkeys([replace(rules, from_foundations=False), rules]):
        with closing(Question(position, tried, goal, meter, meter.memory)) as question:
            outcome = question.advance()
        if isinstance(outcome, Reached):
            return True
    return False if isinstance(outcome, Lost) else None


def prepare(*, sat: bool = False) -> None:
    """Compile the search, or load it from the cache. The SAT engine waits for `sat` or a need."""
    _load_search()
    if sat:
        load_kernels()


def solve_tuned(
    position: Position,
    rules: Rules,
    meter: Meter,
    best_score: bool,
    tuning: Tuning,
    engine: EngineChoice,
) -> tuple[Result, int]:
    """`solve` with the private switches. Also gives the shortcuts that cut something."""
    portfolio = Portfolio(position, meter, tuning, engine)
    if rules.from_foundations and tuning.plain_first:
        # A win that brings no card back is a win, and far easier to find.
        portfolio.pursue(replace(rules, from_foundations=False), to_win=True, keep_best=best_score)
    # Asking only for a win cuts far more, so that comes first even for the best score.
    outcome = last = portfolio.pursue(rules, to_win=True, keep_best=best_score)
    if best_score and isinstance(outcome, Lost):
        last = portfolio.pursue(rules, to_win=False, keep_best=True)
    if isinstance(last, Reached):
        outcome = last  # a replayed win outranks any loss
    verdict: Verdict = "unknown"
    decider = None
    match outcome:
        case Reached(score=52):
            verdict, decider = "won", outcome.by
        case Lost():
            verdict, decider = "lost", outcome.by
    result = Result(
        verdict=verdict,
        moves=tuple(portfolio.best.moves),
        nodes=meter.nodes,
        seconds=meter.seconds,
        ran_out=last.limit if isinstance(last, Unknown) else None,
        score=portfolio.best.score if best_score else None,
        optimal=(verdict == "won" or isinstance(last, Lost)) if best_score else None,
        engine=decider,
    )
    return result, portfolio.fired


@functools.cache
def _load_search() -> None:
    """Run every kernel once, so that a worker finds it in the cache."""
    # The best score traces a line at once, and so small a table grows and then fills.
    tuning = Tuning(
        first_slots=8,
        most_slots=256,
        switches=RESTARTS | BEST_FIRST,
        restart_after=50,
        turns=TURNS["others"]._replace(explore_from=300),
    )
    meter = Meter(Budget.of(400, None, None))
    solve_tuned(deal(42), Rules.preset("classic"), meter, True, tuning, "search")
