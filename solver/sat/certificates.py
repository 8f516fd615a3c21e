"""Certificates of a loss: a formula and a proof. docs/sat.md says what is left to trust."""

import json
import os
import re
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple

from solver import __version__
from solver.errors import InputError
from solver.formats.deal_files import parse_position
from solver.formats.deal_json import deal_record
from solver.formats.rule_files import rules_from
from solver.formats.text import errors_in, parse_json
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.limits import Limit, Limits, Meter
from solver.sat import dimacs
from solver.sat.engine import SatQuery, formula_of, goals_of_a_win
from solver.task import Lost, PartialLine, Reached, Unknown

FORMULA_NAME, PROOF_NAME = "formula.cnf", "proof.drat"
# Version 1 begins with these words too, and has no more of a heading.
_FIRST_WORDS = "c canfield-solve: "
_VERSION = "2"
_GOALS = {"win": "gets all 52 cards up", "reserve": "empties the reserve, as a win must"}
IS_WON = "This can be won, and the moves are the proof."
_SHORTFALLS = {"memory": "The memory ran out.", "formula_size": "The formula is too large."}
_CLAUSE = re.compile(r"(-?[1-9][0-9]{0,8}\s+)*0")


class Claim(NamedTuple):
    """No line from the position reaches the goal, so it is lost."""

    position: Position
    rules: Rules
    goal: Literal["win", "reserve"]

    @property
    def text(self) -> str:
        return (
            f"The proof shows that the formula has no solution, and so that no order of moves "
            f"{_GOALS[self.goal]}. That each legal way to do so would be a solution rests on "
            "our encoding."
        )


def clause_line(clause: Iterable[int]) -> str:
    return " ".join([*map(str, clause), "0\n"])


def heading(claim: Claim, legend: Iterable[str]) -> Iterator[str]:
    position, rules, goal = claim
    fields = {
        "version": _VERSION,
        "release": __version__,
        "rules": json.dumps({"preset": rules.preset_name, **rules.to_dict()}),
        "position": _position_text(position, rules),
        "goal": goal,
    }
    yield f"{_FIRST_WORDS}this position is lost, since no order of moves {_GOALS[goal]}\n"
    yield from (f"c {name}: {value}\n" for name, value in fields.items())
    yield from (f"c {line}\n" for line in legend)


def read_claim(folder: Path) -> Claim:
    path = folder / FORMULA_NAME
    if not _is_ours(path):
        raise InputError(f"{folder} holds no certificate; --certificate DIR writes one.")
    with path.open(errors="replace") as file:
        comments = takewhile(lambda line: line.startswith("c "), file)
        pairs = [line[2:].strip().partition(": ") for line in comments]
    fields = {name: value for name, _, value in pairs}
    with errors_in(str(path)):
        if "version" not in fields:
            raise InputError(
                "this certificate is from release 0.2.0 and names no deal, so only a DRAT checker "
                "can check it; solve the deal again with --certificate DIR for one that does."
            )
        if fields["version"] != _VERSION:
            raise InputError("this certificate is from a later release; upgrade canfield-solve.")
        if fields.get("goal") not in _GOALS or not {"rules", "position"} <= fields.keys():
            raise InputError("its heading does not give the rules, the position and the goal.")
        rules = rules_from(parse_json(fields["rules"]))
        position = parse_position(fields["position"], rules)
    return Claim(position, rules, "win" if fields["goal"] == "win" else "reserve")


def move_certificate(source: Path, target: Path) -> None:
    """At no moment does a formula lie beside another's proof."""
    (target / PROOF_NAME).unlink(missing_ok=True)
    (source / FORMULA_NAME).replace(target / FORMULA_NAME)
    with suppress(FileNotFoundError):
        (source / PROOF_NAME).replace(target / PROOF_NAME)


def _is_about(folder: Path, position: Position, rules: Rules) -> bool:
    with suppress(InputError):
        held, held_rules, _ = read_claim(folder)
        if held_rules == rules:
            return _position_text(held, rules) == _position_text(position, rules)
    return False


def _position_text(position: Position, rules: Rules) -> str:
    return json.dumps(deal_record(position, rules) | {"shuffle seed": position.shuffle_seed})


def _is_ours(formula: Path) -> bool:
    if not formula.is_file():
        return False
    with formula.open(errors="replace") as file:
        return file.read(len(_FIRST_WORDS)) == _FIRST_WORDS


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
    budget, folder = Limits.of(max_nodes, timeout, memory), Path(folder)
    for path in (folder / FORMULA_NAME, folder / PROOF_NAME):
        if path.exists() and not _is_ours(folder / FORMULA_NAME):
            raise InputError(f"{path} is no part of a certificate; move it or name another folder.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as drafts:
            certificate = _refute(position, rules, budget, Path(drafts))
            if certificate.written:
                move_certificate(Path(drafts), folder)
                return certificate
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
    without = no_certificate(position, rules, folder, certificate.text)
    return replace(without, ran_out=certificate.ran_out)


def no_certificate(position: Position, rules: Rules, folder: Path, reason: str) -> Certificate:
    """Another game's certificate must not pass for this one's, so it is moved out of the way."""
    if _is_ours(folder / FORMULA_NAME) and not _is_about(folder, position, rules):
        earlier = next(path for n in count(1) if not (path := folder / f"earlier-{n}").exists())
        earlier.mkdir()
        move_certificate(folder, earlier)
        reason += f" The certificate that the folder held is now in {earlier}."
    return Certificate(written=False, text=reason)


def _refute(position: Position, rules: Rules, budget: Limits, folder: Path) -> Certificate:
    meter = Meter(budget)
    for goal in goals_of_a_win(position):
        with (
            closing(SatQuery(position, rules, goal, meter, meter.memory)) as query,
            (folder / PROOF_NAME).open("w") as proof,
        ):
            query.on_learning = lambda clause: proof.write(clause_line(map(dimacs.signed, clause)))
            if not isinstance(outcome := query.advance(), Lost):
                continue
            proof.write(clause_line([]))
            claim = Claim(position, rules, "reserve" if goal.leave_reserve else "win")
            with (folder / FORMULA_NAME).open("w") as formula:
                formula.writelines(heading(claim, dimacs.legend(position, query.events)))
                formula.write(dimacs.problem_line(query.formula))
                for title, clauses in dimacs.sections(query.formula):
                    formula.write(f"c {title}\n")
                    formula.writelines(map(clause_line, clauses))
        return Certificate(written=True, text=claim.text)
    text, limit = "The SAT engine gave no answer.", None
    match outcome:
        case Reached():
            text = IS_WON
        case PartialLine():
            text = (
                "The formula allows more than these rules do, and has a solution that they "
                "do not, so only the search can prove this loss."
            )
        case Unknown() if outcome.limit:
            limit = outcome.limit
            text = _SHORTFALLS.get(limit, "The budget ran out.")
    return Certificate(written=False, text=text, ran_out=limit)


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
    # Glucose does the unit propagation, so that our CDCL solver need not be trusted.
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
