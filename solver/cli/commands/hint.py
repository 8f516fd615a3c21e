"""`canfield-solve hint`: each legal move, and whether it keeps the win."""

from typing import TYPE_CHECKING, Any

import click

import solver
from solver.analysis.hints import Hint
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.options import budget_options, effort_options, expert_options, json_option
from solver.cli.terminal import (
    ANSWERED,
    UNDECIDED,
    compiling_notice,
    progress_bar,
    say,
    show_blocks,
    show_json,
)
from solver.errors import InputError
from solver.formats.records import GameSoFar, doubts_record, game_record, to_dict
from solver.game.moves import DRAW, Move
from solver.game.observation import filled_in, observe
from solver.game.position import PartialPosition
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.limits import Limits
from solver.players.playing import PlayerSpec
from solver.render.text import (
    assumed_shuffles,
    cost_text,
    heading,
    in_colour,
    in_words,
    layout,
    orders_record,
    paragraph,
    ran_out_text,
    seen_layout,
)
from solver.render.words import percent
from solver.wording import table_lines

if TYPE_CHECKING:
    from solver.players.advice import Advice

_OUTCOMES = {"won": "keeps the win", "lost": "loses", "unknown": "unknown"}


@click.command()
@game_options(after=True)
@click.option(
    "--no-peek",
    "unseen",
    is_flag=True,
    help="Use no hidden card, and give each move's chance. The deal file may have ??.",
)
@effort_options
@expert_options
@budget_options()
@json_option
def command(
    choice: GameChoice,
    unseen: bool,
    player_seed: int | None,
    effort: int | None,
    goal: str | None,
    network: str | None,
    as_json: bool,
    **limits: Any,
) -> int:
    """Show each legal move, and whether it keeps the win.

    This uses the hidden cards, unless --no-peek is given. --max-nodes limits each search, and
    --timeout the whole hint.
    """
    if unseen:
        return _hint_no_peek(
            choice, as_json, player_seed or 0, effort, limits | {"goal": goal, "network": network}
        )
    if player_seed is not None or effort is not None:
        raise InputError("--player-seed and --effort go only with --no-peek.")
    if goal or network is not None:
        raise InputError("--goal and --network go only with --no-peek.")
    so_far = choice.one()
    with compiling_notice(), progress_bar("nodes") as advance:
        found = solver.hint(so_far.position, so_far.rules, progress=advance, **limits)
    shortfall = ran_out_text(found.ran_out, Limits.of(**limits)) if found.ran_out else ""
    if as_json:
        orders = orders_record(so_far.position, so_far.rules)
        peeked = {"uses_hidden_cards": True, "assumed_shuffles": orders}
        show_json(game_record(so_far) | to_dict(found) | peeked)
        if shortfall:
            say(shortfall)
    else:
        show_blocks(
            heading(so_far),
            layout(so_far.position, so_far.rules),
            *_in_words(so_far, found),
            paragraph(shortfall),
            paragraph("This hint uses the hidden cards; `hint --no-peek` does not."),
            assumed_shuffles(so_far.position, so_far.rules),
        )
    return UNDECIDED if found.verdict == "unknown" else ANSWERED


def _in_words(so_far: GameSoFar, found: Hint) -> list[list[str]]:
    game = Game(so_far.position, so_far.rules)
    summary = {
        "won": "This can still be won." if found.moves else "All 52 cards are up.",
        "lost": "No move wins." if found.moves else "No move is left.",
        "unknown": "No verdict yet.",
    }[found.verdict]
    rows = [
        (str(move), in_colour(_OUTCOMES[verdict], verdict), in_words(game, move))
        for move, verdict in found.moves.items()
    ]
    return [
        [f"Verdict: {in_colour(found.verdict, found.verdict)}. {summary}"],
        table_lines(rows, indent=2) if rows else [],
        _advice(game, found),
    ]


def _advice(game: Game, found: Hint) -> list[str]:
    def described(move: Move) -> str:
        return f"{click.style(str(move), bold=True)}. {in_words(game, move)}."

    if found.best:
        return [f"Best: {described(found.best)}"]
    if found.best_score is None:
        return []
    proof = "proved" if found.optimal else "not proved; --best-score searches longer"
    score = f"Best score: {found.best_score} of 52 cards, {proof}."
    if found.for_score:
        return [score, f"For that score: {described(found.for_score)}"]
    return [score, "That many are up already."]


# `canfield-solve hint --no-peek`: each move's chance, from what a player can see.


def _hint_no_peek(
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
        show_blocks(
            heading(so_far), seen_layout(seen, rules), *_advice_in_words(seen, rules, advice)
        )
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


def _advice_in_words(seen: PartialPosition, rules: Rules, advice: "Advice") -> list[list[str]]:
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
