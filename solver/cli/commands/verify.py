"""`canfield-solve verify`: replay a moves file, or check a certificate."""

from pathlib import Path
from typing import Any

import click

import solver
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.options import json_option
from solver.cli.terminal import ANSWERED, NOT_VERIFIED, compiling_notice, show_blocks, show_json
from solver.errors import IllegalMoveError, InputError
from solver.formats.deal_json import deal_record
from solver.formats.records import game_record
from solver.render.text import in_colour, layout, paragraph
from solver.wording import counted


class _Verify(click.Command):
    """A folder is a certificate, which names its own deal and rules."""

    def invoke(self, ctx: click.Context) -> Any:
        folder = Path(ctx.params["moves_file"])
        if not folder.is_dir():
            return super().invoke(ctx)
        for option in self.params:
            is_given = ctx.params.get(str(option.name)) is not None
            if option.name not in ("moves_file", "as_json") and is_given:
                reason = f"{folder} is a folder, and a certificate names its own deal and rules"
                raise InputError(f"{reason}; drop {option.opts[0]}.")
        return _verify_certificate(folder, ctx.params["as_json"])


@click.command(cls=_Verify)
@click.argument("moves_file", metavar="MOVES_FILE|DIR")
@game_options
@json_option
def command(choice: GameChoice, as_json: bool) -> int:
    """Replay MOVES_FILE, or check the certificate of a loss in DIR.

    It names the first illegal move, or gives the score. The JSON that a solve printed needs no deal
    or rules, and nor does a certificate. The exit status is 0 only for a win or a sound proof.
    """
    so_far, moves = choice.start_and_moves()
    game = so_far.deal, so_far.rules
    try:
        end, fault = solver.replay(*game, moves), None
    except IllegalMoveError as error:
        end, fault = solver.replay(*game, moves[: (error.number or 1) - 1]), error
    won = end.is_won and fault is None
    if as_json:
        record = {"legal": fault is None, "won": won, "score": end.score}
        why = {"illegal_move": fault and fault.number, "reason": fault and str(fault)}
        show_json(game_record(so_far) | record | why)
    elif fault:
        show_blocks([f"{in_colour('Illegal', 'lost')}: {fault}"])
    else:
        label = in_colour("Won", "won") if won else in_colour("No win", "unknown")
        show_blocks([f"{label}: {counted(len(moves), 'legal move')}, score {end.score} of 52."])
    return ANSWERED if won else NOT_VERIFIED


def _verify_certificate(folder: Path, as_json: bool) -> int:
    with compiling_notice():
        found = solver.verify_certificate(folder)
    position, rules = found.position, found.rules
    if as_json:
        game = {"deal": deal_record(position, rules), "rules": rules.to_dict()}
        show_json({"verified": found.verified, **game, "reason": found.text})
    else:
        shuffles = f", shuffle seed {position.shuffle_seed}" * (rules.redeal_order == "shuffled")
        verdict = in_colour("Verified", "won") if found.verified else in_colour("Unproved", "lost")
        claim = f"{verdict}: that this position is lost under {rules.name}{shuffles}."
        show_blocks(layout(position, rules), [claim, *paragraph(found.text)])
    return ANSWERED if found.verified else NOT_VERIFIED
