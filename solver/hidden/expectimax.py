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

from solver.hidden.expectimax_moves import (
    ALL_CARDS,
    HIDDEN,
    MAX_STEPS,
    NO_STEP,
    STATE,
    STEP_BITS,
    UNLIMITED,
    Record,
    Records,
    bit,
    forced_step,
    in_view,
    insert,
    is_trapped,
    likelihood,
    list_steps,
    reveal,
    struct,
    take_step,
)
from solver.jit import entry_point, inline, kernel, trailing_zeros, wrapping_product

# What is known of each state. A key holds the whole state, so no two can be confused.

Words = NDArray[np.int64]

# The chance is at `most` so much, or just that if `exact`. `visit` is the last frame to queue it.
ENTRY = struct("exact visit", ("most", np.float64))
CARDS_PER_WORD = 10
RESERVE_WORDS, HAND_WORDS = 3, 6


class Table(NamedTuple):
    """Entries count from 1, in order of arrival. `slots` finds one by its key's hash."""

    slots: NDArray[np.int32]
    keys: Words
    entries: Records


def new_table(capacity: int, rules: Record) -> Table:
    """Memory is touched only as entries arrive, but for 8 to 16 bytes each in `slots`."""
    words = 4 + RESERVE_WORDS + (0 if rules.twins else 2) + (0 if rules.at_will else 1 + HAND_WORDS)
    return Table(
        slots=np.zeros(2 << capacity.bit_length(), np.int32),
        keys=np.zeros((capacity + 2, words), np.int64),
        entries=np.zeros(capacity + 2, ENTRY),
    )


@kernel
def find(table: Table, state: Record, rules: Record, new: int) -> int:
    """The state's entry, which is `new` if it had none."""
    key = table.keys[new]
    _write_key(state, rules, key)
    slot = 0
    for word in range(len(key)):
        slot = wrapping_product(slot ^ key[word], 0x2545F4914F6CDD1D)
        slot ^= slot >> 32
    while True:
        slot = slot + 1 & len(table.slots) - 1
        entry = int(table.slots[slot])
        if not entry:
            table.slots[slot] = new
            table.entries[new].most = 1.0
            return new
        word = 0
        while word < len(key) and table.keys[entry, word] == key[word]:
            word += 1
        if word == len(key):
            return entry


@inline
def _write_key(state: Record, rules: Record, key: Words) -> None:
    """Under `twins` it leaves out which twin carries which run; see `list_steps`."""
    key[0] = state.up | state.to_draw << 52
    key[1] = state.tableau | state.hand_size << 52
    key[2] = state.heads | state.turned << 52
    key[3] = state.unseen | state.redeals << 52
    _pack(state.reserve, state.reserve_size, key, 4, RESERVE_WORDS)
    word = 4 + RESERVE_WORDS
    if not rules.twins:
        # A parent's rank goes without saying, and its suit takes two bits.
        key[word] = key[word + 1] = 0
        cards = state.tableau & ~state.heads
        while cards:
            card = trailing_zeros(cards)
            cards &= cards - 1
            key[word] |= bit(card) if state.parents[card] & 1 else 0
            key[word + 1] |= bit(card) if state.parents[card] & 2 else 0
        word += 2
    if not rules.at_will:
        key[word] = state.loose
        _pack(state.hand, state.hand_size, key, word + 1, HAND_WORDS)


@kernel
def _pack(pile: NDArray[np.int8], size: int, key: Words, first: int, words: int) -> None:
    for word in range(words):
        packed = 0
        for place in range(word * CARDS_PER_WORD, min(size, (word + 1) * CARDS_PER_WORD)):
            packed = packed << 6 | int(pile[place]) - HIDDEN + 1
        key[first + word] = packed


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
