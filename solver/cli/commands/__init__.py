"""From a command line to its command, or to the help that lists its options by topic."""

import functools
import importlib
import re
from itertools import pairwise, product

import click

from solver.cli.terminal import BAD_INPUT, CLOSED_PIPE, PROGRAM, say
from solver.errors import CompileError, InputError
from solver.game.rules import OPTIONS, spelt
from solver.wording import quoted, suggestion

# Each is a file in this folder, which is imported only when its command runs or is listed.
COMMANDS = {
    "players": ["game", "hint", "review", "lessons", "solve", "find", "rules"],
    "researchers": ["study", "report", "play", "verify", "deal", "label", "train"],
}
NAMES = [name for names in COMMANDS.values() for name in names]
# In the order of the help. An option that is under no topic comes last.
TOPICS = {
    "The deal": "seed seeds precision deal difficulty follow resume from dealer after shuffle-seed",
    "What to find out": "count best-score why grade shuffles fewest-redeals",
    "Play and advice": "player no-ceiling peek no-peek autoplay effort player-seed goal network",
    "The rules": " ".join(["rules", *map(spelt, OPTIONS)]),
    "The budget": "max-nodes timeout memory games workers scheduler",
    "The engines": "engine cross-check certificate no-infer",
    "The output": "out save no-save short boards baseline json csv html figures figure-format",
}


@functools.cache
def load_command(name: str) -> click.Command:
    command: click.Command = importlib.import_module(f"{__name__}.{name}").command
    return click.help_option("-h", "--help", callback=_show_help)(command)


def _show_help(context: click.Context, _: click.Parameter, is_wanted: bool) -> None:
    if not is_wanted:
        return
    command, page = context.command, context.make_formatter()
    command.format_usage(context, page)
    command.format_help_text(context, page)
    if context.info_name == PROGRAM:
        for readers, names in COMMANDS.items():
            with page.section(f"Commands for {readers}"):
                page.write_dl([(name, load_command(name).get_short_help_str(99)) for name in names])
    rows = {each.opts[0].lstrip("-"): each.get_help_record(context) for each in command.params}
    for topic, flags in (TOPICS | {"Other options": " ".join(rows)}).items():
        if found := [row for flag in flags.split() if (row := rows.pop(flag, None))]:
            with page.section(topic):
                page.write_dl(found, col_max=20)
    command.format_epilog(context, page)
    click.echo(page.getvalue(), nl=False)
    context.exit()


def dispatch(arguments: list[str]) -> int:
    """Run the command. An error becomes one line and an exit status."""
    try:
        return _invoke(arguments)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        return CLOSED_PIPE
    except click.ClickException as error:
        message = error.format_message()
    except (InputError, CompileError) as error:
        message = str(error)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        message = f"{place}{error.strerror or error}."
    say(f"Error: {' '.join(message.splitlines())}")
    return BAD_INPUT


def _invoke(arguments: list[str]) -> int:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:2], "--help"]
    name, title = "solve", PROGRAM
    if arguments and arguments[0] in NAMES:
        name, *arguments = arguments
        title = f"{PROGRAM} {name}"
    command = load_command(name)
    with command.make_context(title, arguments[:], token_normalize_func=str.lower) as context:
        if context.args:
            raise InputError(_why_unexpected(context.args[0]))
        _check_no_option_is_a_value(context, arguments)
        return command.invoke(context) or 0


def _why_unexpected(word: str) -> str:
    if word in NAMES:
        return f"the command comes first: {PROGRAM} {word} ..."
    if word.isdigit():
        return f"unexpected {quoted(word)}; a deal's number goes after --seed."
    advice = suggestion(word, NAMES) or " A file goes after --deal or --after; see --help."
    return f"{quoted(word)} is not a command or an option.{advice}"


def _check_no_option_is_a_value(context: click.Context, arguments: list[str]) -> None:
    """click would take `--html --why` to name a file."""
    for (flag, value), option in product(pairwise(arguments), context.command.params):
        is_taken = flag in option.opts and str(context.params.get(option.name or "")) == value
        if is_taken and re.match("--?[a-z]", value):
            advice = f"if that is the value, write {flag}={value}"
            raise InputError(f"{flag} needs a value, but {value} follows it; {advice}.")
