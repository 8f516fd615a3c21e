"""From a seed to a deal. A seed means the same deal in every release."""

import operator
from typing import Any

from solver.cards import DECK, Card
from solver.errors import InputError
from solver.position import Position
from solver.rules import DEFAULT_RULES, Rules
from solver.wording import quoted

MAX_SEED = 2**32 - 1
DEFAULT_DEALER = "solvitaire"
LARGEST_SEED = {"solvitaire": MAX_SEED, "pysol": 10**20 - 1}
DEALERS = tuple(LARGEST_SEED)


def check_seed(seed: Any, dealer: str = DEFAULT_DEALER) -> int:
    """The seed as a plain int, if the dealer has a deal for it."""
    if dealer not in DEALERS:
        raise InputError(f"unknown dealer {dealer!r}; the dealers are {' and '.join(DEALERS)}.")
    if hasattr(seed, "__index__") and not isinstance(seed, bool):
        seed = operator.index(seed)
        if 0 <= seed <= LARGEST_SEED[dealer]:
            return int(seed)
    shown = quoted(seed) if isinstance(seed, str) else repr(seed)
    raise InputError(
        f"a seed must be a whole number from 0 to {LARGEST_SEED[dealer]}, not {shown}."
    )


def deal(seed: int, rules: Rules = DEFAULT_RULES, *, dealer: str = DEFAULT_DEALER) -> Position:
    """The deal with that seed, laid out for the rules."""
    seed = check_seed(seed, dealer)
    deck = _shuffled_deck(seed)
    started = list(DECK[4:8]) if rules.base == "2" else deck[:1]
    rest = [card for card in reversed(deck) if card not in started]
    stock_end = len(rest) - rules.reserve_size - rules.columns
    reserve_end = stock_end + rules.reserve_size
    suits = {card.suit for card in started}
    return Position(
        base=started[0].rank,
        foundations=tuple(int(suit in suits) for suit in range(4)),
        columns=tuple((card,) for card in rest[reserve_end:]),
        reserve=tuple(rest[stock_end:reserve_end]),
        stock=tuple(rest[:stock_end]),
        shuffle_seed=seed,
    )


def _shuffled_deck(seed: int) -> list[Card]:
    import numpy as np

    # RandomState seeds MT19937 as C++ does, and numpy has frozen its stream.
    generator = np.random.RandomState(seed)
    words: list[int] = []
    deck = list(DECK)
    for last in range(51, 0, -1):
        other = last + 1
        while other > last:
            if not words:
                words = generator.randint(0, 2**32, 64, dtype=np.uint32).tolist()[::-1]
            other = words.pop() // (2**32 // (last + 1))
        deck[last], deck[other] = deck[other], deck[last]
    return deck
