"""Three loops as vector instructions. LLVM spells them out on a CPU that has narrower ones."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from solver.planner.inputs import WIDTH


def _vector(context: Any, builder: Any, kind: Any, array: Any, length: int) -> Any:
    """A pointer to an array's data, as vectors."""
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), length)
    return builder.bitcast(data, vector.as_pointer())


def _mark_plainly(labels: Any, cards: int, label: int) -> None:
    labels[[card for card in range(64) if int(cards) >> card & 1]] = label


def _mark(_context: Any, labels: Any, _cards: Any, _label: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer = _vector(context, builder, labels, arguments[0], 64)
        old = builder.load(pointer, align=1)
        chosen = builder.bitcast(arguments[1], ir.VectorType(ir.IntType(1), 64))
        first = builder.insert_element(old, arguments[2], ir.IntType(32)(0))
        new = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        builder.store(builder.select(chosen, new, old), pointer, align=1)

    return numba.void(labels, numba.int64, numba.int8), generate


def _sum_rows_plainly(vector: Any, table: Any, rows: Any, count: int) -> None:
    vector[:] = table[rows[:count]].sum(axis=0, dtype=table.dtype)


def _add_to_rows_plainly(vector: Any, table: Any, rows: Any, count: int) -> None:
    np.add.at(table, rows[:count], vector)


def _over_rows(gathers: bool) -> Callable[..., Any]:
    def typing(_context: Any, vector: Any, table: Any, rows: Any, _count: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
            out = _vector(context, builder, vector, arguments[0], WIDTH)
            first_row = _vector(context, builder, table, arguments[1], WIDTH)
            numbers = context.make_array(rows)(context, builder, arguments[2]).data
            start = builder.load(out, align=1)
            held = cgutils.alloca_once_value(builder, start.type(None) if gathers else start)
            add = builder.add if gathers else builder.fadd
            with cgutils.for_range(builder, arguments[3]) as loop:
                row = builder.gep(first_row, [builder.load(builder.gep(numbers, [loop.index]))])
                total = add(builder.load(held), builder.load(row, align=1))
                builder.store(total, held if gathers else row, align=1)
            builder.store(builder.load(held), out, align=1)

        return numba.void(vector, table, rows, numba.int64), generate

    return typing


def _either(plain: Callable[..., None], typing: Callable[..., Any]) -> Callable[..., None]:
    return plain if numba.config.DISABLE_JIT else intrinsic(typing)


# Sets the labels, of which there are 64, of a set of cards.
mark = _either(_mark_plainly, _mark)
# Sets a vector of integers to the sum of the first so many rows that are named.
sum_rows = _either(_sum_rows_plainly, _over_rows(gathers=True))
# Adds a vector of floats to each such row.
add_to_rows = _either(_add_to_rows_plainly, _over_rows(gathers=False))
