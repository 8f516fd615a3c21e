"""A line for each of many deals, in order, from this process or from several workers."""

import json
import sys
from collections.abc import Generator, Iterator
from functools import partial
from typing import NamedTuple

from solver.budget import DEFAULT_MEMORY
from solver.cli.answers.questions import SolveQuestions
from solver.cli.terminal import is_terminal, say
from solver.formats.game_record import GameSoFar
from solver.result import Verdict


class AnswerLine(NamedTuple):
    text: str
    verdict: Verdict
    confirmed: bool | None
    contradiction: str | None
    is_decided: bool
    advice: list[str]


def answer_line(
    questions: SolveQuestions, as_json: bool, so_far: GameSoFar, show_progress: bool = False
) -> AnswerLine:
    found = questions.answer(so_far, show_progress)
    text = json.dumps(found.record()) if as_json else found.in_one_line()
    result, contradiction = found.result, found.contradiction
    return AnswerLine(
        text, result.verdict, result.confirmed, contradiction, found.is_decided, found.advice
    )


def answer_lines(
    questions: SolveQuestions, games: Iterator[GameSoFar], count: int, workers: int, as_json: bool
) -> Generator[AnswerLine, None, None]:
    if min(workers, count) == 1:
        yield from (
            answer_line(questions, as_json, each, is_terminal(sys.stdout)) for each in games
        )
        return
    from solver.parallel import JobLoop
    from solver.solving import prepare
    from solver.workers import local_workers, workers_to_use

    workers = workers_to_use(workers, count, questions.memory or DEFAULT_MEMORY, say)
    prepare(sat=questions.engine != "search")  # or every worker would compile it
    with local_workers(workers) as pool:
        work = partial(answer_line, questions, as_json)
        yield from JobLoop(pool, work, games, count, lambda game: f"seed {game.seed}").in_order()
