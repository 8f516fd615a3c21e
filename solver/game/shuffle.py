"""The order of the stock after a shuffled redeal."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from solver.game.cards import Card

_MASK = 2**64 - 1
_BLOCK = 24


def mix(state: Any) -> Any:
    """The first output of SplitMix64 (Steele, Lea and Flood) from a state, or an array of them."""
    value = (state + 0x9E3779B97F4A7C15) & _MASK
    value = ((value ^ (value >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    value = ((value ^ (value >> 27)) * 0x94D049BB133111EB) & _MASK
    return value ^ (value >> 31)


def shuffled(cards: Iterable[Card], shuffle_seed: int, redeal: int) -> list[Card]:
    """The cards in the order that redeal number `redeal` (from 1) gives, first drawn first.

    Each card has its own sort key, so playing one more card never reorders the others.
    """
    return sorted(cards, key=sort_keys(shuffle_seed, redeal).__getitem__)


def sort_keys(shuffle_seed: int, redeal: int) -> Sequence[int]:
    """By card."""
    block, row = divmod(redeal, _BLOCK)
    return keys_of_block(shuffle_seed, block)[64 * row : 64 * row + 52]


@functools.lru_cache(maxsize=256)
def keys_of_block(shuffle_seed: int, block: int) -> memoryview:
    """The keys of many redeals, which numpy mixes sooner than Python does those of one."""
    import numpy as np

    start = np.uint64((mix(shuffle_seed) + 64 * _BLOCK * block) & _MASK)
    return memoryview(mix(start + np.arange(64 * _BLOCK, dtype=np.uint64)))
