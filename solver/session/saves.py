"""Saved games. A file holds the start and the lines played, which the referee plays again."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from solver.errors import InputError
from solver.formats.move_files import moves_in
from solver.formats.notation import parse_card, parse_move, words
from solver.formats.rule_text import rules_from
from solver.formats.sources import errors_in, is_json, parse_json, read_source
from solver.game.cards import Card
from solver.game.deals import DEALERS, check_seed, seed_name
from solver.game.partial import PartialPosition
from solver.game.position import Position
from solver.session.history import History
from solver.session.records import ANY_ORDER, from_dict, to_dict
from solver.session.table import Table
from solver.studies.store.files import written_whole
from solver.wording import quoted

FORMAT = "canfield-solve game"
VERSION = 1
GAMES_KEPT = 100


def save(history: History, file: str | os.PathLike[str]) -> None:
    """Write the game whole or not at all, and over nothing but another saved game."""
    path = check_target(file)
    with _saving(file), written_whole(path) as draft:
        draft.write(_text(history).encode())


def check_target(file: str | os.PathLike[str]) -> Path:
    with _saving(file):
        path = Path(file).expanduser().resolve()
        if not path.parent.is_dir():
            raise InputError("there is no such folder")
        if path.exists() and not (path.is_file() and (not path.stat().st_size or is_saved(path))):
            raise InputError("it is there already, and is not a saved game")
    return path


def load(file: str | os.PathLike[str]) -> History:
    name, text = read_source(os.path.expanduser(file))  # noqa: PTH111  Path's can raise.
    with errors_in(name):
        record = parse_json(text) if is_json(text) else None
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            raise InputError("not a saved game; a deal file goes after --deal.")
        if (version := record.get("version")) != VERSION:
            raise InputError(
                f"a saved game of format version {quoted(str(version))}, "
                f"but this release reads version {VERSION}."
            )
        return _history(record)


def is_saved(file: str | os.PathLike[str]) -> bool:
    try:
        # A pipe could be read only once.
        return Path(file).is_file() and f'"{FORMAT}"' in read_source(file)[1]
    except (InputError, OSError):
        return False


def keep(history: History) -> Path:
    """Save among the recent games, one file a deal, and forget the oldest beyond GAMES_KEPT."""
    start = history.start
    identity = json.dumps([to_dict(start.truth or start.seen), start.rules.to_dict()])
    kind = "deal" if history.seed is None else f"seed-{history.seed}"
    path = _folder() / f"{kind}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in _recent()[GAMES_KEPT - 1 :]:
            old.unlink(missing_ok=True)
    save(history, path)
    return path


def latest() -> Path:
    if not (games := _recent()):
        raise InputError("no game has been kept yet, so there is none to resume.")
    return games[0]


def named_cards(text: str) -> list[Card | None]:
    return [None if word == "??" else parse_card(word) for word in words(text)]


@contextmanager
def _saving(file: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot save to {quoted(os.fspath(file))}: {cause}.") from None


def _folder() -> Path:
    return platformdirs.user_state_path("canfield-solve", appauthor=False) / "games"


def _recent() -> list[Path]:
    games = [path for kind in ("deal", "seed") for path in _folder().glob(f"{kind}-*.json")]
    return sorted(games, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def _text(history: History) -> str:
    start, now = history.start, history.table
    deal = to_dict(now.truth or now.seen)
    deal.pop(ANY_ORDER, None)
    record = {
        "format": FORMAT,
        "version": VERSION,
        "seed": history.seed,
        "dealer": history.dealer,
        "difficulty": history.difficulty,
        "rules": {"preset": start.rules.preset_name} | start.rules.to_dict(),
        "following": start.truth is None,
        "start": to_dict(start.truth or start.seen),
        "history": [step.line for step in history.steps],
        "hints": history.hints,
        "undos": history.undos,
        # With this, other commands read the file as a deal file of the position reached.
        "deal": deal,
    }
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _history(record: dict[str, Any]) -> History:
    def part(key: str, kind: Any) -> Any:
        if not isinstance(value := record.get(key), kind):
            raise InputError(f"the saved game's {key!r} is missing or damaged.")
        return value

    rules = rules_from(part("rules", dict))
    start: Position | PartialPosition
    if part("following", bool):
        start = from_dict(PartialPosition, part("start", dict), rules)
    else:
        start = from_dict(Position, part("start", dict), rules)
    if (dealer := record.get("dealer")) not in DEALERS:
        raise InputError("the saved game's 'dealer' is missing or damaged.")
    seed = part("seed", int | str | None)
    difficulty = part("difficulty", str | None)
    history = History(
        start=Table.laid_out(start, rules),
        seed=None if seed is None else seed_name(check_seed(seed, str(dealer))),
        dealer=str(dealer),
        difficulty=str(difficulty) if difficulty and difficulty.isalpha() else None,
        hints=part("hints", int),
        undos=part("undos", int),
    )
    for number, line in enumerate(map(str, part("history", list)), 1):
        with errors_in(f"step {number}"):
            if line.startswith("saw "):
                history.saw(named_cards(line.removeprefix("saw ")))
            else:
                history.play(moves_in(line) or [parse_move(line)])
    return history
