"""`canfield-solve hint`: each legal move, and whether it keeps the win."""

from typing import Any

import click

import solver
from solver.analysis.hints import Hint
from solver.budget import Budget
from solver.cli import no_peek
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.display import heading, in_colour, in_words, layout, paragraph
from solver.cli.expert_options import effort_options, expert_options
from solver.cli.options import budget_options, json_option
from solver.cli.remarks import assumed_shuffles, orders_record, ran_out_text
from solver.cli.terminal import (
    ANSWERED,
    UNDECIDED,
    compiling_notice,
    progress_bar,
    say,
    show_blocks,
    show_json,
)
from solver.errors import InputError
from solver.formats.game_record import GameSoFar, game_record
from solver.formats.tables import table_lines
from solver.game.moves import Move
from solver.game.referee import Game
from solver.session.records import to_dict

_OUTCOMES = {"won": "keeps the win", "lost": "loses", "unknown": "unknown"}


@click.command()
@game_options(after=True)
@click.option(
    "--no-peek",
    "unseen",
    is_flag=True,
    help="Use no hidden card, and give each move's chance. The deal file may have ??.",
)
@effort_options
@expert_options
@budget_options()
@json_option
def command(
    choice: GameChoice,
    unseen: bool,
    player_seed: int | None,
    effort: int | None,
    goal: str | None,
    network: str | None,
    as_json: bool,
    **limits: Any,
) -> int:
    """Show each legal move, and whether it keeps the win.

    This uses the hidden cards, unless --no-peek is given. --max-nodes limits each search, and
    --timeout the whole hint.
    """
    if unseen:
        return no_peek.run(
            choice, as_json, player_seed or 0, effort, limits | {"goal": goal, "network": network}
        )
    if player_seed is not None or effort is not None:
        raise InputError("--player-seed and --effort go only with --no-peek.")
    if goal or network is not None:
        raise InputError("--goal and --network go only with --no-peek.")
    so_far = choice.one()
    with compiling_notice(), progress_bar("nodes") as advance:
        found = solver.hint(so_far.position, so_far.rules, progress=advance, **limits)
    shortfall = ran_out_text(found.ran_out, Budget.of(**limits)) if found.ran_out else ""
    if as_json:
        orders = orders_record(so_far.position, so_far.rules)
        peeked = {"uses_hidden_cards": True, "assumed_shuffles": orders}
        show_json(game_record(so_far) | to_dict(found) | peeked)
        if shortfall:
            say(shortfall)
    else:
        show_blocks(
            heading(so_far),
            layout(so_far.position, so_far.rules),
            *_in_words(so_far, found),
            paragraph(shortfall),
            paragraph("This hint uses the hidden cards; `hint --no-peek` does not."),
            assumed_shuffles(so_far.position, so_far.rules),
        )
    return UNDECIDED if found.verdict == "unknown" else ANSWERED


def _in_words(so_far: GameSoFar, found: Hint) -> list[list[str]]:
    game = Game(so_far.position, so_far.rules)
    summary = {
        "won": "This can still be won." if found.moves else "All 52 cards are up.",
        "lost": "No move wins." if found.moves else "No move is left.",
        "unknown": "No verdict yet.",
    }[found.verdict]
    rows = [
        (str(move), in_colour(_OUTCOMES[verdict], verdict), in_words(game, move))
        for move, verdict in found.moves.items()
    ]
    return [
        [f"Verdict: {in_colour(found.verdict, found.verdict)}. {summary}"],
        table_lines(rows, indent=2) if rows else [],
        _advice(game, found),
    ]


def _advice(game: Game, found: Hint) -> list[str]:
    def described(move: Move) -> str:
        return f"{click.style(str(move), bold=True)}. {in_words(game, move)}."

    if found.best:
        return [f"Best: {described(found.best)}"]
    if found.best_score is None:
        return []
    proof = "proved" if found.optimal else "not proved; --best-score searches longer"
    score = f"Best score: {found.best_score} of 52 cards, {proof}."
    if found.for_score:
        return [score, f"For that score: {described(found.for_score)}"]
    return [score, "That many are up already."]
