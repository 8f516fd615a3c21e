"""`canfield-solve verify`: replay a moves file."""

import click

import solver
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.display import in_colour
from solver.cli.options import json_option
from solver.cli.terminal import ANSWERED, NOT_VERIFIED, show, show_json
from solver.errors import IllegalMoveError
from solver.formats.game_record import game_record
from solver.wording import counted


@click.command()
@click.argument("moves_file")
@game_options()
@json_option
def command(choice: GameChoice, as_json: bool) -> int:
    """Replay MOVES_FILE, and name the first illegal move or give the score.

    The JSON that a solve printed needs no deal or rules. The exit status is 0 only for a win.
    """
    so_far, moves = choice.start_and_moves()
    fault = None
    try:
        end = solver.replay(so_far.deal, so_far.rules, moves)
    except IllegalMoveError as error:
        fault = error
        end = solver.replay(so_far.deal, so_far.rules, moves[: (error.number or 1) - 1])
    won = end.is_won and fault is None
    played = counted(len(moves), "legal move")
    if as_json:
        record = {
            "legal": fault is None,
            "won": won,
            "score": end.score,
            "illegal_move": fault.number if fault else None,
            "reason": str(fault) if fault else None,
        }
        show_json(game_record(so_far) | record)
    elif fault:
        show(f"{in_colour('Illegal', 'lost')}: {fault}")
    elif won:
        show(f"{in_colour('Won', 'won')}: {played}, score 52 of 52.")
    else:
        show(f"{in_colour('No win', 'unknown')}: {played}, score {end.score} of 52.")
    return ANSWERED if won else NOT_VERIFIED
