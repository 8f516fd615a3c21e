"""The order of the stock after a shuffled redeal."""

import functools
from collections.abc import Iterable

from solver.game.cards import Card

_MASK = 2**64 - 1


def mix(state: int) -> int:
    """The first output of SplitMix64 (Steele, Lea and Flood) started at `state`."""
    value = (state + 0x9E3779B97F4A7C15) & _MASK
    value = ((value ^ (value >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    value = ((value ^ (value >> 27)) * 0x94D049BB133111EB) & _MASK
    return value ^ (value >> 31)


def shuffled(cards: Iterable[Card], shuffle_seed: int, redeal: int) -> list[Card]:
    """The cards in the order that redeal number `redeal` (from 1) gives, first drawn first.

    Each card has its own sort key, so playing one more card never reorders the others.
    """
    return sorted(cards, key=sort_keys(shuffle_seed, redeal).__getitem__)


@functools.lru_cache(maxsize=1024)
def sort_keys(shuffle_seed: int, redeal: int) -> list[int]:
    start = mix(shuffle_seed) + 64 * redeal
    return [mix(start + card) for card in range(52)]
