"""`canfield-solve review`: the move that threw a game away, or what was luck."""

from collections.abc import Sequence
from typing import Any

import click

import solver
from solver.analysis.fair_review import review_no_peek, review_seen
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.options import budget_options, expert_options, json_option
from solver.cli.page_file import PageFile, html_option
from solver.cli.terminal import ANSWERED, UNDECIDED, say, searching, show_blocks, show_json
from solver.errors import InputError
from solver.formats.records import GameSoFar, to_dict
from solver.game.lines import seen_along
from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.limits import Limits
from solver.render import words
from solver.render.page import Mark, review_marks
from solver.render.text import assumed_shuffles, heading, paragraph, ran_out_text
from solver.session import saves
from solver.session.lessons import played_games

_PEEKED = (
    "This review sees every card. A player could not see the hidden cards, so it may blame a "
    "sound move. `review --no-peek` judges by what could be seen."
)


def _or_last_game(context: click.Context, _: click.Parameter, file: str | None) -> str:
    if file is not None:
        return file
    if context.params.get("seed") or context.params.get("deal_file"):
        raise InputError("a deal needs its MOVES_FILE; `review` alone takes your last game.")
    if not (file := next(played_games(say), None)):
        raise InputError("no game has been played yet; give a MOVES_FILE, or play with `game`.")
    say(f"Your last game is {file}")
    return file


@click.command()
@click.argument("moves_file", required=False, callback=_or_last_game)
@game_options
@click.option(
    "--no-peek",
    is_flag=True,
    help="Judge each decision by what the player could see, and tell luck from skill.",
)
@expert_options
@budget_options("60 s, or 8M nodes with --no-peek")
@html_option
@json_option
def command(
    choice: GameChoice,
    no_peek: bool,
    goal: str | None,
    network: str | None,
    page: PageFile | None,
    as_json: bool,
    **limits: Any,
) -> int:
    """Find the move that threw a game away, or tell luck from skill.

    MOVES_FILE may be a saved game, and is by default your last one. The review uses the hidden
    cards, unless --no-peek is given or the game was followed. --max-nodes limits each search, and
    --timeout the whole review.
    """
    if goal == "score":
        raise InputError("a review judges by the chance of a win; leave out --goal score.")
    so_far, moves, seen = _game(choice)
    if no_peek or seen:
        return _review_no_peek(so_far, moves, seen, page, as_json, limits | {"network": network})
    if network is not None:
        raise InputError("--network goes only with --no-peek.")
    rules = so_far.rules
    with searching() as advance:
        found = solver.review(so_far.deal, rules, moves, progress=advance, **limits)
    shortfall = ran_out_text(found.ran_out, Limits.of(**limits))
    judged = found.before or so_far.deal
    shuffles = assumed_shuffles(judged, rules)
    if as_json:
        show_json(words.peeking_record(so_far, found, judged), shortfall)
    else:
        blocks = words.review_blocks(rules, moves, found)
        show_blocks(heading(so_far), *blocks, paragraph(shortfall), paragraph(_PEEKED), shuffles)
    if page:
        verdicts, finding = words.review_sentences(rules, moves, found)
        fatal = found.fatal_move
        marks = [Mark("fatal", fatal, finding, better=found.better)] if fatal else []
        notes = [verdicts, "" if fatal else finding, shortfall]
        page.write(so_far, moves, [*notes, shuffles], marks=marks)
    undecided = "unknown" in (found.start_verdict, found.end_verdict) or found.fatal_range
    return UNDECIDED if undecided else ANSWERED


def _game(choice: GameChoice) -> tuple[GameSoFar, list[Move], list[PartialPosition] | None]:
    """The start, the moves and, for a game that was followed, what was seen along the way."""
    given = click.get_current_context().params
    if not saves.is_saved(given["moves_file"]):
        so_far, moves = choice.start_and_moves()
        with choice.errors_in_moves():
            solver.replay(so_far.deal, so_far.rules, moves)
        return so_far, moves, None
    history = saves.load(given["moves_file"])
    start, state = history.start, history.state
    if choice.rules != start.rules or any(given[k] for k in ("seed", "deal_file", "shuffle_seed")):
        raise InputError("a saved game has its own deal and rules; give only its file.")
    deal = start.truth or start.guess
    so_far = GameSoFar(
        seed=history.seed, dealer=history.dealer, rules=start.rules, deal=deal, position=deal
    )
    return so_far, state.moves(), None if start.truth else [each.seen for each in state.moments()]


def _review_no_peek(
    so_far: GameSoFar,
    moves: Sequence[Move],
    seen: Sequence[PartialPosition] | None,
    page: PageFile | None,
    as_json: bool,
    options: dict[str, Any],
) -> int:
    """`seen` stands in for the deal of a game that was followed."""
    rules = so_far.rules
    with searching() as advance:
        if seen:
            found = review_seen(seen, rules, moves, progress=advance, **options)
        else:
            found = review_no_peek(so_far.deal, rules, moves, progress=advance, **options)
    if as_json:
        show_json(words.fair_record(so_far, to_dict(found)))
    else:
        views = seen or seen_along(so_far.deal, rules, [moment.played for moment in found.course])
        show_blocks(heading(so_far), *words.fair_review_blocks(views, rules, found))
    if page:
        chances = [found.start_chance, *(moment.chance for moment in found.course)]
        notes, marks = [words.summary_lines(found)], review_marks(found)
        page.write(so_far, moves, notes, seen, marks=marks, peek=False, chances=chances)
    return ANSWERED
