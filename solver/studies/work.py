"""What a worker does for a study: all the rows of one seed."""

import functools
import pickle
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from enum import IntEnum
from typing import Any

import numpy as np

from solver.errors import InputError
from solver.game.deals import deal, seed_name
from solver.game.position import Position
from solver.game.referee import replay
from solver.parallel import SAME_RELEASE
from solver.players.guard import on_seed
from solver.players.playing import DEFAULT_EFFORT, PlayerSpec
from solver.result import Result
from solver.studies.request import Request
from solver.studies.rows import ENGINES, LIMITS, LOST, NONE, ROW, STUCK, UNKNOWN, VERDICTS, WON, Row
from solver.studies.settings import Setting, families
from solver.task import Tuning
from solver.workers import keep_dask_off_the_global_generator

# A study keeps no moves, so a win need not be simplified.
_NO_MOVES = Tuning(simplify=False)
# A user's player has the process's imports and random numbers to itself, even on dask's threads.
_one_player = threading.Lock()


class Status(IntEnum):
    """What a study has for one seed and setting. The first four are stored verdicts."""

    STORED_WIN, STORED_LOSS, STORED_UNKNOWN, STORED_STUCK = WON, LOST, UNKNOWN, STUCK
    LOSS_TO_CHECK = 4  # a stored loss that wants a cross-check
    WANTED = 5
    UNWANTED = 6  # neither stored nor asked for


TO_SOLVE = (Status.LOSS_TO_CHECK, Status.WANTED)
# A seed, and a `Status` for each setting of the study.
Job = tuple[int, bytes]


class Plan:
    """What is the same for every seed of a run. `settings` are all that the study has.

    Each chain holds the places of settings that share verdicts, fewest redeals first.
    """

    def __init__(self, settings: Sequence[Setting], request: Request) -> None:
        self.settings, self.run = settings, request.run
        self.chains: list[list[int]] = []
        for places in families(settings):
            shares = request.infer and settings[places[0]].task != "play"
            self.chains += [places] if shares else [[place] for place in places]
        self._ticket, self._payload = request.ticket, tuple(request.payload.items())

    def rows(self, job: Job) -> bytes:
        """The seed's new rows, as the bytes of a `ROW` array."""
        seed, statuses = job
        rows: list[Row] = []
        for chain in self.chains:
            if any(statuses[place] in TO_SOLVE for place in chain):
                prepare(first := self.settings[chain[0]])
                position = deal(seed, first.rules, dealer=first.dealer)
                if first.task == "play":
                    with on_seed(seed_name(seed)):
                        rows.append(self._played_row(chain[0], position))
                else:
                    rows += _ChainSolver(self, chain, position, statuses).rows()
        return np.array(rows, ROW).tobytes()

    def search(self, place: int, position: Position) -> Result:
        from solver.solving import solve_checked

        setting, run = self.settings[place], self.run
        questions = setting.task == "best-score", run.engine, run.cross_check
        return solve_checked(position, setting.rules, run.budget, *questions, tuning=_NO_MOVES)

    @functools.cached_property
    def _sent(self) -> dict[str, Any]:
        with _one_player:
            return _loaded(self._ticket, self._payload)

    def _played_row(self, place: int, position: Position) -> Row:
        setting, sent = self.settings[place], self._sent
        network = sent.get(setting.network or "")
        spec = PlayerSpec(
            sent[setting.player or ""] if setting.player_hash else setting.player or "",
            setting.player_seed or 0,
            setting.effort or DEFAULT_EFFORT,
            setting.goal,
            # One set of weights may have come in files for several rules or goals.
            network and replace(network, rules=setting.rules, goal=setting.goal),
        )
        with _one_player if setting.player_hash else nullcontext():
            game = spec.play(position, setting.rules)
        if game.network != setting.network:
            raise InputError(f"a worker lacks the network {setting.network}; {SAME_RELEASE}")
        return Row(place, VERDICTS.index(game.verdict), game.score, NONE, game.nodes, game.seconds)


@functools.cache
def prepare(setting: Setting, sat: bool = False) -> None:
    """Compile or load the kernels that the setting needs. Those of `sat` otherwise load on use."""
    if setting.task != "play":
        from solver import solving

        solving.prepare(sat=sat)
    elif setting.player == "expert":
        PlayerSpec().prepared(setting.rules)


@functools.lru_cache(maxsize=4)
def _loaded(ticket: str, payload: tuple[tuple[str, bytes], ...]) -> dict[str, Any]:
    """Afresh for each run's ticket, since a player may read files as it loads."""
    keep_dask_off_the_global_generator()
    return {name: pickle.loads(data) for name, data in payload}


class _ChainSolver:
    """Searches with the fewest redeals first. A win carries up the chain, and a loss down it.

    Whatever is left undecided has had its own search and no help from any other, so the
    verdicts do not depend on the order in which the settings joined the study.
    """

    def __init__(self, plan: Plan, chain: Sequence[int], position: Position, statuses: bytes):
        self._plan, self._chain, self._position, self._statuses = plan, chain, position, statuses
        # A loss says nothing about the best score with fewer redeals.
        self._losses_carry = plan.settings[chain[0]].task == "verdict"
        # The settings before this step of the chain allow no more than one that is lost.
        self._lost_until = 0
        self._winner = NONE
        self._win: Result | None = None

    def rows(self) -> list[Row]:
        for step, place in enumerate(self._chain):
            if self._statuses[place] == Status.STORED_LOSS:
                self._note_loss(step)
        rows = {place: self._row(step, place) for step, place in enumerate(self._chain)}
        for place in self._chain[: self._lost_until]:
            is_open = not (row := rows[place]) or row.verdict == UNKNOWN
            if is_open and self._statuses[place] in (Status.WANTED, Status.STORED_UNKNOWN):
                rows[place] = Row(place, LOST, inferred_from=self._chain[self._lost_until])
        return [row for row in rows.values() if row]

    def _row(self, step: int, place: int) -> Row | None:
        status = self._statuses[place]
        if status == Status.STORED_WIN and self._winner == NONE:
            self._winner = place
        if status not in (*TO_SOLVE, Status.STORED_UNKNOWN):
            return None
        row = self._carried_win(place)
        # Under a cross-check, a loss is inferred only where its own search has failed.
        needs_search = step >= self._lost_until or self._plan.run.cross_check
        if not row and status in TO_SOLVE and needs_search:
            row = self._searched(step, place)
        if row and status == Status.LOSS_TO_CHECK and row.verdict == WON:
            return row._replace(confirmed=False)
        return row

    def _carried_win(self, place: int) -> Row | None:
        if self._winner == NONE:
            return None
        # The store keeps no moves, so a stored win is found again to be replayed.
        win = self._win = self._win or self._plan.search(self._winner, self._position)
        if win.verdict != "won":
            return None
        setting = self._plan.settings[place]
        if not replay(self._position, setting.rules, win.moves).is_won:
            raise RuntimeError(f"a win did not carry to {setting.name}")
        row = _searched_row(place, win)
        return row._replace(nodes=NONE, seconds=NONE, inferred_from=self._winner, confirmed=NONE)

    def _searched(self, step: int, place: int) -> Row:
        result = self._plan.search(place, self._position)
        if result.verdict == "won":
            self._winner, self._win = place, result
        elif result.verdict == "lost" and result.confirmed is not False:
            self._note_loss(step)
        return _searched_row(place, result)

    def _note_loss(self, step: int) -> None:
        if self._losses_carry:
            self._lost_until = max(self._lost_until, step)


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
