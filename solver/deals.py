"""From a seed to a deal. A seed means the same deal in every release."""

import operator

from solver.cards import DECK, Card
from solver.errors import InputError
from solver.position import Position
from solver.rules import DEFAULT_RULES, Rules

MAX_SEED = 2**32 - 1
DEFAULT_DEALER = "solvitaire"


def deal(seed: int, rules: Rules = DEFAULT_RULES, *, dealer: str = DEFAULT_DEALER) -> Position:
    """The deal with that seed, laid out for the rules."""
    seed = operator.index(seed)
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed must be from 0 to {MAX_SEED}, not {seed}.")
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
