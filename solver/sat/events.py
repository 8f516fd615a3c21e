"""A position as events, whose order the formula is about, and the goal that they must reach.

A card *enters* when it leaves the reserve or the stock, *joins* when it stops being the head of a
column, and goes *up*. It is in a column from entering until going up, and a head until it joins.
So joining before entering means that it is put straight on a parent, and going up before entering
that it goes straight to its foundation. docs/sat.md argues for the whole encoding.

Here a card is `height * 4 + suit`, with its height counted from the base rank.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Annotated, Any

import numpy as np

from solver.game.cards import Card
from solver.game.position import Position
from solver.game.referee import shuffled
from solver.game.rules import MAX_REDEALS, Rules, rule_codes
from solver.game.scopes import STANDARD_RULES, are_redeals_ample
from solver.sat.literals import MAX_EVENTS
from solver.structs import Int64s, RuleCodes, fill, struct_type

SAT_SCOPE = STANDARD_RULES
# How the columns are described. HOPPING counts a card until its last hop, then names its parent.
COUNTED, NAMED, HOPPING = range(3)
# How the stock is.
AT_WILL, BY_PASS, ENDLESS = range(3)
NO_CARD = -1
# In place of an event: it was over before the position, or it comes after all others.
START, NEVER = -1, -2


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
