"""The options that say what the expert plays for, and with which network."""

import click

from solver.cli.options import COUNT, Callback, Decorator, stacked
from solver.formats.quantities import count_text
from solver.player.playing import DEFAULT_EFFORT

goal_option: Decorator = click.option(
    "--goal",
    # Not from solver.player.networks, which would make --help wait for numpy.
    type=click.Choice(("win", "score"), case_sensitive=False),
    help="What the expert plays for: a win (the default), or the most cards up.",
)


def expert_options(callback: Callback) -> Callback:
    """Passes `goal` and `network`, as `network_for` takes them: each None unless it was given."""
    network_help = "A network that `train` learned for these rules, in place of the shipped one."
    network_option = click.option("--network", metavar="FILE", help=network_help)
    return stacked([goal_option, network_option], callback)


def effort_options(callback: Callback) -> Callback:
    """Passes `player_seed` and `effort`, each None unless it was given."""
    seed_help = "Starts the expert's own random numbers (default: 0)."
    effort_help = f"Nodes that the expert may spend on a decision ({count_text(DEFAULT_EFFORT)})."
    flags = [
        click.option("--player-seed", type=int, metavar="N", help=seed_help),
        click.option("--effort", type=COUNT, help=effort_help),
    ]
    return stacked(flags, callback)
