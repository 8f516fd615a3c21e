"""All that leans on numba's insides: how kernels are compiled and cached, and their instructions.

A kernel's cache is keyed on the sources of all that its file imports from its package, because
numba itself would miss a change to a callee or a constant in another file.
"""

import functools
import gc
import hashlib
import os
import pickle
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.core import caching, cgutils, compiler, event, serialize
from numba.extending import intrinsic, register_jitable

from solver.errors import CompileError
from solver.files import atomic_write
from solver.limits import clock_stopped

Function = TypeVar("Function", bound=Callable[..., Any])

IS_COMPILED = not numba.config.DISABLE_JIT
# Kernels allocate nothing, so they run without reference counting.
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = r"(?m)^from (\S+) import (\([^)]*|.*)"
_INT8, _INT32 = ir.IntType(8), ir.IntType(32)
_DEFINED_AT_ZERO = ir.IntType(1)(0)


def kernel(function: Function, **options: bool) -> Function:
    """Compile a function that only other kernels call. It may not allocate arrays.

    It takes every integer as an int64. numba would compile it for each width and constant.
    """
    if not IS_COMPILED:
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


def inline(function: Function) -> Function:
    """Like `kernel`, for a small function that is always copied into its callers."""
    return kernel(function, forceinline=True)


def accessor(function: Function) -> Function:
    """Like `inline`, for a function that Python calls too."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, on first use, and cache it. No timeout counts that."""
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    if IS_COMPILED:
        compiled._cache = _Cache(function)
        compiled._compile_for_args = _compiling()(compiled._compile_for_args)
    return cast(Function, compiled)


@contextmanager
def _compiling() -> Iterator[None]:
    # The compiler makes millions of objects and frees few, so collecting is a waste of time.
    was_collecting = gc.isenabled()
    with clock_stopped(), warnings.catch_warnings():
        # One struct may begin as another does. numba remarks on it, but compiles for each.
        warnings.filterwarnings("ignore", "Record.* has been considered a subtype")
        gc.disable()
        try:
            yield
        except Exception as error:
            raise CompileError.of(error) from error
        finally:
            if was_collecting:
                gc.enable()
                gc.collect(0)


class _Cache(caching.NullCache):  # type: ignore[misc]
    """A file for each kernel. One that cannot be read or written costs a compilation, no more.

    numba's own cache cannot be read-only, and takes a third of a second to load the compiler.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature, context.codegen()):
            with suppress(OSError):
                digest, _, data = path.read_bytes().partition(b"\n")
                if digest.decode(errors="replace") == _digest(data):
                    return compiler.CompileResult._rebuild(context, *pickle.loads(data))
        context.refresh()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        assert not result.library.has_dynamic_globals, "another process has other addresses"
        data = serialize.dumps(result._reduce())
        for path in self._paths(signature, result.codegen):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(path) as file:
                    file.write(_digest(data).encode() + b"\n" + data)
                return

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        module, name = self.function.__module__, self.function.__name__
        versions = (numba.__version__, np.__version__, sys.version, numba.config.BOUNDSCHECK)
        build = repr((signature, codegen.magic_tuple(), versions))  # the second names the CPU
        file = f"{module}.{name}-{_digest(build.encode() + _sources(module))}.bin"
        return [root / file for root in _cache_roots()]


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


def can_cache() -> bool:
    for root in _cache_roots():
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()
            return True
    return False


@functools.cache
def _sources(module: str) -> bytes:
    """Of this file, the module, and all of its package that it imports as it loads."""
    sources, waiting = {}, [__name__, module]
    while waiting:
        if (name := waiting.pop()) in sys.modules and name not in sources:
            sources[name] = Path(sys.modules[name].__file__ or "").read_bytes()
            for owner, names in re.findall(_IMPORT, sources[name].decode()):
                if owner.split(".")[0] == module.split(".")[0]:
                    waiting += [owner, *(f"{owner}.{n}" for n in re.findall(r"\w+", names))]
    return b"".join(sources.values())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def _cache_roots() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "canfield-solve"
    yield platformdirs.user_cache_path("canfield-solve", appauthor=False)


# Instructions that numba lacks. LLVM spells one out on a CPU that lacks it too.


def _instruction(generate: Callable[..., Any]) -> Callable[[Function], Function]:
    """In a kernel, the code that `generate(builder, *values)` writes stands for the function.

    Each integer reaches it as an int64, and each array as a pointer to its data.
    """

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = list(arguments)
        for place, kind in enumerate(signature.args):
            if isinstance(kind, numba.types.Array):
                values[place] = context.make_array(kind)(context, builder, values[place]).data
        return generate(builder, *values)

    def replace(plain: Function) -> Function:
        result = numba.int64 if plain.__annotations__["return"] is int else numba.void

        @functools.wraps(generate)  # numba counts the parameters
        def typing(_context: Any, *kinds: Any) -> Any:
            return result(*map(_wide, kinds)), lower

        return cast(Function, intrinsic(typing)) if IS_COMPILED else plain

    return replace


@_instruction(lambda builder, word: builder.ctpop(word))
def popcount(word: int) -> int:
    return (int(word) % 2**64).bit_count()


@_instruction(lambda builder, word: builder.cttz(word, _DEFINED_AT_ZERO))
def trailing_zeros(word: int) -> int:
    count = (int(word) & -int(word)).bit_length() - 1 if word else 64
    return cast(int, np.int64(count))  # so that a shift by it wraps


@_instruction(lambda builder, word: builder.ctlz(word, _DEFINED_AT_ZERO))
def leading_zeros(word: int) -> int:
    return 64 - (int(word) % 2**64).bit_length()


@_instruction(lambda builder, one, other: builder.add(one, other))
def wrapping_sum(one: int, other: int) -> int:
    """Modulo 2^64. With `+` and `*`, an overflow is undefined and varies by build."""
    return (int(one) + int(other) + 2**63) % 2**64 - 2**63


@_instruction(lambda builder, one, other: builder.mul(one, other))
def wrapping_product(one: int, other: int) -> int:
    return wrapping_sum(int(one) * int(other), 0)


def _prefetch(builder: Any, address: Any) -> None:
    pointer = _INT8.as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [pointer, _INT32, _INT32, _INT32])
    fetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
    # For reading, to be kept close, as data.
    builder.call(fetch, [builder.inttoptr(address, pointer), _INT32(0), _INT32(3), _INT32(1)])


@_instruction(_prefetch)
def prefetch(address: int) -> None:
    """Hint that the memory at this address will soon be read."""


def _write_numbers(builder: Any, array: Any, start: Any, values: Any) -> None:
    first = builder.gep(array, [start])
    for index, value in enumerate(cgutils.unpack_tuple(builder, values)):
        builder.store(builder.trunc(value, _INT32), builder.gep(first, [_INT32(index)]))


@_instruction(_write_numbers)
def write_numbers(array: Any, start: int, values: tuple[int, ...]) -> None:
    """To an int32 array. A loop over a long tuple would be a jump for each."""
    array[start : start + len(values)] = values


def _write_popcounts(builder: Any, array: Any, start: Any, sets: Any) -> None:
    counts = [builder.ctpop(cards) for cards in cgutils.unpack_tuple(builder, sets)]
    _write_numbers(builder, array, start, cgutils.pack_array(builder, counts))


@_instruction(_write_popcounts)
def write_popcounts(array: Any, start: int, sets: tuple[int, ...]) -> None:
    write_numbers(array, start, tuple(map(popcount, sets)))


def _as_vectors(builder: Any, array: Any, length: int) -> Any:
    return builder.bitcast(array, ir.VectorType(array.type.pointee, length).as_pointer())


def _mark(builder: Any, labels: Any, cards: Any, label: Any) -> None:
    pointer = _as_vectors(builder, labels, 64)
    old = builder.load(pointer, align=1)
    chosen = builder.bitcast(cards, ir.VectorType(ir.IntType(1), 64))
    first = builder.insert_element(old, builder.trunc(label, _INT8), _INT32(0))
    new = builder.shuffle_vector(first, first, ir.VectorType(_INT32, 64)(None))
    builder.store(builder.select(chosen, new, old), pointer, align=1)


@_instruction(_mark)
def mark(labels: Any, cards: int, label: int) -> None:
    """Set the labels, of which there are 64, of a set of cards."""
    labels[[card for card in range(64) if int(cards) >> card & 1]] = label


def over_rows(width: int, sums: bool) -> Callable[..., None]:
    """An instruction `(vector, table, rows, count)` on the first so many rows that are named.

    It sets a vector of integers to their sum, or else adds a vector of floats to each.
    """

    def generate(builder: Any, vector: Any, table: Any, rows: Any, count: Any) -> None:
        out, first_row = _as_vectors(builder, vector, width), _as_vectors(builder, table, width)
        start = builder.load(out, align=1)
        held = cgutils.alloca_once_value(builder, start.type(None) if sums else start)
        add = builder.add if sums else builder.fadd
        with cgutils.for_range(builder, count) as loop:
            row = builder.gep(first_row, [builder.load(builder.gep(rows, [loop.index]))])
            total = add(builder.load(held), builder.load(row, align=1))
            builder.store(total, held if sums else row, align=1)
        builder.store(builder.load(held), out, align=1)

    @_instruction(generate)
    def on_rows(vector: Any, table: Any, rows: Any, count: int) -> None:
        if sums:
            vector[:] = table[rows[:count]].sum(axis=0, dtype=table.dtype)
        else:
            np.add.at(table, rows[:count], vector)

    return on_rows
