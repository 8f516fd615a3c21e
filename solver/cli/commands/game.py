"""`canfield-solve game`: play a deal, or follow a real game."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click

from solver.analysis.grading import DIFFICULTIES
from solver.cli.interactive.choosing import LATEST, named_game
from solver.cli.interactive.keeper import Keeper
from solver.cli.interactive.lines import read_line
from solver.cli.options import budget_options, dealer_option, rule_options
from solver.cli.terminal import ANSWERED, compiling_notice, show_json
from solver.errors import InputError
from solver.session import saves
from solver.session.history import History
from solver.session.session import DEFAULT_TIMEOUT, Outcome, Session, budget_for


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
    game = named_game(as_json=as_json, **deal)
    if peek and not (isinstance(game, History) and game.start.truth):
        raise InputError("--peek needs a deal whose cards are all known; drop it.")
    if save:
        saves.check_target(save)
    keeper = Keeper(save)
    with ExitStack() as stack, suppress(EOFError):
        stack.callback(keeper.farewell)
        # `kill` ends the game as Ctrl-C does, so that it is saved.
        usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        stack.callback(signal.signal, signal.SIGTERM, usual)

        def start(history: History, busy: Callable[[], None]) -> Session:
            session = Session(history, peek=peek, **limits)
            session.thinking = lambda: _thinking(busy, lambda: keeper.keep(session.history))
            session.leaving = keeper.keep
            stack.callback(lambda: keeper.keep(session.history))
            return session

        if as_json and isinstance(game, History):
            _serve(start(game, lambda: None))
        else:
            from solver.cli.interactive.dialogue import converse
            from solver.cli.interactive.questions import Questions
            from solver.cli.interactive.screens import open_screen

            questions = Questions(stack.enter_context(open_screen()))
            history = game if isinstance(game, History) else questions.ask(game)
            converse(start(history, questions.screen.busy), questions, keeper.keep)
    return ANSWERED


def _serve(session: Session) -> None:
    """Answer each line with a line of JSON."""
    if session.peek:
        with session.thinking():
            from solver.solving import prepare

            prepare(session.table.rules)
    outcome = Outcome()
    while True:
        show_json(session.reply(outcome))
        if outcome.order == "quit" and not outcome.error:
            return
        outcome = session.obey(read_line())


@contextmanager
def _thinking(busy: Callable[[], None], keep: Callable[[], None]) -> Iterator[None]:
    busy()
    from solver.jit import watch_compiling

    # Ctrl-C during compiling ends the process on the spot, so the game is saved first.
    with watch_compiling(keep, lambda: None), compiling_notice():
        yield
