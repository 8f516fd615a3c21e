"""Moves files, and the fills that they may leave out."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from solver.errors import IllegalMoveError, InputError
from solver.formats.notation import parse_move, split_moves
from solver.formats.text import Source, clean_text, errors_in, is_json, parse_json, read_source
from solver.game.deals import is_forced_fill
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.game.validation import check_position


class Played(NamedTuple):
    """Moves that have been checked, with any fills put back, and the position they reach.

    `numbers` has each move's place in the list given; a fill shares that of the move before it.
    """

    moves: tuple[Move, ...]
    numbers: tuple[int, ...]
    position: Position


def read_moves(file: Source) -> list[Move]:
    """The moves in a moves file, or in the JSON that a solve printed."""
    name, text = read_source(file)
    with errors_in(name):
        return moves_in(text)


def parse_moves(text: str) -> list[Move]:
    """The moves in a text such as `draw, 5S-F, 10D-3`."""
    text = clean_text(text, "the moves")
    with errors_in("the moves"):
        return moves_in(text)


def as_moves(moves: str | Iterable[Move | str]) -> list[Move]:
    """Moves from text, or from a list in which any may still be text."""
    if isinstance(moves, str):
        return parse_moves(moves)
    found = [parse_move(move) if isinstance(move, str) else move for move in moves]
    for move in found:
        if not isinstance(move, Move):
            raise InputError(f"expected a Move or its text, not {move!r}.")
    return found


def moves_in(text: str) -> list[Move]:
    if is_json(text):
        value = parse_json(text)
        return moves_from_json(value.get("moves") if isinstance(value, dict) else value)
    return split_moves(text)


def moves_from_json(value: Any) -> list[Move]:
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise InputError('no moves in the JSON; it needs "moves": ["draw", "5S-F", ...].')
    return list(map(parse_move, value))


def replay(position: Position, rules: Rules, moves: str | Iterable[Move | str]) -> Position:
    """The position after the moves, which may leave out the fills that an app makes by itself.

    Raises IllegalMoveError, naming the first illegal move.
    """
    check_position(position, rules)
    return follow(position, rules, as_moves(moves)).position


def follow(position: Position, rules: Rules, moves: Sequence[Move]) -> Played:
    """Play the moves as written, or else as an app that fills spaces by itself would have.

    Raises IllegalMoveError for the move that the more successful reading stopped at.
    """
    try:
        return _follow(position, rules, moves, app_fills=False)
    except IllegalMoveError as as_written:
        try:
            return _follow(position, rules, moves, app_fills=True)
        except IllegalMoveError as with_fills:
            raise max(as_written, with_fills, key=_plausibility) from None


def _plausibility(error: IllegalMoveError) -> tuple[int, bool]:
    """Whoever names a card below the reserve's top has seen it, so their app made the fill."""
    return error.number or 0, not error.reason.endswith("buried in the reserve")


def _follow(position: Position, rules: Rules, moves: Sequence[Move], app_fills: bool) -> Played:
    game, played, numbers = Game(position, rules), [], []
    filled: set[Move] = set()
    # Spaces are filled before each move, and after the last.
    for made, move in enumerate([*moves, None]):
        while app_fills and rules.spaces != "free" and game.reserve and [] in game.columns:
            if move and is_forced_fill(game, move):
                break
            game.play(fill := Move("column", game.reserve[-1], game.columns.index([]) + 1))
            played.append(fill)
            numbers.append(made)
            filled.add(fill)
        if move in filled and game.why_illegal(move):
            # The file does list this fill, only later.
            filled.remove(move)
        elif move:
            try:
                game.play(move)
            except IllegalMoveError as error:
                raise IllegalMoveError(error.move, error.reason, made + 1) from None
            filled -= {fill for fill in filled if fill.card == move.card}
            played.append(move)
            numbers.append(made + 1)
    return Played(tuple(played), tuple(numbers), game.position())
