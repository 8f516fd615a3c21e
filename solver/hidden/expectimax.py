"""Expectimax: the best of the moves, and the average over the cards that could come into view.

A frame is asked only whether its chance is above `bar`, the best found elsewhere. It answers with
the exact chance, or else with a bound that is no higher than the bar. So a chance node ends once
the cards still to try could not lift it over (Ballard's Star1).

Some moves can be undone, such as those between columns. A frame takes in every state that such
moves reach, breadth first, and opens a new frame only where there is no way back. So no result
rests on an unfinished one, and the best move is on a shortest way to progress.
"""

from typing import Annotated, NamedTuple

import numpy as np

from solver.hidden import expectimax_moves as moves
from solver.hidden.board import HIDDEN, NO_STEP, UNLIMITED, bit, is_won, lowest, mix
from solver.hidden.expectimax_moves import MAX_STEPS, STEP_BITS, Node, Switches
from solver.jit import entry_point, inline, kernel, wrapping_product
from solver.structs import Floats, Int8s, Int32s, Int64s, Records, zeroed

PAUSED, FINISHED, OUT_OF_ROOM, TWINS_FAILED = range(4)

# Chances that are closer than this differ only by rounding.
ROUNDING = 1e-11
MAX_DEPTH = 4000
MAX_STATES = 200_000
CARDS_PER_WORD = 10
RESERVE_WORDS, HAND_WORDS = 3, 6


class Entry:
    most: float  # the chance is no higher,
    exact: int  # or is just that
    visit: int  # the last frame to queue the state


class Frame:
    """At a chance node, `where` is the place in view and the steps are cards."""

    start: int  # its states are those from here up to `end`
    end: int
    current: int  # the state whose steps are listed
    where: int
    count: int
    tried: int
    visit: int
    best_step: int
    exact: int
    bar: float
    best: float  # of the exact answers
    bound: float  # the highest of the others, or a chance node's total at most
    most: float  # what was known beforehand
    weight: float  # the likelihood of the card being tried
    steps: Annotated[Int64s, MAX_STEPS]


class Counts:
    depth: int
    nodes: int
    entries: int
    visits: int
    slots: int  # those in use. A small table stays in the processor's cache
    blame: Annotated[Floats, 52]  # the chance that each card has cost; the worst are tried first


class Workspace(NamedTuple):
    """The last three are the table. A key holds the whole state, so no two can be confused."""

    rules: Records
    counts: Records
    frames: Records
    states: Records
    entries: Records  # from 1, in order of arrival
    keys: Int64s
    slots: Int32s  # an entry, by its key's hash


def new_workspace(rules: Records, capacity: int) -> Workspace:
    """Memory is touched only as entries arrive."""
    words = 4 + RESERVE_WORDS + (0 if rules[0].twins else 2)
    words += 0 if rules[0].hand_is_set else 1 + HAND_WORDS
    return Workspace(
        rules=rules,
        counts=zeroed(Counts),
        frames=zeroed(Frame, MAX_DEPTH),
        states=zeroed(Node, MAX_STATES),
        entries=zeroed(Entry, capacity + 2),
        keys=np.zeros((capacity + 2, words), np.int64),
        slots=np.empty(2 << capacity.bit_length(), np.int32),
    )


@entry_point
def advance(state: Records, rules: Records, step: int) -> tuple[int, int]:
    """Take the step, if it is one. Returns the forced step that follows, and what is in view."""
    if step != NO_STEP:
        moves.take_step(state[0], rules[0], step)
    return moves.forced_step(state[0], rules[0]), moves.in_view(state[0], rules[0])


@entry_point
def search(work: Workspace, bar: float, last_node: int) -> int:
    """Search the first state, which has no forced step, until the count reaches `last_node`.

    A depth of -1 starts afresh. Once FINISHED, the first frame has `best` and `best_step`.
    """
    rules, counts, frames, states = work.rules[0], work.counts[0], work.frames, work.states
    entries = work.entries
    if counts.depth < 0:
        states[0].entry = 0
        _open(work, 0, bar)
    while True:
        frame = frames[counts.depth]
        if frame.count < 0:
            return TWINS_FAILED
        if frame.tried == frame.count and frame.current + 1 < frame.end:
            frame.current += 1
            frame.tried = 0
            frame.count = moves.list_steps(states[frame.current], rules, frame.steps)
            continue
        if frame.tried == frame.count:
            _close(frame, states, entries)
            if not counts.depth:
                return FINISHED
            counts.depth -= 1
            _back_up(frames[counts.depth], states, counts, frame.best, frame.exact)
            continue
        if counts.nodes >= last_node:
            return PAUSED
        is_too_deep = frame.end == len(states) or counts.depth + 1 == len(frames)
        if is_too_deep or counts.entries + 2 >= len(entries):
            return OUT_OF_ROOM
        counts.nodes += 1
        states[frame.end] = states[frame.current]
        child = states[frame.end]
        bar = _descend(frame, child, rules)
        if is_won(child) or moves.is_trapped(child, rules):
            _back_up(frame, states, counts, 1.0 if is_won(child) else 0.0, 1)
            continue
        child.entry = 0
        if child.placed < 0:
            child.entry = _find(work, child, rules, counts.entries + 1)
            counts.entries = max(counts.entries, child.entry)
        entry = entries[child.entry]
        is_level = not frame.where and _is_level(states[frame.current], child, rules)
        if is_level and entry.visit == frame.visit:
            continue
        # The first frame walks on through a level state whose chance is known, to find its move.
        is_known = entry.exact and (counts.depth or not is_level)
        if child.entry and (is_known or entry.most <= bar + ROUNDING):
            _back_up(frame, states, counts, entry.most, entry.exact)
        elif is_level:
            entry.visit = frame.visit
            frame.end += 1
        else:
            _open(work, frame.end, bar)


@inline
def _open(work: Workspace, start: int, bar: float) -> None:
    """Push a frame for the state with that number."""
    state, rules, counts, entries = work.states[start], work.rules[0], work.counts[0], work.entries
    counts.depth += 1
    frame = work.frames[counts.depth]
    counts.visits += 1
    frame.visit = entries[state.entry].visit = counts.visits
    frame.start = frame.current = start
    frame.end = start + 1
    frame.where = moves.in_view(state, rules)
    frame.tried = frame.count = 0
    frame.best_step = NO_STEP
    frame.bar = bar
    frame.best = 0.0
    frame.bound = 1.0 if frame.where else 0.0
    frame.most = entries[state.entry].most if state.entry else 1.0
    if not frame.where:
        frame.count = moves.list_steps(state, rules, frame.steps)
        return
    cards = state.unseen | state.loose
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if moves.likelihood(state, frame.where, card):
            order = -int(counts.blame[card] * 16)
            frame.count = moves.insert(frame.steps, frame.count, order, card)


@inline
def _descend(frame: Frame, child: Node, rules: Switches) -> float:
    """Turn a copy of the current state into its next child, and return that child's bar."""
    step = frame.steps[frame.tried] & (1 << STEP_BITS) - 1
    frame.tried += 1
    if frame.current == frame.start:
        child.first = step
    if frame.where:
        frame.weight = moves.likelihood(child, frame.where, step)
        moves.reveal(child, frame.where, step)
        step = moves.forced_step(child, rules)
    while step != NO_STEP:
        moves.take_step(child, rules, step)
        step = moves.forced_step(child, rules)
    if frame.where:
        return 1 - (frame.bound - frame.bar) / frame.weight
    return max(frame.bar, frame.best)


@inline
def _is_level(state: Node, child: Node, rules: Switches) -> bool:
    """False only if nothing leads back from the child to the state."""
    return bool(
        state.placed < 0
        and child.in_hand == state.in_hand
        and child.reserve_size == state.reserve_size
        and (child.up == state.up or rules.from_foundations)
        and (child.turned == state.turned or state.redeals == UNLIMITED)
        and not moves.in_view(child, rules)
    )


@kernel
def _back_up(frame: Frame, states: Records, counts: Counts, chance: float, exact: int) -> None:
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
def _close(frame: Frame, states: Records, entries: Records) -> None:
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


@inline
def _find(work: Workspace, state: Node, rules: Switches, new: int) -> int:
    """The state's entry, which is `new` if it had none."""
    counts = work.counts[0]
    if 2 * new > counts.slots and counts.slots < len(work.slots):
        counts.slots = min(max(4 * counts.slots, 4096), len(work.slots))
        for slot in range(counts.slots):
            work.slots[slot] = 0
        for entry in range(1, new):
            _enter(work.keys, work.slots[: counts.slots], entry)
    _write_key(state, rules, work.keys[new])
    work.entries[new].most = 1.0
    return _enter(work.keys, work.slots[: counts.slots], new)


@kernel
def _enter(keys: Int64s, slots: Int32s, new: int) -> int:
    key, slot = keys[new], 0
    for word in range(len(key)):
        slot ^= wrapping_product(key[word] ^ key[word] >> 32, 0x2545F4914F6CDD1D + 2 * word)
    slot = mix(slot)
    while True:
        slot = slot + 1 & len(slots) - 1
        entry = int(slots[slot])
        if not entry:
            slots[slot] = new
            return new
        word = 0
        while word < len(key) and keys[entry, word] == key[word]:
            word += 1
        if word == len(key):
            return entry


@inline
def _write_key(state: Node, rules: Switches, key: Int64s) -> None:
    """Under `twins` it leaves out which twin carries which run; see `list_steps`."""
    key[0] = state.up | state.to_draw << 52
    key[1] = state.tableau | state.hand_size << 52
    key[2] = state.head_cards | state.turned << 52
    key[3] = state.unseen | state.redeals << 52
    _pack(state.reserve, state.reserve_size, key, 4, RESERVE_WORDS)
    word = 4 + RESERVE_WORDS
    if not rules.twins:
        # A parent's rank goes without saying, and its suit takes two bits.
        key[word] = key[word + 1] = 0
        cards = state.tableau & ~state.head_cards
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            key[word] |= bit(card) if state.parents[card] & 1 else 0
            key[word + 1] |= bit(card) if state.parents[card] & 2 else 0
        word += 2
    if not rules.hand_is_set:
        key[word] = state.loose
        _pack(state.hand, state.hand_size, key, word + 1, HAND_WORDS)


@kernel
def _pack(pile: Int8s, size: int, key: Int64s, first: int, words: int) -> None:
    for word in range(words):
        packed = 0
        for place in range(word * CARDS_PER_WORD, min(size, (word + 1) * CARDS_PER_WORD)):
            packed = packed << 6 | int(pile[place]) - HIDDEN + 1
        key[first + word] = packed
