"""The SAT engine on a task: the queries worth asking, and the moves that a model stands for."""

import functools
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from solver.errors import IllegalMoveError
from solver.game.cards import DECK, Card
from solver.game.lines import LineBuilder, NoPlaceError
from solver.game.position import Position
from solver.game.rules import Rules
from solver.limits import MAX_NODES, Meter
from solver.sat.cdcl import BYTES_PER_WORD, PAUSED, REFUTED, SATISFIED, SatSolver
from solver.sat.decisions import EARLY, LATE
from solver.sat.encoding import encode
from solver.sat.events import HOPPING, NAMED, NEVER, START, WIN, Events, Goal, events_of, number_of
from solver.sat.formula import FORMULA, MAX_WORDS
from solver.sat.literals import MAX_VARIABLES
from solver.sat.trail import SAT_STATE
from solver.structs import Int64s
from solver.task import PAUSE, Lost, Outcome, PartialLine, Reached, SearchTask, Unknown

# So many of the CDCL solver's steps take about as long as a node of the search.
WORK_PER_NODE = 50
# The first query on the reserve asks for so many more cards than the search has taken from it.
_CARDS_BEYOND = 2
_FIXED_BYTES = SAT_STATE.itemsize + FORMULA.itemsize
MIN_BYTES, MAX_BYTES = _FIXED_BYTES + 10**7, _FIXED_BYTES + 8 * 10**7

_this_thread = threading.local()


class _Decoder(LineBuilder):
    """From a model, which is an order of events, to a person's moves."""

    def __init__(self, query: "SatQuery", model: SatSolver) -> None:
        super().__init__(query.position, query.rules)
        self.events: Events = query.events
        self.formula, self.model = query.formula, model
        self.yet_to_hop: set[Card] = set()
        self.is_early = True  # the model has joins final still
        # An app fills a space at once. Such a card waits there until the order has it enter.
        self.waiting: set[Card] = set()

    def play_model(self) -> None:
        """Raises IllegalMoveError or NoPlaceError where real columns cannot follow a relaxation."""
        position, events, order = self.position, self.events, self.model.event_order()
        time = {START: -1, NEVER: len(order)} | {event: place for place, event in enumerate(order)}
        # Once passes are alike, the first that shows a card is as good as any later one.
        passes = events.passes
        if self.rules.redeal_order == "kept":
            passes = min(passes, len(self.rules.draws_after(position.redeals_used)))
        redeals = [time[event] for event in events.redeal[1:passes]]
        steps, end, joins_end = [], time[events.end], time[events.joins_end]
        enter, join, up = events.enter.tolist(), events.join.tolist(), events.up.tolist()
        for card in DECK:
            number = number_of(card, position)
            times = time[enter[number]], time[join[number]], time[up[number]]
            steps += [(now, card, times) for now in times if 0 <= now <= end]
            if events.column_model == HOPPING and self.model.is_true(self.formula.hops[number]):
                steps.append((time[events.hop[number]], card, times))
                self.yet_to_hop.add(card)

        self.fill_from_reserve()
        for now, card, (enters, joins, goes_up) in sorted(steps):
            self.is_early = now <= joins_end
            self.redeals_due = position.redeals_used + sum(redeal < now for redeal in redeals)
            if now == max(enters, goes_up):
                self.raise_card(card)
            elif now == enters:
                self.enter(card, as_head=now < joins)
            elif now not in (joins, goes_up):
                self.hop(card)
            elif enters < now < goes_up and self.is_early:
                self.join(card)
            self.fill_from_reserve()

    def joins_are_final(self) -> bool:
        return self.is_early

    def fill_from_reserve(self) -> None:
        while self.game.reserve and self.rules.spaces != "free" and not all(self.columns):
            self.waiting.add(self.game.reserve[-1])
            self.fill_space(self.game.reserve[-1])

    def enter(self, card: Card, as_head: bool) -> None:
        if card in self.waiting and as_head:
            self.waiting.remove(card)
        elif self.is_early and as_head:
            self.fill_space(card)
        else:
            self.join(card)

    def join(self, card: Card) -> None:
        super().join(card)
        self.waiting.discard(card)

    def hop(self, card: Card) -> None:
        self.yet_to_hop.remove(card)
        column = next(column for column in self.columns if card in column)
        if not self.is_named(card, column[column.index(card) - 1]):
            self.join(card)

    def parent_for(self, card: Card) -> int | None:
        tops = {
            index: column[-1]
            for index, column in enumerate(self.columns)
            if column and card not in column and column[-1] not in self.waiting
        }
        targets = [index for index, top in tops.items() if self.fits(card, top)]
        if self.events.column_model == HOPPING:
            # Before its last hop a card lies on another parent than the named one.
            rests = card not in self.yet_to_hop
            targets.sort(key=lambda index: self.is_named(card, tops[index]) != rests)
        return targets[0] if targets else None

    def fits(self, card: Card, parent: Card) -> bool:
        if self.events.column_model == NAMED:
            return self.is_named(card, parent)
        return super().fits(card, parent)

    def is_named(self, card: Card, parent: Card) -> bool:
        pair = number_of(card, self.position), number_of(parent, self.position)
        return self.model.is_true(self.formula.lies_on[pair])


class SatQuery:
    """One formula. `on_learning`, if set, is given each clause that is learnt.

    With `simplify`, a line that it finds is fit to be shown.
    """

    def __init__(
        self, position: Position, rules: Rules, goal: Goal, meter: Meter, memory: int
    ) -> None:
        self.position, self.rules, self.goal, self.meter = position, rules, goal, meter
        self.memory = min(memory, MAX_BYTES)
        self.on_learning: Callable[[list[int]], object] | None = None
        self.simplify = False
        self.nodes = 0
        self.events: Any = None
        self.formula: Any = None
        self._formulas: Any = None
        self._solver: SatSolver

    def close(self) -> None:
        """Fresh memory costs more than an easy formula, so the next query takes this over."""
        if self._formulas is not None:
            _this_thread.spare = self.memory, self._formulas, self._solver

    def advance(self, until_nodes: int = MAX_NODES, slice_nodes: int = 50_000) -> Outcome:
        """Go on until there is an answer, or `nodes` has reached that number."""
        while self.nodes < until_nodes:
            if not (allowed := self.meter.nodes_left()):
                return Unknown(self.meter.limit_reached)
            if self.events is None and (obstacle := self._load()):
                return obstacle
            limit = min(self.nodes + min(allowed, slice_nodes), until_nodes)
            status = self._solver.run(limit * WORK_PER_NODE, self.on_learning)
            before, self.nodes = self.nodes, self._solver.work // WORK_PER_NODE
            self.meter.spend(min(self.nodes - before, allowed), slice_nodes)
            if status == REFUTED:
                return Lost("sat")
            if status != PAUSED:
                return self._read_model() if status == SATISFIED else Unknown()
        return PAUSE

    def _load(self) -> Unknown | None:
        if self.memory < MIN_BYTES:
            return Unknown("memory")
        try:
            memory, *buffers = vars(_this_thread).pop("spare", (0,))
            if memory != self.memory:
                words = (self.memory - _FIXED_BYTES) // BYTES_PER_WORD
                buffers = [np.empty(1, FORMULA), SatSolver(words)]
        except MemoryError:
            return Unknown("memory")
        self._formulas, self._solver = buffers
        events = events_of(self.position, self.rules, self.goal)
        size, *numbers = encode(self._formulas, events)
        self.formula = self._formulas[0]
        if (needed := _bytes_needed(self.formula)) > self.memory:
            return Unknown("memory" if needed <= MAX_BYTES else "formula_size")
        self._solver.load(self.formula["words"][:size], _leanings(events[0]), *numbers)
        self.events = events[0]
        return None

    def _read_model(self) -> Reached | PartialLine:
        decoder = _Decoder(self, self._solver)
        try:
            decoder.play_model()
        except (IllegalMoveError, NoPlaceError):
            return PartialLine(decoder.moves, is_cut=True)
        moves, reached = decoder.finish(tidied=self.simplify, may_idle=True)
        if not self.goal.is_met(self.position, reached):
            raise AssertionError("the referee does not confirm the SAT engine's line")
        return Reached(moves, reached.score, "sat")


def goals_of_a_win(position: Position) -> list[Goal]:
    """A win empties the reserve. Most lost deals fail on that alone, a far smaller formula."""
    return [Goal(leave_reserve=len(position.reserve))] * bool(position.reserve) + [WIN]


def formula_of(position: Position, rules: Rules, goal: Goal) -> Any:
    """A `Formula` with no solver, or None if it is too large."""
    formulas = np.empty(1, FORMULA)
    encode(formulas, events_of(position, rules, goal))
    return formulas[0] if _bytes_needed(formulas[0]) <= MAX_BYTES else None


def _leanings(events: Events) -> Int64s:
    """Guess that the goal needs no further event, and that a card needs no further pass."""
    leanings = np.zeros(events.count, np.int64)
    leanings[events.redeal[1 : events.passes]] = LATE
    if events.end >= 0:
        leanings[events.end] = EARLY
    return leanings


def _bytes_needed(formula: Any) -> float:
    """To solve it with room to learn. No memory is enough for a formula that was cut short."""
    size, variables = int(formula["length"]), int(formula["variables"])
    is_whole = size < MAX_WORDS and variables <= MAX_VARIABLES - 128
    return _FIXED_BYTES + BYTES_PER_WORD * (2 * size + 8 * variables) if is_whole else np.inf


class SatEngine:
    """The queries that are worth asking about a task, one after another."""

    def __init__(self, task: SearchTask, memory: int) -> None:
        self.task, self.memory = task, memory
        self._query: SatQuery | None = None
        self._answered: set[tuple[Rules, Goal]] = set()

    def close(self) -> None:
        if self._query:
            self._query.close()

    def run_slice(self, searched: int) -> Outcome:
        """Catch up with a search that has used so many nodes."""
        task, schedule = self.task, self.task.schedule
        reserve_nodes, game_nodes = schedule.reserve_nodes(searched), schedule.game_nodes(searched)
        while (reserve_nodes or game_nodes) and (query := self._next_query()):
            due = reserve_nodes if query.goal.leave_reserve else game_nodes
            outcome = query.advance(due, task.tuning.slice_nodes)
            if isinstance(outcome, Reached | PartialLine | Lost):
                self._answered.add((query.rules, query.goal))
            match outcome:
                case Lost() if query.rules != task.rules:
                    continue
                case Reached(moves) if query.goal.leave_reserve:
                    return PartialLine(moves, is_cut=False)
            return outcome
        return PAUSE

    @functools.cached_property
    def _goals_of_a_win(self) -> list[Goal]:
        """Every win meets each of them, so the search's count can mislead but never falsify."""
        goals, played = goals_of_a_win(self.task.position), self.task.reserve_played
        # A lost deal mostly fails just past the point at which the search is stuck.
        if played and played + _CARDS_BEYOND < len(self.task.position.reserve):
            goals.insert(0, Goal(leave_reserve=played + _CARDS_BEYOND))
        return goals

    def _next_query(self) -> SatQuery | None:
        """The first that is worth asking and has not been answered."""
        task, rules = self.task, self.task.rules
        goals = self._goals_of_a_win if task.to_win else [Goal(score=task.score + 1)]
        wanted = [
            (rules, goal) for goal in goals if not 0 < goal.leave_reserve <= task.reserve_played
        ]
        if rules.runs == "whole-or-top" and not rules.from_foundations:
            # The formula for whole columns is exact, and what it reaches these rules reach too.
            wanted.append((replace(rules, runs="whole"), goals[-1]))
        if not (wanted := [asked for asked in wanted if asked not in self._answered]):
            return None
        if not self._query or (self._query.rules, self._query.goal) != wanted[0]:
            self.close()
            self._query = SatQuery(task.position, *wanted[0], task.meter, self.memory)
            self._query.simplify = task.tuning.simplify
        return self._query
