"""The public `solve`: checks, budgets, time slices, and the replay of every win."""

import time
from collections.abc import Callable

import numpy as np

from solver.budget import MAX_NODES, Budget, Limit
from solver.deals import deal
from solver.engine import search as kernel
from solver.engine.packing import needs_real_columns, pack
from solver.engine.switches import ALL_RULES
from solver.engine.table import rehash
from solver.engine.tidy import tidy
from solver.engine.unfold import RingError, unfold
from solver.game import replay
from solver.moves import Move
from solver.position import Position
from solver.result import Result, Verdict
from solver.rules import DEFAULT_RULES, Rules
from solver.validation import check_position


def prepare(rules: Rules = DEFAULT_RULES) -> None:
    """Compile the kernels, or load them from the cache."""
    rehash(np.zeros((1, 2), np.int64), np.zeros((1, 2), np.int64))
    _solve(deal(0, rules), rules, Budget.of(1, None, None), False, None, needs_real_columns(rules))


def solve(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    best_score: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Result:
    """Decide whether the position can be won, seeing every card and every coming shuffle."""
    check_position(position, rules)
    budget = Budget.of(max_nodes, timeout, memory)
    if not kernel.run.signatures:  # type: ignore[attr-defined]
        prepare(rules)
    try:
        return _solve(position, rules, budget, best_score, progress, needs_real_columns(rules))
    except RingError:
        return _solve(position, rules, budget, best_score, progress, True)


def _solve(
    position: Position,
    rules: Rules,
    budget: Budget,
    best_score: bool,
    progress: Callable[[int], None] | None,
    real_columns: bool,
) -> Result:
    started = time.perf_counter()
    setups, state = pack(position, rules, real_columns, int(ALL_RULES))
    searches = np.zeros(1, kernel.SEARCH)
    search = searches[0]
    search["goal"], search["depth"], search["widest"] = 0 if best_score else 52, -1, 8192
    frames = np.empty((50_000, kernel.FRAME_WORDS), np.int64)
    moves, line = np.empty(1_000_000, np.int64), np.empty(50_200, np.int64)
    table = np.zeros((2048, 4 if real_columns else 2), np.int64)
    frames[0, :6] = state
    ran_out: Limit | None = None
    found: list[int] = []
    while ran_out is None:
        search["node_limit"] = min(search["nodes"] + 200_000, budget.max_nodes or MAX_NODES)
        status = kernel.run(setups, searches, frames, moves, table, line)
        if status == kernel.FOUND:
            found = line[1 : line[0] + 1].tolist()
            search["goal"] = search["score"] + 1
        if status == kernel.EXHAUSTED or search["score"] == 52:
            break
        if status == kernel.TABLE_FULL and table.nbytes * 3 < budget.memory:
            old, table = table, np.zeros((len(table) * 2, table.shape[1]), np.int64)
            rehash(old, table)
            del old
        elif status in (kernel.TABLE_FULL, kernel.STACK_FULL):
            ran_out = "memory"
        elif search["nodes"] >= (budget.max_nodes or MAX_NODES) and status == kernel.PAUSED:
            ran_out = "max_nodes"
        elif budget.timeout and time.perf_counter() - started > budget.timeout:
            ran_out = "timeout"
        elif progress and status == kernel.PAUSED:
            progress(int(search["nodes"]))
    plain: tuple[Move, ...] = tuple(tidy(position, rules, unfold(position, rules, found)))
    score = replay(position, rules, plain).score
    if score < search["score"]:
        raise AssertionError("the referee does not confirm the engine's line")
    verdict: Verdict = "won" if score == 52 else "unknown" if ran_out else "lost"
    return Result(
        verdict=verdict,
        moves=plain,
        nodes=int(search["nodes"]),
        seconds=time.perf_counter() - started,
        ran_out=ran_out,
        score=score if best_score else None,
        optimal=ran_out is None if best_score else None,
    )
