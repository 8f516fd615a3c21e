"""A game cut into the steps that a reader takes: one for each card move and each run of draws."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from solver.errors import InputError
from solver.formats.move_files import follow
from solver.game.moves import DRAW, Move
from solver.game.partial import PartialPosition, View
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.game.validation import check_position
from solver.player.observation import observe


@dataclass(frozen=True, slots=True)
class Mark:
    """A move that a review points out. `move` is its place in the moves given, from 1.

    A fill that was left out shares the place of the move before it; `played` tells them apart.
    A "slip" is one small cost. "slips" stands for all of them from its move to the `last`.
    """

    kind: Literal["fatal", "mistake", "slip", "slips", "lucky", "unlucky"]
    move: int
    text: str
    played: Move | None = None
    better: Move | None = None
    last: int | None = None

    @property
    def is_a_choice(self) -> bool:
        return self.kind not in ("lucky", "unlucky")


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """Some moves, and what is shown after them. A game's first step has no moves.

    `last` is the number of its last move.
    """

    label: str
    last: int
    moves: Sequence[Move]
    automatic: bool
    view: View
    chance: float | None
    marks: list[Mark]


def steps_of(
    game: Position | Sequence[PartialPosition],
    rules: Rules,
    moves: Sequence[Move],
    peek: bool,
    marks: Sequence[Mark],
    chances: Sequence[float] | None,
    automatic: Collection[int],
) -> list[Step]:
    numbers: Sequence[int] = range(1, len(moves) + 1)
    if isinstance(game, Position):
        check_position(game, rules)
        played = follow(game, rules, moves)
        moves, numbers = played.moves, played.numbers
    else:
        _check_length("positions", game, moves)
    if chances is not None:
        _check_length("chances", chances, moves)
    marked = [(_index(mark, moves, numbers), mark) for mark in marks]
    unasked = {index for index, number in enumerate(numbers) if number in automatic}
    spans = [range(0), *_spans(moves, unasked | {index for index, _ in marked})]
    if isinstance(game, Position):
        views = _views(Game(game, rules), moves, spans, peek)
    else:
        views = (game[span.stop] for span in spans)
    return [
        Step(
            label=_label(numbers, span),
            last=numbers[span[-1]] if span else 0,
            moves=moves[span.start : span.stop],
            automatic=span.stop - 1 in unasked,
            view=view,
            chance=None if chances is None else chances[span.stop],
            marks=[mark for index, mark in marked if index in span],
        )
        for span, view in zip(spans, views, strict=True)
    ]


def _check_length(name: str, given: Sequence[object], moves: Sequence[Move]) -> None:
    if len(given) != len(moves) + 1:
        raise InputError(f"this game needs {len(moves) + 1} {name}, not {len(given)}.")


def _index(mark: Mark, moves: Sequence[Move], numbers: Sequence[int]) -> int:
    for index, (move, number) in enumerate(zip(moves, numbers, strict=True)):
        if number == mark.move and mark.played in (None, move):
            return index
    raise InputError(f"a mark is on move {mark.move}, which this game does not have.")


def _spans(moves: Sequence[Move], marked: set[int]) -> Iterator[range]:
    """The indices of each step's moves. A marked or automatic move is a step of its own.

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


def _views(game: Game, moves: Sequence[Move], spans: list[range], peek: bool) -> Iterator[View]:
    for span in spans:
        for index in span:
            game.play(moves[index])
        yield game.position() if peek else observe(game, game.rules)


def _label(numbers: Sequence[int], span: range) -> str:
    if not span:
        return "Start"
    first, last = numbers[span[0]], numbers[span[-1]]
    if first == (numbers[span.start - 1] if span.start else 0):
        return "Fill"
    return str(first) if first == last else f"{first}\u2013{last}"
