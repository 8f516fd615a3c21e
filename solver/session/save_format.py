"""A saved game's file. It holds the start and the lines played, which the referee plays again."""

import json
from typing import Any

from solver.errors import InputError
from solver.formats.rule_text import rules_from
from solver.formats.sources import MAX_FILE_SIZE, clean_text, errors_in, is_json, parse_json
from solver.game.deals import DEALERS, check_seed, seed_name
from solver.game.partial import PartialPosition
from solver.game.position import Position
from solver.session.history import History
from solver.session.records import ANY_ORDER, from_dict, to_dict
from solver.session.tabletop import Tabletop
from solver.wording import quoted

FORMAT = "canfield-solve game"
VERSION = 2
# Between the parts of one step, as in "draw; saw 7H".
_THEN = "; "
# For writing and reading alike, so that whatever is saved also loads.
MAX_SIZE = 20 * 10**6
_TOO_LARGE = f"a saved game may take at most {MAX_SIZE // 10**6} MB"


def encode(history: History) -> bytes:
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in _record(history).items()]
    if len(data := ("{\n" + ",\n".join(lines) + "\n}\n").encode()) > MAX_SIZE:
        raise InputError(_TOO_LARGE)
    return data


def decode(data: bytes) -> History:
    if (record := record_in(data)) is None:
        raise InputError("not a saved game; a deal file goes after --deal.")
    record = _upgraded(record)
    if (version := record.get("version")) != VERSION:
        raise InputError(
            f"a saved game of format version {quoted(str(version))}, "
            f"but this release reads up to version {VERSION}."
        )
    return _history(record)


def record_in(data: bytes) -> dict[str, Any] | None:
    """The JSON object, if it says that it is a saved game. Raises InputError for broken JSON."""
    if len(data) > MAX_SIZE:
        raise InputError(f"{_TOO_LARGE}.")
    if len(data) <= MAX_FILE_SIZE:
        text = clean_text(data, "its text")
        value = parse_json(text) if FORMAT in text and is_json(text) else None
    else:
        # Too long for the reader that forgives an editor's habits.
        try:
            value = json.loads(data)
        except (ValueError, RecursionError):
            raise InputError("not valid JSON.") from None
    return value if isinstance(value, dict) and value.get("format") == FORMAT else None


def leads_to(data: bytes, history: History) -> bool:
    """True if the file holds an earlier moment of this game, and so no move that it lacks."""
    try:
        old, new = _upgraded(record_in(data) or {}), _record(history)
    except InputError:
        return False
    lines = old.get("history")
    is_same_deal = all(old.get(key) == new[key] for key in ("version", "rules", "start"))
    return is_same_deal and isinstance(lines, list) and lines == new["history"][: len(lines)]


def _upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had a line for each part, and in `joined` those that go with the line before."""
    lines, numbers = record.get("history"), record.get("joined") or []
    if record.get("version") != 1:
        return record
    if not (isinstance(lines, list) and isinstance(numbers, list)):
        return record | {"version": VERSION, "history": None}
    joined = {number for number in numbers if type(number) is int}
    steps: list[str] = []
    for number, line in enumerate(map(str, lines), 1):
        steps.append(steps.pop() + _THEN + line if steps and number in joined else line)
    return record | {"version": VERSION, "history": steps}


def _record(history: History) -> dict[str, Any]:
    start, now = history.start, history.table
    deal = to_dict(now.truth or now.seen)
    deal.pop(ANY_ORDER, None)
    return {
        "format": FORMAT,
        "version": VERSION,
        "seed": history.seed,
        "dealer": history.dealer,
        "difficulty": history.difficulty,
        "rules": {"preset": start.rules.preset_name} | start.rules.to_dict(),
        "following": start.truth is None,
        "start": to_dict(start.truth or start.seen),
        "history": [_THEN.join(step.parts) for step in history.steps],
        "hints": history.hints,
        "undos": history.undos,
        # With this, other commands read the file as a deal file of the position reached.
        "deal": deal,
    }


def _history(record: dict[str, Any]) -> History:
    def part(key: str, kind: Any) -> Any:
        if not isinstance(value := record.get(key), kind):
            raise InputError(f"the saved game's {key!r} is missing or damaged.")
        return value

    rules = rules_from(part("rules", dict))
    kind: Any = PartialPosition if part("following", bool) else Position
    start = from_dict(kind, part("start", dict), rules)
    if (dealer := record.get("dealer")) not in DEALERS:
        raise InputError("the saved game's 'dealer' is missing or damaged.")
    seed = part("seed", int | str | None)
    difficulty = part("difficulty", str | None)
    history = History(
        start=Tabletop.laid_out(start, rules),
        seed=None if seed is None else seed_name(check_seed(seed, str(dealer))),
        dealer=str(dealer),
        difficulty=str(difficulty) if difficulty and difficulty.isalpha() else None,
        hints=part("hints", int),
        undos=part("undos", int),
    )
    for number, line in enumerate(map(str, part("history", list)), 1):
        with errors_in(f"step {number}"):
            history.replay(line.split(_THEN))
    return history
