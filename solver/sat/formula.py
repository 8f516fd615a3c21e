"""A position as events, and the gates and counters from which a formula on their order is built.

A card *enters* when it leaves the reserve or the stock, *joins* when it stops being the head of a
column, and goes *up*. It is in a column from entering until going up, and a head until it joins.
So joining before entering means that it is put straight on a parent, and going up before entering
that it goes straight to its foundation. docs/sat.md argues for the whole encoding.

Here a card is `height * 4 + suit`, with its height counted from the base rank.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import count, pairwise
from typing import Annotated, Any

import numpy as np

from solver.game.cards import Card
from solver.game.position import Position
from solver.game.referee import shuffled
from solver.game.rules import MAX_REDEALS, Rules, rule_codes
from solver.game.scopes import WIDER_RULES, are_redeals_ample
from solver.jit import inline, kernel
from solver.sat.literals import (
    EVENT_WORDS,
    FALSE,
    MAX_EVENTS,
    TRUE,
    literal_of,
    negated,
    order_literal,
)
from solver.structs import Int32s, Int64s, RuleCodes, fill, struct_type

SAT_SCOPE = WIDER_RULES
# How the columns are described. HOPPING counts a card until its last hop, then names its parent.
COUNTED, NAMED, HOPPING = range(3)
# How the stock is.
AT_WILL, BY_PASS, ENDLESS = range(3)
NO_CARD = -1
# In place of an event: it was over before the position, or it comes after all others.
START, NEVER = -1, -2
MAX_WORDS = 2_500_000
MAX_INPUTS = 64
# Which way a gate must hold: for a clause that needs it false, true, or either.
IF, ONLY_IF, IFF = 1, 2, 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Goal:
    """What must hold at once at some point of the game."""

    score: int = 0
    up: tuple[Card, ...] = ()
    leave_reserve: int = 0  # how many of its cards are gone

    def is_met(self, start: Position, now: Position) -> bool:
        return (
            now.score >= self.score
            and all(now.height(card) < now.foundations[card.suit] for card in self.up)
            and len(start.reserve) - len(now.reserve) >= self.leave_reserve
        )


WIN = Goal(score=52)


class Events(RuleCodes):
    """The rules, and the number of each event. START stands for one that needs no time."""

    count: int
    column_model: int
    stock_model: int
    passes: int
    stock_size: int
    waste_size: int
    reserve_size: int
    score: int
    must_be_up: int  # a set of cards
    reserve_goal: int  # the entering of the last reserve card that must leave
    end: int  # the goal holds just after this event; later ones need not be possible
    spaces_open: int  # after this event a stock card may take a space
    joins_end: int  # after this event runs may move to spaces, so that a join can be undone
    enter: Annotated[Int64s, 52]
    join: Annotated[Int64s, 52]
    up: Annotated[Int64s, 52]
    hop: Annotated[Int64s, 52]  # its last move alone from one parent to another
    parent: Annotated[Int64s, 52]  # in the position, or NO_CARD
    reserve: Annotated[Int64s, 52]  # top card first
    redeal: Annotated[Int64s, MAX_REDEALS + 2]  # by the pass that it begins
    draws: Annotated[Int64s, MAX_REDEALS + 1]  # by pass
    order: Annotated[Int64s, (MAX_REDEALS + 1, 52)]  # the stock's cards as each pass draws them


EVENTS = struct_type(Events)


def has_named_parents(rules: Rules) -> bool:
    """True if a card that lies on another stays on it. In suit it has no other to move to."""
    has_one_place = rules.build == "suit" and rules.spaces == "waste"
    return (rules.runs == "whole" or has_one_place) and not rules.from_foundations


def number_of(card: Card, position: Position) -> int:
    return (card - 4 * position.base) % 52


def events_of(position: Position, rules: Rules, goal: Goal) -> Any:
    """An array of one `Events`."""
    SAT_SCOPE.check(rules, "the SAT engine")

    def numbers(cards: Iterable[Card]) -> list[int]:
        return [number_of(card, position) for card in cards]

    cards = [*position.waste, *position.stock[::-1]]
    stock, reserve = numbers(cards), numbers(position.reserve[::-1])
    columns = [numbers(column) for column in position.columns if column]
    named = has_named_parents(rules)
    joins_last = (named or rules.spaces == "waste") and not rules.from_foundations

    enter, join, up, parent = [START] * 52, [START] * 52, [START] * 52, [NO_CARD] * 52
    event = count()
    for card in stock + reserve:
        enter[card] = next(event)
    for card in range(52):
        if card >> 2 >= position.foundations[card & 3]:
            up[card] = next(event)
    spaces_open = enter[reserve[-1]] if reserve and rules.spaces != "free" else START
    reserve_goal = enter[reserve[goal.leave_reserve - 1]] if goal.leave_reserve else START
    end = NEVER if goal.score == 52 else next(event) if goal.score or goal.up else reserve_goal
    heads = []
    if joins_last or spaces_open != START:
        heads = [column[0] for column in columns] + reserve
        ends_in_reserve = end == reserve_goal and spaces_open != START
        heads += stock if joins_last and not ends_in_reserve else []
    for card in heads:
        join[card] = next(event)
    for column in columns:
        for below, card in pairwise(column):
            parent[card] = below

    stock_model, passes = _stock_model(position, rules)
    redeal = [START, *(next(event) for _ in range(passes - 1)), NEVER]

    column_model, hop, total = NAMED if named else COUNTED, [START] * 52, next(event)
    may_hop = rules.runs in ("whole-or-top", "top")
    if may_hop and joins_last and not named and total + 52 <= MAX_EVENTS:
        column_model, event = HOPPING, count(total)
        hop = [START if time == START else next(event) for time in up]
        total = next(event)

    structs = np.empty(1, EVENTS)
    fill(
        structs,
        count=total,
        **rule_codes(rules),
        column_model=column_model,
        stock_model=stock_model,
        passes=passes,
        stock_size=len(stock),
        waste_size=len(position.waste),
        reserve_size=len(reserve),
        score=goal.score,
        must_be_up=sum(1 << card for card in set(numbers(goal.up))),
        reserve_goal=reserve_goal,
        end=end,
        spaces_open=spaces_open,
        joins_end=NEVER if joins_last else spaces_open,
    )
    fields = {"enter": enter, "join": join, "up": up, "hop": hop, "parent": parent}
    draws = [rules.draw_after(position.redeals_used + number) for number in range(passes)]
    for name, values in (fields | {"reserve": reserve, "redeal": redeal, "draws": draws}).items():
        structs[name][0, : len(values)] = values
    for number in range(passes):
        if number and rules.redeal_order == "shuffled":
            stock = numbers(shuffled(cards, position.shuffle_seed, position.redeals_used + number))
        structs["order"][0, number, : len(stock)] = stock
    return structs


def _stock_model(position: Position, rules: Rules) -> tuple[int, int]:
    """The model, and how many passes it tells apart."""
    if are_redeals_ample(position, rules):
        rules = rules.with_options(redeals="unlimited")
    if rules.redeals != "unlimited":
        return BY_PASS, rules.redeals - position.redeals_used + 1
    if rules.are_passes_free(position.redeals_used):
        return AT_WILL if rules.stock_at_will else ENDLESS, 1
    # ENDLESS knows one draw. Once that is reached, a redeal for each card is as good as any number.
    passes = len(rules.draws) - position.redeals_used + len(position.stock + position.waste)
    return (BY_PASS, passes) if passes <= MAX_REDEALS else (AT_WILL, 1)


class Family(IntEnum):
    """Each clause ends in its family's number. A certificate lists them in this order."""

    title: str

    def __new__(cls, title: str) -> "Family":
        family = int.__new__(cls, len(cls.__members__))
        family._value_, family.title = len(cls.__members__), title
        return family

    SUIT_ORDER = "a suit goes up in order"
    LEAVES_FIRST = "a card leaves its pile before the next of its suit goes up"
    RESERVE_ORDER = "the reserve leaves from the top"
    GOAL = "the goal"
    SPACE_RULE = "a stock card takes a space only once it may"
    HEAD_COUNT = "there are no more heads than columns"
    JOIN_FITS = "a card that joins finds a parent"
    RAISE_FITS = "a card that goes up is uncovered"
    BACK_FROM_TOP = "cards come back from the top of a foundation"
    BACK_FITS = "a card that is back has a parent"
    HAS_PARENT = "a card that lies has a parent"
    PARENT_FIRST = "a named parent is there first"
    PARENT_STAYS = "a named parent stays"
    TAKE_TURNS = "cards take turns on a named parent"
    HOP_TIME = "a card hops only while it lies"
    HOP_UNCOVERED = "a card that hops is uncovered"
    HOP_TARGET = "a card hops to an uncovered parent"
    COUNTS = "counts of the cards in the columns"
    ENTRY_ROOM = "a card that enters finds a parent or a space"
    RAISE_ROOM = "a card that goes up is uncovered, or a space takes its cover"
    PASS_COUNT = "passes come in order, each with its count of cards"
    DRAWN = "which cards have been drawn"
    ON_TOP = "a card is taken from the top of the waste"
    REMAINDER = "how many cards remain before a card"
    SHOWN = "draws or the last card taken show a card"
    JOINS_ALONE = "a card that joins is uncovered"


class Formula:
    events: int
    chained: int  # the events below this are those that adjacency speaks of
    variables: int
    length: int
    family: int  # of the clauses that are being added
    input_count: int
    inputs: Annotated[Int32s, MAX_INPUTS]  # literals gathered for a long clause or a counter
    sums: Annotated[Int32s, (2 * MAX_INPUTS, MAX_INPUTS)]  # scratch rows for counters
    at_least: Annotated[Int32s, (53, 6)]  # by kind and number, at the current event
    is_back: Annotated[Int32s, 52]  # from its foundation, at the current event
    lies_on: Annotated[Int32s, (52, 52)]  # by card and named parent
    hops: Annotated[Int32s, 52]  # the card's `hop` event is real
    known_later: Annotated[Int64s, (MAX_EVENTS, EVENT_WORDS)]
    words: Annotated[Int32s, MAX_WORDS + 2 * MAX_INPUTS]


FORMULA = struct_type(Formula)


@inline
def is_known_before(formula: Formula, first: int, second: int) -> bool:
    return bool(formula.known_later[first, second >> 6] >> (second & 63) & 1)


@kernel
def before(formula: Formula, first: int, second: int) -> int:
    """The literal for "the first event is earlier than the second": a constant if it is known."""
    if first in (second, NEVER) or second == START:
        return FALSE
    if first == START or second == NEVER or is_known_before(formula, first, second):
        return TRUE
    return FALSE if is_known_before(formula, second, first) else order_literal(first, second)


@inline
def is_played(formula: Formula, events: Events, time: int) -> int:
    """The literal for "this event has happened by the time that the goal holds"."""
    return negated(before(formula, events.end, time))


@kernel
def fix_order(formula: Formula, first: int, second: int) -> None:
    literal = before(formula, first, second)
    add(formula, (literal,))
    if literal not in (TRUE, FALSE):
        later = formula.known_later
        later[first, second >> 6] |= 1 << (second & 63)
        for word in range(EVENT_WORDS):
            later[first, word] |= later[second, word]
        for event in range(formula.events):
            if is_known_before(formula, event, first):
                for word in range(EVENT_WORDS):
                    later[event, word] |= later[first, word]


@inline
def new_literal(formula: Formula) -> int:
    formula.variables += 1
    return literal_of(formula.variables - 1)


@kernel
def add(formula: Formula, literals: tuple[int, ...]) -> None:
    """Add the clause, less its constants."""
    size = min(formula.length, MAX_WORDS)
    for literal in literals:
        if literal == TRUE:
            return
        formula.words[size] = literal
        size += literal != FALSE
    formula.words[size] = ~formula.family
    formula.length = size + 1


@inline
def gather(formula: Formula, literal: int) -> None:
    formula.inputs[formula.input_count] = literal
    formula.input_count += literal != FALSE


@kernel
def add_gathered(formula: Formula) -> None:
    count, formula.input_count = formula.input_count, 0
    size = min(formula.length, MAX_WORDS)
    for index in range(count):
        if formula.inputs[index] == TRUE:
            return
        formula.words[size + index] = formula.inputs[index]
    formula.words[size + count] = ~formula.family
    formula.length = size + count + 1


@kernel
def all_of(formula: Formula, one: int, two: int, three: int, side: int) -> int:
    """A literal for a conjunction, with only the clauses that its use needs."""
    if one == FALSE or two == FALSE or three == FALSE:
        return FALSE
    two = TRUE if two == one else two
    if int(one != TRUE) + int(two != TRUE) + int(three != TRUE) < 2:
        return one + two + three
    gate = new_literal(formula)
    if side & IF:
        add(formula, (gate, negated(one), negated(two), negated(three)))
    if side & ONLY_IF:
        for literal in (one, two, three):
            add(formula, (negated(gate), literal))
    return gate


@inline
def either(formula: Formula, one: int, two: int, side: int) -> int:
    opposite = side if side == IFF else IFF - side
    return negated(all_of(formula, negated(one), negated(two), TRUE, opposite))


@kernel
def at_most(formula: Formula, most: int, unless: int) -> None:
    """No more than `most` of the gathered literals hold, by Bailleux and Boufkhad's totalizer."""
    # A row is a count's size, then its literals for at least 1, 2 and so on.
    sums, count = formula.sums, 0
    for index in range(formula.input_count):
        if formula.inputs[index] == TRUE:
            most -= 1
        else:
            sums[count, 0], sums[count, 1] = 1, formula.inputs[index]
            count += 1
    formula.input_count = 0
    if most < 0:
        add(formula, (unless,))
    elif most == 0:
        for index in range(count):
            add(formula, (negated(sums[index, 1]), unless))
    elif count > most and unless != TRUE:
        for merge in range(count - 1):
            left, right, total = sums[2 * merge], sums[2 * merge + 1], sums[count + merge]
            total[0] = min(left[0] + right[0], most) if merge < count - 2 else 0
            for index in range(total[0]):
                total[index + 1] = new_literal(formula)
            for in_left in range(left[0] + 1):
                for in_right in range(min(right[0], most + 1 - in_left) + 1):
                    both = in_left + in_right
                    if both > most or 0 < both <= total[0]:
                        fewer_left = negated(left[in_left]) if in_left else FALSE
                        fewer_right = negated(right[in_right]) if in_right else FALSE
                        outcome = unless if both > most else total[both]
                        add(formula, (fewer_left, fewer_right, outcome))
