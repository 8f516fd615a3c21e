"""`canfield-solve hint`: each legal move, and whether it keeps the win."""

from typing import Any

import click

import solver
from solver.cli import options
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.terminal import ANSWERED, UNDECIDED, searching, show_blocks, show_json
from solver.errors import InputError
from solver.game.observation import filled_in, observe
from solver.game.rules import spelt
from solver.limits import Limits
from solver.render.text import assumed_shuffles, heading, layout, paragraph, ran_out_text
from solver.render.words import advice_blocks, fair_record, hint_blocks, peeking_record


@click.command()
@game_options
@options.after_option
@click.option("--no-peek", is_flag=True, help="Use no hidden card, and give each move's chance.")
@options.effort_options
@options.expert_options
@options.budget_options()
@options.json_option
def command(choice: GameChoice, no_peek: bool, as_json: bool, **flags: Any) -> int:
    """Show each legal move, and whether it keeps the win.

    This uses the hidden cards, unless --no-peek is given; then the deal file may have ?? for them.
    --max-nodes limits each search, and --timeout the whole hint.
    """
    given = {name: value for name, value in flags.items() if value not in (None, 0)}
    if no_peek:
        return _hint_no_peek(choice, as_json, given)
    if extra := given.keys() & {"player_seed", "effort", "goal", "network"}:
        raise InputError(f"--{spelt(min(extra))} goes only with --no-peek.")
    so_far = choice.one()
    game = so_far.position, so_far.rules
    with searching() as advance:
        found = solver.hint(*game, progress=advance, **given)
    shortfall = ran_out_text(found.ran_out, Limits.of(**given))
    if as_json:
        show_json(peeking_record(so_far, found, so_far.position), shortfall)
    else:
        show_blocks(
            heading(so_far),
            layout(*game),
            *hint_blocks(*game, found),
            paragraph(shortfall),
            paragraph("This hint uses the hidden cards; `hint --no-peek` does not."),
            assumed_shuffles(*game),
        )
    return UNDECIDED if found.verdict == "unknown" else ANSWERED


def _hint_no_peek(choice: GameChoice, as_json: bool, given: dict[str, Any]) -> int:
    rules, partial = choice.rules, choice.seen()
    so_far = choice.starting_at(filled_in(partial)) if partial else choice.one()
    seen = partial or observe(so_far.position, rules)
    with searching() as advance:
        advice = solver.hint_no_peek(seen, rules, progress=advance, **given)
    if as_json:
        # The fields of any hint, though a chance is no verdict.
        fields: dict[str, Any] = solver.to_dict(advice) | {"redeals_used": seen.redeals_used}
        fields["moves"] = [row | {"verdict": "unknown"} for row in fields["moves"]]
        verdict = "won" if so_far.position.is_won else "unknown"
        show_json(fair_record(so_far, {"verdict": verdict, **fields}))
    else:
        show_blocks(heading(so_far), layout(seen, rules), *advice_blocks(seen, rules, advice))
    return ANSWERED
