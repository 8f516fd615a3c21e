"""PySolFC's shuffles, and the moves that it makes by itself."""

import random
from collections.abc import Iterable

from solver.game.cards import DECK, SUIT_LETTERS, Card
from solver.game.moves import DRAW, Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules

GAME_NUMBERS = range(1, 10**20)
# Games below this number, and all whose number starts with ms, are Microsoft FreeCell's shuffles.
FIRST_LARGE_NUMBER = 32_000
MS_NUMBERS = range(1, 2**33)
# ms32000 is not game 32000, so from there on a seed stands for it: its number less this.
_MS_SHIFT = 10**10
MS_SEEDS = range(FIRST_LARGE_NUMBER - _MS_SHIFT, MS_NUMBERS.stop - _MS_SHIFT)

_BY_RANK = [DECK[rank * 4 + SUIT_LETTERS.index(suit)] for rank in range(13) for suit in "CDHS"]
_BY_SUIT = [DECK[rank * 4 + SUIT_LETTERS.index(suit)] for suit in "CSHD" for rank in range(13)]


def ms_seed(number: int) -> int:
    """The seed of game `ms<number>`. Studies store it, so it never changes."""
    return number if number < FIRST_LARGE_NUMBER else number - _MS_SHIFT


def game_number(seed: int) -> int:
    """The digits of a seed's game number."""
    return seed + _MS_SHIFT if seed < 0 else seed


def shuffled_talon(seed: int) -> list[Card]:
    """The deck of that game, in the order it is dealt."""
    number, sizes = game_number(seed), range(52, 1, -1)
    if seed < FIRST_LARGE_NUMBER:
        deck, state, picks = list(_BY_RANK), number, []
        for size in sizes:
            state = (state * 214_013 + 2_531_011) % 2**32
            bits = state >> 16
            # Numbers past 31 bits, and again past 32, take other bits, so as to be other deals.
            picks.append((bits & 0x7FFF, bits | 0x8000, bits + 1)[min(number >> 31, 2)] % size)
    else:
        deck, fraction = list(_BY_SUIT), random.Random(number).random
        picks = [int(fraction() * size) for size in sizes]
    for size, pick in zip(sizes, picks, strict=True):
        deck[size - 1], deck[pick] = deck[pick], deck[size - 1]
    return deck[::-1]


def as_pysol_plays(
    position: Position, rules: Rules, moves: Iterable[Move]
) -> tuple[list[Move], list[int]]:
    """The same line with each draw where PySolFC makes it, and the numbers of its own moves.

    It fills a space from the reserve at once, and draws whenever the waste is empty. A draw onto
    an empty waste covers nothing, so making it early changes no other move.
    """
    game = Game(position, rules)
    waiting = list(moves)
    line: list[Move] = []
    automatic = []
    while waiting:
        move = waiting[0]
        by_itself = is_forced_fill(game, move)
        if not (by_itself or game.waste or rules.open_stock) and game.stock:
            move, by_itself = DRAW, True
        if move in waiting:
            waiting.remove(move)
        game.play(move)
        line.append(move)
        if by_itself:
            automatic.append(len(line))
    return line, automatic


def is_forced_fill(game: Game, move: Move) -> bool:
    """True if the move puts the reserve's top card in a space that nothing else may take."""
    return (
        game.rules.spaces != "free"
        and game.reserve[-1:] == [move.card]
        and move.column is not None
        and game.columns[move.column - 1 : move.column] == [[]]
    )
