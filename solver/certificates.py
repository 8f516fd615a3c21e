"""A loss as a formula and a proof, which drat-trim can check without trusting this program.

The proof shows that the formula has no solution. That every win would be a solution rests on the
encoding, which docs/sat.md argues for.
"""

import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from solver.budget import MAX_NODES, Budget, Limit
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position

FORMULA_NAME, PROOF_NAME = "formula.cnf", "proof.drat"


@dataclass(frozen=True, slots=True, kw_only=True)
class Certificate:
    """`text` says in a sentence what the files prove or, unless `written`, why there are none."""

    written: bool
    text: str
    ran_out: Limit | None = None


def certify(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    folder: str | os.PathLike[str],
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
) -> Certificate:
    """Refute a lost position with the second engine, and write formula.cnf and proof.drat."""
    check_position(position, rules)
    from solver.engine.meter import Meter
    from solver.engine.sat import dimacs
    from solver.engine.sat.encoding.events import WIN
    from solver.engine.sat.prover import Prover, goals_of_a_win

    meter = Meter(Budget.of(max_nodes, timeout, memory))
    try:
        for goal in goals_of_a_win(position):
            with closing(Prover(position, rules, goal, meter, meter.memory)) as prover:
                prover.solver.proof = []
                prover.advance(MAX_NODES, 50_000)
                if prover.status == "refuted":
                    claim = "the game is won" if goal == WIN else "the reserve is emptied"
                    return _written(
                        folder, claim, *dimacs.texts(prover.formula, prover.solver.proof, claim)
                    )
    except MemoryError:
        return Certificate(written=False, text="The memory ran out.", ran_out="memory")
    reasons = {
        "open": "The budget ran out before the second engine had a proof.",
        "reached": "This can be won, and the moves are the proof.",
        "beyond": "The formula allows more than these rules do, and has a solution that they "
        "do not, so only the search can prove this loss.",
    }
    return Certificate(written=False, text=reasons[prover.status], ran_out=meter.ran_out)


def _written(folder: str | os.PathLike[str], claim: str, formula: str, proof: str) -> Certificate:
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, FORMULA_NAME).write_text(formula)
    Path(folder, PROOF_NAME).write_text(proof)
    return Certificate(
        written=True,
        text=f"The proof shows that no order of moves satisfies the formula, which says that "
        f"{claim}. That each legal way to do so would satisfy it rests on our encoding.",
    )
