"""From a command line to its command, and from an error to one line and an exit status."""

import importlib

import click

from solver.cli.commands import NAMES, LazyGroup
from solver.cli.terminal import BAD_INPUT, CLOSED_PIPE, PROGRAM, say
from solver.errors import InputError


def dispatch(arguments: list[str]) -> int:
    try:
        return _invoke(arguments)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        return _refuse(error.format_message())
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:
        return CLOSED_PIPE
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _refuse(f"{place}{error.strerror or error}.")


def _invoke(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    command: click.Command = LazyGroup()
    if not arguments or arguments[0] not in NAMES:
        command = importlib.import_module("solver.cli.commands.solve").command
    with command.make_context(PROGRAM, arguments, help_option_names=["-h", "--help"]) as context:
        status = command.invoke(context)
    return status if isinstance(status, int) else 0


def _refuse(message: str) -> int:
    say(f"Error: {' '.join(message.splitlines())}")
    return BAD_INPUT
