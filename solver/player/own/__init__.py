"""A user's own player: finding it, telling its versions apart, and sending it to workers."""

import functools
import importlib
import pickle
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from solver.errors import InputError
from solver.player.own.faults import blamed_on
from solver.player.own.files import PlayerFiles
from solver.wording import quoted, suggestion

# `function(seen, moves, rules)`, or a class whose instances are called so.
PlayerCode = Callable[..., Any]


@dataclass(frozen=True)
class OwnPlayer:
    """One that was read from `files`, as their `attribute`, goes to workers as their text."""

    name: str
    code: PlayerCode
    files: PlayerFiles | None = None
    attribute: str = ""

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def of(code: PlayerCode) -> "OwnPlayer":
        named = code
        while isinstance(named, functools.partial) and not hasattr(named, "__name__"):
            named = named.func
        return OwnPlayer(_plain(str(getattr(named, "__name__", type(named).__name__))), code)

    @staticmethod
    def named(text: str) -> "OwnPlayer":
        """The player `FILE.py:NAME` or `MODULE:NAME`. This runs that file or module."""
        place, _, attribute = text.rpartition(":")
        is_file = place.lower().endswith(".py")
        words = [attribute, *([] if is_file else place.split("."))]
        if not all(word.isidentifier() for word in words):
            raise InputError(f"{quoted(text)} is not a player; write FILE.py:NAME or MODULE:NAME.")
        files = PlayerFiles.of_file(place) if is_file else PlayerFiles.of_module(place)
        return _loaded(_plain(re.split(r"[/\\]", text)[-1]), place, attribute, files)

    def hash(self) -> str:
        """It changes with the player's code, and with the code of the user's that it calls."""
        from solver.player.own.objects import fingerprint

        with self._packing():
            return (self.files.digest() if self.files else fingerprint(self.code)).hex()[:12]

    def __reduce__(self) -> tuple[Any, ...]:
        from solver.player.own.objects import by_value

        if self.files:
            return _loaded, (self.name, self.files.module, self.attribute, self.files)
        with self._packing():
            return _unpickled, (self.name, by_value(self.code))

    def _packing(self) -> AbstractContextManager[None]:
        return blamed_on(f"{self.name} can go to workers only as FILE.py:NAME, since pickling it")


def _loaded(name: str, place: str, attribute: str, files: PlayerFiles | None) -> OwnPlayer:
    with blamed_on(f"loading {place}"):
        module = files.run() if files else importlib.import_module(place)
    if not hasattr(module, attribute):
        raise InputError(f"{place} has no {attribute}.{suggestion(attribute, dir(module))}")
    if not callable(code := getattr(module, attribute)):
        raise InputError(f"{name} is not a function or a class.")
    return OwnPlayer(name, code, files, attribute)


def _unpickled(name: str, data: bytes) -> OwnPlayer:
    with blamed_on(f"loading {name} on a worker"):
        return OwnPlayer(name, pickle.loads(data))


def _plain(name: str) -> str:
    """A word that is safe in any report."""
    return re.sub(r"[^\w.:-]+", "-", name).lstrip(".:-").rstrip("-") or "player"
