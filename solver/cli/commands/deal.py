"""`canfield-solve deal`: a deal as a deal file."""

import click

import solver
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.options import after_option, json_option
from solver.cli.terminal import show, show_json
from solver.formats.deal_json import deal_record
from solver.formats.records import doubts_record


@click.command()
@game_options
@after_option
@json_option
def command(choice: GameChoice, as_json: bool) -> None:
    """Print a deal as a deal file, in text or with --json in JSON.

    With --after, print the position that those moves reach.
    """
    so_far = choice.one()
    if as_json:
        show_json(deal_record(so_far.position, so_far.rules) | doubts_record(so_far))
    else:
        show(solver.format_position(so_far.position).rstrip())
