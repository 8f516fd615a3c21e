"""From played games to labels, in this process or on several workers.

The games themselves are played here, which costs far less, so a player never has to travel.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from solver.budget import Budget
from solver.errors import InputError
from solver.game.position import Position
from solver.game.rules import Rules
from solver.labels.judging import Label, label_game
from solver.player import PlayResult
from solver.studies.running.pool import local_workers


class Played(NamedTuple):
    seed: int
    start: Position
    result: PlayResult


def label_games(
    games: Iterable[Played],
    rules: Rules,
    budget: Budget,
    workers: int,
    receive: Callable[[Played, list[Label]], None],
) -> None:
    """`receive` gets every game that was finished, even if an error or Ctrl-C ends the run."""
    if workers == 1:
        for game in games:
            receive(game, label_game(game.start, rules, game.result.moves, budget))
        return
    running: dict[Future[list[Label]], Played] = {}

    def wait_until(most: int) -> None:
        while len(running) > most:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                receive(running[future], future.result())
                del running[future]

    with local_workers(workers) as pool:
        try:
            for game in games:
                job = game.start, rules, game.result.moves, budget
                running[pool.executor.submit(label_game, *job)] = game
                wait_until(2 * workers)
            wait_until(0)
        except pool.crashes as crash:
            raise InputError(f"a worker died, {pool.cause(crash)}.") from None
        finally:
            for future, game in running.items():
                if future.done() and not future.exception():
                    receive(game, future.result())
