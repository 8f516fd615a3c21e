"""`canfield-solve DEAL`: the verdict and the moves."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

import solver
from solver.analysis.grading import grade_winnable
from solver.analysis.searches import time_left
from solver.analysis.trimming import redeals_in
from solver.cli import options, terminal
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.page_file import PageFile, html_option
from solver.cli.terminal import ANSWERED, NOT_VERIFIED, UNDECIDED, say, show_blocks, show_json
from solver.errors import InputError
from solver.formats.records import GameSoFar
from solver.limits import Limits
from solver.render.answer import CHECKS, Answer, Questions
from solver.render.text import heading, layout, shuffles_reminder
from solver.result import Result
from solver.wording import counted

_Found = TypeVar("_Found")


class _Line(NamedTuple):
    """All that a worker sends back of an answer."""

    text: str
    tally: list[str]
    advice: list[str]


@click.command(
    short_help="Say whether a deal can be won, and how. This is the default.",
    context_settings={"allow_extra_args": True},
    options_metavar="[COMMAND] [OPTIONS]",
    epilog="Exit status: 0 answered, 1 not verified, 2 bad input, 3 undecided, 130 interrupted.",
)
@game_options
@options.seeds_option()
@options.after_option
@click.option("--best-score", is_flag=True, help="Find the most cards that can be got up.")
@click.option("--shuffles", type=options.COUNT, help="Count the wins under N random shuffles.")
@click.option("--short/--no-short", default=None, help="Shorten the win (default: unless --seeds).")
@click.option("--fewest-redeals", is_flag=True, help="Prove how few redeals win.")
@click.option(
    "--boards",
    type=options.COUNT,
    is_flag=False,
    flag_value="10",
    metavar="[N]",
    help="Show the board after every N card moves (default: 10).",
)
@click.option("--why", is_flag=True, help="Explain a loss, and say which rule change would win.")
@click.option("--grade", is_flag=True, help="Say how hard it is with the cards hidden.")
@options.engine_option
@click.option("--cross-check", is_flag=True, help="Let the other engine try every loss too.")
@click.option(
    "--certificate",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="For a loss, write a formula and a proof that verify or drat-trim can check.",
)
@click.option("--workers", type=options.COUNT, help="With --seeds, solve so many deals at once.")
@options.budget_options()
@html_option
@options.json_option
@click.version_option(solver.__version__, message=f"{terminal.PROGRAM} %(version)s")
def command(choice: GameChoice, page: PageFile | None, as_json: bool, **flags: Any) -> int:
    """Solve Canfield solitaire exactly, seeing every card.

    \b
    Solve a deal, study many, and compare 2 and unlimited redeals:
      canfield-solve --seed 42
      canfield-solve study --seeds 1-1000
      canfield-solve study --seeds 1-1000 --redeals 2,unlimited

    \b
    To play a game yourself, with hints when you ask for them:
      canfield-solve game --difficulty easy

    The default rules, `whizz`, are those of the Solitaire Whizz app: draw one card at a time, with
    two shuffled redeals. Each command has its own --help; the options here are for solving.
    """
    nodes, timeout, memory, workers = map(flags.pop, ("max_nodes", "timeout", "memory", "workers"))
    if flags["short"] is None:
        flags["short"] = not choice.seeds
    asked = Questions(replace(Limits.of(nodes, timeout, memory), timeout=timeout), **flags)
    if choice.seeds:
        return _solve_many(choice, asked, workers or 1, as_json)
    if workers:
        raise InputError("--workers shares out many deals; use it with --seeds.")
    so_far = choice.one()
    if not as_json:
        show_blocks(heading(so_far), [*layout(so_far.position, so_far.rules), ""])
    with terminal.compiling_notice():
        found = _answer(asked, so_far, show_progress=True)
    if as_json:
        show_json(found.record(), *found.certificate_lines, *found.advice)
    else:
        show_blocks(*found.in_words())
    if page:
        page.write(so_far, found.moves, found.in_words(with_moves=False), automatic=found.automatic)
    return _status(found.tally)


def _status(tally: Container[str]) -> int:
    if CHECKS[False] in tally:
        return NOT_VERIFIED
    return UNDECIDED if "undecided" in tally else ANSWERED


def _answer(asked: Questions, so_far: GameSoFar, show_progress: bool) -> Answer:
    """Each shuffle and a certificate get a whole budget. The other searches share the timeout."""
    game, whole = (so_far.position, so_far.rules), asked.budget
    odds = fewest = why = certificate = None

    def ask(function: Callable[..., _Found], budget: Limits, **more: Any) -> _Found:
        count = more.get("shuffles")
        with terminal.progress_bar("shuffles" if count else "nodes", count, show_progress) as bar:
            return function(*game, engine=asked.engine, progress=bar, **asdict(budget), **more)

    result = ask(solver.solve, whole, best_score=asked.best_score, cross_check=asked.cross_check)
    left = time_left(whole, result.seconds)
    if asked.shuffles:
        odds = ask(solver.shuffle_odds, whole, shuffles=asked.shuffles)
        if odds.without_redeal is not None:
            result = replace(result, verdict="won", moves=odds.without_redeal, ran_out=None)
            result = replace(result, score=52, optimal=True) if asked.best_score else result
    if asked.fewest_redeals:
        fewest = ask(solver.fewest_redeals, left, solved=result)
        result = replace(result, moves=fewest.moves or result.moves)
        left = time_left(left, fewest.seconds)
    if asked.certificate and result.verdict == "lost":
        certificate = solver.certify(*game, folder=asked.certificate, **asdict(whole))
    elif asked.certificate:
        from solver.sat.certificates import IS_WON, no_certificate

        reason = IS_WON if result.verdict == "won" else "There is no verdict."
        certificate = no_certificate(*game, asked.certificate, reason)
    if asked.why:
        why = ask(solver.why, left, solved=result)
        left = time_left(left, why.seconds if why else 0)
    result = shortened(so_far, result, left) if asked.short and result.moves else result
    # Shortening may save the one redeal that the proof was missing.
    if fewest and result.verdict == "won" and redeals_in(result.moves) == fewest.at_least:
        fewest = replace(fewest, needed=fewest.at_least, ran_out=None, capped=False)
    difficulty = grade_winnable(*game) if asked.grade and result.verdict == "won" else None
    return Answer(asked, so_far, result, difficulty, odds, fewest, why, certificate)


def shortened(so_far: GameSoFar, result: Result, budget: Limits) -> Result:
    """With a short line, from the nodes that the solve has left of the budget."""
    budget = replace(budget, max_nodes=budget.max_nodes and max(budget.max_nodes - result.nodes, 0))
    moves = solver.shorten(so_far.position, so_far.rules, result.moves, **asdict(budget))
    return replace(result, moves=moves)


def _solve_many(choice: GameChoice, asked: Questions, workers: int, as_json: bool) -> int:
    """A line for each deal, in order, from this process or from several workers."""
    if asked.certificate:
        raise InputError("--certificate is for one deal; use --seed, not --seeds.")
    if asked.boards and not as_json:
        raise InputError("--seeds gives each deal one line; for --boards, use --seed.")
    tally: Counter[str] = Counter()
    advice: dict[str, None] = {}
    count, is_alone = choice.count, min(workers, choice.count) == 1
    work = partial(_line, asked, as_json, is_alone and terminal.is_terminal(sys.stdout))
    with terminal.searching("deals", count) as advance, ExitStack() as stack:
        lines: Iterator[_Line] = map(work, choice.each())
        if not is_alone:
            from solver.parallel import JobLoop
            from solver.solving import prepare
            from solver.workers import local_workers, workers_to_use

            workers = workers_to_use(workers, count, asked.budget.memory, say)
            prepare(sat=asked.engine != "search")  # or every worker would compile it
            pool = stack.enter_context(local_workers(workers))
            lines = JobLoop(pool, work, choice.each(), count, lambda g: f"seed {g.seed}").in_order()
        for done, line in enumerate(lines, 1):
            terminal.show(line.text)
            tally.update(line.tally)
            advice |= dict.fromkeys(line.advice)
            advance(done)
    if not as_json:
        names = ["won", "lost", "unknown", *(CHECKS.values() if asked.cross_check else ())]
        totals = ", ".join(f"{tally[name]:,} {name.lower()}" for name in names)
        say(f"{counted(count, 'deal')} under {choice.rules.name}: {totals}.")
        say(shuffles_reminder(choice.rules))
    say(*advice)
    return _status(tally)


def _line(asked: Questions, as_json: bool, show_progress: bool, so_far: GameSoFar) -> _Line:
    found = _answer(asked, so_far, show_progress)
    text = json.dumps(found.record()) if as_json else found.in_one_line()
    return _Line(text, found.tally, found.advice)
