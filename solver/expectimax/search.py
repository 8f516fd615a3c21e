"""Expectimax: the best of the moves, and the average over the cards that could come into view.

A frame is asked only whether its chance is above `bar`, the best found elsewhere. It answers with
the exact chance, or else with a bound that is no higher than the bar. So a chance node ends once
the cards still to try could not lift it over (Ballard's Star1).

Some moves can be undone, such as those between columns. A frame takes in every state that such
moves reach, breadth first, and opens a new frame only where there is no way back. So no result
rests on an unfinished one, and the best move is on a shortest way to progress.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.expectimax.state import (
    ALL_CARDS,
    STATE,
    UNLIMITED,
    Record,
    Records,
    in_view,
    likelihood,
    reveal,
    struct,
)
from solver.expectimax.steps import (
    MAX_STEPS,
    NO_STEP,
    STEP_BITS,
    forced_step,
    insert,
    is_trapped,
    list_steps,
    take_step,
)
from solver.expectimax.table import Table, find
from solver.jit import entry_point, inline, kernel, trailing_zeros

# Chances that are closer than this differ only by rounding.
ROUNDING = 1e-11
MAX_DEPTH = 4000
MAX_STATES = 200_000

PAUSED, FINISHED, OUT_OF_ROOM, TWINS_FAILED = range(4)

FRAME = struct(
    # Its states are those from `start` up to `end`, and the steps listed are those of `current`.
    # At a chance node, `where` is the place in view and the steps are cards.
    "start current end where count tried visit best_step exact",
    ("bar", np.float64),
    ("best", np.float64),  # of the exact answers
    ("bound", np.float64),  # the highest of the others, or a chance node's total at most
    ("most", np.float64),  # what was known beforehand
    ("weight", np.float64),  # the likelihood of the card being tried
    ("steps", np.int64, MAX_STEPS),
)
# `blame` adds up the chance that each card has cost. The worst are tried first.
COUNTS = struct("depth nodes entries visits", ("blame", np.float64, 52))


class Scratch(NamedTuple):
    rules: Records
    counts: Records
    frames: Records
    states: NDArray[np.void]
    table: Table


def new_scratch(rules: Records, table: Table) -> Scratch:
    frames, states = np.zeros(MAX_DEPTH, FRAME), np.zeros(MAX_STATES, STATE)
    return Scratch(rules, np.zeros(1, COUNTS), frames, states, table)


@entry_point
def advance(state: Records, rules: Records, step: int) -> tuple[int, int]:
    """Take the step, if it is one. Returns the forced step that follows, and what is in view."""
    if step != NO_STEP:
        take_step(state[0], rules[0], step)
    return forced_step(state[0], rules[0]), in_view(state[0], rules[0])


@entry_point
def search(work: Scratch, bar: float, last_node: int) -> int:
    """Search the first state, which has no forced step, until the count reaches `last_node`.

    A depth of -1 starts afresh. Once FINISHED, the first frame has `best` and `best_step`.
    """
    rules, counts, frames, states = work.rules[0], work.counts[0], work.frames, work.states
    entries = work.table.entries
    if counts.depth < 0:
        states[0].entry = 0
        opening = 0
    else:
        opening = -1
    while True:
        if opening >= 0:
            counts.depth += 1
            _open(frames[counts.depth], opening, states[opening], rules, counts, entries, bar)
            opening = -1
        frame = frames[counts.depth]
        if frame.count < 0:
            return TWINS_FAILED
        if frame.tried == frame.count and frame.current + 1 < frame.end:
            frame.current += 1
            frame.tried, frame.count = 0, list_steps(states[frame.current], rules, frame.steps)
            continue
        if frame.tried == frame.count:
            _close(frame, states, entries)
            if not counts.depth:
                return FINISHED
            counts.depth -= 1
            _hear(frames[counts.depth], states, counts, frame.best, frame.exact)
            continue
        if counts.nodes >= last_node:
            return PAUSED
        if counts.entries + 2 >= len(entries) or frame.end == len(states):
            return OUT_OF_ROOM
        if counts.depth + 1 == len(frames):
            return OUT_OF_ROOM
        counts.nodes += 1
        states[frame.end] = states[frame.current]
        child = states[frame.end]
        bar = _descend(frame, child, rules)
        if child.up == ALL_CARDS or is_trapped(child, rules):
            _hear(frame, states, counts, 1.0 if child.up == ALL_CARDS else 0.0, 1)
            continue
        child.entry = 0
        if child.placed < 0:
            child.entry = find(work.table, child, rules, counts.entries + 1)
            counts.entries = max(counts.entries, child.entry)
        entry = entries[child.entry]
        is_level = not frame.where and _is_level(states[frame.current], child, rules)
        if is_level and entry.visit == frame.visit:
            continue
        # The first frame walks on through a level state whose chance is known, to find its move.
        is_known = entry.exact and (counts.depth or not is_level)
        if child.entry and (is_known or entry.most <= bar + ROUNDING):
            _hear(frame, states, counts, entry.most, entry.exact)
        elif is_level:
            entry.visit = frame.visit
            frame.end += 1
        else:
            opening = frame.end


@kernel
def _open(
    frame: Record,
    start: int,
    state: Record,
    rules: Record,
    counts: Record,
    entries: Records,
    bar: float,
) -> None:
    counts.visits += 1
    frame.visit = entries[state.entry].visit = counts.visits
    frame.start = frame.current = start
    frame.end = start + 1
    frame.where = in_view(state, rules)
    frame.tried = frame.count = 0
    frame.best_step = NO_STEP
    frame.bar = bar
    frame.best = 0.0
    frame.bound = 1.0 if frame.where else 0.0
    frame.most = entries[state.entry].most if state.entry else 1.0
    if not frame.where:
        frame.count = list_steps(state, rules, frame.steps)
        return
    cards = state.unseen | state.loose
    while cards:
        card = trailing_zeros(cards)
        cards &= cards - 1
        if likelihood(state, frame.where, card):
            frame.count = insert(frame.steps, frame.count, -int(counts.blame[card] * 16), card)


@inline
def _descend(frame: Record, child: Record, rules: Record) -> float:
    """Turn a copy of the current state into its next child, and return that child's bar."""
    step = frame.steps[frame.tried] & (1 << STEP_BITS) - 1
    frame.tried += 1
    if frame.current == frame.start:
        child.first = step
    if frame.where:
        frame.weight = likelihood(child, frame.where, step)
        reveal(child, frame.where, step)
        step = forced_step(child, rules)
    while step != NO_STEP:
        take_step(child, rules, step)
        step = forced_step(child, rules)
    if frame.where:
        return float(1 - (frame.bound - frame.bar) / frame.weight)
    return float(max(frame.bar, frame.best))


@inline
def _is_level(state: Record, child: Record, rules: Record) -> bool:
    """False only if nothing leads back from the child to the state."""
    return bool(
        state.placed < 0
        and child.in_hand == state.in_hand
        and child.reserve_size == state.reserve_size
        and (child.up == state.up or rules.from_foundations)
        and (child.turned == state.turned or state.redeals == UNLIMITED)
        and not in_view(child, rules)
    )


@kernel
def _hear(frame: Record, states: Records, counts: Record, chance: float, exact: int) -> None:
    """Take in the answer about the last child, and drop the others if they cannot matter."""
    if frame.where:
        frame.bound -= frame.weight * (1 - chance)
        frame.best += frame.weight * chance * exact
        counts.blame[states[frame.end].first] += 1 - chance
        if not exact or frame.bound <= frame.bar + ROUNDING:
            frame.tried = frame.count
    elif not exact:
        frame.bound = max(frame.bound, chance)
    elif chance > frame.best + ROUNDING:
        frame.best, frame.best_step = chance, states[frame.end].first
        if chance >= frame.most - ROUNDING:
            frame.tried, frame.current = frame.count, frame.end - 1


@kernel
def _close(frame: Record, states: Records, entries: Records) -> None:
    """Leave the answer in `best` and `exact`. It bounds every state that the frame took in."""
    bound = min(frame.bound, frame.most)
    frame.exact = int(bound <= frame.best + ROUNDING)
    if not frame.exact:
        frame.best = bound
    for number in range(frame.start, frame.end):
        entry = entries[states[number].entry]
        if not entry.exact:
            entry.most = frame.best if number == frame.start else min(entry.most, frame.best)
            entry.exact = frame.exact if number == frame.start else 0
