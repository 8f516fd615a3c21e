"""The learned judge of a state: one hidden layer, with an output for each phase of the game.

It gives the log-odds of the game's value, which is 1 for a win and a little for each card up in a
loss. Every sum has a fixed order, so that a game is the same on every CPU.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from solver.jit import inline, kernel, popcount
from solver.planner.features import DESCRIPTION, FACTS, PHASES, describe
from solver.planner.state import Record, record_type

Weights = NDArray[np.float32]

WIDTH = 32
# A row for each fact, then one for each phase's output, then one that holds the phases' biases.
BIASES = FACTS + PHASES
SHAPE = (BIASES + 1, WIDTH)

# A leaky rectifier: the slope is 1 + BEND above zero and 1 - BEND below.
BEND = np.float32(0.8)
VALUE_OF_A_CARD = 0.002

SCRATCH = record_type([("sums", np.float32, WIDTH), *DESCRIPTION])


def _add_rows_plainly(sums: Any, table: Any, rows: Any, count: Any) -> None:
    sums[:] = table[rows[:count]].sum(axis=0)


def _add_rows_in_registers(_context: Any, sums: Any, table: Any, rows: Any, count: Any) -> Any:
    """The same sum, held in vector registers throughout."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        out, weights, numbers = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:3], arguments[:3], strict=True)
        )
        vector = ir.VectorType(ir.FloatType(), WIDTH)
        weights = builder.bitcast(weights, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, arguments[3]) as loop:
            number = builder.load(builder.gep(numbers, [loop.index]))
            row = builder.load(builder.gep(weights, [number]), align=4)
            builder.store(builder.fadd(builder.load(total), row), total)
        builder.store(builder.load(total), builder.bitcast(out, vector.as_pointer()), align=4)
        return context.get_dummy_value()

    return numba.void(sums, table, rows, numba.int64), generate


_add_rows = _add_rows_plainly if numba.config.DISABLE_JIT else intrinsic(_add_rows_in_registers)


@kernel
def judge(state: Record, rules: Record, weights: Weights, scratch: Record) -> float:
    describe(state, rules, scratch)
    return judge_description(weights, scratch)


@inline
def judge_description(weights: Weights, scratch: Record) -> float:
    _add_rows(scratch.sums, weights, scratch.facts, scratch.count)
    logit = weights[BIASES, scratch.phase]
    for unit in range(WIDTH):
        activity = scratch.sums[unit] + BEND * abs(scratch.sums[unit])
        logit += activity * weights[FACTS + scratch.phase, unit]
    return float(logit)


@inline
def value_at(logit: float) -> float:
    """The logistic function, without an exp that would differ between maths libraries."""
    power = 1 - min(max(logit, -30.0), 30.0) / 4096
    for _ in range(12):
        power *= power
    return 1 / (1 + power)


@inline
def final_value(state: Record) -> float:
    score = popcount(state.up)
    return 1.0 if score == 52 else score * VALUE_OF_A_CARD
