"""Fewer moves for a line, by editing its card moves and playing them again.

Draws, redeals and forced fills follow from the card moves, each of which bends to fit what came
before, so a line of these steps can be edited anywhere. Single deletions come first and last.
Between them, simulated annealing moves steps about, since most needless moves are needless only in
another order. Annealing keeps a line's plan, so other plans are sought by solving again from points
along it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import NamedTuple

from solver.game.cards import DECK
from solver.game.deals import is_forced_fill
from solver.game.lines import children_of
from solver.game.moves import DRAW, REDEAL, Move
from solver.game.position import Position
from solver.game.referee import Game, replay, sort_keys
from solver.game.rules import Rules
from solver.game.scopes import STANDARD_RULES

# Places that are not a column, which has its index, or a card to lie on.
UP, SPACE, ANYWHERE, RESERVE, HAND = range(60, 65)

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


class MacroMove(NamedTuple):
    """`onto` is UP, SPACE, ANYWHERE or the card to lie on. A stock card waits for `redeals`."""

    card: int
    onto: int
    redeals: int = 0
    comes_back: bool = False


def macro_moves(position: Position, rules: Rules, moves: Iterable[Move]) -> list[MacroMove]:
    """The steps of a legal line."""
    # Only another draw, or a shuffle and a draw above 1, can make a later pass the better one.
    may_wait = len(rules.draws) > 1 or (rules.redeal_order == "shuffled" and rules.draw != 1)
    game, steps = Game(position, rules), []
    for move in moves:
        if move.card is not None and not is_forced_fill(game, move):
            onto = UP if move.column is None else [SPACE, *game.columns[move.column - 1]][-1]
            redeals = game.redeals_used - position.redeals_used if may_wait else 0
            steps.append(MacroMove(move.card, onto, redeals, game.is_up(move.card)))
        game.play(move)
    return steps


class QuickGame:
    """A position that takes steps and counts the moves. If `moves` is a list, it lists them too.

    The hand is the waste from the bottom up, then the stock from the top down; `turned` cards of
    it are the waste. No step is taken that would need more than `max_redeals`.

    A line is played many thousand times, and on the referee the default solve took about twice as
    long. Nothing that this game plays is shown until the referee has replayed it.
    """

    __slots__ = (
        *("children", "columns", "cost", "draws", "hand", "max_redeals", "moves", "places"),
        *("redeals", "reserve", "rules", "score", "start", "turned", "wanted"),
    )

    def __init__(self, position: Position, rules: Rules, max_redeals: int) -> None:
        self.start, self.rules = position, rules
        self.children = children_of(position.base, rules)
        self.columns = [bytes(column) for column in position.columns]
        self.reserve = bytes(position.reserve)
        self.hand = bytes(position.waste + position.stock[::-1])
        self.turned = len(position.waste)
        self.wanted = [
            (position.base + height) % 13 * 4 + suit
            for suit, height in enumerate(position.foundations)
        ]
        self.places = [UP] * 52
        for place, pile in [*enumerate(self.columns), (RESERVE, self.reserve), (HAND, self.hand)]:
            for card in pile:
                self.places[card] = place
        self.score = position.score
        self.cost = self.redeals = 0
        self.max_redeals = max_redeals
        self.draws = [rules.draw_after(position.redeals_used + n) for n in range(max_redeals + 1)]
        self.moves: list[Move] | None = None

    def copy(self) -> "QuickGame":
        other = object.__new__(QuickGame)
        other.start, other.rules, other.children = self.start, self.rules, self.children
        other.max_redeals, other.draws, other.moves = self.max_redeals, self.draws, None
        other.columns, other.wanted, other.places = self.columns[:], self.wanted[:], self.places[:]
        other.reserve, other.hand, other.turned = self.reserve, self.hand, self.turned
        other.score, other.cost, other.redeals = self.score, self.cost, self.redeals
        return other

    def take(self, step: MacroMove) -> bool:
        """Make the step, or the nearest thing to it. False if there is none."""
        if self.reserve and b"" in self.columns:
            self.fill_spaces()
        card, onto, redeals, comes_back = step
        place = self.places[card]
        if place == UP and not (comes_back and self.wanted[card & 3] == (card + 4) % 52):
            return False
        if place == RESERVE and self.reserve[-1] != card:
            return False
        if onto == UP:
            return self._raise(card, place, redeals)
        target = self._column_for(card, place, onto)
        if target is None or (place == HAND and not self._take_from_hand(card, redeals)):
            return False
        self._build(card, place, target)
        return True

    def fill_spaces(self) -> None:
        """Make the fills that an app makes by itself."""
        while b"" in self.columns and self.reserve and self.rules.spaces != "free":
            self._build(self.reserve[-1], RESERVE, self.columns.index(b""))

    def cards_nearby(self) -> bytes:
        """The reserve's top card, each column's most buried one, and those of the next draws."""
        draw = self.draws[self.redeals]
        drawn = self.hand[self.turned - 1 if self.turned else draw - 1 :: draw][:4]
        return b"".join([self.reserve[-1:], drawn, *(column[:1] for column in self.columns)])

    def _raise(self, card: int, place: int, redeals: int) -> bool:
        if self.wanted[card & 3] != card:
            return False
        if place == RESERVE:
            self.reserve = self.reserve[:-1]
        elif place == HAND:
            if not self._take_from_hand(card, redeals):
                return False
        elif self.columns[place][-1] == card:
            self.columns[place] = self.columns[place][:-1]
        else:
            return False
        self.places[card] = UP
        self.wanted[card & 3] = (card + 4) % 52
        self.score += 1
        self.cost += 1
        if self.moves is not None:
            self.moves.append(Move("foundation", DECK[card]))
        return True

    def _column_for(self, card: int, place: int, onto: int) -> int | None:
        """The column that ends in `onto` or, failing that, another that takes the card."""
        runs, columns, children = self.rules.runs, self.columns, self.children
        may_fill = True
        if place < UP:
            column = columns[place]
            depth = column.index(card)
            if onto == (column[depth - 1] if depth else SPACE):
                return None
            if column[-1] == card:
                if depth and runs == "whole":
                    return None
            elif runs == "top" or (depth and runs != "any"):
                return None
            may_fill = self.rules.spaces != "waste" and depth > 0
        built = space = None
        for index, column in enumerate(columns):
            if not column:
                if may_fill and space is None:
                    space = index
            elif card in children[column[-1]] and index != place:
                if column[-1] == onto:
                    return index
                built = index
        return space if built is None or (onto == SPACE and space is not None) else built

    def _build(self, card: int, place: int, target: int) -> None:
        if place < UP:
            column = self.columns[place]
            depth = column.index(card)
            run, self.columns[place] = column[depth:], column[:depth]
        else:
            run = bytes((card,))
            if place == RESERVE:
                self.reserve = self.reserve[:-1]
            elif place == UP:
                self.wanted[card & 3] = card
                self.score -= 1
        self.columns[target] += run
        for moved in run:
            self.places[moved] = target
        self.cost += 1
        if self.moves is not None:
            self.moves.append(Move("column", DECK[card], target + 1))

    def _take_from_hand(self, card: int, waits_for: int) -> bool:
        """Draw and redeal until the card is in play."""
        rules, hand, turned, redeals = self.rules, self.hand, self.turned, self.redeals
        draw, size = self.draws[redeals], len(hand)
        turns: list[Move] = []
        while True:
            index = hand.index(card)
            ahead = index + 1 - turned
            if ahead >= 0 and redeals >= waits_for and (ahead % draw == 0 or index == size - 1):
                break
            if redeals >= self.max_redeals:
                return False
            turns += [DRAW] * -((turned - size) // draw)
            turns.append(REDEAL)
            turned, redeals, draw = 0, redeals + 1, self.draws[redeals + 1]
            if rules.redeal_order == "shuffled":
                keys = sort_keys(self.start.shuffle_seed, self.start.redeals_used + redeals)
                hand = bytes(sorted(hand, key=keys.__getitem__))
        draws = ahead - 1 if ahead and rules.open_stock else -(-ahead // draw)
        self.hand, self.turned, self.redeals = hand[:index] + hand[index + 1 :], index, redeals
        self.cost += len(turns) + draws
        if self.moves is not None:
            self.moves += turns + [DRAW] * draws
        return True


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
    """Delete single steps until none saves a move."""
    last = line.spent + _MAX_SWEEPING
    size = None
    while size != (size := line.size):
        for index in reversed(range(len(line.steps))):
            if line.spent > last or line.out_of_time():
                return
            rest = line.steps[index:]
            if rest and not line.rewrite(index, rest[1:], line.cost - 1):
                _build_instead_of_filling(line, index)


def _build_instead_of_filling(line: _Line, index: int) -> None:
    """There is no step for a fill, so without its space the reserve's card needs one."""
    game, rest = line.before(index), line.steps[index:]
    game.fill_spaces()
    reserve = game.reserve
    if rest and reserve and game.take(rest[0]) and b"" in game.columns:
        line.rewrite(index, [MacroMove(reserve[-1], ANYWHERE), *rest[1:]], line.cost - 1)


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
