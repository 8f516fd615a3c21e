"""Checks a certificate. Glucose, through PySAT, does the unit propagation, and not our kernel."""

import os
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solver.certificates.files import FORMULA_NAME, PROOF_NAME, Claim, clause_line, read_claim
from solver.game.position import Position
from solver.game.rules import Rules

_CLAUSE = re.compile(r"(-?[1-9][0-9]{0,8}\s+)*0")


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification:
    """The game that a certificate names. `text` says what is proved or, if nothing, why not."""

    verified: bool
    position: Position
    rules: Rules
    text: str


class _FlawError(Exception):
    pass


def verify_certificate(folder: str | os.PathLike[str]) -> Verification:
    """Is the formula that of the position and rules it names, and does the proof refute it?"""
    from pysat.solvers import Glucose4

    folder = Path(folder)
    claim = read_claim(folder)
    verified, text = False, claim.text
    try:
        with Glucose4() as checker, ThreadPoolExecutor(1) as thread:
            variables = _load_formula(claim, folder / FORMULA_NAME, checker)
            # On the main thread PySAT would take Ctrl-C for itself, and never give it back.
            stop = threading.Event()
            try:
                thread.submit(_check_proof, folder / PROOF_NAME, variables, checker, stop).result()
            finally:
                stop.set()
        verified = True
    except _FlawError as flaw:
        text = str(flaw)
    return Verification(verified=verified, position=claim.position, rules=claim.rules, text=text)


def _load_formula(claim: Claim, path: Path, checker: Any) -> int:
    """Build the formula again, and compare the file with it. Gives the number of variables."""
    from solver.engine.sat import dimacs
    from solver.engine.sat.question import formula_of, goals_of_a_win

    goal = goals_of_a_win(claim.position)[-1 if claim.goal == "win" else 0]
    if (formula := formula_of(claim.position, claim.rules, goal)) is None:
        raise _FlawError("The formula of this game is too large for any certificate.")
    lines = _lines(path)

    def expect(wanted: str) -> None:
        number, line = next(lines, (0, ""))
        if line != wanted.strip():
            fault = f"differs at line {number:,} from" if number else "has only a part of"
            raise _FlawError(f"{path.name} {fault} the formula of the game that it names.")

    expect(dimacs.problem_line(formula))
    for _, clauses in dimacs.sections(formula):
        for clause in clauses:
            expect(clause_line(clause))
            checker.add_clause(clause)
    expect("")
    return int(formula["variables"])


def _check_proof(path: Path, variables: int, checker: Any, stop: threading.Event) -> None:
    """Each clause must follow by unit propagation from those before it, down to the empty one."""
    if not path.is_file():
        raise _FlawError(f"{path.name} is missing.")
    # A clause that is deleted may as well stay.
    for number, line in _lines(path, skipped=("c", "d")):
        if stop.is_set():
            break
        clause = [*map(int, line.split()[:-1])] if _CLAUSE.fullmatch(line) else None
        if clause is None or any(abs(literal) >= variables for literal in clause):
            raise _FlawError(f"Line {number:,} of {path.name} is no clause of these variables.")
        if checker.propagate([-literal for literal in clause])[0]:
            raise _FlawError(f"Line {number:,} of {path.name} does not follow from those before.")
        if not clause:
            return
        checker.add_clause(clause)
    raise _FlawError(f"{path.name} ends before it has refuted the formula.")


def _lines(path: Path, skipped: tuple[str, ...] = ("c",)) -> Iterator[tuple[int, str]]:
    with path.open(errors="replace") as file:
        for number, line in enumerate(map(str.strip, file), 1):
            if line and not line.startswith(skipped):
                yield number, line
