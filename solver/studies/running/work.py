"""What a worker does: all the rows of a seed, for as many seeds as fit in a slice of time."""

import functools
import pickle
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from solver import player
from solver.engine.tuning import Tuning
from solver.errors import InputError
from solver.game.deals import deal, seed_name
from solver.game.position import Position
from solver.game.referee import replay
from solver.player.guard import on_seed
from solver.player.networks import network_for
from solver.player.own import PlayerError
from solver.result import Result
from solver.studies.settings import Setting, families
from solver.studies.store.manifest import Run, solver_version
from solver.studies.store.rows import ENGINES, LIMITS, LOST, NONE, ROW, UNKNOWN, VERDICTS, WON, Row

# A seed's state has a byte for each setting of the study: the code of its stored verdict, or one
# of these. Where neither a row is stored nor one is wanted, it is UNWANTED. TO_CHECK is a stored
# loss that wants a cross-check.
TO_CHECK, WANTED, UNWANTED = 253, 254, 255
TO_SOLVE = (TO_CHECK, WANTED)

# A study keeps no moves.
_NO_TIDYING = Tuning(tidy=False)

Job = tuple[int, bytes]

# A worker keeps the supplies of its latest few runs, by their tickets.
_supplies: dict[str, dict[str, Any]] = {}
_RUNS_KEPT = 4
# A user's player has the process's imports and random numbers to itself, even on dask's threads.
_one_player = threading.Lock()


@dataclass(frozen=True)
class Plan:
    """What is the same for every seed of a run.

    Each chain holds the places of settings that share verdicts, fewest redeals first.
    `supplies` are large, so a batch goes with just their `ticket` unless its worker lacks them.
    """

    settings: tuple[Setting, ...]
    chains: tuple[tuple[int, ...], ...]
    run: Run
    ticket: str = ""
    supplies: Mapping[str, bytes] = field(default_factory=dict)

    @staticmethod
    def of(
        settings: Sequence[Setting],
        run: Run,
        infer: bool,
        supplies: Mapping[str, bytes] | None = None,
        ticket: str = "",
    ) -> "Plan":
        chains: list[tuple[int, ...]] = []
        for places in families(settings):
            shares = infer and settings[places[0]].task != "play"
            chains += [tuple(places)] if shares else [(place,) for place in places]
        return Plan(tuple(settings), tuple(chains), run, ticket if supplies else "", supplies or {})

    def without_supplies(self) -> "Plan":
        return replace(self, supplies={})


class Finished(NamedTuple):
    """The rows of a batch's first few jobs, and how many belong to each job.

    `failure` is the error of a user's player that failed on the next job.
    """

    sizes: np.ndarray
    rows: np.ndarray
    seconds: float
    failure: PlayerError | None = None


@functools.cache
def prepare(setting: Setting, sat: bool = False) -> None:
    """Compile or load the kernels that the setting needs. Those of `sat` otherwise load on use."""
    if setting.task != "play":
        from solver import solving

        solving.prepare(setting.rules, sat=sat)
    elif setting.player == "expert":
        player.prepare(setting.rules)


def run_batch(plan: Plan, jobs: Sequence[Job], seconds: float) -> Finished | None:
    """Do jobs in order until the time is up. The first is always done, and none is cut short.

    None asks for the batch again, with the plan's supplies.
    """
    if plan.run.solver_version != solver_version():
        raise InputError(
            f"a worker has canfield-solve {solver_version()}, but this run has "
            f"{plan.run.solver_version}; install the same release everywhere."
        )
    if plan.ticket and plan.ticket not in _supplies:
        if not plan.supplies:
            return None
        with _one_player:
            if plan.ticket not in _supplies:
                _supplies[plan.ticket] = {k: pickle.loads(v) for k, v in plan.supplies.items()}
            for ticket in list(_supplies)[:-_RUNS_KEPT]:
                del _supplies[ticket]
    started, done, failure = time.perf_counter(), [], None
    for job in jobs:
        try:
            with on_seed(seed_name(job[0])):
                done.append(_job_rows(plan, job))
        except PlayerError as error:
            failure = error
            break
        if time.perf_counter() - started > seconds:
            break
    rows = np.array([row for rows in done for row in rows], ROW)
    sizes = np.array([*map(len, done)], np.int16)
    return Finished(sizes, rows, time.perf_counter() - started, failure)


def _job_rows(plan: Plan, job: Job) -> list[Row]:
    seed, state = job
    rows = []
    for chain in plan.chains:
        if any(state[place] in TO_SOLVE for place in chain):
            prepare(first := plan.settings[chain[0]])
            rows += _chain_rows(plan, chain, deal(seed, first.rules, dealer=first.dealer), state)
    return rows


def _chain_rows(plan: Plan, chain: Sequence[int], position: Position, state: bytes) -> list[Row]:
    """Search with the fewest redeals first. A win carries up the chain, and a loss down it.

    Whatever is left undecided has had its own search and no help from any other, so the
    verdicts do not depend on the order in which the settings joined the study. Under a
    cross-check, a loss is inferred only where its own search failed.
    """
    task = plan.settings[chain[0]].task
    if task == "play":
        return [_played_row(plan, chain[0], position)]
    # A loss says nothing about the best score with fewer redeals.
    losses = [place for place in chain if state[place] == LOST and task == "verdict"]
    rows: dict[int, Row] = {}
    winner, win = NONE, None
    for step, place in enumerate(chain):
        if state[place] == WON and winner == NONE:
            winner = place
        if state[place] not in (*TO_SOLVE, UNKNOWN):
            continue
        if winner != NONE and win is None:
            # The store keeps no moves, so a stored win is found again to be replayed.
            win = _search(plan, winner, position)
        if win is not None and win.verdict == "won":
            if not replay(position, plan.settings[place].rules, win.moves).is_won:
                raise RuntimeError(f"a win did not carry to {plan.settings[place].name}")
            rows[place] = _searched_row(place, win)._replace(
                nodes=NONE, seconds=NONE, inferred_from=winner, confirmed=NONE
            )
        elif state[place] in TO_SOLVE and (
            plan.run.cross_check or not (losses and losses[-1] in chain[step:])
        ):
            result = _search(plan, place, position)
            rows[place] = _searched_row(place, result)
            if result.verdict == "won":
                winner, win = place, result
            elif result.verdict == "lost" and task == "verdict" and result.confirmed is not False:
                losses = sorted([*losses, place], key=chain.index)
        if state[place] == TO_CHECK and rows[place].verdict == WON:
            rows[place] = rows[place]._replace(confirmed=False)
    for place in chain[: chain.index(losses[-1])] if losses else ():
        is_open = place not in rows or rows[place].verdict == UNKNOWN
        if state[place] in (WANTED, UNKNOWN) and is_open:
            rows[place] = Row(place, LOST, inferred_from=losses[-1])
    return list(rows.values())


def _search(plan: Plan, place: int, position: Position) -> Result:
    from solver.solving import solve_checked

    setting, run = plan.settings[place], plan.run
    questions = setting.task == "best-score", run.engine, run.cross_check
    return solve_checked(position, setting.rules, run.budget, *questions, tuning=_NO_TIDYING)


def _searched_row(place: int, result: Result) -> Row:
    return Row(
        place,
        VERDICTS.index(result.verdict),
        NONE if result.score is None else result.score,
        NONE if result.optimal is None else result.optimal,
        result.nodes,
        result.seconds,
        LIMITS.index(result.ran_out) if result.ran_out in LIMITS else NONE,
        engine=NONE if result.engine is None else ENGINES.index(result.engine),
        confirmed=NONE if result.confirmed is None else result.confirmed,
    )


def _played_row(plan: Plan, place: int, position: Position) -> Row:
    setting, supplies = plan.settings[place], _supplies.get(plan.ticket, {})
    network = None
    if setting.network in supplies:
        # One set of weights may have come in files for several rules or goals.
        network = replace(supplies[setting.network], rules=setting.rules, goal=setting.goal)
    elif setting.network and network_for(setting.rules, setting.goal).name != setting.network:
        raise InputError(
            f"a worker lacks the network {setting.network}; install the same release everywhere."
        )
    with _one_player if setting.player_hash else nullcontext():
        game = player.play(
            position,
            setting.rules,
            player=supplies[str(setting.player)] if setting.player_hash else str(setting.player),
            player_seed=setting.player_seed or 0,
            effort=setting.effort,
            goal=setting.goal,
            network=network,
        )
    return Row(place, VERDICTS.index(game.verdict), game.score, NONE, game.nodes, game.seconds)
