"""`canfield-solve hint --no-peek`: each move's chance, from what a player can see."""

from typing import TYPE_CHECKING, Any

import click

import solver
from solver.analysis.fair_words import percent
from solver.cli.deal_options import GameChoice
from solver.cli.display import heading, in_words, paragraph, seen_layout
from solver.cli.remarks import cost_text
from solver.cli.terminal import ANSWERED, compiling_notice, progress_bar, show_blocks, show_json
from solver.formats.game_record import GameSoFar, doubts_record
from solver.formats.tables import table_lines
from solver.game.moves import DRAW, Move
from solver.game.partial import PartialPosition
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.player.observation import filled_in, observe
from solver.player.playing import PlayerSpec
from solver.session.records import to_dict

if TYPE_CHECKING:
    from solver.player.advice import Advice


def run(
    choice: GameChoice, as_json: bool, player_seed: int, effort: int | None, options: dict[str, Any]
) -> int:
    rules = choice.rules
    if partial := choice.seen():
        seen = partial[0]
        so_far = choice.starting_at(filled_in(seen))
    else:
        so_far = choice.one()
        seen = observe(so_far.position, rules)
    PlayerSpec.of("expert", player_seed, effort)  # so that a bad one waits for no compiler
    with compiling_notice(), progress_bar("nodes") as advance:
        advice = solver.hint_no_peek(
            seen, rules, player_seed=player_seed, effort=effort, progress=advance, **options
        )
    if as_json:
        show_json(_record(so_far, advice))
    else:
        show_blocks(heading(so_far), seen_layout(seen, rules), *_in_words(seen, rules, advice))
    return ANSWERED


def _record(so_far: GameSoFar, advice: "Advice") -> dict[str, Any]:
    """The fields of any hint, though a chance is no verdict. The deal stays out of it."""
    record = to_dict(advice)
    record["moves"] = [{"move": row["move"], "verdict": "unknown"} | row for row in record["moves"]]
    return {
        "seed": so_far.seed,
        "dealer": so_far.dealer,
        "rules": so_far.rules.to_dict(),
        "verdict": "won" if so_far.position.is_won else "unknown",
        **record,
        "uses_hidden_cards": False,
        "redeals_used": so_far.position.redeals_used,
        **doubts_record(so_far),
    }


def _in_words(seen: PartialPosition, rules: Rules, advice: "Advice") -> list[list[str]]:
    game = Game(filled_in(seen), rules)
    if not advice.moves:
        return [["All 52 cards are up." if game.position().is_won else "No move is left."]]

    def words(move: Move) -> str:
        return "Draw" if move == DRAW else in_words(game, move)

    rows = [["Move", "Chance", "95%", "Score", ""]]
    for move, found in advice.moves.items():
        interval = "exact" if found.exact else f"{found.low * 100:.0f}-{found.high:.0%}"
        chance = percent(found.chance) if found.exact else f"{found.chance:.0%}"
        figures = chance, interval, f"{found.mean_score:.1f}"
        rows.append([str(move), *figures, words(move)])
    plan = ["No move was found that gets another card up."]
    if advice.best:
        plan = [f"Best: {click.style(str(advice.best), bold=True)}. {words(advice.best)}."]
        plan += paragraph(advice.reason)
    if advice.then:
        plan += paragraph(f"Plan: {advice.plan}")
    return [table_lines(rows, align="<><>", indent=2), plan, paragraph(_method(advice))]


def _method(advice: "Advice") -> str:
    certainty, figures, more = "", "chance and mean score", " --max-nodes buys more."
    if advice.exact:
        outcome = f"wins {percent(advice.chance)} of the time" if advice.chance else "cannot win"
        certainty = f"Best play {outcome}. That is exact: the search was complete. "
        figures = "other figure"
    if all(found.exact for found in advice.moves.values()):
        figures, more = "score in a loss", ""
    layouts = f"{advice.layouts:,} layouts that fit what you can see"
    if advice.layouts == 1:
        layouts, more = "the one layout that fits what you can see", ""
    aim = "The goal is the score. " if advice.goal == "score" else ""
    return (
        f"No hidden card was used. {aim}{certainty}Each {figures} is what the expert would get, "
        f"judged by playing on, quickly and without peeking, in {layouts} "
        f"({cost_text(advice.nodes, advice.seconds)}).{more}"
    )
