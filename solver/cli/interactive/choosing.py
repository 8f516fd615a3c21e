"""Which game the command line asks for."""

from dataclasses import asdict, replace
from typing import Any

import click

from solver.budget import Budget
from solver.cli.deal_options import GameChoice
from solver.cli.options import RuleChoice
from solver.cli.terminal import compiling_notice
from solver.errors import InputError
from solver.game.deals import default_rules
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.session import saves
from solver.session.history import History
from solver.session.starts import winnable_game
from solver.session.tabletop import Tabletop

# What --resume holds when it is given no file.
LATEST = "\0latest"


def named_game(
    *,
    rule_choice: RuleChoice,
    dealer: str,
    difficulty: str | None,
    follow: bool,
    resume: str | None,
    as_json: bool,
    budget: Budget,
    **named: Any,
) -> History | Rules:
    """The game that the command line names, or the rules of a real one to ask about."""
    deal_file = named["deal_file"]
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
        if rule_choice.rules(history.start.rules) != history.start.rules:
            raise InputError(f"the saved game has its own rules, {history.start.rules.name}.")
        return history
    if is_dealt:
        source = click.get_current_context().get_parameter_source("dealer")
        typed = None if source is click.core.ParameterSource.DEFAULT else dealer
        return _chosen_game(GameChoice(rule_choice=rule_choice, dealer=typed, **named), follow)
    rules = rule_choice.rules(default_rules(dealer))
    if not follow:
        with compiling_notice():
            return winnable_game(rules, dealer, difficulty, budget)
    if as_json:
        raise InputError(
            "with --json, give the cards in view as --deal FILE, with ?? for the rest."
        )
    return rules


def _chosen_game(choice: GameChoice, follow: bool) -> History:
    if partial := choice.seen():
        return History(start=Tabletop.laid_out(*partial), dealer=choice.dealer)
    so_far = choice.one()
    if follow:
        # Whoever wrote out every card knows them all, but not the shuffles to come.
        known = replace(PartialPosition(**asdict(so_far.position)), shuffle_seed=0)
        return History(start=Tabletop.laid_out(known, so_far.rules), dealer=choice.dealer)
    start = Tabletop.laid_out(so_far.deal, so_far.rules)
    history = History(start=start, seed=so_far.seed, dealer=choice.dealer)
    for move in so_far.played:
        history.play([move])
    return history
