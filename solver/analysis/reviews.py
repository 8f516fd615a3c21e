"""The move at which a played game became lost."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from solver.analysis.hints import best_move
from solver.analysis.searches import Oracle, Progress
from solver.analysis.shuffles import shuffles_matter
from solver.formats.move_files import as_moves, follow
from solver.game.lines import positions_along
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.rules import Rules
from solver.game.validation import check_position
from solver.limits import Limit, Limits
from solver.result import Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """Whether a game could be won before and after its moves, and which move lost it.

    `fatal_move` counts from 1; `before` is the position it was played in, where `better` keeps
    the win. If a budget hides the fatal move, `fatal_range` gives the first and last it can be.
    """

    start_verdict: Verdict
    end_verdict: Verdict
    fatal_move: int | None
    better: Move | None
    before: Position | None
    fatal_range: tuple[int, int] | None
    nodes: int
    seconds: float
    ran_out: Limit | None


def review(
    position: Position,
    rules: Rules,
    moves: str | Iterable[Move | str],
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    progress: Progress | None = None,
) -> Review:
    """Find the move that threw the game away, seeing all hidden cards and coming shuffles.

    `max_nodes` and `memory` limit each search, and `timeout` the whole review.
    """
    check_position(position, rules)
    oracle = Oracle(rules, Limits.of(max_nodes, timeout, memory), progress)
    played = follow(position, rules, as_moves(moves))
    positions = list(positions_along(position, rules, played.moves))
    # A real shuffle can lose or save a game that ours would not, so it starts a new stretch.
    shuffles = [at for at, move in enumerate(played.moves) if move.order is not None]
    starts = [at + 1 for at in shuffles if shuffles_matter(positions[at], rules)]
    stretches = [range(start, stop) for start, stop in pairwise([0, *starts, len(positions)])]

    won, lost = _bracket(oracle, positions, stretches.pop())
    end_verdict: Verdict = "unknown" if lost is None else "lost"
    if won == len(positions) - 1:
        end_verdict = "won"
    while won is None and lost is not None and stretches:
        won, earlier = _bracket(oracle, positions, stretches.pop())
        lost = lost if earlier is None else earlier
    start_verdict = "won" if won is not None and not stretches else oracle.verdict(position, 1)

    fatal_move = better = before = fatal_range = None
    if won is not None and lost is not None:
        fatal_range = max(played.numbers[won], 1), max(played.numbers[lost - 1], 1)
        if fatal_range[0] == fatal_range[1]:
            fatal_move, before, fatal_range = fatal_range[0], positions[won], None
            better = best_move(oracle, before)
            if better and better.kind == played.moves[won].kind == "redeal":
                better = None
    decided = "unknown" not in (start_verdict, end_verdict) and fatal_range is None
    return Review(
        start_verdict=start_verdict,
        end_verdict=end_verdict,
        fatal_move=fatal_move,
        better=better,
        before=before,
        fatal_range=fatal_range,
        nodes=oracle.meter.nodes,
        seconds=oracle.meter.seconds,
        ran_out=None if decided and (better or not fatal_move) else oracle.ran_out,
    )


def _bracket(
    oracle: Oracle, positions: Sequence[Position], stretch: range
) -> tuple[int | None, int | None]:
    """The last position of the stretch that is known to be won, and the first known to be lost.

    Whatever leads to a won position is won, and whatever follows a lost one is lost.
    """
    won = lost = None
    untried = list(stretch)
    while untried:
        ends = [index for index in (stretch[-1], stretch[0]) if index in untried]
        index = ends[0] if ends else untried[len(untried) // 2]
        verdict = oracle.verdict(positions[index])
        if verdict == "won":
            won, untried = index, [other for other in untried if other > index]
        elif verdict == "lost":
            lost, untried = index, [other for other in untried if other < index]
        else:
            untried.remove(index)
    return won, lost
