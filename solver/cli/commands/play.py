"""`canfield-solve play`: a program plays without seeing hidden cards."""

import sys
from typing import Any

import click

from solver.cli import options, terminal
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.page_file import PageFile, html_option
from solver.formats.records import game_record, to_dict
from solver.players.guard import on_seed
from solver.players.playing import PlayerSpec, PlayResult
from solver.render.text import cost_text, heading, in_colour, layout, move_lines, paragraph
from solver.wording import counted


@click.command()
@game_options
@options.seeds_option()
@options.after_option
@options.player_option
@options.effort_options
@options.expert_options
@html_option
@options.json_option
def command(choice: GameChoice, page: PageFile | None, as_json: bool, **who: Any) -> None:
    """Let a program play without seeing hidden cards.

    It knows the face-up cards and remembers all it has seen. The same flags give the same game.
    To play yourself, use `game`.
    """
    with terminal.printing_aside():
        spec = PlayerSpec.of(**who)
    player = str(spec.player)
    who = {"player": player, "player_seed": spec.seed, "effort": spec.effort}
    only = None if choice.seeds else choice.one()
    if player == "expert":
        with terminal.compiling_notice():
            spec = spec.prepared(choice.rules)

    count, won, cards_up = choice.count, 0, 0
    # On a terminal the lines themselves show progress.
    wants_bar = not (only or terminal.is_terminal(sys.stdout))
    with terminal.progress_bar("games", count, wants_bar) as advance:
        for done, so_far in enumerate([only] if only else choice.each(), 1):
            with terminal.printing_aside(), on_seed(so_far.seed):
                game = spec.play(so_far.position, so_far.rules)
            result = f"Result: {_outcome(game)}."
            remark = f"The {player} player saw no hidden card and no coming shuffle."
            if game.verdict == "stuck":
                remark += " The deal may still be winnable: solve it to find out."
            if as_json:
                terminal.show_json(game_record(so_far) | who | to_dict(game))
            elif only:
                start = so_far.position, so_far.rules
                blocks = heading(so_far), layout(*start), move_lines(*start, game.moves)
                terminal.show_blocks(*blocks, [result, *paragraph(remark)])
            else:
                terminal.show(f"Seed {so_far.seed}: {_outcome(game)}")
            if page:
                page.write(so_far, game.moves, [result, remark], peek=False)
            won += game.verdict == "won"
            cards_up += game.score
            advance(done)
    if not (as_json or only):
        terminal.say(
            f"{counted(count, 'game')} under {choice.rules.name}: {player} won {won:,} "
            f"({won / count:.1%}), with a mean score of {cards_up / count:.1f}."
        )


def _outcome(game: PlayResult) -> str:
    label = in_colour(game.verdict, "won" if game.verdict == "won" else "unknown")
    score = "" if game.verdict == "won" else f" with {counted(game.score, 'card')} up"
    cost = cost_text(game.nodes, game.seconds)
    return f"{label}{score} after {counted(len(game.moves), 'move')} ({cost})"
