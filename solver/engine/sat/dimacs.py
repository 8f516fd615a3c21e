"""Formulas and proofs as other solvers read them, with the kernel's built-in clauses spelt out."""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

from solver.engine.sat.encoding.families import FAMILIES
from solver.engine.sat.literals import (
    Int32s,
    adjacency_literal,
    negated,
    order_literal,
    variable_of,
)

Clause = list[int]


def stored_clauses(words: Int32s) -> Iterator[tuple[int, Clause]]:
    """Each clause with its family."""
    clause: Clause = []
    for word in words.tolist():
        if word >= 0:
            clause.append(word)
        else:
            yield ~word, clause
            clause = []


def transitivity(events: int) -> Iterator[Clause]:
    order = [[order_literal(first, second) for second in range(events)] for first in range(events)]
    for one, two, three in combinations(range(events), 3):
        yield [order[one][two], order[two][three], order[three][one]]
        yield [order[two][one], order[three][two], order[one][three]]


def adjacency(chained: int) -> Iterator[Clause]:
    for first, second in permutations(range(chained), 2):
        apart = negated(adjacency_literal(first, second))
        yield [apart, order_literal(first, second)]
        for third in range(chained):
            if third not in (first, second):
                yield [apart, order_literal(third, first), order_literal(second, third)]


def signed(literal: int) -> int:
    return -variable_of(literal) if literal & 64 else variable_of(literal)


def texts(formula: Any, proof: list[Clause], claim: str) -> tuple[str, str]:
    """The formula in DIMACS form, and the learnt clauses as a DRAT proof."""
    sections: dict[str, list[Clause]] = {}
    for family, clause in stored_clauses(formula["words"][: formula["length"]]):
        sections.setdefault(FAMILIES[family], []).append(clause)
    sections["nothing is taken between a card and the one just before it"] = [
        *adjacency(formula["chained"])
    ]
    sections["the order of events is transitive"] = [*transitivity(formula["events"])]
    names = [f"{signed(literal)} " for literal in range(2 * formula["variables"] + 128)]

    def lines(clauses: list[Clause]) -> str:
        return "".join("".join(map(names.__getitem__, clause)) + "0\n" for clause in clauses)

    count = sum(map(len, sections.values()))
    parts = [f"c canfield-solve: {claim}\np cnf {formula['variables'] - 1} {count}\n"]
    parts += [f"c {title}\n{lines(clauses)}" for title, clauses in sections.items() if clauses]
    return "".join(parts), lines([*proof, []])
