"""A line for each of many deals, in order, from this process or from several workers."""

import json
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from itertools import islice
from typing import NamedTuple

from solver.budget import DEFAULT_MEMORY
from solver.cli.answers.questions import SolveQuestions
from solver.cli.terminal import say
from solver.errors import InputError
from solver.formats.game_record import GameSoFar
from solver.result import Verdict
from solver.wording import counted

# Long enough to hide the cost of sending a batch, and short enough to keep the lines coming.
_BATCH_SECONDS = 0.1
# So many batches for each worker may be under way, so that one hard deal does not idle the rest.
_BATCHES_AHEAD = 16


class AnswerLine(NamedTuple):
    text: str
    verdict: Verdict
    confirmed: bool | None
    contradiction: str | None
    is_decided: bool
    advice: list[str]


def answer_line(
    questions: SolveQuestions, so_far: GameSoFar, as_json: bool, show_progress: bool = False
) -> AnswerLine:
    found = questions.answer(so_far, show_progress)
    text = json.dumps(found.record()) if as_json else found.in_one_line()
    result, contradiction = found.result, found.contradiction
    return AnswerLine(
        text, result.verdict, result.confirmed, contradiction, found.is_decided, found.advice
    )


def lines_from_workers(
    questions: SolveQuestions, games: Iterator[GameSoFar], as_json: bool, count: int
) -> Generator[AnswerLine, None, None]:
    from solver.solving import prepare
    from solver.studies.running.pool import local_workers, workers_that_fit

    if (fit := workers_that_fit(questions.memory or DEFAULT_MEMORY)) < count:
        say(f"Using {counted(fit, 'worker')}, not {count}; a lower --memory allows more.")
        count = fit
    prepare(sat=questions.engine != "search")  # or every worker would compile it
    waiting: deque[Future[tuple[list[AnswerLine], float]]] = deque()
    size = 1
    with local_workers(count) as workers:
        try:
            while True:
                while len(waiting) < _BATCHES_AHEAD * count and (batch := [*islice(games, size)]):
                    waiting.append(workers.executor.submit(_batch, questions, batch, as_json))
                if not waiting:
                    return
                lines, seconds = waiting.popleft().result()
                size = max(1, min(2 * len(lines), int(len(lines) * _BATCH_SECONDS / seconds)))
                yield from lines
        except workers.crashes as crash:
            raise InputError(f"a worker died, {workers.cause(crash)}.") from None


def _batch(
    questions: SolveQuestions, games: list[GameSoFar], as_json: bool
) -> tuple[list[AnswerLine], float]:
    started = time.perf_counter()
    lines = [answer_line(questions, so_far, as_json) for so_far in games]
    return lines, time.perf_counter() - started
