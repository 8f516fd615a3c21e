"""Fit a `Schedule` of solver/task.py: time each method alone, then choose the cheapest shares.

    python scripts/fit_schedule.py whizz --deals 3000

Times only price a method's nodes, so the schedule is in nodes. Seeds start at 10^9.
"""

import itertools
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, NamedTuple

import click
import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from benchmark import named_setting
from solver.game.deals import deal
from solver.game.lines import NoPlaceError
from solver.game.rules import Rules
from solver.limits import MAX_NODES, Limits, Meter
from solver.sat.engine import SatQuery, goals_of_a_win
from solver.search.engine import DepthFirst, Frontier, shipped_weights
from solver.search.state import pack
from solver.solving import prepare
from solver.task import (
    SCHEDULES,
    Lost,
    Outcome,
    Reached,
    Schedule,
    SearchTask,
    Tuning,
    kind_of_rules,
)

FIRST_SEED = 10**9
SEARCH, BEST_FIRST, RESERVE, GAME = range(4)
# A helper is never started on a deal that the search decides this soon.
EASY = {BEST_FIRST: 100, RESERVE: 1000, GAME: 3000}
STARTS = (100, 200, 500, 1000, 2000, 3000, 5000, 7000, 10_000, 15_000, 20_000, 40_000, 60_000)
SHARES = (1, 2, 3, 5, 10, 20, 40)
CHOICES = {
    "best_first_from": STARTS,
    "best_first_share": (0, *SHARES),
    "best_first_max": (0, *STARTS),
    "reserve_from": STARTS[3:],
    "reserve_share": SHARES,
    "game_from": STARTS[5:],
    "game_share": SHARES,
}


class Trial(NamedTuple):
    """One method alone on one deal. It stops at `nodes`, with the answer if it `decides`."""

    nodes: float = np.inf
    decides: bool = False
    timed_nodes: int = 0
    seconds: float = 0


def try_alone(rules: Rules, seed: int, max_nodes: int) -> list[Trial]:
    position, tuning = deal(seed, rules), Tuning(simplify=False)
    meter = Meter(Limits.of(MAX_NODES, None, None))
    task = SearchTask(position, rules, meter, tuning, True, False, position.score)
    trials = [Trial()] * 4

    def run(method: int, advance: Callable[[], Outcome]) -> Outcome:
        before, started = meter.nodes, time.process_time()
        outcome = advance()
        nodes, seconds = meter.nodes - before, time.process_time() - started
        decides = isinstance(outcome, Lost) or (isinstance(outcome, Reached) and method != RESERVE)
        stops = decides or isinstance(outcome, Reached)
        trials[method] = Trial(nodes if stops else np.inf, decides, nodes, seconds)
        return outcome

    packed = pack(position, rules, tuning.switches)
    search = DepthFirst(task, packed, meter.memory)
    is_won = isinstance(run(SEARCH, lambda: search.run_slice(max_nodes)), Reached)
    for method, goal in zip((RESERVE, GAME), goals_of_a_win(position), strict=True):
        if trials[SEARCH].nodes > EASY[method]:
            with closing(SatQuery(position, rules, goal, meter, meter.memory)) as query:
                outcome = run(method, lambda: query.advance(100 * max_nodes))
            is_won |= method == GAME and isinstance(outcome, Reached)
    # The portfolio does not ask about a reserve that the search has emptied.
    task.reserve_played = 0
    early = DepthFirst(task, packed, meter.memory)
    early.run_slice(min(int(min(trials[SEARCH].nodes, max_nodes)), 5000))
    if task.reserve_played == len(position.reserve):
        trials[RESERVE] = trials[RESERVE]._replace(nodes=0)
    if not search.spare_memory:
        trials[BEST_FIRST] = Trial(0)
    elif is_won and trials[SEARCH].nodes > EASY[BEST_FIRST]:
        given = packed, search.spare_memory, shipped_weights(task.schedule.network)
        run(BEST_FIRST, lambda: Frontier(*given).run_until(task, max_nodes))
    return trials


def prices(trials: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each method, the seconds that it takes to start, and for each node."""
    fitted = np.zeros((4, 2))
    for method, (_, _, nodes, seconds) in enumerate(trials.transpose(1, 2, 0)):
        if (ran := seconds > 0).sum() > 1:
            weights = 1 / np.sqrt(nodes[ran] + 1000)
            fitted[method] = np.polyfit(nodes[ran], seconds[ran], 1, w=weights)[::-1].clip(0)
    return fitted


def mean_seconds(
    schedule: Schedule, trials: NDArray[np.float64], price: NDArray[np.float64]
) -> float:
    needs, decides = trials[..., 0], trials[..., 1] > 0
    used, is_open = np.zeros_like(needs), np.ones(len(needs), bool)
    helpers = (schedule.best_first_nodes, schedule.reserve_nodes, schedule.game_nodes)
    for searched in itertools.takewhile(lambda nodes: nodes < 10**6, schedule.rounds()):
        for method, due in enumerate([searched, *(nodes(searched) for nodes in helpers)]):
            runs = is_open & ((method != GAME) | (used[:, RESERVE] == needs[:, RESERVE]))
            used[runs, method] = np.minimum(needs[runs, method], due)
            is_open &= ~(decides[:, method] & (used[:, method] == needs[:, method]))
    return float(((used > 0) * price[:, 0] + used * price[:, 1]).sum(axis=1).mean())


def fit(schedule: Schedule, cost: Callable[[Schedule], float]) -> Schedule:
    """Change two fields at a time, for as long as that gains half a percent."""
    changes: list[dict[str, Any]] = [
        {one: first, two: second}
        for one, two in itertools.pairwise(CHOICES)
        for first, second in itertools.product(CHOICES[one], CHOICES[two])
    ]
    while True:
        best = min((schedule._replace(**change) for change in changes), key=cost)
        if cost(best) > 0.995 * cost(schedule):
            return schedule
        schedule = best


@click.command(help=__doc__)
@click.argument("setting")
@click.option("--deals", default=3000, show_default=True)
@click.option("--max-nodes", default=100_000, show_default=True, help="For each search alone.")
def main(setting: str, deals: int, max_nodes: int) -> None:
    rules = named_setting(setting)
    prepare(sat=True)
    seeds = tqdm(range(FIRST_SEED, FIRST_SEED + deals), disable=None)
    tried = []
    for seed in seeds:
        with suppress(NoPlaceError):  # the rare line that the portfolio would search for again
            tried.append(try_alone(rules, seed, max_nodes))
    trials = np.array([each for each in tried if any(trial.decides for trial in each)])
    price, today = prices(trials), SCHEDULES[kind_of_rules(rules)]
    hard = trials[trials[:, SEARCH, 0] > STARTS[0]]

    def cost(schedule: Schedule) -> float:
        return mean_seconds(schedule, hard, price) * len(hard) / deals

    for name, schedule in (("today", today), (kind_of_rules(rules), fit(today, cost))):
        click.echo(
            f"{name}: {tuple(schedule)}, {1000 * cost(schedule):.2f} ms a deal, easy ones aside"
        )


if __name__ == "__main__":
    main()
