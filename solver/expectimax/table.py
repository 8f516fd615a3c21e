"""What is known of each state. A key holds the whole state, so no two can be confused."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.expectimax.state import HIDDEN, Record, Records, bit, struct
from solver.jit import inline, kernel, trailing_zeros, wrapping_product

Words = NDArray[np.int64]

# The chance is at `most` so much, or just that if `exact`. `visit` is the last frame to queue it.
ENTRY = struct("exact visit", ("most", np.float64))
CARDS_A_WORD = 10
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
        for place in range(word * CARDS_A_WORD, min(size, (word + 1) * CARDS_A_WORD)):
            packed = packed << 6 | int(pile[place]) - HIDDEN + 1
        key[first + word] = packed
