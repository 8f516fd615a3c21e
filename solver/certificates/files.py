"""A certificate's two files, and the heading that says what they are about."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from solver import __version__
from solver.errors import InputError
from solver.formats.deal_files import deal_record, parse_position
from solver.formats.rule_text import rules_from
from solver.formats.sources import errors_in, parse_json
from solver.game.position import Position
from solver.game.rules import Rules

FORMULA_NAME, PROOF_NAME = "formula.cnf", "proof.drat"
# Version 1 begins with these words too, and has no more of a heading.
_FIRST_WORDS = "c canfield-solve: "
_VERSION = "2"
_GOALS = {"win": "gets all 52 cards up", "reserve": "empties the reserve, as a win must"}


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


def check_replaceable(folder: Path) -> None:
    for path in (folder / FORMULA_NAME, folder / PROOF_NAME):
        if path.exists() and not _is_ours(folder / FORMULA_NAME):
            raise InputError(f"{path} is no part of a certificate; move it or name another folder.")


def move(source: Path, target: Path) -> None:
    """At no moment does a formula lie beside another's proof."""
    (target / PROOF_NAME).unlink(missing_ok=True)
    (source / FORMULA_NAME).replace(target / FORMULA_NAME)
    with suppress(FileNotFoundError):
        (source / PROOF_NAME).replace(target / PROOF_NAME)


def set_aside(folder: Path, position: Position, rules: Rules) -> Path | None:
    """Move the folder's certificate to a new subfolder, unless it is about this very game."""
    if not _is_ours(folder / FORMULA_NAME):
        return None
    with suppress(InputError):
        held, held_rules, _ = read_claim(folder)
        if held_rules == rules and _position_text(held, rules) == _position_text(position, rules):
            return None
    earlier = next(path for n in count(1) if not (path := folder / f"earlier-{n}").exists())
    earlier.mkdir()
    move(folder, earlier)
    return earlier


def _position_text(position: Position, rules: Rules) -> str:
    return json.dumps(deal_record(position, rules) | {"shuffle seed": position.shuffle_seed})


def _is_ours(formula: Path) -> bool:
    if not formula.is_file():
        return False
    with formula.open(errors="replace") as file:
        return file.read(len(_FIRST_WORDS)) == _FIRST_WORDS
