"""Lines of play: the positions along one, and the way from an engine's line to a person's moves.

`LineBuilder` makes the moves that a line leaves to be worked out. `simplify` takes out the
pointless ones: loops, detours and idle passes.
"""

import functools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from solver.errors import IllegalMoveError
from solver.game.cards import DECK, Card, Pile
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.observation import observe
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game, replay, why_cannot_build
from solver.game.rules import MAX_COLUMNS, Rules

_RAISES = [Move("foundation", card) for card in DECK]
_PLACINGS = [[Move("column", card, index + 1) for index in range(MAX_COLUMNS)] for card in DECK]
# Only a fault comes near this: each shuffle shows a card with a chance of at least 1 in 51.
_MAX_PASSES = 10_000

_Columns = frozenset[Pile]


def positions_along(position: Position, rules: Rules, moves: Iterable[Move]) -> Iterator[Position]:
    """The position before each move, and after the last."""
    game = Game(position, rules)
    yield position
    for move in moves:
        game.play(move)
        yield game.position()


def seen_along(position: Position, rules: Rules, moves: Iterable[Move]) -> list[PartialPosition]:
    """What the player knows before each move, and after the last."""
    return [observe(each, rules) for each in positions_along(position, rules, moves)]


class NoPlaceError(Exception):
    """The line counts on a parent or a space that real columns do not offer."""


@functools.lru_cache(maxsize=256)
def children_of(base: int, rules: Rules) -> list[set[Card]]:
    """By card, those that may lie on it. The referee is slow to say why one may not."""
    ranks_below = [DECK[4 * ((parent.rank - 1) % 13) :][:4] for parent in DECK]
    return [
        {card for card in ranks_below[parent] if not why_cannot_build(card, parent, base, rules)}
        for parent in DECK
    ]


class LineBuilder:
    """Columns go by their index. A stock card waits until `redeals_due` redeals have been made.

    Nothing but the referee changes `game`, and each of `moves` is one that it has just accepted.
    """

    def __init__(self, position: Position, rules: Rules) -> None:
        self.position, self.rules = position, rules
        self.game = Game(position, rules)
        self.columns = self.game.columns
        self.redeals_due = 0
        self.moves: list[Move] = []
        self._stock_cards = {*position.stock, *position.waste}
        self._children = children_of(position.base, rules)
        self._column_of = {card: n for n, column in enumerate(self.columns, 1) for card in column}
        self._sources: dict[int, int] = {}  # by a move's index, the column it leaves, from 1

    def finish(self, *, tidied: bool, may_idle: bool = False) -> tuple[list[Move], Position]:
        """The moves, and where the referee says that they lead."""
        if tidied:
            moves = simplify(self.position, self.rules, self.moves, self._sources, may_idle)
            if moves is not self.moves:
                return moves, replay(self.position, self.rules, moves)
        return self.moves, self.game.position()

    def joins_are_final(self) -> bool:
        """False once a space takes any run, so that a join can be undone."""
        spaces = self.rules.spaces
        return spaces == "waste" or (spaces == "any" and bool(self.game.reserve))

    def raise_card(self, card: Card) -> None:
        if card in self._column_of:
            column = self.columns[self._column_of[card] - 1]
            if column[-1] != card:
                self.join(column[column.index(card) + 1])
            self._sources[len(self.moves)] = self._column_of.pop(card)
        self._move(_RAISES[card], card)

    def join(self, card: Card) -> None:
        """Onto a parent or, where that can be undone, failing that to a space."""
        if not self._try_to_join(card):
            if self.joins_are_final():
                raise NoPlaceError
            self.fill_space(card)

    def fill_space(self, card: Card) -> None:
        """Where joins can be undone, a head makes way if need be."""
        if all(self.columns) and (
            self.joins_are_final() or not any(self._try_to_join(run[0]) for run in self.columns)
        ):
            raise NoPlaceError
        self.place(card, self.columns.index([]))

    def fits(self, card: Card, parent: Card) -> bool:
        return card in self._children[parent]

    def parent_for(self, card: Card) -> int | None:
        """Another column whose top card can take this one."""
        for index, column in enumerate(self.columns):
            if column and card in self._children[column[-1]] and card not in column:
                return index
        return None

    def place(self, card: Card, target: int) -> None:
        column, size = self.columns[target], len(self.columns[target])
        if card in self._column_of:
            self._sources[len(self.moves)] = self._column_of[card]
        self._move(_PLACINGS[card][target], card)
        for moved in column[size:]:
            self._column_of[moved] = target + 1

    def _move(self, move: Move, card: Card) -> None:
        """Make the move, after any draws that it needs."""
        game = self.game
        if card in self._stock_cards:
            self._stock_cards.remove(card)
            if game.redeals_used < self.redeals_due or not game.waste or game.waste[-1] != card:
                self._turn_up(card)
        game.play(move)
        self.moves.append(move)

    def _try_to_join(self, card: Card) -> bool:
        target = self.parent_for(card)
        if target is None and (target := self._split_ring(card)) is None:
            return False
        self.place(card, target)
        return True

    def _split_ring(self, card: Card) -> int | None:
        """A run that ends in its own parent holds every kind, so its end fits another column."""
        column = self.columns[self._column_of[card] - 1] if card in self._column_of else []
        if column and self.fits(card, column[-1]):
            for other in column[column.index(card) + 1 :]:
                if (target := self.parent_for(other)) is not None:
                    self.place(other, target)
                    return target
        return None

    def _turn_up(self, card: Card) -> None:
        game, moves, rules = self.game, self.moves, self.rules
        for _ in range(_MAX_PASSES):
            stock, size = game.stock, game.draw_size
            is_due = game.redeals_used >= self.redeals_due and card in stock
            cards = len(stock) - (stock.index(card) + rules.open_stock if is_due else 0)
            if draws := -(-cards // size):
                game.draw(draws)
                moves += [DRAW] * draws
            if is_due and (size == 1 or game.waste[-1] == card):
                return
            if not stock:
                game.play(REDEAL)
                moves.append(REDEAL)


class _Step(NamedTuple):
    """A move, with the card it lands on: that stays right when columns change their numbers."""

    move: Move
    parent: Card | None
    is_shift: bool  # from one column to another


def simplify(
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
    # With unlimited redeals each card is taken in the first pass that shows it.
    may_wait = rules.redeals != "unlimited" and (rules.draw != 1 or may_idle)
    if rules.redeal_order == "shuffled" and may_wait:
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
    while True:
        steps = _without_loops(Game(position, rules), moves)
        shorter = _without_detours(Game(position, rules), steps)
        if len(shorter) == len(moves):
            return moves
        moves = shorter


def _without_loops(game: Game, moves: list[Move]) -> list[_Step]:
    """Cut out each stretch of moves between columns that leaves them as they were."""
    steps: list[_Step] = []
    met: list[_Columns] = []  # before each move of the present stretch
    for move in moves:
        parent, is_shift = None, False
        if move.column is not None:
            target = game.columns[move.column - 1]
            parent = target[-1] if target else None
            is_shift = any(move.card in column for column in game.columns)
        met = [*met, _columns(game)] if is_shift else []
        game.play(move)
        steps.append(_Step(move, parent, is_shift))
        if met and _columns(game) in met:
            length = len(met) - met.index(_columns(game))
            del steps[-length:], met[-length:]
    return steps


def _without_detours(game: Game, steps: list[_Step]) -> list[Move]:
    """Drop each move of a card that moves again before anything needs it."""
    following: dict[int, int] = {}
    latest: dict[Card | None, int] = {}
    for index, step in enumerate(steps):
        if step.is_shift:
            if step.move.card in latest:
                following[latest[step.move.card]] = index
            latest[step.move.card] = index
    moves = []
    for index, step in enumerate(steps):
        if index in following and _is_detour(game, steps[index : following[index] + 1]):
            continue
        if move := _take(game, step):
            moves.append(move)
    return moves


def _is_detour(game: Game, steps: list[_Step]) -> bool:
    """Do the steps leave the same columns without the first of them?"""
    direct = game.copy()
    try:
        for step in steps[1:]:
            _take(direct, step)
        roundabout = game.copy()
        for step in steps:
            _take(roundabout, step)
    except IllegalMoveError:
        return False
    return _columns(direct) == _columns(roundabout)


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


def _columns(game: Game) -> _Columns:
    return frozenset(map(tuple, game.columns))


def _without_idle_passes(position: Position, rules: Rules, moves: list[Move]) -> list[Move]:
    """Only a shuffle gives a reason to let a pass go by, and the next may happen to do as well."""
    starts = [number for number, move in enumerate(moves, 1) if move.kind == "redeal"]
    reached = position
    for start, stop in pairwise([0, *starts]):
        if all(move.card is None for move in moves[start:stop]):
            with suppress(IllegalMoveError):
                replay(reached, rules, moves[stop:])
                return _without_idle_passes(position, rules, moves[:start] + moves[stop:])
        reached = replay(reached, rules, moves[start:stop])
    return moves
