"""Counts that describe a fresh deal, to set beside its verdict."""

from collections.abc import Iterable

import numpy as np

from solver.game.deals import deal
from solver.game.rules import Rules

# Each feature, with its name on a figure.
FEATURES = {
    "base_cards_in_reserve": "base cards in the reserve",
    "deepest_base_card": "depth of the deepest base card",
    "low_cards_in_reserve": "low cards in the reserve",
    "last_rank_in_reserve": "last-rank cards in the reserve",
    "blocking_pairs": "blocking pairs in the reserve",
    "base_cards_in_columns": "base cards in the columns",
}


def features_of(seeds: Iterable[int], rules: Rules, dealer: str) -> dict[str, np.ndarray]:
    """Each feature's value for each seed. docs/study-reference.md defines them."""
    size = rules.reserve_size
    dealt = (deal(seed, rules, dealer=dealer) for seed in seeds)
    cards: np.ndarray = np.fromiter(
        (
            (each.base, *each.reserve[::-1], *(column[0] for column in each.columns))
            for each in dealt
        ),
        np.dtype((np.int8, 1 + size + rules.columns)),
    )
    # A card's height is its place on its foundation, from 0. The reserve is listed top first.
    heights, suits = (cards[:, 1:] // 4 - cards[:, :1]) % 13, cards[:, 1:] % 4
    reserve = heights[:, :size]
    blocking = np.zeros(len(cards), np.int64)
    for depth in range(size):
        same_suit = suits[:, :depth] == suits[:, [depth]]
        blocking += (same_suit & (reserve[:, :depth] > reserve[:, [depth]])).sum(axis=1)
    values = (
        (reserve == 0).sum(axis=1),
        ((reserve == 0) * np.arange(1, size + 1)).max(axis=1, initial=0),
        (reserve < 4).sum(axis=1),
        (reserve == 12).sum(axis=1),
        blocking,
        (heights[:, size:] == 0).sum(axis=1),
    )
    return dict(zip(FEATURES, values, strict=True))
