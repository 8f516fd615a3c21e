"""`canfield-solve game`: play a deal, or follow a real game."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from signal import SIG_DFL, SIG_IGN
from typing import Any

import click

from solver.analysis.grading import DIFFICULTIES
from solver.budget import Budget
from solver.cli.expert_options import expert_options
from solver.cli.interactive.choosing import LATEST, named_game
from solver.cli.interactive.dialogue import converse, serve
from solver.cli.interactive.interview import Interview
from solver.cli.interactive.keeper import Keeper
from solver.cli.interactive.screens import Screen, is_live_terminal
from solver.cli.options import budget_options, dealer_option, rule_options
from solver.cli.terminal import ANSWERED, BAD_INPUT, UNDECIDED, say
from solver.errors import InputError
from solver.player.networks import network_for
from solver.session import saves
from solver.session.history import History
from solver.session.session import Session
from solver.session.starts import DEFAULT_TIMEOUT, NoDealError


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
@click.option("--save", metavar="FILE", help="Keep the game here, not among the kept games.")
@click.option("--no-save", is_flag=True, help="Save nothing unless `save FILE` asks for it.")
@click.option("--peek", is_flag=True, help="Make hints exact, by using the hidden cards.")
@click.option(
    "--autoplay/--no-autoplay",
    default=None,
    help="Fill spaces and raise safe cards unasked. Default: in a game dealt at a terminal.",
)
@dealer_option
@click.option("--after", "moves_file", metavar="MOVES_FILE", help="Play these moves first.")
@click.option("--shuffle-seed", metavar="N", help="Fixes the shuffled redeals.")
@rule_options
@expert_options
@budget_options(f"{DEFAULT_TIMEOUT:g} s for each question")
@click.option("--json", "as_json", is_flag=True, help="Answer each line with a line of JSON.")
def command(
    save: str | None,
    no_save: bool,
    peek: bool,
    autoplay: bool | None,
    as_json: bool,
    max_nodes: int | None,
    timeout: float | None,
    memory: int | None,
    goal: str | None,
    network: str | None,
    **deal: Any,
) -> int:
    """Play a deal at the terminal, or follow a real game and get advice.

    With no deal named, play a fresh one that can be won. Type help for the commands.

    \b
      canfield-solve game --difficulty easy
      canfield-solve game --follow --rules classic
      canfield-solve game --resume
    """
    budget = Budget.of(max_nodes, timeout, memory, default_timeout=DEFAULT_TIMEOUT)
    if save is not None and no_save:
        raise InputError("--save and --no-save contradict each other; give only one.")
    if save:
        saves.check_target(save)
    try:
        game = named_game(as_json=as_json, budget=budget, **deal)
    except NoDealError as error:
        say(f"Gave up: {error}")
        return UNDECIDED
    if peek and not (isinstance(game, History) and game.start.truth):
        raise InputError("--peek needs a deal whose cards are all known; drop it.")
    chosen = network_for(game.start.rules if isinstance(game, History) else game, goal, network)
    is_live = is_live_terminal() and not as_json
    if autoplay is None and not is_live:
        autoplay = False
    with (
        _signals_as_exits(),
        _open_screen(is_live) as screen,
        # An app that keeps its games to itself stays out of the user's record too.
        closing(Keeper(save, screen.tell, not no_save, counts=not (as_json and save))) as keeper,
        suppress(EOFError),
    ):
        interview = Interview(screen)
        history = game if isinstance(game, History) else interview.ask(game)
        session = Session(
            history, peek=peek, autoplay=autoplay, goal=goal, network=chosen, **asdict(budget)
        )
        session.thinking = screen.thinking
        if as_json:
            serve(session, screen, keeper)
        else:
            converse(session, interview, keeper)
    return BAD_INPUT if keeper.loss else ANSWERED


@contextmanager
def _open_screen(is_live: bool) -> Iterator[Screen]:
    if not is_live:
        yield Screen()
        return
    from solver.cli.interactive.live import LiveScreen

    with (screen := LiveScreen()).opened():
        yield screen


@contextmanager
def _signals_as_exits() -> Iterator[None]:
    """`kill` and a closed terminal end the game as Ctrl-C does, so that it is saved."""
    names = [name for name in ("SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    numbers = [n for name in names if signal.getsignal(n := getattr(signal, name)) == SIG_DFL]

    def handle_with(handler: Any) -> None:
        for number in numbers:
            signal.signal(number, handler)

    def leave(number: int, _: object) -> None:
        # A closing terminal often sends two, and the second must not cut the save short.
        handle_with(SIG_IGN)
        sys.exit(128 + number)

    handle_with(leave)
    try:
        yield
    finally:
        handle_with(SIG_DFL)
