"""`canfield-solve game`: play a deal, or follow a real game."""

import os
import sys
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict, replace
from typing import Any

import click

from solver.analysis.grading import DIFFICULTIES
from solver.cli import options, terminal
from solver.cli.deal_options import GameChoice
from solver.cli.interactive.autosaver import Autosaver
from solver.cli.interactive.dialogue import Interview, converse, serve
from solver.cli.interactive.screen import Screen
from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER, default_rules
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.hidden.network_files import network_for
from solver.limits import Limits
from solver.session import saves
from solver.session.history import History
from solver.session.session import Session
from solver.session.starts import DEFAULT_TIMEOUT, winnable_game
from solver.session.state import GameState, RefusalError

# What --resume holds when it is given no file.
LATEST = "\0latest"


@click.command()
@click.option("--seed", metavar="N", help="Play the deal with this number.")
@click.option("--deal", "deal_file", metavar="FILE", help="Play this deal file or saved game.")
@click.option("--difficulty", type=click.Choice(DIFFICULTIES), help="A fresh deal of this grade.")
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
@options.dealer_option(default=None)
@options.after_option
@options.shuffle_seed_option
@options.rule_options
@options.expert_options
@options.budget_options(f"{DEFAULT_TIMEOUT:g} s for each question")
@click.option("--json", "as_json", is_flag=True, help="Answer each line with a line of JSON.")
def command(
    save: str | None, no_save: bool, peek: bool, autoplay: bool | None, as_json: bool, **given: Any
) -> int:
    """Play a game yourself, or follow a real one and get advice.

    With no deal named, play a fresh one that can be won. A deal file with ?? for hidden cards is
    followed. Type help for the commands.

    \b
      canfield-solve game --difficulty easy
      canfield-solve game --follow --rules classic
      canfield-solve game --resume
    """
    goal, network = given.pop("goal"), given.pop("network")
    budget = {name: given.pop(name) for name in ("max_nodes", "timeout", "memory")}
    if save is not None and no_save:
        raise InputError("--save and --no-save contradict each other; give only one.")
    if save:
        saves.check_target(save)
    try:
        game = _named_game(Limits.of(**budget, default_timeout=DEFAULT_TIMEOUT), **given)
    except RefusalError as error:
        terminal.say(f"Gave up: {error}")
        return terminal.UNDECIDED
    if as_json and isinstance(game, Rules):
        raise InputError("with --json, give the cards in view as --deal FILE, and ?? for the rest.")
    if peek and not (isinstance(game, History) and game.start.truth):
        raise InputError("--peek needs a deal whose cards are all known; drop it.")
    # A network that does not suit is refused before any question is asked.
    network_for(game.start.rules if isinstance(game, History) else game, goal, network)
    has_terminal = terminal.is_terminal(sys.stdin) and terminal.is_terminal(sys.stdout)
    # An app that keeps its games to itself stays out of the user's record too.
    autosaver = Autosaver(save, not no_save, counts=not (as_json and save))
    with terminal.signals_as_exits(), closing(autosaver), ExitStack() as stack, suppress(EOFError):
        if has_terminal and os.getenv("TERM") != "dumb" and not as_json:
            from solver.cli.interactive.live import LiveScreen

            screen = stack.enter_context(LiveScreen().opened())
        else:
            screen, autoplay = Screen(), bool(autoplay)
        interview = Interview(screen)
        game = game if isinstance(game, History) else interview.ask(game)
        session = Session(game, peek=peek, autoplay=autoplay, goal=goal, network=network, **budget)
        session.thinking = screen.thinking
        if as_json:
            serve(session, screen, autosaver)
        else:
            converse(session, interview, autosaver)
    return terminal.BAD_INPUT if autosaver.loss else terminal.ANSWERED


def _named_game(
    limits: Limits, difficulty: str | None, follow: bool, resume: str | None, **named: Any
) -> History | Rules:
    """The game that the command line names, or the rules of a real one to ask about."""
    deal_file, rule_choice = named["deal_file"], named["rule_choice"]
    flags = {"--seed": named["seed"], "--deal": deal_file, "--difficulty": difficulty}
    given = [flag for flag, value in (flags | {"--resume": resume}).items() if value is not None]
    given += ["--follow"] if follow and deal_file is None else []
    if given[1:]:
        raise InputError(f"{given[0]} and {given[1]} each name a game; give only one.")
    if "-" in (deal_file, named["moves_file"], resume):
        raise InputError("standard input carries the game's commands, so name a file instead of -.")
    if deal_file is not None and saves.is_saved(deal_file):
        resume = deal_file
    is_dealt = resume is None and (deal_file, named["seed"]) != (None, None)
    if not is_dealt and (named["moves_file"], named["shuffle_seed"]) != (None, None):
        raise InputError("--after and --shuffle-seed go with --seed or a deal file.")
    if resume is not None:
        history = saves.load(saves.latest() if resume == LATEST else resume)
        if rule_choice(history.start.rules) != history.start.rules:
            raise InputError(f"the saved game has its own rules, {history.start.rules.name}.")
        return history
    if is_dealt:
        return _chosen_game(GameChoice(**named), follow)
    dealer = named["dealer"] or DEFAULT_DEALER
    rules: Rules = rule_choice(default_rules(dealer))
    if follow:
        return rules
    with terminal.compiling_notice():
        return winnable_game(rules, dealer, difficulty, limits)


def _chosen_game(choice: GameChoice, follow: bool) -> History:
    if partial := choice.seen():
        return History(start=GameState.initial(partial, choice.rules), dealer=choice.dealer)
    so_far = choice.one()
    if follow:
        # Whoever wrote out every card knows them all, but not the shuffles to come.
        known = replace(PartialPosition(**asdict(so_far.position)), shuffle_seed=0)
        return History(start=GameState.initial(known, so_far.rules), dealer=choice.dealer)
    start = GameState.initial(so_far.deal, so_far.rules)
    history = History(start=start, seed=so_far.seed, dealer=choice.dealer)
    for move in so_far.played:
        history.play([move])
    return history
