"""Saved games. A file holds the start and the lines played, which the referee plays again.

A game writes over no file but its own: one that is just as that game last read or wrote it, or
that holds an earlier moment of it. Any other stays, and one of the two takes a numbered name.
"""

import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any

import platformdirs

from solver.errors import InputError
from solver.files import atomic_write, locked, numbered_names
from solver.formats.records import ANY_ORDER, from_dict, to_dict
from solver.formats.rule_files import rules_from
from solver.formats.text import MAX_FILE_SIZE, clean_text, errors_in, parse_json
from solver.game.deals import DEALERS, check_seed, seed_name
from solver.game.position import PartialPosition, Position
from solver.session.history import History
from solver.session.state import GameState
from solver.wording import quoted

FORMAT = "canfield-solve game"
VERSION = 2
# For writing and reading alike, so that whatever is saved also loads.
MAX_SIZE = 20 * 10**6
GAMES_KEPT = 100
LOCK = ".canfield-solve.lock"
_LOCK_SECONDS = 10
_KEPT_NAME = re.compile(r"(deal|seed-\w+)-[0-9a-f]{8}(\.[0-9]+)?\.json")
# Between the parts of one step, as in "draw; saw 7H".
_THEN = "; "
_TOO_LARGE = f"a saved game may take at most {MAX_SIZE // 10**6} MB"

File = str | os.PathLike[str]


def load(file: File) -> History:
    with _explained("read", file):
        if len(data := _read(path := Path(file).expanduser())) > MAX_SIZE:
            raise InputError(_TOO_LARGE)
        history = _history(_record_in(data))
    history.files[path.resolve()] = data
    return history


def is_saved(file: File) -> bool:
    with suppress(OSError, ValueError):
        # A pipe could be read only once.
        return Path(file).is_file() and bool(_record_in(_read(Path(file))))
    return False


def resolved(file: File) -> Path:
    with _explained("save to", file):
        return Path(file).expanduser().resolve()


def check_target(file: File) -> Path:
    is_taken = is_foreign(path := resolved(file))
    with _explained("save to", file):
        if not path.parent.is_dir():
            raise InputError("there is no such folder")
        if is_taken:
            raise InputError("it is there already, and is not a saved game")
    return path


def is_foreign(path: Path) -> bool:
    """True if something is there that is neither blank nor a saved game."""
    # Another game may be moving the file aside just now, which leaves the name free.
    with _explained("save to", path), suppress(FileNotFoundError):
        if not S_ISREG(path.stat().st_mode):
            return True
        return bool(data := _read(path)) and not _record_in(data)
    return False


def save(history: History, file: File) -> Path | None:
    """Save under this very name. If another game had it, gives the file where that is now."""
    with _locked(path := check_target(file)):
        free = (name for name in numbered_names(path) if not name.exists())
        aside = None if _is_own(history, path) else next(free)
        _write(history, path, aside)
    return aside


def save_beside(history: History, path: Path) -> Path:
    """Save under the first name like `path` that no other game has, trying those it had first."""
    like = re.compile(rf"{re.escape(str(path.with_suffix('')))}(\.[0-9]+)?{re.escape(path.suffix)}")
    had = [file for file in history.files if like.fullmatch(str(file))]
    with _locked(path):
        names = itertools.chain(had, numbered_names(path))
        _write(history, path := next(name for name in names if _is_own(history, name)))
    return path


def keep(history: History) -> Path:
    """Save among the kept games, and forget the oldest beyond GAMES_KEPT."""
    with _explained("save to", folder()):
        folder().mkdir(parents=True, exist_ok=True)
    with _locked(path := save_beside(history, kept_path(history))):
        for old in [game for game in recent() if game.name != path.name][GAMES_KEPT - 1 :]:
            old.unlink()
    return path


def folder() -> Path:
    """Where the kept games are."""
    return platformdirs.user_state_path("canfield-solve", appauthor=False) / "games"


def kept_path(history: History) -> Path:
    """The name that the first game of this deal has among the kept games."""
    kind = "deal" if history.seed is None else f"seed-{history.seed}"
    return resolved(folder()) / f"{kind}-{identity(history.start)[:8]}.json"


def identity(start: GameState) -> str:
    """The same for all games of one deal under one rule set."""
    text = json.dumps([to_dict(start.truth or start.seen), start.rules.to_dict()])
    return hashlib.sha256(text.encode()).hexdigest()


def latest() -> Path:
    if not (games := recent()):
        raise InputError("no game has been kept yet, so there is none to resume.")
    return games[0]


def recent() -> list[Path]:
    games = [path for path in folder().glob("*.json") if _KEPT_NAME.fullmatch(path.name)]
    return sorted(games, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def _is_own(history: History, path: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    if (data := _read(path)) in (b"", history.files.get(path)):
        return True
    old, new = _record_in(data), _record(history)
    # An earlier moment of this game has no move that the game lacks.
    lines = old.get("history")
    is_same_deal = all(old.get(key) == new[key] for key in ("version", "rules", "start"))
    return is_same_deal and isinstance(lines, list) and lines == new["history"][: len(lines)]


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_SIZE + 1)


def _write(history: History, path: Path, aside: Path | None = None) -> None:
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in _record(history).items()]
    if len(data := ("{\n" + ",\n".join(lines) + "\n}\n").encode()) > MAX_SIZE:
        raise InputError(_TOO_LARGE)
    with atomic_write(path, aside, draft_id="canfield-game") as file:
        file.write(data)
    history.files[path] = data


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with _explained("save to", path):
        # filelock would make the folder again, where its user has just removed it.
        path.parent.stat()
        with locked(path.with_name(LOCK), "another game has locked its folder", _LOCK_SECONDS):
            yield


@contextmanager
def _explained(action: str, file: File) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        name, cause = os.fspath(file), getattr(error, "strerror", None) or str(error)
        name = repr(name) if len(name) < 300 else quoted(name)
        raise InputError(f"cannot {action} {name}: {cause.removesuffix('.')}.") from None


# The format.


def _record_in(data: bytes) -> dict[str, Any]:
    """Empty unless the JSON says that it is a saved game."""
    with suppress(ValueError, RecursionError):
        if len(data) > MAX_FILE_SIZE:
            value = json.loads(data)  # too long for the reader that forgives an editor's habits
        else:
            value = FORMAT in (text := clean_text(data, "it")) and parse_json(text)
        if isinstance(value, dict) and value.get("format") == FORMAT:
            return _upgraded(value) if value.get("version") == 1 else value
    return {}


def _upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had a line for each part, and in `joined` those that go with the line before."""
    lines, numbers = record.get("history"), record.get("joined") or []
    if not (isinstance(lines, list) and isinstance(numbers, list)):
        return record | {"version": VERSION, "history": None}
    joined = {number for number in numbers if type(number) is int}
    steps: list[str] = []
    for number, line in enumerate(map(str, lines), 1):
        steps.append(steps.pop() + _THEN + line if steps and number in joined else line)
    return record | {"version": VERSION, "history": steps}


def _record(history: History) -> dict[str, Any]:
    start, now = history.start, history.state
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

    if not record:
        raise InputError("it is damaged, or not a saved game; `game --deal` takes a deal file.")
    if (version := record.get("version")) != VERSION:
        found = f"a saved game of format version {quoted(str(version))}"
        raise InputError(f"{found}, but this release reads up to version {VERSION}.")
    rules = rules_from(part("rules", dict))
    kind: Any = PartialPosition if part("following", bool) else Position
    start = from_dict(kind, part("start", dict), rules)
    if (dealer := part("dealer", str)) not in DEALERS:
        raise InputError("the saved game's 'dealer' is missing or damaged.")
    seed = part("seed", int | str | None)
    difficulty = part("difficulty", str | None)
    history = History(
        start=GameState.initial(start, rules),
        seed=None if seed is None else seed_name(check_seed(seed, dealer)),
        dealer=dealer,
        difficulty=str(difficulty) if difficulty and difficulty.isalpha() else None,
        hints=part("hints", int),
        undos=part("undos", int),
    )
    for number, line in enumerate(map(str, part("history", list)), 1):
        with errors_in(f"step {number}"):
            history.replay(line.split(_THEN))
    return history
