"""Telling the user's own code from the libraries that it uses, this package among them."""

import sys
import sysconfig
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path

_HOMES = [Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[2]]


def is_library_file(file: str) -> bool:
    path = Path(file).resolve()
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return is_installed or any(map(path.is_relative_to, _HOMES))


def spec_of(top: str) -> ModuleSpec | None:
    """Where Python finds a top-level module. One that was made in memory is nowhere."""
    try:
        return None if top == "__main__" else find_spec(top)
    except ValueError:
        return None


def is_library(module: str) -> bool:
    """Judged by where its top-level package lies. Nothing is imported."""
    top = module.partition(".")[0]
    if (spec := spec_of(top)) is None:
        return top in sys.stdlib_module_names
    if spec.origin is None:
        return any(map(is_library_file, spec.submodule_search_locations or ()))
    return not spec.origin.endswith(".py") or is_library_file(spec.origin)
