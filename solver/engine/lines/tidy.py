"""Takes the pointless moves out of a line: loops, detours and idle passes."""

from typing import NamedTuple

from solver.errors import IllegalMoveError
from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules

Layout = frozenset[tuple[Card, ...]]


class _Step(NamedTuple):
    """A move, with the card it lands on: that stays right when columns change their numbers."""

    move: Move
    parent: Card | None
    is_shift: bool  # from one column to another


def tidy(
    position: Position,
    rules: Rules,
    moves: list[Move],
    sources: dict[int, int],
    may_idle: bool = False,
) -> list[Move]:
    """Moves that reach the same score, with nothing left in them that is merely undone.

    `sources` gives, by a move's index, the column that it takes a card from. With `may_idle`, a
    pass may have been let go by for no reason even with a draw of 1.
    """
    if _has_doubtful_shift(moves, sources):
        moves = _without_idle_shifts(position, rules, moves)
    if rules.redeal_order == "shuffled" and (rules.draw > 1 or may_idle):
        moves = _without_idle_passes(position, rules, moves)
    return moves


def _has_doubtful_shift(moves: list[Move], sources: dict[int, int]) -> bool:
    """Does a card move between columns twice, with no plain reason for the first move?"""
    doubtful = set()
    for index, source in sources.items():
        move = moves[index]
        if move.column is None:
            continue
        if move.card in doubtful:
            return True
        after = index + 1
        while after < len(moves) and moves[after].card is None:
            after += 1
        if after == len(moves):
            continue
        if moves[after].column is None:
            frees_a_place = sources.get(after) == source
        else:
            frees_a_place = moves[after].column == source and after not in sources
        if not frees_a_place:
            doubtful.add(move.card)
    return False


def _without_idle_shifts(position: Position, rules: Rules, moves: list[Move]) -> list[Move]:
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
    game, kept, is_tried = Game(position, rules), 0, False
    while kept < len(moves):
        # Whole idle passes in a row are alike, so only the first of them need be tried.
        if not is_tried and (kept == 0 or moves[kept - 1].kind == "redeal"):
            shorter = _after_idle_passes(game, moves[kept:])
            if shorter is not None:
                moves = moves[:kept] + shorter
                continue
            is_tried = kept > 0
        is_tried &= moves[kept].card is None
        game.play(moves[kept])
        kept += 1
    return moves


def _after_idle_passes(game: Game, moves: list[Move]) -> list[Move] | None:
    """The moves without their first passes, if those play no card and the rest is legal still."""
    for index, move in enumerate(moves):
        if move.card is not None:
            break
        if move.kind == "redeal" and _is_legal(game.copy(), moves[index + 1 :]):
            return moves[index + 1 :]
    return None


def _is_legal(game: Game, moves: list[Move]) -> bool:
    try:
        for move in moves:
            game.play(move)
    except IllegalMoveError:
        return False
    return True
