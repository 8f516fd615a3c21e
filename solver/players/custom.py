"""A user's own player: importing it, telling its versions apart, and sending it to workers."""

import functools
import hashlib
import importlib
import inspect
import io
import pickle
import pkgutil
import random
import re
import sys
import sysconfig
import tempfile
import textwrap
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

import solver
from solver.errors import InputError
from solver.wording import quoted, suggestion

# `function(seen, moves, rules)`, or a class whose instances are called so.
PlayerCode = Callable[..., Any]

HOW_TO_REPEAT = (
    "Let it use `random` or `numpy.random`, which are seeded for each game, or seed its own "
    "generator from one of them, and let no move depend on the clock or on earlier games."
)
_HOMES = [Path(sysconfig.get_path("stdlib")).resolve(), Path(solver.__file__).resolve().parent]


class PlayerError(InputError):
    """A user's player failed. The cause, if it raised one, has the whole traceback."""


@dataclass(frozen=True)
class CustomPlayer:
    """One that is an `attribute` of a module among the user's `files` is sent as their text.

    `source` is what `--player` takes for it, if it can be named there.
    """

    name: str
    code: PlayerCode
    files: "_Files | None" = None
    attribute: str = ""
    source: str = ""

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def of(code: PlayerCode) -> "CustomPlayer":
        named = code if hasattr(code, "__name__") else _definition(code)
        name, module = str(named.__name__), str(getattr(code, "__module__", ""))
        is_importable = getattr(sys.modules.get(module), name, None) is code and _spec(module)
        return CustomPlayer(_plain(name), code, source=f"{module}:{name}" if is_importable else "")

    @staticmethod
    def named(text: str) -> "CustomPlayer":
        """The player `FILE.py:NAME` or `MODULE:NAME`. This runs that file or module."""
        place, _, attribute = text.rpartition(":")
        is_file = place.lower().endswith(".py")
        words = [attribute, *([] if is_file else place.split("."))]
        if not all(word.isidentifier() for word in words):
            raise InputError(f"{quoted(text)} is not a player; write FILE.py:NAME or MODULE:NAME.")
        files = _Files.of_file(place) if is_file else _Files.of_module(place)
        name = _plain(re.split(r"[/\\]", text)[-1])
        return replace(_loaded(name, place, attribute, files), source=text)

    def hash(self) -> str:
        """Of the files that loading it ran, or else of its own definition, if Python has that."""
        texts = [*self.files.loaded.values()] if self.files else []
        code = _definition(self.code)
        is_ours = str(getattr(code, "__module__", "")).partition(".")[0] == solver.__name__
        # A lambda's source is its whole line, which may well hold the seeds.
        if not (self.files or is_ours or code.__name__ == "<lambda>"):
            with suppress(OSError, TypeError, SyntaxError):
                texts = [inspect.getsource(code).encode()]
        return short_hash(sorted(text.splitlines() for text in texts))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.files:
            return _loaded, (self.name, self.files.module, self.attribute, self.files)
        with blamed_on(f"{self.name} can go to workers only as FILE.py:NAME, since pickling it"):
            return _unpickled, (self.name, _by_value(self.code))


class _Files:
    """The user's modules in one folder. `file` has `module`, if it was named as a file.

    They can be imported only while their player loads or plays. So two players may each have a
    `helpers.py`, and neither we nor our caller ever import one by mistake.
    """

    def __init__(self, folder: Path, module: str, file: Path | None, sent: dict[str, bytes]):
        self.module, self.loaded = module, dict[str, bytes]()
        self._file, self._sent, self._modules = file, sent, dict[str, ModuleType]()
        self._origin = self._folder = folder
        if self._texts(folder / name for name in sent) != sent:
            # This machine lacks the files, or they were edited after the run began.
            self._copy = tempfile.TemporaryDirectory(prefix="canfield-player-")
            self._folder = Path(self._copy.name)
            for name, text in sent.items():
                (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / name).write_bytes(text)
        importlib.invalidate_caches()
        stems = {path.stem for path in self._folder.glob("*") if path.suffix in (".py", "")}
        self._names = {stem for stem in stems if stem.isidentifier() and not _is_library(stem)}
        self._names.add(module.partition(".")[0])

    @staticmethod
    def of_file(name: str) -> "_Files":
        try:
            text = (path := Path(name).expanduser().resolve()).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read the player in {name}: {error.strerror}.") from None
        module = path.stem.replace(".", "_")
        # A player in `random.py` still gets Python's own module when it imports `random`.
        module += "_player" * _is_library(module)
        return _Files(path.parent, module, path, {path.name: text})

    @staticmethod
    def of_module(module: str) -> "_Files | None":
        """From Python's path, or else the current folder. None for one that is installed."""
        if _is_library(top := module.partition(".")[0]):
            return None
        if not (spec := _spec(top) or PathFinder.find_spec(top, [str(Path.cwd())])):
            raise InputError(f"there is no module {module}, installed or in the current folder.")
        place = [*(spec.submodule_search_locations or ()), str(spec.origin)][0]
        return _Files(Path(place).absolute().parent, module, None, {})

    def run(self) -> ModuleType:
        with self.importing():
            if self._file:
                path = str(self._file if self._file.exists() else self._folder / self._file.name)
                spec: Any = spec_from_loader(self.module, SourceFileLoader(self.module, path))
                sys.modules[self.module] = module_from_spec(spec)
                code = compile(self._sent[self._file.name], path, "exec", dont_inherit=True)
                exec(code, vars(sys.modules[self.module]))
            module = importlib.import_module(self.module)
        ran = [vars(module).get("__file__") for module in self._modules.values()]
        self.loaded = self._texts(map(Path, filter(None, ran))) | self._sent
        return module

    @contextmanager
    def importing(self) -> Iterator[None]:
        displaced, no_bytecode = self._taken_out(), sys.dont_write_bytecode
        sys.modules.update(self._modules)
        # Libraries come before the folder, and the folder before the user's other modules.
        sys.path.append(str(self._folder))
        sys.meta_path.insert(0, self)
        # Cached bytecode would hide an edit that is made within the second.
        sys.dont_write_bytecode = True
        try:
            yield
        finally:
            sys.dont_write_bytecode = no_bytecode
            sys.meta_path.remove(self)
            with suppress(ValueError):
                del sys.path[-1 - sys.path[::-1].index(str(self._folder))]
            self._modules |= self._taken_out()
            sys.modules.update(displaced)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, [str(self._folder)]) if name in self._names else None
        return spec if spec and spec.origin else None

    def __reduce__(self) -> tuple[Any, ...]:
        """With what has been loaded go the modules that a function may import later."""
        texts, named = dict(self.loaded), set[str]()
        while True:
            lines = re.findall(rb"(?m)^.*import.*$", b"\n".join(texts.values()))
            words = set(re.findall(r"\w+", b" ".join(lines).decode(errors="replace")))
            if not (new := words & self._names - named):
                return _Files, (self._origin, self.module, self._file, texts)
            named |= new
            for top in (self._folder / name for name in new):
                texts = self._texts([top.with_suffix(".py"), *top.rglob("*.py")]) | texts

    def _texts(self, paths: Iterable[Path]) -> dict[str, bytes]:
        inside = (path for path in paths if path.is_relative_to(self._folder) and path.is_file())
        return {path.relative_to(self._folder).as_posix(): path.read_bytes() for path in inside}

    def _taken_out(self) -> dict[str, ModuleType]:
        packages = tuple(f"{name}." for name in self._names if name in sys.modules)
        names = [n for n in sys.modules.copy() if f"{n}.".startswith(packages)] if packages else []
        return {name: sys.modules.pop(name) for name in names}


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:8]


def is_of_0_3(player_hash: object) -> bool:
    """Release 0.3.0 hashed bytecode, in 12 digits. Its players are known by a replay alone."""
    return len(str(player_hash)) == 12


def spread(games: Any) -> Any:
    """Those of the stored games that are replayed: at most 32, evenly spaced."""
    return games[:: len(games) // 32 + 1]


def changed_error(
    player: object, place: object, seed: object = None, repeats: bool = True
) -> InputError:
    """The refusal to add to stored games. `seed` is that of one which a replay contradicts."""
    if not repeats:
        return InputError(f"{player} does not repeat its games. {HOW_TO_REPEAT} Use a new --out.")
    how = "its source is not the same" if seed is None else f"it plays seed {seed} differently"
    return InputError(
        f"{player} has changed since it played in {place}: {how}. "
        "Undo the change to its code or data, or use a new --out."
    )


@contextmanager
def seeded(source: object) -> Iterator[None]:
    """Seed the global generators of `random` and numpy, and then put back the caller's."""
    import numpy as np

    digest = hashlib.sha256(repr(source).encode()).digest()
    before = random.getstate(), np.random.get_state(legacy=False)
    random.seed(digest)
    np.random.seed(np.frombuffer(digest, "<u4"))
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])


@contextmanager
def blamed_on(culprit: str) -> Iterator[None]:
    """Turn an exception into a line such as `CULPRIT raised KeyError: 3 (mine.py, line 12).`"""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        message = textwrap.shorten(str(error), 200, placeholder="...").rstrip(".")
        deed = f"raised {type(error).__name__}{': ' * bool(message)}{message}"
        if isinstance(error, SystemExit):
            deed = f"called exit({'' if error.code is None else repr(error.code)})"
        raise PlayerError(f"{culprit} {deed}{own_line(error)}.") from error


def own_line(error: BaseException | None) -> str:
    """The last line of the user's own that was running, if any was."""
    for frame in reversed(traceback.extract_tb(getattr(error, "__traceback__", None))):
        if not (frame.filename.startswith("<frozen") or _is_library_file(frame.filename)):
            return f" ({Path(frame.filename).name}, line {frame.lineno})"
    return ""


def _loaded(name: str, place: str, attribute: str, files: _Files | None) -> CustomPlayer:
    # Weights that a file draws at random as it loads are then the same on every worker.
    with blamed_on(f"loading {place}"), seeded(0):
        module = files.run() if files else importlib.import_module(place)
    if not hasattr(module, attribute):
        raise InputError(f"{place} has no {attribute}.{suggestion(attribute, dir(module))}")
    if not callable(code := getattr(module, attribute)):
        raise InputError(f"{name} is not a function or a class.")
    return CustomPlayer(name, code, files, attribute)


def _unpickled(name: str, data: bytes) -> CustomPlayer:
    with blamed_on(f"loading {name} on a worker"):
        return CustomPlayer(name, pickle.loads(data))


def _by_value(code: PlayerCode) -> bytes:
    """A pickle that holds the user's code itself, so that a worker imports only libraries."""
    import cloudpickle
    import numpy.random

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            # Python pickles a cached function by its name, which a worker could not look up.
            if type(value) is type(functools.cache(int)) and not _is_library(value.__module__):
                plain, options = value.__wrapped__, value.cache_parameters()
                return lambda function: functools.lru_cache(**options)(function), (plain,)
            # Before Python 3.12 it holds a lock.
            if type(value) is functools.cached_property:
                return functools.cached_property, (value.func,), {"attrname": value.attrname}
            # A copy of `random.choice` would have its own generator, which no game seeds.
            if not isinstance(value, type) and (name := dice.get(id(value))):
                return pkgutil.resolve_name, (name,)
            return super().reducer_override(value)

    homes = random, numpy.random
    dice = {id(getattr(home, n)): f"{home.__name__}:{n}" for home in homes for n in home.__all__}
    names = sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
    tops = (name for name in names if "." not in name and _spec(name))
    with ExitStack() as undo:
        for module in {sys.modules[name] for name in tops if not _is_library(name)}:
            cloudpickle.register_pickle_by_value(module)
            undo.callback(cloudpickle.unregister_pickle_by_value, module)
        Pickler(file := io.BytesIO()).dump(code)
    return file.getvalue()


def _definition(code: Any) -> Any:
    """The function or class behind a partial or an instance."""
    while isinstance(code, functools.partial):
        code = code.func
    return code if hasattr(code, "__name__") else type(code)


def _is_library(module: str) -> bool:
    """Judged by where its top-level package lies. Nothing is imported."""
    if (spec := _spec(top := module.partition(".")[0])) is None:
        return top in sys.stdlib_module_names
    if spec.origin is None:
        return any(map(_is_library_file, spec.submodule_search_locations or ()))
    return not spec.origin.endswith(".py") or _is_library_file(spec.origin)


@functools.cache
def _is_library_file(file: str) -> bool:
    path = Path(file).resolve()
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or any(map(path.is_relative_to, _HOMES))


def _spec(top: str) -> ModuleSpec | None:
    """Where Python finds a top-level module. One that was made in memory is nowhere."""
    with suppress(ValueError):
        return None if top == "__main__" else find_spec(top)
    return None


def _plain(name: str) -> str:
    """A word that is safe in any report."""
    return re.sub(r"[^\w.:-]+", "-", name).lstrip(".:-").rstrip("-") or "player"
