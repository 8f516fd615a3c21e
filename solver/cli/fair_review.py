"""`canfield-solve review --no-peek`: luck or skill, from what the player could see."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from solver.analysis.fair_review import COSTLY, FairReview, review_no_peek, review_seen, seen_along
from solver.analysis.fair_words import (
    draws_text,
    luck_text,
    mistake_text,
    review_lines,
    slips_text,
    summary_lines,
)
from solver.cli.display import heading, paragraph, seen_layout
from solver.cli.page_file import PageFile
from solver.cli.remarks import cost_text
from solver.cli.terminal import ANSWERED, compiling_notice, progress_bar, show_blocks, show_json
from solver.formats.game_record import GameSoFar, doubts_record
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.pages import Mark
from solver.session.records import to_dict


def run(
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
    for is_drawing, run in groupby(found.course, lambda moment: moment.played.card is None):
        moves = tuple(moment.move for moment in run if is_drawing and moment.move in each)
        cost = sum(each[move].cost for move in moves)
        if moves[1:] and cost >= COSTLY and all(moves != slips.moves for slips in found.slips):
            yield Mark("slips", moves[0], draws_text(moves[0], moves[-1], cost), last=moves[-1])
    for slip in each.values():
        yield Mark("slip", slip.move, "One of the small slips.", slip.played, slip.best)
