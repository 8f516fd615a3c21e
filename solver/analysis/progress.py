"""A move that keeps the win and also brings it closer, with no memory of earlier moves.

Keeping the win is not enough: moves between columns, and draws under unlimited redeals, can go
round for ever. So call a move that lowers `work_left` a gain; a game holds only so many.
Draws and column moves do not affect each other, so the way to any gain is `b` draws (or redeals)
and then `a` column moves. Among the gains that keep the win, head for the one with the least
(round of `a`, `b`, `a`), where the rounds allow 2, 4, 8... column moves. One step towards it
lowers that triple, so the gain is reached. With limited redeals a draw cannot be repeated for
ever either, so there any draw that keeps the win will do. Where cards come back from the
foundations, a move to or from one is only a column move, until its card is up for good.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from solver.analysis.oracle import Oracle
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.pysol import is_forced_fill
from solver.game.referee import Game, legal_moves, replay
from solver.game.rules import Rules

_FIRST_ROUND = 2


class _Survey(NamedTuple):
    """What column moves alone lead to: the first step to a winning gain, or why there is none."""

    move: Move | None
    went_everywhere: bool = False
    all_decided: bool = False


def progressing_move(oracle: Oracle, position: Position) -> Move | None:
    """The move to make in a position that can be won, or None if the budget hides it."""
    rules = oracle.rules
    turn = _stock_move(position, rules)
    reach = _FIRST_ROUND
    while True:
        here = _survey(oracle, position, reach)
        if here.move:
            return here.move
        if turn:
            turned = replay(position, rules, [turn])
            if here.went_everywhere and here.all_decided:
                worth_turning = True
            elif rules.redeals == "unlimited":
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


def _stock_move(position: Position, rules: Rules) -> Move | None:
    game = Game(position, rules)
    return next((move for move in (DRAW, REDEAL) if not game.objection(move)), None)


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
