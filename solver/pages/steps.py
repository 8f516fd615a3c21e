"""A game cut into the steps that a reader takes: one for each card move and each run of draws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from solver.errors import InputError
from solver.game.moves import DRAW, Move


@dataclass(frozen=True, slots=True)
class Mark:
    """A move that a review points out. `move` is its place in the moves given, from 1.

    A fill that was left out shares the place of the move before it; `played` tells them apart.
    """

    kind: Literal["fatal", "mistake", "lucky", "unlucky"]
    move: int
    text: str
    played: Move | None = None
    better: Move | None = None

    @property
    def is_a_choice(self) -> bool:
        return self.kind in ("fatal", "mistake")

    def index_in(self, moves: Sequence[Move], numbers: Sequence[int]) -> int:
        for index, (move, number) in enumerate(zip(moves, numbers, strict=True)):
            if number == self.move and self.played in (None, move):
                return index
        raise InputError(f"a mark is on move {self.move}, which this game does not have.")


def steps(moves: Sequence[Move], marked: set[int]) -> Iterator[range]:
    """The indices of each step's moves. A marked move is a step of its own.

    So is a redeal, unless the stock goes round again before any card moves.
    """

    def stands_alone(index: int) -> int | None:
        return index if moves[index].card is not None or index in marked else None

    for _, group in groupby(range(len(moves)), stands_alone):
        run = list(group)
        redeals = [index for index in run if moves[index] != DRAW]
        cuts = [redeals[0], redeals[0] + 1] if len(redeals) == 1 else []
        edges = sorted({run[0], *cuts, run[-1] + 1})
        yield from map(range, edges, edges[1:])
