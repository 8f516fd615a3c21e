"""Where games are saved, under one rule: a game writes over no file but its own.

A file is a game's own if it is just as that game last read or wrote it, or holds an earlier
moment of the same game. Any other stays, and one of the two takes a numbered name: `a.1.json`.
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

import platformdirs

from solver.errors import InputError
from solver.formats.sources import errors_in
from solver.formats.whole_files import locked, numbered_names, written_whole
from solver.session import save_format
from solver.session.history import History
from solver.session.records import to_dict
from solver.wording import quoted

GAMES_KEPT = 100
LOCK = ".canfield-solve.lock"
_LOCK_SECONDS = 10
_KEPT_NAME = re.compile(r"(deal|seed-\w+)-[0-9a-f]{8}(\.[0-9]+)?\.json")


def load(file: str | os.PathLike[str]) -> History:
    name = os.fspath(file)
    with errors_in(name if name.isprintable() and 0 < len(name) < 300 else quoted(name)):
        try:
            path = Path(file).expanduser()
            data = _read(path)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"cannot be read: {_cause(error)}.") from None
        history = save_format.decode(data)
    history.files[path.resolve()] = data
    return history


def is_saved(file: str | os.PathLike[str]) -> bool:
    with suppress(OSError, ValueError):
        # A pipe could be read only once.
        return Path(file).is_file() and save_format.record_in(_read(Path(file))) is not None
    return False


def resolved(file: str | os.PathLike[str]) -> Path:
    with _saving(file):
        return Path(file).expanduser().resolve()


def check_target(file: str | os.PathLike[str]) -> Path:
    path = resolved(file)
    with _saving(file):
        if not path.parent.is_dir():
            raise InputError("there is no such folder")
    if is_foreign(path):
        with _saving(file):
            raise InputError("it is there already, and is not a saved game")
    return path


def is_foreign(path: Path) -> bool:
    """True if something is there that is not a saved game."""
    # Another game may be moving the file aside just now, which leaves the name free.
    with _saving(path), suppress(FileNotFoundError):
        return not (S_ISREG(path.stat().st_mode) and _is_blank_or_saved(_read(path)))
    return False


def save(history: History, file: str | os.PathLike[str]) -> Path | None:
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


def identity(history: History) -> str:
    """The same for all games of one deal under one rule set."""
    start = history.start
    text = json.dumps([to_dict(start.truth or start.seen), start.rules.to_dict()])
    return hashlib.sha256(text.encode()).hexdigest()


def kept_path(history: History) -> Path:
    """The name that the first game of this deal has among the kept games."""
    kind = "deal" if history.seed is None else f"seed-{history.seed}"
    return resolved(_folder()) / f"{kind}-{identity(history)[:8]}.json"


def stats_file() -> Path:
    return _folder().with_name("stats.sqlite")


def keep(history: History) -> Path:
    """Save among the kept games, and forget the oldest beyond GAMES_KEPT."""
    with _saving(_folder()):
        _folder().mkdir(parents=True, exist_ok=True)
    with _locked(path := save_beside(history, kept_path(history))):
        for old in [game for game in _recent() if game.name != path.name][GAMES_KEPT - 1 :]:
            old.unlink()
    return path


def latest() -> Path:
    if not (games := _recent()):
        raise InputError("no game has been kept yet, so there is none to resume.")
    return games[0]


def _is_blank_or_saved(data: bytes) -> bool:
    with suppress(InputError):
        return not data or save_format.record_in(data) is not None
    return False


def _is_own(history: History, path: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    data = _read(path)
    return data in (b"", history.files.get(path)) or save_format.leads_to(data, history)


def _write(history: History, path: Path, aside: Path | None = None) -> None:
    data = save_format.encode(history)
    with written_whole(path, aside, draft_id="canfield-game") as file:
        file.write(data)
    history.files[path] = data


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with _saving(path):
        # filelock would make the folder again, where its user has just removed it.
        path.parent.stat()
        with locked(path.with_name(LOCK), "another game has locked its folder", _LOCK_SECONDS):
            yield


@contextmanager
def _saving(file: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        name = os.fspath(file)
        shown = repr(name) if len(name) < 300 else quoted(name)
        raise InputError(f"cannot save to {shown}: {_cause(error)}.") from None


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(save_format.MAX_SIZE + 1)


def _folder() -> Path:
    return platformdirs.user_state_path("canfield-solve", appauthor=False) / "games"


def _recent() -> list[Path]:
    games = [path for path in _folder().glob("*.json") if _KEPT_NAME.fullmatch(path.name)]
    return sorted(games, key=lambda path: path.stat().st_mtime_ns, reverse=True)
