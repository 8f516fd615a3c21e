"""Lines that a person would want to follow: the fewest redeals found, then no needless move."""

from collections.abc import Iterable
from dataclasses import dataclass

from solver.analysis.searches import Progress, Searches, verdict_for, with_redeals_left
from solver.analysis.trimming import redeals_in, trim
from solver.formats.move_files import as_moves, follow
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import DEFAULT_RULES, MAX_REDEALS, Rules
from solver.game.validation import check_position
from solver.limits import MAX_NODES, Limit, Limits
from solver.result import EngineChoice, Result, Verdict

# What may be spent on looking for a line with fewer redeals, in all and on any one number of them.
# A win that takes longer to find tends to be a contorted one, some twenty moves longer.
NODES = 800_000
NODES_PER_TRY = 100_000
# And on each of the searches for another way to end a win.
NODES_PER_ENDING = 30_000
# What a search costs before its first node, which adds up where a line has dozens of redeals.
_NODES_TO_START = 5000

Moves = tuple[Move, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class FewestRedeals:
    """The redeals, from this position on, that a win needs.

    `needed` is None unless it is proved. No win has fewer than `at_least`, and `moves` is a win
    with the fewest found. `capped` is true if an unproved answer met the cap of 100 redeals.
    """

    verdict: Verdict
    needed: int | None
    at_least: int
    moves: tuple[Move, ...]
    nodes: int
    seconds: float
    ran_out: Limit | None
    capped: bool = False


def shorten(
    position: Position,
    rules: Rules,
    moves: str | Iterable[Move | str],
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
) -> tuple[Move, ...]:
    """A line to the same score with as few redeals as a brief search finds, then fewer moves.

    It may not be the shortest. The moves up to a real shuffle, `redeal(5S 9H ...)`, are kept.
    `max_nodes` and `timeout` can only lower the effort; 0 nodes asks for no search at all.
    """
    check_position(position, rules)
    nodes = MAX_NODES if max_nodes is None else max_nodes
    # Searches this brief are not worth the wait for the SAT engine to compile.
    searches = Searches(Limits.of(nodes or 1, timeout, memory), "search", None)
    played = follow(position, rules, as_moves(moves))
    fixed = max((n for n, move in enumerate(played.moves, 1) if move.order is not None), default=0)
    start, line = replay(position, rules, played.moves[:fixed]), played.moves[fixed:]
    goal = played.position.score
    line, _ = _with_fewer_redeals(searches, start, rules, line, goal, int(min(nodes, NODES)))

    def finish(position: Position, redeals: int, whole: bool) -> tuple[Move, ...]:
        left = int(min(NODES_PER_ENDING, nodes - searches.meter.nodes))
        if left <= 0 or redeals > _max_redeals_to_try(position, rules):
            return ()
        if whole and rules.runs == "top":  # a whole column may not move at all
            return ()
        stricter = rules.with_options(runs="whole") if whole else rules
        return searches.solve(*with_redeals_left(position, stricter, redeals), left).moves

    line = trim(start, rules, line, goal, finish if goal == 52 else None, searches.out_of_time)
    return played.moves[:fixed] + line


def fewest_redeals(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    solved: Result | None = None,
    engine: EngineChoice = "auto",
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    progress: Progress | None = None,
) -> FewestRedeals:
    """Find the fewest redeals that win, up to the rules' own number, and prove that fewer lose.

    `solved` is the position's solve, if you have it. `max_nodes` and `memory` limit each search,
    and `timeout` all of them together.
    """
    check_position(position, rules)
    searches = Searches(Limits.of(max_nodes, timeout, memory), engine, progress)
    solved = solved or searches.solve(position, rules)
    moves: tuple[Move, ...] = ()
    at_least, ran_out = 0, solved.ran_out
    cap = _max_redeals_to_try(position, rules)
    if solved.verdict == "won":
        moves, at_least = _with_fewer_redeals(searches, position, rules, solved.moves, 52, NODES)
        while at_least < (most := min(redeals_in(moves), cap + 1)):
            result = searches.solve(*with_redeals_left(position, rules, most - 1))
            ran_out = result.ran_out
            if result.verdict == "won":
                moves = result.moves
            elif result.verdict == "lost":
                at_least = most
            else:
                break
    return FewestRedeals(
        verdict=solved.verdict,
        needed=at_least if solved.verdict == "won" and at_least == redeals_in(moves) else None,
        at_least=at_least,
        moves=moves,
        nodes=searches.meter.nodes,
        seconds=searches.meter.seconds,
        ran_out=ran_out,
        capped=at_least < redeals_in(moves) and redeals_in(solved.moves) > cap + 1,
    )


def _with_fewer_redeals(
    searches: Searches, position: Position, rules: Rules, moves: Moves, goal: int, nodes: int
) -> tuple[Moves, int]:
    """A line to the goal with the fewest redeals found, and how many any such line must have."""
    at_least = 0
    for redeals in range(min(redeals_in(moves), _max_redeals_to_try(position, rules) + 1)):
        if nodes <= 0 or searches.out_of_time():
            break
        # The number just below the fewest is the dearest to try, so it must not take everything.
        most = min(NODES_PER_TRY, nodes // 2 + 1)
        game = with_redeals_left(position, rules, redeals)
        result = searches.solve(*game, most, best_score=goal < 52)
        if (verdict := verdict_for(goal, result)) == "won":
            return result.moves, at_least
        if verdict == "lost":
            at_least = redeals + 1
        nodes -= result.nodes + _NODES_TO_START
    return moves, at_least


def _max_redeals_to_try(position: Position, rules: Rules) -> int:
    """A shuffle depends on its number, so those already made count against the rules' cap."""
    return max(MAX_REDEALS - (position.redeals_used if rules.redeal_order == "shuffled" else 0), 0)
