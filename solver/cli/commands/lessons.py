"""`canfield-solve lessons`: what costs a player most, and the habit that mends it."""

from itertools import islice
from typing import Any

import click

from solver.analysis.fair_review import COSTLY
from solver.analysis.mistakes import KINDS
from solver.cli.options import budget_options, json_option
from solver.cli.terminal import compiling_notice, progress_bar, say, show_blocks, show_json
from solver.errors import InputError
from solver.formats.records import to_dict
from solver.render.text import Block, layout, paragraph
from solver.render.words import mistake_text
from solver.session.lessons import RECENT_GAMES, Lesson, Lessons, lessons, played_games
from solver.wording import counted, table_lines

_LESSONS_SHOWN = 2


@click.command()
@click.argument("files", nargs=-1, metavar="[SAVED_GAME]...")
@budget_options("8M nodes")
@json_option
def command(files: tuple[str, ...], as_json: bool, **limits: Any) -> None:
    """Add up the reviews of your games: what costs you most.

    By default it takes your last 20 games. No hidden card is used, and no game is reviewed twice.
    """
    if not (files := files or tuple(islice(played_games(say), RECENT_GAMES))):
        raise InputError("no game has been played yet; start one with `canfield-solve game`.")
    with compiling_notice(), progress_bar("games", len(files)) as advance:
        found = lessons(files, progress=advance, **limits)
    if as_json:
        show_json(to_dict(found))
    else:
        with_habits = [lesson for lesson in found.kinds if lesson.habit and lesson.cost >= COSTLY]
        taught = [block for lesson in with_habits[:_LESSONS_SHOWN] for block in _teaching(lesson)]
        doubt = f"The budget ran out with {counted(found.unjudged, 'move')} still in doubt."
        show_blocks(*_costs(found), [doubt] * bool(found.unjudged), *taught)


def _costs(found: Lessons) -> list[Block]:
    games = counted(found.games, "game")
    if not found.kinds:
        return [[f"In {games}, no move could be shown to cost anything."]]
    rows = [["Kind of mistake", "Times", "Points a game"]]
    for lesson in found.kinds:
        points = round(100 * lesson.cost / found.games)
        rows.append([KINDS[lesson.kind].name, str(lesson.count), str(max(points, 0) or "under 1")])
    opening = (
        f"This is what your mistakes and slips cost in {games}, judged by what you could see. "
        "A point is one win in 100 games. The figures are estimates, for these games alone."
    )
    return [paragraph(opening), table_lines(rows, align="<>>", indent=2)]


def _teaching(lesson: Lesson) -> list[Block]:
    example, decision = lesson.example, lesson.example.decision
    # Slips are proved only by their sum, so one of them gets no cost of its own.
    slip = f"Move {decision.move}, {decision.played}, was such a slip: {decision.reason}."
    return [
        [click.style(KINDS[lesson.kind].name, bold=True), *paragraph(f"The habit: {lesson.habit}")],
        [f"From {example.file}:", *layout(example.before, example.rules)],
        paragraph(mistake_text(decision) if decision.mistake else slip),
    ]
