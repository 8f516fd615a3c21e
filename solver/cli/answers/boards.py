"""The board along the way of a line."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from solver.cli.display import layout, move_lines
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules


def boards(
    position: Position, rules: Rules, moves: Sequence[Move], every: int
) -> Iterator[tuple[int, Position]]:
    """After every so many card moves, and after the last move: its number, and the position."""
    game, cards_moved = Game(position, rules), 0
    for number, move in enumerate(moves, 1):
        game.play(move)
        cards_moved += move.card is not None
        if number == len(moves) or (move.card is not None and cards_moved % every == 0):
            yield number, game.position()


def moves_with_boards(
    position: Position, rules: Rules, moves: Sequence[Move], automatic: Collection[int], every: int
) -> list[list[str]]:
    """Blocks of lines: some of the moves, the board that they lead to, and so on."""
    lines = iter(move_lines(position, rules, moves, automatic))
    blocks, done, before = [], 0, position
    for number, after in boards(position, rules, moves, every):
        part = move_lines(before, rules, moves[done:number], [n - done for n in automatic])
        blocks.append(list(islice(lines, len(part))))
        if not after.is_won:
            blocks.append(layout(after, rules))
        done, before = number, after
    return blocks
