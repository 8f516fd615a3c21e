"""`canfield-solve review`: the move that threw a game away, or what was luck."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import click

import solver
from solver.analysis.fair_review import COSTLY, FairReview, review_no_peek, review_seen, seen_along
from solver.analysis.reviews import Review
from solver.cli.deal_options import GameChoice, game_options
from solver.cli.options import budget_options, expert_options, json_option
from solver.cli.page_file import PageFile, html_option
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
from solver.formats.records import GameSoFar, doubts_record, fields_of, game_record, to_dict
from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.game.referee import Game
from solver.limits import Limits
from solver.render.page import Mark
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
from solver.render.words import (
    draws_text,
    luck_text,
    mistake_text,
    review_lines,
    slips_text,
    summary_lines,
)
from solver.session import saves
from solver.wording import counted

_PEEKED = (
    "This review sees every card. A player could not see the hidden cards, so it may blame a "
    "sound move. `review --no-peek` judges by what could be seen."
)


@click.command()
@click.argument("moves_file")
@game_options()
@click.option(
    "--no-peek",
    "unseen",
    is_flag=True,
    help="Judge each decision by what the player could see, and tell luck from skill.",
)
@expert_options
@budget_options("60 s, or 8M nodes with --no-peek")
@html_option
@json_option
def command(
    choice: GameChoice,
    unseen: bool,
    goal: str | None,
    network: str | None,
    page: PageFile | None,
    as_json: bool,
    **limits: Any,
) -> int:
    """Find the move in MOVES_FILE that threw the game away, and one that would not have.

    This uses the hidden cards, unless --no-peek is given. MOVES_FILE may be a saved game.
    --max-nodes limits each search, and --timeout the whole review.
    """
    if goal == "score":
        raise InputError("a review judges by the chance of a win; leave out --goal score.")
    if network is not None and not unseen:
        raise InputError("--network goes only with --no-peek.")
    so_far, moves, seen = _game(choice)
    if unseen:
        return _review_no_peek(so_far, moves, seen, page, as_json, limits | {"network": network})
    if seen:
        raise InputError("this game was followed, so some cards are unknown; add --no-peek.")
    with compiling_notice(), progress_bar("nodes") as advance:
        found = solver.review(so_far.deal, so_far.rules, moves, progress=advance, **limits)
    shortfall = ran_out_text(found.ran_out, Limits.of(**limits)) if found.ran_out else ""
    judged = found.before or so_far.deal
    if as_json:
        orders = orders_record(judged, so_far.rules)
        peeked = {"uses_hidden_cards": True, "assumed_shuffles": orders}
        show_json(game_record(so_far) | fields_of(found, without=["before"]) | peeked)
        if shortfall:
            say(shortfall)
    else:
        show_blocks(
            heading(so_far),
            *_in_words(so_far, moves, found),
            paragraph(shortfall),
            paragraph(_PEEKED),
            assumed_shuffles(judged, so_far.rules),
        )
    if page:
        marks = []
        if fatal := found.fatal_move:
            marks = [Mark("fatal", fatal, _fatal_text(so_far, moves, fatal), better=found.better)]
        notes = [_verdicts(moves, found), "" if marks else _without_fatal_move(found), shortfall]
        page.write(so_far, moves, [*notes, assumed_shuffles(judged, so_far.rules)], marks=marks)
    undecided = "unknown" in (found.start_verdict, found.end_verdict) or found.fatal_range
    return UNDECIDED if undecided else ANSWERED


def _game(choice: GameChoice) -> tuple[GameSoFar, list[Move], list[PartialPosition] | None]:
    """The start, the moves and, for a game that was followed, what was seen along the way."""
    given = click.get_current_context().params
    if not saves.is_saved(given["moves_file"]):
        so_far, moves = choice.start_and_moves()
        with choice.errors_in_moves():
            solver.replay(so_far.deal, so_far.rules, moves)
        return so_far, moves, None
    history = saves.load(given["moves_file"])
    start, table = history.start, history.state
    if choice.rules != start.rules or any(given[k] for k in ("seed", "deal_file", "shuffle_seed")):
        raise InputError("a saved game has its own deal and rules; give only its file.")
    moves, seen = table.moves(), [table.seen]
    while table.last_move and table.before:
        table = table.before
        seen.append(table.seen)
    deal = start.truth or start.guess
    so_far = GameSoFar(
        seed=history.seed, dealer=history.dealer, rules=start.rules, deal=deal, position=deal
    )
    return so_far, moves, None if start.truth else seen[::-1]


def _verdicts(moves: Sequence[Move], found: Review) -> str:
    start, end = (in_colour(v, v) for v in (found.start_verdict, found.end_verdict))
    return f"Verdict at the start: {start}. After {counted(len(moves), 'move')}: {end}."


def _fatal_text(so_far: GameSoFar, moves: Sequence[Move], number: int) -> str:
    if moves[number - 1].order is None or so_far.rules.redeal_order != "shuffled":
        return f"Move {number} threw the game away."
    return (
        f"Move {number}, the redeal, lost the game: the order that the shuffle really had "
        "cannot be won."
    )


def _in_words(so_far: GameSoFar, moves: Sequence[Move], found: Review) -> list[list[str]]:
    verdicts = [_verdicts(moves, found)]
    if found.fatal_move is None or found.before is None:
        return [verdicts, paragraph(_without_fatal_move(found))]
    game = Game(found.before, so_far.rules)
    fatal = moves[found.fatal_move - 1]
    if fatal.order is not None and so_far.rules.redeal_order == "shuffled":
        story = paragraph(_fatal_text(so_far, moves, found.fatal_move))
    else:
        story = [f"Move {found.fatal_move} threw the game away:", _step(game, fatal)]
    if found.better:
        story += ["This would have kept the win:", _step(game, found.better)]
    before = [f"Before move {found.fatal_move}:", *layout(found.before, so_far.rules)]
    return [verdicts, before, story]


def _step(game: Game, move: Move) -> str:
    return f"  {move._replace(order=None)!s:<7} {in_words(game, move)}"


def _without_fatal_move(found: Review) -> str:
    if found.fatal_range:
        first, last = found.fatal_range
        return f"One of moves {first} to {last} threw the game away."
    if found.end_verdict == "won":
        return "No move threw the game away: the win is still there."
    if found.start_verdict == found.end_verdict == "lost":
        return "No move threw the game away: it was lost from the start."
    return "It is not known yet whether a move threw the game away."


# `canfield-solve review --no-peek`: luck or skill, from what the player could see.


def _review_no_peek(
    so_far: GameSoFar,
    moves: Sequence[Move],
    seen: Sequence[PartialPosition] | None,
    page: PageFile | None,
    as_json: bool,
    options: dict[str, Any],
) -> int:
    """`seen` stands in for the deal of a game that was followed."""
    rules = so_far.rules
    with compiling_notice(), progress_bar("nodes") as advance:
        if seen:
            found = review_seen(seen, rules, moves, progress=advance, **options)
        else:
            found = review_no_peek(so_far.deal, rules, moves, progress=advance, **options)
    if as_json:
        game = {"seed": so_far.seed, "dealer": so_far.dealer, "rules": rules.to_dict()}
        show_json(game | to_dict(found) | {"uses_hidden_cards": False} | doubts_record(so_far))
    else:
        views = seen or seen_along(so_far.deal, rules, [moment.played for moment in found.course])
        show_blocks(
            heading(so_far),
            [line for sentence in review_lines(found) for line in paragraph(sentence)],
            _before_the_worst(found, views, so_far),
            paragraph(_method(found)),
        )
    if page:
        chances = [found.start_chance, *(moment.chance for moment in found.course)]
        notes = [summary_lines(found)]
        page.write(so_far, moves, notes, seen, marks=_marks(found), peek=False, chances=chances)
    return ANSWERED


def _before_the_worst(
    found: FairReview, views: Sequence[PartialPosition], so_far: GameSoFar
) -> list[str]:
    if not found.mistakes:
        return []
    mistakes = [pair for pair in zip(found.course, views, strict=False) if pair[0].mistake]
    worst, seen = max(mistakes, key=lambda pair: pair[0].cost)
    return [f"Before move {worst.move}:", *seen_layout(seen, so_far.rules)]


def _method(found: FairReview) -> str:
    exact = [decision.move for decision in found.decisions if decision.exact]
    how = f"exact from move {exact[0]} on, and estimated before" if exact else "estimates"
    if exact and len(exact) == len(found.decisions):
        how = "exact"
    return (
        f"No hidden card was used: each move is judged by what could be seen. The costs are {how} "
        f"({cost_text(found.nodes, found.seconds)})."
    )


def _marks(found: FairReview) -> list[Mark]:
    marks = [Mark("mistake", d.move, mistake_text(d), d.played, d.best) for d in found.mistakes]
    for turn in found.lucky_turns:
        marks.append(
            Mark("lucky" if turn.luck > 0 else "unlucky", turn.move, luck_text(turn), turn.played)
        )
    return [*marks, *_slip_marks(found)]


def _slip_marks(found: FairReview) -> Iterator[Mark]:
    """Each stretch of slips, each costly run of draws that is only a part of one, and each slip."""
    for slips in found.slips:
        yield Mark("slips", slips.moves[0], slips_text(slips), last=slips.moves[-1])
    told = {move for slips in found.slips for move in slips.moves}
    each = {d.move: d for d in found.decisions if d.move in told and d.best != d.played}
    for is_drawing, _review_no_peek in groupby(
        found.course, lambda moment: moment.played.card is None
    ):
        moves = tuple(
            moment.move for moment in _review_no_peek if is_drawing and moment.move in each
        )
        cost = sum(each[move].cost for move in moves)
        if moves[1:] and cost >= COSTLY and all(moves != slips.moves for slips in found.slips):
            yield Mark("slips", moves[0], draws_text(moves[0], moves[-1], cost), last=moves[-1])
    for slip in each.values():
        yield Mark("slip", slip.move, "One of the small slips.", slip.played, slip.best)
