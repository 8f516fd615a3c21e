"""What a worker does for a study: all the rows of one seed."""

import functools
import pickle
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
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
from solver.studies.rows import ENGINES, LIMITS, LOST, NONE, ROW, UNKNOWN, VERDICTS, WON, Row
from solver.studies.settings import Setting, families
from solver.task import Tuning
from solver.workers import keep_dask_off_the_global_generator

# A study keeps no moves, so a win need not be simplified.
_NO_MOVES = Tuning(simplify=False)
# A user's player has the process's imports and random numbers to itself, even on dask's threads.
_one_player = threading.Lock()

# The status of a seed under one setting is its stored verdict, or else one of these: a stored
# loss that wants a cross-check, a row that is wanted, or one that is neither stored nor asked for.
LOSS_TO_CHECK, WANTED, UNWANTED = range(len(VERDICTS), len(VERDICTS) + 3)
TO_SOLVE = (LOSS_TO_CHECK, WANTED)
# A seed, and its status under each setting of the study.
Job = tuple[int, bytes]


class Plan:
    """What is the same for every seed of a run. `settings` are all that the study has.

    Each chain holds the places of settings that share verdicts, fewest redeals first.
    """

    def __init__(self, settings: Sequence[Setting], request: Request) -> None:
        self.settings, self.method, self._payload = settings, request.method, request.payload
        self.chains: list[list[int]] = []
        for places in families(settings, "redeals"):
            shares = self.method.infer and settings[places[0]].task != "play"
            self.chains += [places] if shares else [[place] for place in places]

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
                    rows += self._solved_rows(chain, position, statuses)
        return np.array(rows, ROW).tobytes()

    def _solved_rows(self, chain: list[int], position: Position, statuses: bytes) -> list[Row]:
        """Search with the fewest redeals first. A win carries up the chain, and a loss down it.

        Whatever is left undecided has had its own search and no help from any other, so the
        verdicts do not depend on the order in which the settings joined the study.
        """
        rows: dict[int, Row] = {}
        winner, win = NONE, None
        # The settings before this step of the chain allow no more than one that is lost. But a
        # loss says nothing about the best score with fewer redeals.
        losses_carry = self.settings[chain[0]].task == "verdict"
        lost = [step for step, place in enumerate(chain) if statuses[place] == LOST]
        lost_until = max(lost, default=0) if losses_carry else 0
        for step, place in enumerate(chain):
            if (status := statuses[place]) == WON and winner == NONE:
                winner = place
            if status not in (*TO_SOLVE, UNKNOWN):
                continue
            if winner != NONE and win is None:
                # The store keeps no moves, so a stored win is found again to be replayed.
                win = self._search(winner, position)
            if win and win.verdict == "won":
                rows[place] = self._carried_row(place, position, winner, win)
            # Under a cross-check, a loss is inferred only where its own search has failed.
            elif status in TO_SOLVE and (step >= lost_until or self.method.cross_check):
                rows[place] = _searched_row(place, result := self._search(place, position))
                if result.verdict == "won":
                    winner, win = place, result
                elif result.verdict == "lost" and result.confirmed is not False and losses_carry:
                    lost_until = max(lost_until, step)
            if status == LOSS_TO_CHECK and rows[place].verdict == WON:
                rows[place] = rows[place]._replace(confirmed=False)
        for place in chain[:lost_until]:
            is_open = place not in rows or rows[place].verdict == UNKNOWN
            if is_open and statuses[place] in (WANTED, UNKNOWN):
                rows[place] = Row(place, LOST, inferred_from=chain[lost_until])
        return [rows[place] for place in chain if place in rows]

    def _search(self, place: int, position: Position) -> Result:
        from solver.solving import solve_checked

        setting, method = self.settings[place], self.method
        questions = setting.task == "best-score", method.engine, method.cross_check
        return solve_checked(position, setting.rules, method.budget, *questions, tuning=_NO_MOVES)

    def _carried_row(self, place: int, position: Position, winner: int, win: Result) -> Row:
        if not replay(position, self.settings[place].rules, win.moves).is_won:
            raise RuntimeError(f"a win did not carry to {self.settings[place].name}")
        row = _searched_row(place, win)
        return row._replace(nodes=NONE, seconds=NONE, inferred_from=winner, confirmed=NONE)

    def _played_row(self, place: int, position: Position) -> Row:
        setting, sent = self.settings[place], _loaded(self._payload)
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
def _loaded(payload: bytes) -> dict[str, Any]:
    with _one_player:
        keep_dask_off_the_global_generator()
        return dict(pickle.loads(payload))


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
