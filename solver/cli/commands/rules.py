"""`canfield-solve rules`: the presets."""

import click

from solver.cli.options import json_option
from solver.cli.terminal import show_blocks, show_json
from solver.formats.tables import table_lines
from solver.game.cards import RANK_PLURALS
from solver.game.rules import DEFAULT_RULES, PRESETS, Rules, option_text

_HEADINGS = {
    "draw": "draw",
    "redeals": "redeals",
    "redeal_order": "order",
    "build": "build",
    "runs": "runs",
    "spaces": "spaces",
    "last_on_base": "last-on-base",
}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """List the presets that --rules takes."""
    if as_json:
        show_json({name: rules.to_dict() for name, rules in PRESETS.items()})
        return
    rows = [["preset", *_HEADINGS.values()]]
    for name, rules in PRESETS.items():
        rows.append([name, *(option_text(getattr(rules, option)) for option in _HEADINGS)])
    table = table_lines(rows, gap=1)
    table[0] = click.style(table[0], bold=True)
    extras = {name: _extras(rules) for name, rules in PRESETS.items()}
    show_blocks(
        table,
        [f"{name}: {', '.join(found)}." for name, found in extras.items() if found],
        ["Any option overrides its preset, as in --rules classic --redeals 2."],
    )


def _extras(rules: Rules) -> list[str]:
    usual = DEFAULT_RULES
    extras = {
        "the default": rules == usual,
        "open stock": rules.open_stock,
        "open reserve": rules.open_reserve,
        "cards come back from the foundations": rules.from_foundations,
        f"all four {RANK_PLURALS.get(rules.base)} start on the foundations": rules.base != "dealt",
        f"{rules.columns} columns": rules.columns != usual.columns,
        f"reserve of {rules.reserve_size}": rules.reserve_size != usual.reserve_size,
    }
    return [text for text, holds in extras.items() if holds]
