"""How kernels are compiled and cached, and the CPU instructions they share.

A kernel may use only this file, the rule codes, and its own part of the program, such as all of
`solver.engine`. The cache is keyed on their sources, because numba itself would miss a change to
a callee in another file.
"""

import functools
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.extending import intrinsic, register_jitable

from solver.game import codes

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they run without reference counting.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INT32 = ir.IntType(32)


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call. It may not allocate arrays."""
    return _callee(function)


def inline(function: Function) -> Function:
    """Like `kernel`, for a small function that is always copied into its callers."""
    return _callee(function, forceinline=True)


def _callee(function: Function, **options: bool) -> Function:
    """It takes every integer as an int64. numba would compile it for each width and constant."""
    if numba.config.DISABLE_JIT:
        return cast(Function, lambda *values: function(*map(_wide_value, values)))
    compiled = numba.njit(no_cpython_wrapper=True, **options, **OPTIONS)(function)
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template([*map(_wide, kinds)], named)
    return cast(Function, compiled)


def _wide_value(value: Any) -> Any:
    return np.int64(value) if type(value) is int or isinstance(value, np.integer) else value


def _wide(kind: Any) -> Any:
    if type(kind) in (numba.types.Tuple, numba.types.UniTuple):
        return numba.types.Tuple([*map(_wide, kind)])
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)


def accessor(function: Function) -> Function:
    """Like `inline`, for a function that Python calls too."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and cache it on disk."""
    subfolders = max(function.__module__.count(".") - 2, 0)
    folder = _cache_folder(Path(function.__code__.co_filename).parents[subfolders])
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    if folder and not numba.config.DISABLE_JIT:
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled._cache = _Cache(function)
        finally:
            numba.config.CACHE_DIR = before
    return cast(Function, compiled)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache file that cannot be read or written costs a compilation, never the answer."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


@contextmanager
def watch_compiling(started: Callable[[], None], ended: Callable[[], None]) -> Iterator[None]:
    """Call back around each compilation. Loading from the cache is not one."""

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _: object) -> None:
            self.depth += 1
            if self.depth == 1:
                started()

        def on_end(self, _: object) -> None:
            self.depth -= 1
            if self.depth == 0:
                ended()

    with event.install_listener("numba:compile", Listener()):
        yield


@functools.cache
def _cache_folder(package: Path) -> Path | None:
    """The first writable place for this version of a package's kernels, if there is one."""
    digest = hashlib.sha256(f"{numba.__version__} {sys.version}".encode())
    for source in [Path(__file__), Path(codes.__file__), *sorted(package.rglob("*.py"))]:
        digest.update(source.read_bytes())
    for root in _cache_roots():
        folder = root / f"{package.name}-{digest.hexdigest()[:20]}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


def _cache_roots() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "canfield-solve"
    yield platformdirs.user_cache_path("canfield-solve", appauthor=False)


def _bit_instruction(name: str, *flags: Any) -> Any:
    """An LLVM intrinsic on int64. LLVM emulates it on a CPU that has no such instruction."""

    def typing(_context: Any, _word: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, name)(arguments[0], *flags)

        return numba.int64(numba.int64), generate

    typing.__name__ = typing.__qualname__ = name
    return intrinsic(typing)


def _wrapping_instruction(name: str) -> Any:
    """Arithmetic modulo 2^64. With `*` and `+`, an overflow is undefined and varies by build."""

    def typing(_context: Any, _one: Any, _other: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return getattr(builder, name)(*arguments)

        return numba.int64(numba.int64, numba.int64), generate

    typing.__name__ = typing.__qualname__ = name
    return intrinsic(typing)


def _tuple_writer(name: str, counts_bits: bool) -> Any:
    """Writes int64s to an int32 array. A loop over a long tuple would be a jump for each."""

    def typing(_context: Any, array: Any, _start: Any, values: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            data = context.make_array(array)(context, builder, arguments[0]).data
            first = builder.gep(data, [arguments[1]])
            for index, value in enumerate(cgutils.unpack_tuple(builder, arguments[2])):
                number = builder.trunc(builder.ctpop(value) if counts_bits else value, _INT32)
                builder.store(number, builder.gep(first, [_INT32(index)]))

        return numba.void(
            array, numba.int64, numba.types.UniTuple(numba.int64, len(values))
        ), generate

    typing.__name__ = typing.__qualname__ = name
    return intrinsic(typing)


def _prefetch(_context: Any, _address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, to be kept close, as data.
        builder.call(fetch, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])

    return numba.void(numba.uintp), generate


if TYPE_CHECKING or numba.config.DISABLE_JIT:

    def popcount(word: int) -> int:
        return (int(word) % 2**64).bit_count()

    def trailing_zeros(word: int) -> int:
        count = (int(word) & -int(word)).bit_length() - 1 if word else 64
        return cast(int, np.int64(count))  # so that a shift by it wraps

    def leading_zeros(word: int) -> int:
        return 64 - (int(word) % 2**64).bit_length()

    def wrapping_sum(one: int, other: int) -> int:
        return (int(one) + int(other) + 2**63) % 2**64 - 2**63

    def wrapping_product(one: int, other: int) -> int:
        return wrapping_sum(int(one) * int(other), 0)

    def prefetch(address: int) -> None:
        """Hint that the memory at this address will soon be read."""

    def write_numbers(array: Any, start: int, values: tuple[int, ...]) -> None:
        array[start : start + len(values)] = values

    def write_popcounts(array: Any, start: int, values: tuple[int, ...]) -> None:
        write_numbers(array, start, tuple(map(popcount, values)))

else:
    prefetch = intrinsic(_prefetch)
    write_numbers = _tuple_writer("write_numbers", counts_bits=False)
    write_popcounts = _tuple_writer("write_popcounts", counts_bits=True)
    wrapping_sum, wrapping_product = map(_wrapping_instruction, ("add", "mul"))
    _DEFINED_AT_ZERO = ir.Constant(ir.IntType(1), 0)
    leading_zeros = _bit_instruction("ctlz", _DEFINED_AT_ZERO)
    popcount = _bit_instruction("ctpop")
    trailing_zeros = _bit_instruction("cttz", _DEFINED_AT_ZERO)
