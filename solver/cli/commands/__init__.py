"""From a command line to its command, whose file is imported only when it runs or is listed."""

import importlib
import pkgutil
import re
from itertools import pairwise

import click

from solver.cli.terminal import BAD_INPUT, CLOSED_PIPE, PROGRAM, say
from solver.errors import CompileError, InputError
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


def dispatch(arguments: list[str]) -> int:
    """Run the command. An error becomes one line and an exit status."""
    try:
        return _invoke(arguments)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        return _refuse(error.format_message())
    except (InputError, CompileError) as error:
        return _refuse(str(error))
    except BrokenPipeError:
        return CLOSED_PIPE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _refuse(f"{place}{error.strerror or error}.")


def _invoke(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    name, title = "solve", PROGRAM
    if arguments and arguments[0] in NAMES:
        name, *arguments = arguments
        title = f"{PROGRAM} {name}"
    command = load_command(name)
    with command.make_context(title, arguments[:], help_option_names=["-h", "--help"]) as context:
        _check_no_option_is_a_value(context, arguments)
        status = command.invoke(context)
    return status if isinstance(status, int) else 0


def _check_no_option_is_a_value(context: click.Context, arguments: list[str]) -> None:
    """click would take `--html --why` to name a file."""
    for flag, value in pairwise(arguments):
        for option in context.command.params:
            taken = flag in option.opts and str(context.params.get(option.name or "")) == value
            if taken and re.match("--?[a-z]", value):
                raise InputError(
                    f"{flag} needs a value, but {value} follows it; if that is the value, "
                    f"write {flag}={value}."
                )


def _refuse(message: str) -> int:
    say(f"Error: {' '.join(message.splitlines())}")
    return BAD_INPUT
