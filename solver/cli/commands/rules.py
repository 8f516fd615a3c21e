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
    rows, notes = [["preset", *_HEADINGS.values()]], []
    for name, rules in PRESETS.items():
        rows.append([name, *(option_text(getattr(rules, option)) for option in _HEADINGS)])
        unusual = ["the default"] * (rules == DEFAULT_RULES)
        for option, row in OPTIONS.items():
            if row.notes and (value := getattr(rules, option)) != row.default:
                unusual.append(row.notes[value])
        if unusual:
            notes.append(f"{name}: {', '.join(unusual)}.")
    header, *table = table_lines(rows, gap=1)
    aliases = [f"{name} is {Rules.preset(name).name}." for name in ALIASES]
    advice = "Any option overrides its preset, as in --rules classic --redeals 2."
    show_blocks([click.style(header, bold=True), *table], notes, aliases, [advice])
