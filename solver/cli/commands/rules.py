"""`canfield-solve rules`: the presets."""

import click

from solver.cli.options import json_option
from solver.cli.terminal import show_blocks, show_json
from solver.game.relatives import ALIASES
from solver.game.rules import DEFAULT_RULES, OPTIONS, PRESETS, Rules, option_text, spelt
from solver.wording import table_lines

# An option that most presets leave alone gets a note, and no column.
_HEADINGS = {name: spelt(name) for name, row in OPTIONS.items() if not row.notes}
_HEADINGS["redeal_order"] = "order"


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
        [f"{name} is {Rules.preset(name).name}." for name in ALIASES],
        ["Any option overrides its preset, as in --rules classic --redeals 2."],
    )


def _extras(rules: Rules) -> list[str]:
    notes = [
        row.notes[value]
        for name, row in OPTIONS.items()
        if row.notes and (value := getattr(rules, name)) != row.default
    ]
    return ["the default"] * (rules == DEFAULT_RULES) + notes
