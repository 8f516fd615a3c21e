"""`canfield-solve game`: play a deal, or follow a real game."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import click

from solver.analysis.grading import DIFFICULTIES
from solver.cli.game.choosing import LATEST, named_game
from solver.cli.game.keeper import Keeper
from solver.cli.options import budget_options, dealer_option, rule_options
from solver.cli.terminal import ANSWERED, compiling_notice, is_terminal, show_json
from solver.errors import InputError
from solver.game.deals import default_rules
from solver.session import saves
from solver.session.game import DEFAULT_TIMEOUT, Session, budget_for
from solver.session.history import History
from solver.session.table import Table

if TYPE_CHECKING:
    from solver.cli.game.screens import Screen


@click.command()
@click.option("--seed", metavar="N", help="Play the deal with this number.")
@click.option(
    "--deal",
    "deal_file",
    metavar="FILE",
    help="Play this deal or saved game. If it has ?? for hidden cards, follow it.",
)
@click.option(
    "--difficulty",
    type=click.Choice(DIFFICULTIES, case_sensitive=False),
    help="Play a fresh winnable deal of this grade.",
)
@click.option("--follow", is_flag=True, help="Follow a real game, asking for the cards you see.")
@click.option(
    "--resume",
    metavar="[FILE]",
    is_flag=False,
    flag_value=LATEST,
    help="Go on with a saved game, or with the last one played.",
)
@click.option("--save", metavar="FILE", help="Keep the game here, not among the recent games.")
@click.option("--peek", is_flag=True, help="Make hints exact, by using the hidden cards.")
@dealer_option
@click.option("--after", "moves_file", metavar="MOVES_FILE", help="Play these moves first.")
@click.option("--shuffle-seed", metavar="N", help="Fixes the shuffled redeals.")
@rule_options
@budget_options(f"{DEFAULT_TIMEOUT:g} s for each question")
@click.option("--json", "as_json", is_flag=True, help="Answer each line with a line of JSON.")
def command(
    save: str | None,
    peek: bool,
    as_json: bool,
    max_nodes: int | None,
    timeout: float | None,
    memory: int | None,
    **deal: Any,
) -> int:
    """Play a deal at the terminal, or follow a real game and get advice.

    With no deal named, play a fresh one that can be won. Type help for the orders.

    \b
      canfield-solve game --difficulty easy
      canfield-solve game --follow --rules classic
      canfield-solve game --resume
    """
    limits: dict[str, Any] = {"max_nodes": max_nodes, "timeout": timeout, "memory": memory}
    budget_for(**limits)
    history = named_game(as_json=as_json, **deal)
    if peek and not (history.start.truth if history else not deal["follow"]):
        raise InputError("--peek needs a deal whose cards are all known; drop it.")
    if save:
        saves.check_target(save)
    keeper = Keeper(save)
    with ExitStack() as stack, suppress(EOFError):
        stack.callback(keeper.farewell)
        stack.enter_context(_leaving_on_signals())
        screen = None if as_json else stack.enter_context(_screen())
        if not history:
            assert screen
            from solver.cli.game.dialogue import ask_about_table

            rules = deal["rule_choice"].rules(default_rules(deal["dealer"]))
            history = History(start=Table.laid_out(ask_about_table(rules, screen), rules))
        session = Session(history, peek=peek, **limits)
        stack.callback(lambda: keeper.keep(session.history))
        _play(session, screen, keeper)
    return ANSWERED


def _play(session: Session, screen: "Screen | None", keeper: Keeper) -> None:
    @contextmanager
    def thinking() -> Iterator[None]:
        with ExitStack() as stack:
            if screen:
                stack.enter_context(screen.busy())
            from solver.jit import watch_compiling

            # Ctrl-C during compiling ends the process on the spot.
            stack.enter_context(watch_compiling(lambda: keeper.keep(session.history), lambda: None))
            stack.enter_context(compiling_notice())
            yield

    session.thinking, session.leaving = thinking, keeper.keep
    if screen:
        from solver.cli.game.dialogue import converse

        converse(session, screen, lambda: keeper.keep(session.history))
        return
    from solver.cli.game.screens import read_line

    show_json(session.reply())
    while True:
        outcome = session.obey(read_line())
        show_json(session.reply(outcome))
        if outcome.order == "quit" and not outcome.error:
            return


@contextmanager
def _screen() -> Iterator["Screen"]:
    from solver.cli.game.screens import LiveScreen, Screen

    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)) or os.getenv("TERM") == "dumb":
        yield Screen()
        return
    screen = LiveScreen()
    with screen.console.screen(hide_cursor=False):
        yield screen


@contextmanager
def _leaving_on_signals() -> Iterator[None]:
    """Let `kill` end the game as Ctrl-C does, so that it is saved."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
