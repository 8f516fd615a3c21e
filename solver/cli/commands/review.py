"""`canfield-solve review`: the move that threw a game away."""

from collections.abc import Sequence
from typing import Any

import click

import solver
from solver.analysis.reviews import Review
from solver.budget import Budget
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.display import heading, in_colour, in_words, layout, paragraph
from solver.cli.options import budget_options, json_option
from solver.cli.remarks import assumed_shuffles, orders_record, ran_out_text
from solver.cli.terminal import (
    ANSWERED,
    UNDECIDED,
    engine_for,
    progress_bar,
    say,
    show_blocks,
    show_json,
)
from solver.formats.game_record import GameSoFar, game_record
from solver.game.moves import Move
from solver.game.referee import Game
from solver.session.records import fields_of
from solver.wording import counted


@click.command()
@click.argument("moves_file")
@game_options()
@budget_options()
@json_option
def command(choice: GameChoice, as_json: bool, **limits: Any) -> int:
    """Find the move in MOVES_FILE that threw the game away, and one that would not have.

    This uses the hidden cards. --max-nodes limits each search, and --timeout the whole review.
    """
    so_far, moves = choice.start_and_moves()
    with choice.errors_in_moves():
        solver.replay(so_far.deal, so_far.rules, moves)
    with engine_for(choice.rules), progress_bar("nodes") as advance:
        found = solver.review(so_far.deal, so_far.rules, moves, progress=advance, **limits)
    shortfall = ran_out_text(found.ran_out, Budget.of(**limits)) if found.ran_out else ""
    judged = found.before or so_far.deal
    if as_json:
        orders = orders_record(judged, so_far.rules)
        peeked = {"uses_hidden_cards": True, "assumed_shuffles": orders}
        show_json(game_record(so_far) | fields_of(found, without=["before"]) | peeked)
        if shortfall:
            say(shortfall)
    else:
        show_blocks(
            heading(so_far),
            *_in_words(so_far, moves, found),
            paragraph(shortfall),
            paragraph("This review uses the hidden cards, which a player could not see."),
            assumed_shuffles(judged, so_far.rules),
        )
    undecided = "unknown" in (found.start_verdict, found.end_verdict) or found.fatal_range
    return UNDECIDED if undecided else ANSWERED


def _in_words(so_far: GameSoFar, moves: Sequence[Move], found: Review) -> list[list[str]]:
    start, end = (in_colour(v, v) for v in (found.start_verdict, found.end_verdict))
    verdicts = [f"Verdict at the start: {start}. After {counted(len(moves), 'move')}: {end}."]
    if found.fatal_move is None or found.before is None:
        return [verdicts, paragraph(_without_fatal_move(found))]
    game = Game(found.before, so_far.rules)
    fatal = moves[found.fatal_move - 1]
    if fatal.order is not None and so_far.rules.redeal_order == "shuffled":
        story = paragraph(
            f"Move {found.fatal_move}, the redeal, lost the game: the order that the shuffle "
            "really had cannot be won."
        )
    else:
        story = [f"Move {found.fatal_move} threw the game away:", _step(game, fatal)]
    if found.better:
        story += ["This would have kept the win:", _step(game, found.better)]
    before = [f"Before move {found.fatal_move}:", *layout(found.before, so_far.rules)]
    return [verdicts, before, story]


def _step(game: Game, move: Move) -> str:
    return f"  {move._replace(order=None)!s:<7} {in_words(game, move)}"


def _without_fatal_move(found: Review) -> str:
    if found.fatal_range:
        first, last = found.fatal_range
        return f"One of moves {first} to {last} threw the game away."
    if found.end_verdict == "won":
        return "No move threw the game away: the win is still there."
    if found.start_verdict == found.end_verdict == "lost":
        return "No move threw the game away: it was lost from the start."
    return "It is not known yet whether a move threw the game away."
