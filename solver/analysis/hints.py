"""Which moves keep the win, or else the best score."""

from dataclasses import dataclass, replace

from solver.analysis.allowance import Progress
from solver.analysis.oracle import Oracle
from solver.analysis.progress import progressing_move, rearrangements, successors
from solver.budget import Budget, Limit
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.result import Verdict

# A best score can take far longer to prove than the loss did, and a hint should not.
SCORE_NODES = 1_000_000
SCORE_SECONDS = 5.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Hint:
    """A position's verdict, and the verdict after each legal move.

    `best` keeps the win, and taking it again and again wins unless a budget ran out, which
    `ran_out` then names. It is None where no move is known to win.

    In a lost position, taking `for_score` again and again gets `best_score` cards up; it is None
    once they are. `optimal` is true if no line gets more.
    """

    verdict: Verdict
    moves: dict[Move, Verdict]
    best: Move | None
    for_score: Move | None = None
    best_score: int | None = None
    optimal: bool | None = None
    nodes: int
    seconds: float
    ran_out: Limit | None


class ScoreChase:
    """Leads from a lost position to the best score that a short search finds."""

    def __init__(
        self, position: Position, rules: Rules, budget: Budget, progress: Progress | None = None
    ) -> None:
        # A limit on nodes alone promises repeatable results, so no clock is added to it.
        timeout = budget.timeout and min(budget.timeout, SCORE_SECONDS)
        budget = replace(budget, max_nodes=budget.max_nodes or SCORE_NODES, timeout=timeout)
        self.oracle = Oracle(rules, budget, progress)
        self.optimal = bool(self.oracle.aim_for_best_score(position).optimal)

    def passes_through(self, position: Position) -> bool:
        return self.oracle.known.get(self.oracle.key(position)) == "won"

    def move(self, position: Position) -> Move | None:
        return best_move(self.oracle, position) if position.score < self.oracle.goal else None


def hint(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    progress: Progress | None = None,
) -> Hint:
    """Judge every legal move, seeing all hidden cards and coming shuffles.

    `max_nodes` and `memory` limit each search, and `timeout` the whole hint.
    """
    check_position(position, rules)
    oracle = Oracle(rules, Budget.of(max_nodes, timeout, memory), progress)
    options = successors(position, rules)
    verdict = oracle.verdict(position, share=1)
    if verdict == "unknown":
        verdict = _from_moves(_judge(oracle, options))
    if verdict != "unknown":
        oracle.settle([position], verdict)
        # A move that can be taken back changes nothing.
        key = oracle.key(position)
        for after in rearrangements(position, rules):
            if key in map(oracle.key, rearrangements(after, rules)):
                oracle.settle([after], verdict)
    if verdict == "lost":
        oracle.settle((after for _, after in options), "lost")
    best = best_move(oracle, position) if verdict == "won" and options else None
    moves = _judge(oracle, options)
    chase = None
    if verdict == "lost":
        left = oracle.budget.timeout and max(oracle.budget.timeout - oracle.seconds, 1e-9)
        chase = ScoreChase(position, rules, replace(oracle.budget, timeout=left), progress)
    return Hint(
        verdict=verdict,
        moves=moves,
        best=best,
        for_score=chase.move(position) if chase else None,
        best_score=chase.oracle.goal if chase else None,
        optimal=chase.optimal if chase else None,
        nodes=oracle.nodes + (chase.oracle.nodes if chase else 0),
        seconds=oracle.seconds,
        ran_out=None if chase else oracle.ran_out,
    )


def best_move(oracle: Oracle, position: Position) -> Move | None:
    """A move that makes progress in a won position or, on too small a budget, keeps the win."""
    if oracle.rules.from_foundations:
        # Most wins need no card back, and are much quicker to find without.
        with oracle.without_returns():
            move = best_move(oracle, position) if oracle.verdict(position) == "won" else None
        if move:
            oracle.settle([replay(position, oracle.rules, [move])], "won")
            return move
    if move := progressing_move(oracle, position) or oracle.first_move(position):
        return move
    options = successors(position, oracle.rules)
    return next((move for move, after in options if oracle.verdict(after) == "won"), None)


def _judge(oracle: Oracle, options: list[tuple[Move, Position]]) -> dict[Move, Verdict]:
    """Each move gets a fair share of the time, and the hard ones then share what is left."""
    verdicts: dict[Move, Verdict] = {move: "unknown" for move, _ in options}
    for _ in range(2):
        open_options = [(move, after) for move, after in options if verdicts[move] == "unknown"]
        for done, (move, after) in enumerate(open_options):
            verdicts[move] = oracle.verdict(after, share=1 / (len(open_options) - done))
    return verdicts


def _from_moves(verdicts: dict[Move, Verdict]) -> Verdict:
    found = set(verdicts.values())
    return "won" if "won" in found else "lost" if found <= {"lost"} else "unknown"
