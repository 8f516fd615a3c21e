"""Formulas as lists of clauses, for our CDCL solver and for CaDiCaL."""

import functools
from typing import NamedTuple

import numpy as np
from pysat.solvers import Cadical195

from solver.sat import dimacs
from solver.sat.cdcl import SATISFIED, SatSolver
from solver.sat.encoding import encode
from solver.sat.events import events_of
from solver.sat.formula import FORMULA


class Formula(NamedTuple):
    clauses: list  # each with its family
    events: int
    chained: int
    derived: int
    variables: int

    def every_clause(self):
        stored = [[*map(dimacs.signed, clause)] for _, clause in self.clauses]
        return [*stored, *dimacs.adjacency(self.chained), *dimacs.transitivity(self.events)]


def stored_clauses(words):
    clause = []
    for word in words.tolist():
        if word >= 0:
            clause.append(word)
        else:
            yield ~word, clause
            clause = []


def formula_of(position, rules, goal):
    formulas = np.empty(1, FORMULA)
    size, *numbers = encode(formulas, events_of(position, rules, goal))
    return Formula(list(stored_clauses(formulas["words"][0, :size])), *numbers)


@functools.cache
def shared_solver():
    return SatSolver(10**6)


def cdcl_satisfies(formula, solver=None, on_learning=None):
    solver = solver or shared_solver()
    words = [word for family, clause in formula.clauses for word in (*clause, ~family)]
    solver.load(np.array(words, np.int32), np.zeros(formula.events, np.int64), *formula[1:])
    return solver.run(10**12, on_learning) == SATISFIED


def cadical_satisfies(formula):
    clauses = formula.every_clause()
    with Cadical195(bootstrap_with=[clause for clause in clauses if clause]) as cadical:
        return all(clauses) and cadical.solve()
