"""`canfield-solve DEAL`: the verdict and the moves."""

import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import click

import solver
from solver.cli.commands import DefaultCommand
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.options import COUNT, budget_options, json_option
from solver.cli.page_file import PageFile, html_option
from solver.cli.questions import SolveQuestions, answer_lines
from solver.cli.terminal import (
    ANSWERED,
    NOT_VERIFIED,
    PROGRAM,
    UNDECIDED,
    compiling_notice,
    is_terminal,
    progress_bar,
    say,
    show,
    show_blocks,
    show_json,
)
from solver.errors import InputError
from solver.render.text import heading, layout
from solver.result import ENGINE_CHOICES
from solver.wording import counted


@click.command(
    cls=DefaultCommand,
    options_metavar="[COMMAND] [OPTIONS]",
    epilog="Exit status: 0 answered, 1 not verified, 2 bad input, 3 a budget ran out, "
    "130 interrupted.",
)
@game_options(many=True, after=True)
@click.option("--best-score", is_flag=True, help="Find the most cards that can be got up.")
@click.option("--shuffles", type=COUNT, help="Count the wins under N random shuffles to come.")
@click.option(
    "--short/--no-short",
    default=None,
    help="Spend up to a second more on a line with few redeals and no needless move "
    "(default: for one deal, but not with --seeds).",
)
@click.option("--fewest-redeals", is_flag=True, help="Prove how few redeals win.")
@click.option(
    "--boards",
    type=COUNT,
    is_flag=False,
    flag_value="10",
    metavar="[N]",
    help="Show the board after every N card moves (default: 10).",
)
@click.option("--why", is_flag=True, help="Explain a loss, and say which rule change would win.")
@click.option("--grade", is_flag=True, help="Say how hard it is with the cards hidden.")
@click.option(
    "--engine",
    type=click.Choice(ENGINE_CHOICES, case_sensitive=False),
    default="auto",
    help="auto (the default) uses both the search and the SAT engine.",
)
@click.option(
    "--cross-check", is_flag=True, help="Let the other engine try each loss; exit 1 if it wins."
)
@click.option(
    "--certificate",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="For a loss, write a formula and a proof that verify or drat-trim can check.",
)
@click.option(
    "--workers", type=COUNT, help="With --seeds, solve so many deals at once (default: 1)."
)
@budget_options()
@html_option
@json_option
@click.version_option(solver.__version__, message=f"{PROGRAM} %(version)s")
def command(
    choice: GameChoice,
    short: bool | None,
    workers: int | None,
    page: PageFile | None,
    as_json: bool,
    **asked: Any,
) -> int:
    """Solve Canfield solitaire exactly, seeing every card.

    With no command, show a deal, whether it can be won, and how.

    \b
      canfield-solve --seed 42
      canfield-solve --seeds 1-100 --rules classic
      canfield-solve --deal game.txt --best-score
    """
    questions = SolveQuestions(short=choice.seeds is None if short is None else short, **asked)
    if choice.seeds is not None:
        if questions.certificate:
            raise InputError("--certificate is for one deal; use --seed, not --seeds.")
        if questions.boards and not as_json:
            raise InputError("--seeds gives each deal one line; for --boards, use --seed.")
        return _solve_many(choice, choice.seeds.count, questions, workers or 1, as_json)
    if workers:
        raise InputError("--workers shares out many deals; use it with --seeds.")
    so_far = choice.one()
    if not as_json:
        show_blocks(heading(so_far), [*layout(so_far.position, so_far.rules), ""])
    with compiling_notice():
        found = questions.answer(so_far, True)
    if as_json:
        show_json(found.record())
        for line in filter(None, [found.certificate_text, *found.advice, found.contradiction]):
            say(line)
    else:
        show_blocks(*found.in_words())
    if page:
        page.write_answer(found)
    if found.contradiction:
        return NOT_VERIFIED
    return ANSWERED if found.is_decided else UNDECIDED


def _solve_many(
    choice: GameChoice, count: int, questions: SolveQuestions, workers: int, as_json: bool
) -> int:
    verdicts: Counter[str] = Counter()
    advice: dict[str, None] = {}
    checks: Counter[bool | None] = Counter()
    all_decided = True
    # On a terminal the lines themselves show progress, and a bar of deals would garble them.
    lines_show = is_terminal(sys.stdout)
    lines = answer_lines(questions, choice.each(), count, workers, as_json)
    with (
        compiling_notice(),
        progress_bar("deals", count, wanted=not lines_show) as advance,
        closing(lines),
    ):
        for done, found in enumerate(lines, 1):
            show(found.text)
            verdicts[found.verdict] += 1
            if found.contradiction:
                say(found.contradiction)
            if found.contradiction or found.verdict == "lost":
                checks[found.confirmed] += 1
            all_decided &= found.is_decided
            advice |= dict.fromkeys(found.advice)
            advance(done)
    if not as_json:
        totals = ", ".join(f"{verdicts[name]:,} {name}" for name in ("won", "lost", "unknown"))
        say(f"{counted(count, 'deal')} under {choice.rules.name}: {totals}.")
        if questions.cross_check:
            say(
                f"Cross-check of the losses: {checks[True]:,} confirmed, "
                f"{checks[False]:,} contradicted, {checks[None]:,} not confirmed."
            )
        if choice.rules.redeal_order == "shuffled" and choice.rules.redeals not in (0, "unlimited"):
            say("Each verdict rests on our shuffles; --seed N shows the orders assumed.")
    for line in advice:
        say(line)
    if checks[False]:
        return NOT_VERIFIED
    return ANSWERED if all_decided else UNDECIDED
