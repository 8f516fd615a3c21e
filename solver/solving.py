"""The public `solve`, and the portfolio in which the two engines take turns.

The search goes first: it answers an easy deal sooner than a formula can be built, and its hard
deals are no harder than others for the SAT engine. Turns are counted in nodes, so every machine
takes the same.
"""

import functools
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace

from solver.errors import InputError
from solver.game.cards import Card
from solver.game.deals import deal
from solver.game.lines import NoPlaceError
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.limits import MAX_NODES, Limits, Meter
from solver.result import ENGINE_CHOICES, EngineChoice, Result, Verdict
from solver.sat.engine import MAX_BYTES, MIN_BYTES, SatEngine, SatQuery
from solver.sat.events import SAT_SCOPE, Goal
from solver.search.engine import BestFirst, DepthFirst
from solver.search.state import pack
from solver.search.switches import BEST_FIRST, RESTARTS, TWINS
from solver.task import (
    DEFAULT_TUNING,
    SCHEDULES,
    Lost,
    Outcome,
    PartialLine,
    Paused,
    Reached,
    SearchTask,
    Tuning,
    Unknown,
)

# Takes its turn, given how many nodes the exact search has had.
Method = Callable[[int], Outcome]
Answer = Reached | Lost | Unknown
# A search that finishes the SAT engine's line gets this share of the nodes so far, or so many.
_FOLLOW_DIVISOR, _FOLLOW_NODES = 8, 5000
_sat_can_play = functools.lru_cache(maxsize=1024)(SAT_SCOPE.holds_for)


class Portfolio:
    """`best` is the highest score that has been found, and `fired` the shortcuts that have cut."""

    def __init__(
        self, position: Position, meter: Meter, tuning: Tuning, engine: EngineChoice
    ) -> None:
        self.position, self.meter, self.tuning, self.engine = position, meter, tuning, engine
        self.best = Reached([], position.score, "sat" if engine == "sat" else "search")
        self.fired = 0

    def pursue(self, rules: Rules, *, to_win: bool, keep_best: bool) -> Answer:
        """Look for a win, or for ever higher scores until the next is `Lost`."""
        if self.best.score == 52:
            return self.best
        task = SearchTask(
            self.position, rules, self.meter, self.tuning, to_win, keep_best, self.best.score
        )
        try:
            if self.engine != "sat":
                return self._in_turns(task)
            with closing(SatEngine(task, self.meter.memory)) as sat:
                return self._play_turn(task, sat.run_slice, MAX_NODES) or Unknown()
        except NoPlaceError:
            if not self.tuning.switches & TWINS:
                raise
            self.fired = 0
            self.tuning = replace(self.tuning, switches=self.tuning.switches & ~TWINS)
            return self.pursue(rules, to_win=to_win, keep_best=keep_best)
        except MemoryError:
            return Unknown("memory")

    def _in_turns(self, task: SearchTask) -> Answer:
        sat_memory = min(MAX_BYTES, 2 * self.meter.memory // 3)
        if self.engine == "search" or sat_memory < MIN_BYTES or not _sat_can_play(task.rules):
            sat_memory = 0
        packed = pack(self.position, task.rules, self.tuning.switches)
        search = DepthFirst(task, packed, self.meter.memory - sat_memory)
        sat, methods = SatEngine(task, sat_memory), [search.run_slice]
        if search.spare_memory:
            methods.append(BestFirst(task, packed, search.spare_memory).run_slice)
        if sat_memory:
            methods.append(sat.run_slice)
        try:
            for searched in task.schedule.rounds():
                for method in methods.copy():
                    answer = self._play_turn(task, method, searched)
                    # The exact search goes on without a helper that can go no further.
                    if isinstance(answer, Unknown) and method != search.run_slice:
                        methods.remove(method)
                    elif answer:
                        return answer
            return Unknown()
        finally:
            self.fired |= packed.fired
            sat.close()

    def _play_turn(self, task: SearchTask, method: Method, searched: int) -> Answer | None:
        """None if the method has only paused."""
        while self.best.score < 52:
            match outcome := method(searched):
                case Reached():
                    self.best, task.score = outcome, outcome.score
                case PartialLine():
                    self._follow(task, outcome)
                case Paused():
                    return None
                case Lost() | Unknown():
                    return outcome
                case _:
                    return Unknown()
        return self.best

    def _follow(self, task: SearchTask, line: PartialLine) -> None:
        """The SAT engine's line has got past a hard part, so a short search may well finish it."""
        if not (line.moves and task.to_win and self.engine == "auto"):
            return
        share = max(self.meter.nodes // _FOLLOW_DIVISOR, _FOLLOW_NODES)
        for quarters in (4, 3, 2) if line.is_cut else (4,):
            if self.best.score < 52 and (nodes := min(self.meter.nodes_left(), share)):
                moves = line.moves[: len(line.moves) * quarters // 4]
                meter = Meter(Limits.of(nodes, None, self.meter.budget.memory))
                reached = replay(self.position, task.rules, moves)
                rest = Portfolio(reached, meter, self.tuning, "search")
                rest.pursue(task.rules, to_win=True, keep_best=False)
                self.meter.spend(meter.nodes, self.tuning.slice_nodes)
                if rest.best.score == 52:
                    self.best = Reached(moves + rest.best.moves, 52, "sat")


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
    budget = Limits.of(max_nodes, timeout, memory)
    if engine not in ENGINE_CHOICES:
        raise InputError(f"engine must be auto, search or sat, not {engine!r}.")
    return solve_checked(position, rules, budget, best_score, engine, cross_check, progress)


def solve_checked(
    position: Position,
    rules: Rules,
    budget: Limits,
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
    meter = Meter(Limits.of(max_nodes, timeout, memory))
    goal = Goal(up=tuple(up), leave_reserve=leave_reserve)
    # A line that brings no card back will do, and only such a line can be read from a model.
    for tried in dict.fromkeys([replace(rules, from_foundations=False), rules]):
        with closing(SatQuery(position, tried, goal, meter, meter.memory)) as query:
            outcome = query.advance()
        if isinstance(outcome, Reached):
            return True
    return False if isinstance(outcome, Lost) else None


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
def prepare(*, sat: bool = False) -> None:
    """Run each kernel once, so that a worker finds it in the cache. The SAT engine's if `sat`."""
    # The best score traces a line at once, and so small a table grows and then fills.
    tuning = Tuning(
        first_slots=8,
        max_slots=256,
        switches=RESTARTS | BEST_FIRST,
        restart_after=50,
        schedule=SCHEDULES["others"]._replace(best_first_from=300),
    )
    game, budget = (deal(42), Rules.preset("classic")), Limits.of(400)
    solve_tuned(*game, Meter(budget), True, tuning, "search")
    if sat:
        SatQuery(*game, Goal(leave_reserve=1), Meter(budget), MIN_BYTES).advance(1)
