"""A certificate is checked as drat-trim would: each clause must follow by unit propagation."""

import pytest
from pysat.formula import CNF
from pysat.solvers import Glucose4

from solver import Rules, certify, deal, read_position, solve
from tests.engine.checks import cramped_game
from tests.samples import DEALS


def is_refutation(formula, proof):
    with Glucose4() as checker:
        for clause in [*formula, None, *proof]:
            if clause is None:
                formula = None
            elif formula is None and checker.propagate([-literal for literal in clause])[0]:
                return False
            elif checker.add_clause(clause, no_return=False) is False:
                return True
    return False


def read(folder):
    lines = (folder / "proof.drat").read_text().splitlines()
    proof = [[*map(int, line.split()[:-1])] for line in lines]
    return CNF(from_file=folder / "formula.cnf").clauses, proof


def test_a_loss_is_proved_and_half_of_the_proof_is_refused(tmp_path):
    proved = 0
    for seed in range(120):
        position, rules = cramped_game(seed, (16, 20), runs="any")
        if solve(position, rules).verdict == "lost":
            assert certify(position, rules, folder=tmp_path).written
            formula, proof = read(tmp_path)
            assert proof[-1] == []
            assert is_refutation(formula, proof)
            if len(proof) > 12:
                assert not is_refutation(formula, [*proof[: len(proof) // 2], []])
                proved += 1
        if proved == 4:
            return
    pytest.fail("too few losses needed a proof")


@pytest.mark.parametrize(
    ("position", "rules", "budget", "reason"),
    [
        (deal(42), Rules.preset("whizz"), {}, "can be won"),
        (deal(100), Rules.preset("whizz"), {"max_nodes": 10}, "budget ran out"),
        (deal(100), Rules.preset("whizz"), {"memory": 10**7}, "memory ran out"),
        (
            read_position(DEALS / "card-comes-back.txt", Rules.preset("classic")),
            Rules.preset("classic", from_foundations=True),
            {},
            "allows more than these rules do",
        ),
    ],
)
def test_where_there_is_no_proof_it_says_why(position, rules, budget, reason, tmp_path):
    certificate = certify(position, rules, folder=tmp_path / "proof", **budget)
    assert not certificate.written
    assert reason in certificate.text
    assert not (tmp_path / "proof").exists()
