"""A loss as a formula and a proof. docs/sat.md says what they show, and what is left to trust."""

import os
import tempfile
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from solver.budget import Budget, Limit
from solver.certificates import files
from solver.certificates.files import FORMULA_NAME, PROOF_NAME
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position

__all__ = ["FORMULA_NAME", "IS_WON", "PROOF_NAME", "Certificate", "certify", "no_certificate"]

IS_WON = "This can be won, and the moves are the proof."
_SHORTFALLS = {"memory": "The memory ran out.", "formula_size": "The formula is too large."}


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
    """Refute a lost position with the SAT engine, and write formula.cnf and proof.drat.

    They replace a certificate that the folder holds, once both are whole, and no other file.
    """
    check_position(position, rules)
    budget, folder = Budget.of(max_nodes, timeout, memory), Path(folder)
    files.check_replaceable(folder)
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
            certificate = _refute(position, rules, budget, Path(drafts))
            if certificate.written:
                files.move(Path(drafts), folder)
                return certificate
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
    without = no_certificate(position, rules, folder, certificate.text)
    return replace(without, ran_out=certificate.ran_out)


def no_certificate(position: Position, rules: Rules, folder: Path, reason: str) -> Certificate:
    """Another game's certificate must not pass for this one's, so it is moved out of the way."""
    if earlier := files.set_aside(folder, position, rules):
        reason += f" The certificate that the folder held is now in {earlier}."
    return Certificate(written=False, text=reason)


def _refute(position: Position, rules: Rules, budget: Budget, folder: Path) -> Certificate:
    from solver.engine.meter import Meter
    from solver.engine.outcomes import Lead, Lost, Reached, Unknown
    from solver.engine.sat import dimacs
    from solver.engine.sat.question import Question, goals_of_a_win

    meter = Meter(budget)
    for goal in goals_of_a_win(position):
        with (
            closing(Question(position, rules, goal, meter, meter.memory)) as question,
            (folder / PROOF_NAME).open("w") as proof,
        ):
            question.on_learning = lambda clause: proof.write(
                files.clause_line(map(dimacs.signed, clause))
            )
            if not isinstance(outcome := question.advance(), Lost):
                continue
            proof.write(files.clause_line([]))
            claim = files.Claim(position, rules, "reserve" if goal.leave_reserve else "win")
            with (folder / FORMULA_NAME).open("w") as formula:
                formula.writelines(files.heading(claim, dimacs.legend(position, question.events)))
                formula.write(dimacs.problem_line(question.formula))
                for title, clauses in dimacs.sections(question.formula):
                    formula.write(f"c {title}\n")
                    formula.writelines(map(files.clause_line, clauses))
        return Certificate(written=True, text=claim.text)
    text, limit = "The SAT engine gave no answer.", None
    match outcome:
        case Reached():
            text = IS_WON
        case Lead():
            text = (
                "The formula allows more than these rules do, and has a solution that they "
                "do not, so only the search can prove this loss."
            )
        case Unknown() if outcome.limit:
            limit = outcome.limit
            text = _SHORTFALLS.get(limit, "The budget ran out.")
    return Certificate(written=False, text=text, ran_out=limit)
