"""Our CDCL solver against CaDiCaL, which is given the built-in clauses spelt out."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from solver.sat.cdcl import SatSolver
from solver.sat.events import WIN
from solver.sat.literals import (
    adjacency_literal,
    first_plain_variable,
    literal_of,
    negated,
    order_literal,
)
from tests.games import cramped_game
from tests.sat.formulas import Formula, cadical_satisfies, cdcl_satisfies, formula_of, shared_solver


def random_formula(seed, events, chained, plain, count):
    rng, first = random.Random(seed), first_plain_variable(events)
    # Only some events are named, so that a formula with several words of them stays small.
    named = sorted({*range(chained), *rng.sample(range(events), min(events, 8))})
    literals = [order_literal(*pair) for pair in combinations(named, 2)]
    literals += [adjacency_literal(a, b) for a in range(chained) for b in range(chained) if a != b]
    literals += [literal_of(first + number) for number in range(plain)]
    clauses = [
        (0, [rng.choice([one, negated(one)]) for one in rng.choices(literals, k=3)])
        for _ in range(count)
    ]
    return Formula(clauses, events, chained, 0, first + plain)


@pytest.mark.parametrize(
    ("events", "chained", "plain", "count", "formulas"),
    [(0, 0, 60, 258, 60), (8, 0, 10, 110, 60), (6, 6, 5, 80, 100), (66, 0, 10, 110, 10)],
)
def test_random_formulas_have_cadicals_answers(events, chained, plain, count, formulas):
    answers = Counter()
    for seed in range(formulas):
        formula = random_formula(seed, events, chained, plain, count)
        answer = cdcl_satisfies(formula)
        assert answer == cadical_satisfies(formula), seed
        assert not answer or all(any(map(shared_solver().is_true, c)) for _, c in formula.clauses)
        answers[answer] += 1
    assert min(answers[True], answers[False]) >= formulas // 10


def test_the_formulas_of_positions_have_cadicals_answers():
    answers = Counter()
    for seed in range(60):
        formula = formula_of(*cramped_game(seed, (10, 18), from_foundations=seed % 6 == 0), WIN)
        answer = cdcl_satisfies(formula)
        assert answer == cadical_satisfies(formula), seed
        answers[answer] += 1
    assert min(answers[True], answers[False]) >= 10


def test_little_room_and_dirty_memory_change_no_answer():
    for seed in range(8):
        formula = random_formula(seed, 0, 0, 170, 724)
        solver = SatSolver(8 * formula.variables + 6000)
        for array in solver._arrays:
            array.view(np.uint8)[:] = 0xA5
        learnt = []
        assert cdcl_satisfies(formula, solver, learnt.append) == cadical_satisfies(formula)
        if len(learnt) > 3000:
            return
    pytest.fail("no formula was hard enough for learnt clauses to be forgotten")
