"""Takes the pointless moves out of a line: loops, detours and idle passes."""

from typing import NamedTuple

from solver.cards import Card
from solver.errors import IllegalMoveError
from solver.game import Game
from solver.moves import Move
from solver.position import Position
from solver.rules import Rules

Layout = frozenset[tuple[Card, ...]]


class _Step(NamedTuple):
    """A move, with the card it lands on: that stays right when columns change their numbers."""

    move: Move
    parent: Card | None
    is_shift: bool  # from one column to another


def tidy(position: Position, rules: Rules, moves: list[Move]) -> list[Move]:
    """Moves that reach the same score, with nothing left in them that is merely undone."""
    if rules.redeal_order == "shuffled" and rules.draw > 1:
        moves = _without_idle_passes(position, rules, moves)
    placed = [move.card for move in moves if move.kind == "column"]
    if len(set(placed)) == len(placed):
        return moves
    steps = _without_loops(Game(position, rules), moves)
    while shorter := _without_detours(Game(position, rules), steps):
        steps = _without_loops(Game(position, rules), shorter)
        moves = shorter
    if len(steps) == len(moves):
        return moves
    game = Game(position, rules)
    return [move for step in steps if (move := _take(game, step))]


def _without_loops(game: Game, moves: list[Move]) -> list[_Step]:
    """Cut out each stretch of moves between columns that ends in a layout it has had before."""
    steps: list[_Step] = []
    layouts: dict[Layout, int] = {}
    for move in moves:
        parent, is_shift = None, False
        if move.column is not None:
            target = game.columns[move.column - 1]
            parent = target[-1] if target else None
            is_shift = any(move.card in column for column in game.columns)
        if is_shift and not layouts:
            layouts[_layout(game)] = len(steps)
        game.play(move)
        steps.append(_Step(move, parent, is_shift))
        if is_shift:
            length = layouts.setdefault(_layout(game), len(steps))
            del steps[length:]
            while len(layouts) > 1 and next(reversed(layouts.values())) > length:
                layouts.popitem()
        elif layouts:
            layouts.clear()
    return steps


def _without_detours(game: Game, steps: list[_Step]) -> list[Move] | None:
    """Drop each move of a card that moves again before anything needs it. None if there is none."""
    following: dict[int, int] = {}
    latest: dict[Card | None, int] = {}
    for index, step in enumerate(steps):
        if step.is_shift:
            if step.move.card in latest:
                following[latest[step.move.card]] = index
            latest[step.move.card] = index
    if not following:
        return None
    moves = []
    for index, step in enumerate(steps):
        if index in following and _is_detour(game, steps[index : following[index] + 1]):
            continue
        if move := _take(game, step):
            moves.append(move)
    return moves if len(moves) < len(steps) else None


def _is_detour(game: Game, steps: list[_Step]) -> bool:
    """Do the steps end in the same layout without the first of them?"""
    direct = game.copy()
    try:
        for step in steps[1:]:
            _take(direct, step)
        roundabout = game.copy()
        for step in steps:
            _take(roundabout, step)
    except IllegalMoveError:
        return False
    return _layout(direct) == _layout(roundabout)


def _take(game: Game, step: _Step) -> Move | None:
    """Play the step, unless its card is already there. Returns the move as played."""
    move, parent, is_shift = step
    if move.column is not None:
        for column in game.columns if is_shift else ():
            if move.card in column:
                depth = column.index(move.card)
                if parent == (column[depth - 1] if depth else None):
                    return None
        tops = [column[-1] if column else None for column in game.columns]
        if tops[move.column - 1] != parent:
            if parent not in tops:
                raise IllegalMoveError(str(move), "its place is taken")
            move = move._replace(column=tops.index(parent) + 1)
    game.play(move)
    return move


def _layout(game: Game) -> Layout:
    return frozenset(map(tuple, game.columns))


def _without_idle_passes(position: Position, rules: Rules, moves: list[Move]) -> list[Move]:
    """Only a shuffle gives a reason to let a pass go by, and the next may happen to do as well."""
    start = 0
    for end, move in enumerate(moves):
        if move.card is not None:
            start = end + 1
        elif move.kind == "redeal":
            for first in range(start, end + 1):
                if first == 0 or moves[first - 1].kind == "redeal":
                    shorter = moves[:first] + moves[end + 1 :]
                    if _is_legal(Game(position, rules), shorter):
                        return _without_idle_passes(position, rules, shorter)
    return moves


def _is_legal(game: Game, moves: list[Move]) -> bool:
    try:
        for move in moves:
            game.play(move)
    except IllegalMoveError:
        return False
    return True
