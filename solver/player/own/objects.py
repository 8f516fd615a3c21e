"""A player that is an object in memory, as in a notebook: its hash, and its pickle."""

import functools
import hashlib
import io
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from solver.player.own.libraries import is_library

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
# Their state differs from one day to the next, and makes no other player.
_DICE = (random.Random, np.random.Generator, np.random.RandomState)
# What Python itself puts in a class or a module. Of the rest, a docstring cannot change a move.
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
    *("__dict__", "__doc__", "__firstlineno__", "__slotnames__", "__weakref__", "_abc_impl"),
    *("__annotations__", "__annotations_cache__", "__dataclass_fields__", "__warningregistry__"),
}
_Cached = type(functools.cache(int))


def fingerprint(player: object) -> bytes:
    """A hash of the player's code and of all that it refers to. A library counts by its name."""
    return _Walk(player).digest(player)


def by_value(player: object) -> bytes:
    """A pickle that holds the user's code itself, so that a worker imports only libraries."""
    (walk := _Walk(player)).digest(player)
    names = walk.own_modules - set(cloudpickle.list_registry_pickle_by_value())
    modules = [sys.modules[name] for name in names if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(file := io.BytesIO()).dump(player)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # Python pickles a cached function by its name, which a worker could not look up.
        if type(value) is _Cached and not is_library(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        # Before Python 3.12 it holds a lock.
        if type(value) is functools.cached_property:
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Walk:
    """A pickle would not do for a hash: it has line numbers, addresses and the order of sets."""

    def __init__(self, player: object) -> None:
        self.own_modules: set[str] = set()
        # An installed player counts by its code too, or an upgrade would pass for the same.
        self._home = str(getattr(player, "__module__", "")).partition(".")[0]
        self._is_library = functools.cache(is_library)
        # Each value is kept, so that no other can take its id.
        self._digests: dict[int, tuple[object, bytes]] = {}

    def digest(self, value: Any) -> bytes:
        if type(value) in _ATOMS:
            return hashlib.sha256(value if type(value) is bytes else ascii(value).encode()).digest()
        if id(value) not in self._digests:
            kind = type(value).__name__.encode()
            # This stands for the value wherever it refers back to itself.
            self._digests[id(value)] = value, kind
            parts = map(self.digest, self._parts(value))
            self._digests[id(value)] = value, hashlib.sha256(b"".join([kind, *parts])).digest()
        return self._digests[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any]:
        if type(value) in (tuple, list):
            return list(value)
        if type(value) in (set, frozenset):
            return sorted(map(self.digest, value))
        if type(value) is dict:
            return list(value.items())
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames
            return value.co_code, value.co_consts, value.co_exceptiontable, names
        if isinstance(value, FunctionType):
            return self._function_parts(value)
        if isinstance(value, ModuleType):
            return _members(vars(value)) if self._counts(value.__name__) else [value.__name__]
        if isinstance(value, type):
            if self._counts(value.__module__):
                return value.__bases__, _members(vars(value))
            return value.__module__, value.__qualname__
        return _object_parts(value)

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        yield function.__closure__, function.__defaults__, function.__kwdefaults__
        # Not `__module__`, which a library's decorator copies from the function that it wraps.
        if self._counts(str(function.__globals__.get("__name__"))):
            used = sorted(set(_names(function.__code__)) & set(function.__globals__))
            yield function.__code__, vars(function)
            yield {name: function.__globals__[name] for name in used}
        else:
            yield function.__module__, function.__qualname__, vars(function).get("__wrapped__")

    def _counts(self, module: str) -> bool:
        """True if its code goes into the hash."""
        if not self._is_library(module):
            self.own_modules.add(module)
            return True
        top = module.partition(".")[0]
        return top == self._home and top not in ("solver", *sys.stdlib_module_names)


def _object_parts(value: Any) -> Iterable[Any]:
    if isinstance(value, _DICE):
        return ()
    if isinstance(value, functools.cached_property):
        return [value.func]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return str(value.dtype), value.shape, value.tobytes()
    if hasattr(type(value), "tolist"):
        # A tensor's pickle may hold its address.
        return [repr(value.tolist())]
    if isinstance(wrapped := getattr(value, "__wrapped__", None), FunctionType):
        # A cache, or a compiler such as numba, keeps a state of its own beside the function.
        return type(value), wrapped, vars(value) if not is_library(type(value).__module__) else None
    reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return [reduced]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _members(namespace: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [(name, namespace[name]) for name in sorted(namespace) if name not in _BOOKKEEPING]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
