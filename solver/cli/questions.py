"""What the flags ask about each deal, and the searches that answer it, for one deal or many."""

import json
import sys
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import solver
from solver.analysis.grading import grade_winnable
from solver.analysis.short_wins import fewest_redeals, redeals_in, shorten
from solver.analysis.why import budget_for_why, why
from solver.cli.answer import Answer
from solver.cli.terminal import is_terminal, progress_bar, say
from solver.formats.records import GameSoFar
from solver.limits import DEFAULT_MEMORY, Limits
from solver.result import EngineChoice, Result, Verdict
from solver.sat.certificates import IS_WON, Certificate, certify, no_certificate

# What the flags ask about each deal, and the searches that answer it.

# A timeout must be above 0, even when none of it is left.
_NO_TIME = 1e-9
_Found = TypeVar("_Found")


@dataclass(frozen=True, kw_only=True)
class SolveQuestions:
    max_nodes: int | None = None
    timeout: float | None = None
    memory: int | None = None
    engine: EngineChoice = "auto"
    cross_check: bool = False
    certificate: Path | None = None
    best_score: bool = False
    shuffles: int | None = None
    short: bool = False
    fewest_redeals: bool = False
    why: bool = False
    grade: bool = False
    boards: int | None = None

    def __post_init__(self) -> None:
        """Refuse a bad budget before anything is printed."""
        Limits.of(**self._limits())

    def answer(self, so_far: GameSoFar, show_progress: bool) -> Answer:
        game = so_far.position, so_far.rules

        def ask(function: Callable[..., _Found], spent: float, **options: Any) -> _Found:
            count = options.get("shuffles")
            with progress_bar("shuffles" if count else "nodes", count, show_progress) as advance:
                options |= self._limits(spent)
                return function(*game, engine=self.engine, progress=advance, **options)

        result = ask(solver.solve, 0, best_score=self.best_score, cross_check=self.cross_check)
        found = Answer(
            so_far,
            result,
            Limits.of(**self._limits()),
            cross_checked=self.cross_check,
            graded=self.grade,
            boards=self.boards,
        )
        spent = result.seconds
        if self.shuffles:
            found.odds = ask(solver.shuffle_odds, 0, shuffles=self.shuffles)
            if (moves := found.odds.without_redeal) is not None:
                result = replace(result, verdict="won", moves=moves, ran_out=None)
                result = replace(result, score=52, optimal=True) if self.best_score else result
        if self.fewest_redeals:
            found.fewest = ask(fewest_redeals, spent, solved=result)
            result = replace(result, moves=found.fewest.moves or result.moves)
            spent += found.fewest.seconds
        if self.certificate:
            found.certificate = self._certified(so_far, result, self.certificate)
            found.certificate_folder = self.certificate
        if self.why:
            found.why = ask(why, spent, solved=result)
            found.why_budget = budget_for_why(result, **self._limits())
            spent += found.why.seconds if found.why else 0
        if self.grade and result.verdict == "won":
            found.difficulty = grade_winnable(*game)
        found.result = self.shortened(so_far, result, spent)
        if found.fewest and result.verdict == "won":
            # Shortening may save the one redeal that the proof was missing.
            least = found.fewest.at_least
            if redeals_in(found.result.moves) == least:
                found.fewest = replace(found.fewest, needed=least, ran_out=None, capped=False)
        return found

    def shortened(self, so_far: GameSoFar, result: Result, spent: float) -> Result:
        """With a short line, if one is asked for, from what the solve has left of the budget."""
        if not (self.short and result.moves):
            return result
        limits = self._limits(spent)
        if self.max_nodes:
            limits["max_nodes"] = max(self.max_nodes - result.nodes, 0)
        return replace(result, moves=shorten(so_far.position, so_far.rules, result.moves, **limits))

    def _certified(self, so_far: GameSoFar, result: Result, folder: Path) -> Certificate:
        """Like a cross-check, a certificate gets a budget of its own."""
        if result.verdict == "lost":
            return certify(so_far.position, so_far.rules, folder=folder, **self._limits())
        reason = IS_WON if result.verdict == "won" else "There is no verdict."
        return no_certificate(so_far.position, so_far.rules, folder, reason)

    def _limits(self, spent: float = 0) -> dict[str, Any]:
        timeout = self.timeout and max(self.timeout - spent, _NO_TIME)
        return {"max_nodes": self.max_nodes, "timeout": timeout, "memory": self.memory}


# A line for each of many deals, in order, from this process or from several workers.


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
