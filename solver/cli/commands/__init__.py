"""A file for each command, imported only when that command runs or is listed."""

import importlib
import pkgutil

import click

from solver.cli.terminal import PROGRAM
from solver.errors import InputError
from solver.wording import quoted, suggestion

NAMES = [module.name for module in pkgutil.iter_modules(__path__)]


def load_command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"{__name__}.{name}").command
    return command


class DefaultCommand(click.Command):
    """Runs when no command is named. It lists the others, and knows a misplaced or misspelt one."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        if not (extra := super().parse_args(ctx, args)):
            return extra
        word = extra[0]
        if word in NAMES:
            raise InputError(f"the command comes first: {PROGRAM} {word} ...")
        if word.isdigit():
            raise InputError(f"unexpected {quoted(word)}; a deal's number goes after --seed.")
        advice = suggestion(word, NAMES) or " A file goes after --deal or --after; see --help."
        raise InputError(f"{quoted(word)} is not a command or an option.{advice}")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        commands = {name: load_command(name) for name in NAMES}
        with formatter.section("Commands (each has its own --help)"):
            formatter.write_dl([(name, c.get_short_help_str(200)) for name, c in commands.items()])
        super().format_options(ctx, formatter)
