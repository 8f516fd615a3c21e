"""A formula as other solvers read it, with the CDCL solver's built-in clauses spelt out."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

from solver.game.cards import DECK
from solver.game.position import Position
from solver.sat.events import Events, number_of
from solver.sat.formula import Family
from solver.sat.literals import (
    MAX_EVENTS,
    adjacency_literal,
    first_plain_variable,
    order_literal,
    variable_of,
)

Clause = list[int]


def signed(literal: int) -> int:
    """One of our literals in DIMACS form."""
    return -variable_of(literal) if literal & 64 else variable_of(literal)


def transitivity(events: int) -> Iterator[Clause]:
    order = _orders(events)
    for one, two, three in combinations(range(events), 3):
        yield [order[one][two], order[two][three], order[three][one]]
        yield [order[two][one], order[three][two], order[one][three]]


def adjacency(chained: int) -> Iterator[Clause]:
    order = _orders(chained)
    for first, second in permutations(range(chained), 2):
        apart = -signed(adjacency_literal(first, second))
        yield [apart, order[first][second]]
        for third in range(chained):
            if third not in (first, second):
                yield [apart, order[third][first], order[second][third]]


def sections(formula: Any) -> Iterator[tuple[str, Iterator[Clause]]]:
    """Every clause, under the title of its family."""
    words = formula["words"][: formula["length"]]
    ends = (words < 0).nonzero()[0]

    def of_family(family: int) -> Iterator[Clause]:
        for index in (words[ends] == ~family).nonzero()[0].tolist():
            yield [*map(signed, words[ends[index - 1] + 1 if index else 0 : ends[index]].tolist())]

    for family in Family:
        yield family.title, of_family(family)
    chained = formula["chained"]
    yield "nothing is taken between a card and the one just before it", adjacency(chained)
    yield "the order of events is transitive", transitivity(formula["events"])


def problem_line(formula: Any) -> str:
    stored = int((formula["words"][: formula["length"]] < 0).sum())
    events, chained = int(formula["events"]), int(formula["chained"])
    built_in = chained * (chained - 1) ** 2 + events * (events - 1) * (events - 2) // 3
    return f"p cnf {formula['variables'] - 1} {stored + built_in}\n"


def legend(position: Position, events: Events) -> Iterator[str]:
    """What the variables and the events mean."""
    first, plain = first_plain_variable(0), first_plain_variable(events.count)
    yield f"for events x > y, variable {first} + {MAX_EVENTS} x + y is true if x comes before y"
    yield "for stock cards that enter at events x and y, variable 64 + 64 x + y is true only if"
    yield "  y comes before x, and no stock card enters between them"
    yield f"variables from {plain} on are gates, counts, and choices of parents"
    meanings = {int(events.end): "the goal holds, and nothing is asked of later events"}
    for number in range(1, events.passes):
        meanings[events.redeal[number]] = f"redeal {position.redeals_used + number} is made"
    for card in DECK:
        number = number_of(card, position)
        meanings[events.enter[number]] = f"{card} enters: it leaves the reserve or the stock"
        meanings[events.join[number]] = f"{card} joins: it stops being the head of a column"
        meanings[events.up[number]] = f"{card} goes up to its foundation"
        meanings[events.hop[number]] = f"{card} hops, alone, to its last parent"
    yield from (f"event {event}: {meanings[event]}" for event in range(events.count))


def _orders(events: int) -> list[list[int]]:
    return [[signed(order_literal(one, two)) for two in range(events)] for one in range(events)]
