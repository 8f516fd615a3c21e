"""Lines that a person would want to follow: the fewest redeals found, then no needless move."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from solver.analysis.macro_moves import ANYWHERE, HAND, UP, MacroMove, QuickGame, macro_moves
from solver.analysis.searches import Progress, Searches, verdict_for
from solver.formats.move_files import as_moves, follow
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import DEFAULT_RULES, MAX_REDEALS, Rules
from solver.game.scopes import STANDARD_RULES
from solver.game.validation import check_position
from solver.limits import MAX_NODES, Limit, Limits
from solver.result import EngineChoice, Result, Verdict

# Fewer moves for a line, by editing its sketch and playing it again.
#
# Single deletions come first and last. Between them, simulated annealing moves steps about, since
# most needless moves are needless only in another order. Annealing keeps a line's plan, so other
# plans are sought by solving again from points along it.

# Effort is counted in steps played, so that a line is trimmed alike on every machine.
_ANNEALING_PER_STEP = 1200
_MAX_ANNEALING = 100_000
# A line that is only on trial gets this share of that.
_TRIAL = 0.08
_NEW_ENDINGS = 16
_MAX_SWEEPING = 100_000
# An edit that costs one more move is taken about once in five times at first, and never at last.
_HEAT = 0.6
_MAX_PUT_OFF = 3
_REACH = 24


# From a position, with so many redeals to come and perhaps only whole columns moving: a win.
Finisher = Callable[[Position, int, bool], Sequence[Move]]


def trim(
    position: Position,
    rules: Rules,
    moves: Sequence[Move],
    goal: int,
    finish: Finisher | None,
    out_of_time: Callable[[], bool],
) -> tuple[Move, ...]:
    """A line to the score `goal` that has fewer redeals, or as many and no more moves."""

    def on_trial(moves: Sequence[Move]) -> _Line | None:
        line = _Line(QuickGame(position, rules, redeals_in(moves)), goal, out_of_time)
        if not line.rewrite(0, macro_moves(position, rules, moves), math.inf):
            return None
        _sweep(line)
        _anneal(line, _TRIAL)
        return line

    if not STANDARD_RULES.holds_for(rules) or (line := on_trial(moves)) is None:
        return tuple(moves)
    tried = {tuple(moves)}
    for number in range(_NEW_ENDINGS):
        start = line.moves(len(line.steps) * (number // 2) * 4 // (3 * _NEW_ENDINGS))
        # A win that never splits a column tends to be shorter, if there is one.
        whole = number % 2 == 0
        redeals = line.redeals - redeals_in(start)
        ending = finish(replay(position, rules, start), redeals, whole) if finish else ()
        if ending and (other := (*start, *ending)) not in tried:
            tried.add(other)
            if (rival := on_trial(other)) and rival.size < line.size:
                line = rival
    _anneal(line, 1)
    _raise_early(line)
    _sweep(line)
    trimmed = line.moves(len(line.steps))
    if replay(position, rules, trimmed).score < goal:
        raise AssertionError("the referee does not confirm the trimmed line")
    return min(trimmed, tuple(moves), key=lambda each: (redeals_in(each), len(each)))


def redeals_in(moves: Sequence[Move]) -> int:
    return sum(move.kind == "redeal" for move in moves)


class _Line:
    """Steps that reach the goal, and what they cost. `spent` counts every step tried."""

    def __init__(self, start: QuickGame, goal: int, out_of_time: Callable[[], bool]) -> None:
        self.steps: list[MacroMove] = []
        self.cost, self.redeals = 0, start.max_redeals
        self.spent = 0
        self.out_of_time = out_of_time
        self._goal = goal
        self._games = [start]

    @property
    def size(self) -> tuple[int, int]:
        return self.redeals, self.cost

    def before(self, index: int) -> QuickGame:
        """The game as it is before that step, to play on."""
        games = self._games
        while len(games) <= index:
            games.append(games[-1].copy())
            games[-1].take(self.steps[len(games) - 2])
            self.spent += 1
        game = games[index].copy()
        game.max_redeals = self.redeals
        return game

    def rewrite(self, index: int, steps: list[MacroMove], max_moves: float) -> bool:
        """Take these steps from `index` on, if they save a redeal or need at most so many moves.

        A card that cannot go up yet is put off, and any other step that fails is dropped.
        """
        game, taken = self.before(index), self.steps[:index]
        put_off: list[MacroMove] = []
        for step in steps:
            if game.score >= self._goal or len(put_off) > _MAX_PUT_OFF:
                break
            self.spent += 1 + len(put_off)
            if game.take(step):
                # A step that has moved to an earlier pass no longer waits for its old one.
                moved = step.redeals > game.redeals
                taken.append(step._replace(redeals=game.redeals) if moved else step)
                while put_off and game.score < self._goal:
                    if (ready := next(filter(game.take, put_off), None)) is None:
                        break
                    put_off.remove(ready)
                    taken.append(ready)
            elif step.onto == UP and game.places[step.card] != UP:
                put_off.append(step)
        if game.score < self._goal or (game.redeals, game.cost) > (self.redeals, max_moves):
            return False
        self.steps, self.cost, self.redeals = taken, game.cost, game.redeals
        del self._games[index + 1 :]
        return True

    def moves(self, steps: int) -> tuple[Move, ...]:
        game = self.before(0)
        game.moves = []
        for step in self.steps[:steps]:
            game.take(step)
        return tuple(game.moves)


def _sweep(line: _Line) -> None:
    """Delete single steps and waits until none saves a move."""
    last = line.spent + _MAX_SWEEPING
    size = None
    while size != (size := line.size):
        for index in reversed(range(len(line.steps))):
            if line.spent > last or line.out_of_time():
                return
            rest = line.steps[index:]
            if rest and not line.rewrite(index, rest[1:], line.cost - 1):
                _wait_less(line, index)
                _build_instead_of_filling(line, index)


def _build_instead_of_filling(line: _Line, index: int) -> None:
    """A sketch has no step for a fill, so without its space the reserve's card needs one."""
    game, rest = line.before(index), line.steps[index:]
    game.fill_spaces()
    reserve = game.reserve
    if rest and reserve and game.take(rest[0]) and b"" in game.columns:
        line.rewrite(index, [MacroMove(reserve[-1], ANYWHERE), *rest[1:]], line.cost - 1)


def _wait_less(line: _Line, index: int) -> None:
    """Where a step waits for a later shuffle, try it and all that follow one pass sooner."""
    rest = line.steps[index:]
    if rest[0].redeals > line.before(index).redeals:
        sooner = [step._replace(redeals=step.redeals - 1) for step in rest]
        line.rewrite(index, sooner, line.cost - 1)


def _anneal(line: _Line, share: float) -> None:
    random = Random(0).random
    effort = share * min(_ANNEALING_PER_STEP * len(line.steps), _MAX_ANNEALING)
    last = line.spent + effort
    best, least = line.steps, line.size
    while line.spent < last and not line.out_of_time():
        line.spent += 1
        index = int(random() * len(line.steps))
        if (steps := _edited(line, index, random)) is None:
            continue
        # The logarithm of a uniform number gives Metropolis's rule.
        slack = _HEAT * (last - line.spent) / effort * -math.log(1 - random())
        if line.rewrite(index, steps, line.cost + slack) and line.size < least:
            best, least = line.steps, line.size
    line.rewrite(0, best, math.inf)


def _edited(line: _Line, index: int, random: Callable[[], float]) -> list[MacroMove] | None:
    """The steps from `index` on after one random edit, or None if it plainly cannot work."""
    rest, kind = line.steps[index:], random()
    far = 1 + int(random() ** 2 * _REACH)
    if kind < 0.25:
        return None if rest[0].onto == UP else rest[1:]
    if kind < 0.4:
        return [*rest[1 : far + 1], rest[0], *rest[far + 1 :]]
    game = line.before(index)
    if kind < 0.55:
        step = rest.pop(min(far, len(rest) - 1))
    elif kind < 0.88:
        step = MacroMove(game.wanted[int(random() * 4)], UP)
    elif cards := game.cards_nearby():
        step = MacroMove(cards[int(random() * len(cards))], ANYWHERE)
    else:
        return None
    return [step, *rest] if step != line.steps[index] and game.take(step) else None


def _raise_early(line: _Line) -> None:
    """Put each card up as soon as that costs nothing, as a person would."""
    last, index = line.spent + _MAX_SWEEPING, 0
    while index < len(line.steps) and line.spent < last and not line.out_of_time():
        game, rest = line.before(index), line.steps[index:]
        game.fill_spaces()
        in_view = [card for card in game.wanted if game.places[card] != HAND]
        for step in [MacroMove(card, UP) for card in in_view]:
            if rest[0][:2] == step[:2] or (
                game.copy().take(step) and line.rewrite(index, [step, *rest], line.cost)
            ):
                break
        index += 1


# What may be spent on looking for a line with fewer redeals, in all and on any one number of them.
# A win that takes longer to find tends to be a contorted one, some twenty moves longer.
NODES = 800_000
NODES_PER_TRY = 100_000
# And on each of the searches for another way to end a win.
NODES_PER_ENDING = 30_000
# What a search costs before its first node, which adds up where a line has dozens of redeals.
_NODES_TO_START = 5000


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
        left = int(min(NODES_PER_ENDING, nodes - searches.nodes))
        if left <= 0 or redeals > _max_redeals_to_try(position, rules):
            return ()
        stricter = rules.with_options(runs="whole") if whole else rules
        return _solve_within(searches, position, stricter, redeals, max_nodes=left).moves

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
            result = _solve_within(searches, position, rules, most - 1)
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
        nodes=searches.nodes,
        seconds=searches.seconds,
        ran_out=ran_out,
        capped=at_least < redeals_in(moves) and redeals_in(solved.moves) > cap + 1,
    )


def _with_fewer_redeals(
    searches: Searches,
    position: Position,
    rules: Rules,
    moves: tuple[Move, ...],
    goal: int,
    nodes: int,
) -> tuple[tuple[Move, ...], int]:
    """A line to the goal with the fewest redeals found, and how many any such line must have."""
    at_least = 0
    for redeals in range(min(redeals_in(moves), _max_redeals_to_try(position, rules) + 1)):
        if nodes <= 0 or searches.out_of_time():
            break
        # The number just below the fewest is the dearest to try, so it must not take everything.
        max_nodes = min(NODES_PER_TRY, nodes // 2 + 1)
        result = _solve_within(
            searches, position, rules, redeals, max_nodes=max_nodes, best_score=goal < 52
        )
        if (verdict := verdict_for(goal, result)) == "won":
            return result.moves, at_least
        if verdict == "lost":
            at_least = redeals + 1
        nodes -= result.nodes + _NODES_TO_START
    return moves, at_least


def _solve_within(
    searches: Searches, position: Position, rules: Rules, redeals: int, **options: Any
) -> Result:
    """Solve with only so many redeals to come."""
    if rules.redeal_order == "kept" or not redeals:
        position = replace(position, redeals_used=0)
    limit = position.redeals_used + redeals
    return searches.solve(position, rules.with_options(redeals=limit), **options)


def _max_redeals_to_try(position: Position, rules: Rules) -> int:
    """A shuffle depends on its number, so those already made count against the rules' cap."""
    return max(MAX_REDEALS - (position.redeals_used if rules.redeal_order == "shuffled" else 0), 0)
