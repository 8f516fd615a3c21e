"""Which moves keep the win, or else the best score, and which of them makes progress."""

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from solver.analysis.searches import Oracle, Progress, time_left
from solver.game.deals import is_forced_fill
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game, legal_moves, replay
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.limits import Limit, Limits
from solver.result import Verdict

# A best score can take far longer to prove than the loss did, and a hint should not.
SCORE_NODES = 1_000_000
SCORE_SECONDS = 5.0
_FIRST_ROUND = 2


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


class ScoreOracle(Oracle):
    """For a lost position. Its goal is the best score that a short search finds."""

    def __init__(
        self, position: Position, rules: Rules, budget: Limits, progress: Progress | None = None
    ) -> None:
        # A limit on nodes alone promises repeatable results, so no clock is added to it.
        timeout = budget.timeout and min(budget.timeout, SCORE_SECONDS)
        budget = replace(budget, max_nodes=budget.max_nodes or SCORE_NODES, timeout=timeout)
        super().__init__(rules, budget, progress)
        result = self.solve(position, rules, share=0.5, best_score=True)
        self.goal, self.optimal = result.score or position.score, bool(result.optimal)
        self._learn(position, result)

    def passes_through(self, position: Position) -> bool:
        return self.known.get(self.key(position)) == "won"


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
    oracle = Oracle(rules, Limits.of(max_nodes, timeout, memory), progress)
    options = successors(position, rules)
    verdict = oracle.verdict(position, share=1)
    if verdict == "unknown":
        found = set(_judge(oracle, options).values())
        verdict = "won" if "won" in found else "lost" if found <= {"lost"} else "unknown"
    if verdict != "unknown":
        oracle.settle([position], verdict)
        # A move that can be taken back changes nothing.
        key = oracle.key(position)
        for after in rearrangements(position, rules):
            if key in map(oracle.key, rearrangements(after, rules)):
                oracle.settle([after], verdict)
    if verdict == "lost":
        oracle.settle((after for _, after in options), "lost")
    best = best_move(oracle, position) if verdict == "won" else None
    moves = _judge(oracle, options)
    chase = None
    if verdict == "lost":
        left = time_left(oracle.budget, oracle.meter.seconds)
        chase = ScoreOracle(position, rules, left, progress)
    return Hint(
        verdict=verdict,
        moves=moves,
        best=best,
        for_score=best_move(chase, position) if chase else None,
        best_score=chase.goal if chase else None,
        optimal=chase.optimal if chase else None,
        nodes=oracle.meter.nodes + (chase.meter.nodes if chase else 0),
        seconds=oracle.meter.seconds,
        ran_out=None if chase else oracle.ran_out,
    )


def best_move(oracle: Oracle, position: Position) -> Move | None:
    """A move that makes progress in a won position or, on too small a budget, keeps the win."""
    if position.score >= oracle.goal:
        return None
    if oracle.rules.from_foundations:
        # Most wins need no card back, and are much quicker to find without.
        plain = oracle.without_returns()
        if plain.verdict(position) == "won" and (move := best_move(plain, position)):
            oracle.settle([replay(position, oracle.rules, [move])], "won")
            return move
    if move := progressing_move(oracle, position) or oracle.first_moves.get(position):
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


# A move that keeps the win and also brings it closer, with no memory of earlier moves.
#
# Keeping the win is not enough: moves between columns, and draws under unlimited redeals, can go
# round for ever. So call a move that lowers `work_left` a gain; a game holds only so many.
# Draws and column moves do not affect each other, so the way to any gain is `b` draws (or redeals)
# and then `a` column moves. Among the gains that keep the win, head for the one with the least
# (round of `a`, `b`, `a`), where the rounds allow 2, 4, 8... column moves. One step towards it
# lowers that triple, so the gain is reached. While passes are counted a draw cannot be repeated
# for ever either, so there any draw that keeps the win will do. Where cards come back from the
# foundations, a move to or from one is only a column move, until its card is up for good.


class _Survey(NamedTuple):
    """What column moves alone lead to: the first step to a winning gain, or why there is none."""

    move: Move | None
    went_everywhere: bool = False
    all_decided: bool = False


def progressing_move(oracle: Oracle, position: Position) -> Move | None:
    """The move to make in a position that can be won, or None if the budget hides it."""
    rules = oracle.rules
    turn = next((move for move in legal_moves(position, rules) if move.card is None), None)
    reach = _FIRST_ROUND
    while True:
        here = _survey(oracle, position, reach)
        if here.move:
            return here.move
        if turn:
            turned = replay(position, rules, [turn])
            if here.went_everywhere and here.all_decided:
                worth_turning = True
            elif rules.are_passes_free(position.redeals_used):
                later = _later_turns(position, rules)
                worth_turning = any(_survey(oracle, other, reach).move for other in later)
            else:
                worth_turning = oracle.verdict(turned) == "won"
            if worth_turning:
                oracle.settle([turned], "won")
                return turn
        if here.went_everywhere or oracle.out_of_time():
            return None
        reach *= 2


def successors(position: Position, rules: Rules) -> list[tuple[Move, Position]]:
    """Each legal move and where it leads: fills first, then as a player would look for them."""
    game = Game(position, rules)

    def place(move: Move) -> tuple[bool, bool, bool]:
        return not is_forced_fill(game, move), move.card is None, move.kind != "foundation"

    moves = sorted(game.legal_moves(), key=place)
    return [(move, replay(position, rules, [move])) for move in moves]


def rearrangements(position: Position, rules: Rules) -> list[Position]:
    """The positions that one move between columns leads to."""
    in_columns = {card for column in position.columns for card in column}
    moves = [m for m in legal_moves(position, rules) if m.column and m.card in in_columns]
    return [replay(position, rules, [move]) for move in moves]


def _survey(oracle: Oracle, start: Position, reach: int) -> _Survey:
    """Search breadth first through at most `reach` column moves for a gain that keeps the win."""
    waiting: deque[tuple[Position, Move | None, int]] = deque([(start, None, 0)])
    seen = {oracle.key(start)}
    went_everywhere = all_decided = True
    while waiting:
        position, first, distance = waiting.popleft()
        for move, reached in successors(position, oracle.rules):
            if oracle.is_gain(position, reached):
                verdict = oracle.verdict(reached)
                if verdict == "won":
                    oracle.settle([replay(start, oracle.rules, [first or move])], "won")
                    return _Survey(first or move)
                if verdict == "lost":
                    # This spares a search for the same gain after each further column move.
                    oracle.settle(rearrangements(reached, oracle.rules), "lost")
                all_decided &= verdict == "lost"
            elif move.card is None or oracle.work_left(reached) > oracle.work_left(position):
                continue
            elif (key := oracle.key(reached)) not in seen:
                if distance < reach and not oracle.out_of_time():
                    seen.add(key)
                    waiting.append((reached, first or move, distance + 1))
                else:
                    went_everywhere = False
    return _Survey(None, went_everywhere, all_decided)


def _later_turns(position: Position, rules: Rules) -> Iterator[Position]:
    """What drawing on leads to under unlimited redeals, until nothing new can come."""
    game = Game(position, rules)
    unseen = set(position.stock + position.waste)
    seen: set[Hashable] = set()
    while unseen:
        game.play(DRAW if game.stock else REDEAL)
        if rules.stock_at_will:
            in_play = game.waste[-1:] + (game.stock[-1:] if rules.open_stock else [])
            if unseen.isdisjoint(in_play):
                continue
            unseen.difference_update(in_play)
        elif (moment := len(game.stock)) in seen:
            return
        else:
            seen.add(moment)
        yield game.position()
