"""`canfield-solve train`: learn a network for the expert under any rules."""

import shlex
import sys
from typing import Any

import click

import solver
from solver.cli.options import COUNT, RuleChoice, goal_option, json_option, rule_options
from solver.cli.terminal import compiling_notice, is_terminal, say, show_blocks, show_json
from solver.game.rules import DEFAULT_RULES
from solver.render.text import paragraph
from solver.wording import counted


@click.command()
@click.option("--out", required=True, metavar="FILE", help="A new file for the network.")
@goal_option
@click.option("--games", type=COUNT, default="100k", help="Games to learn from (default: 100k).")
@click.option("--network", metavar="FILE", help="Go on from this network, not the shipped one.")
@click.option("--workers", type=int, metavar="N", help="Threads that play (default: one a core).")
@rule_options
@json_option
def command(rule_choice: RuleChoice, as_json: bool, **options: Any) -> None:
    """Learn a network, for the expert player to use with --network.

    The same flags give the same network. After Ctrl-C, the same command carries on.
    """
    rules = rule_choice(DEFAULT_RULES)
    try:
        with compiling_notice():
            found = solver.train(rules, progress=is_terminal(sys.stderr), **options)
    except KeyboardInterrupt:
        say("The same command carries on from here.")
        raise
    if as_json:
        show_json({"rules": rules.to_dict()} | solver.to_dict(found))
    else:
        games = counted(options["games"], "game")
        learned = f"Learned network {found.network} for {rules.name} in {games}."
        use = f"Use it with --network {shlex.quote(found.out)}, under the same rules."
        show_blocks(paragraph(f"{learned} {_gain(found)}"), [use])


def _gain(found: "solver.Training") -> str:
    if found.goal == "win":
        figures = f"won {found.after:.1%}, and the shipped network {found.before:.1%}"
        scale, unit = 100, "points"
    else:
        figures = f"put up {found.after:.2f} cards, and the shipped network {found.before:.2f}"
        scale, unit = 1, "cards"
    gain, low, high = (f"{scale * each:+.2f}" for each in (found.gain, found.low, found.high))
    advice = "" if found.low > 0 else " That is no clear gain; more --games may bring one."
    return (
        f"Playing alone, with no rollouts, on {counted(found.deals, 'fresh deal')}, it {figures}: "
        f"a gain of {gain} {unit} (95%: {low} to {high}).{advice}"
    )
