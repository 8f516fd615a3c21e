"""A player's file and the modules beside it that it imports, read once and kept as text.

The text is what is hashed, sent to workers and run, so they need no shared disk and an edit in
mid-run changes nothing. It runs in a package of its own, and no folder joins `sys.path`.
"""

import ast
import builtins
import hashlib
import importlib
import sys
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from solver.errors import InputError
from solver.player.own.libraries import is_library, spec_of


class Source(NamedTuple):
    path: str
    text: bytes
    is_package: bool


@dataclass(frozen=True)
class PlayerFiles:
    """`sources` are by module name, and `module` is the one that holds the player."""

    module: str
    sources: dict[str, Source]

    @staticmethod
    def of_file(name: str) -> "PlayerFiles":
        path = Path(name).expanduser()
        try:
            source = Source(str(path.absolute()), path.read_bytes(), False)
        except OSError as error:
            raise InputError(f"cannot read the player in {name}: {error.strerror}.") from None
        module = path.stem.replace(".", "_")
        return PlayerFiles(module, _gathered(path.resolve().parent, {module: source}))

    @staticmethod
    def of_module(module: str) -> "PlayerFiles | None":
        """From Python's path, or else the current folder. None for one that is installed."""
        if is_library(top := module.partition(".")[0]):
            return None
        folder = Path.cwd()
        if spec := spec_of(top):
            folder = Path([*(spec.submodule_search_locations or ()), str(spec.origin)][0]).parent
        found = {name: one for name in _with_parents(module) if (one := _read(folder, name))}
        if module not in found:
            raise InputError(f"there is no module {module}, installed or in the current folder.")
        return PlayerFiles(module, _gathered(folder, found))

    def digest(self) -> bytes:
        texts = sorted((name, source.text.splitlines()) for name, source in self.sources.items())
        return hashlib.sha256(repr(texts).encode()).digest()

    def run(self) -> ModuleType:
        """The player's module, run afresh."""
        importer = _Importer(self.sources)
        sys.meta_path.insert(0, importer)
        return importlib.import_module(f"{importer.package}.{self.module}")


class _Importer(MetaPathFinder, Loader):
    """Serves the sources as the modules of a new package, in which they find each other."""

    def __init__(self, sources: dict[str, Source]) -> None:
        self.package = f"_player_{uuid.uuid4().hex}"
        self._sources = {f"{self.package}.{name}": source for name, source in sources.items()}
        self._sources[self.package] = Source(self.package, b"", True)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (source := self._sources.get(name)) is None:
            return None
        folders: list[str] | None = [] if source.is_package else None
        return spec_from_file_location(
            name, source.path, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: ModuleType) -> None:
        source = self._sources[module.__name__]
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        exec(compile(source.text, source.path, "exec", dont_inherit=True), vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or f"{self.package}.{top}" not in self._sources or is_library(top):
            return __import__(name, globals, locals, fromlist, level)
        return __import__(name, {"__package__": self.package}, None, fromlist, 1)


def _gathered(folder: Path, sources: dict[str, Source]) -> dict[str, Source]:
    """The sources, and all in the folder that they import, even from within a function."""
    waiting = list(sources)
    for importer in waiting:
        for name in _imports(importer, sources[importer]):
            if name not in sources and (source := _read(folder, name)):
                sources[name] = source
                waiting.append(name)
    return sources


def _imports(module: str, source: Source) -> Iterator[str]:
    """Whatever the source may import. No file can stand in for a library."""
    try:
        tree = ast.parse(source.text)
    except (SyntaxError, ValueError):
        # Running it will say what is wrong.
        return
    package = module.split(".")[: None if source.is_package else -1]
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        level, start = getattr(node, "level", 0), getattr(node, "module", None)
        within = package[: len(package) + 1 - level] if level else []
        for alias in node.names:
            name = ".".join(filter(None, [*within, start, alias.name]))
            if level or not is_library(name):
                yield from _with_parents(name)


def _with_parents(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _read(folder: Path, module: str) -> Source | None:
    place = folder.joinpath(*module.split("."))
    for path in (place / "__init__.py", place.with_name(f"{place.name}.py")):
        if path.is_file():
            return Source(str(path), path.read_bytes(), path.parent == place)
    # As in Python, a bare folder is a package only if no module has its name.
    is_taken = "." not in module and getattr(spec_of(module), "origin", None)
    return Source(str(place), b"", True) if place.is_dir() and not is_taken else None
