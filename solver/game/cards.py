"""Cards, numbered `rank * 4 + suit` as Solvitaire numbers them."""

import functools
from collections.abc import Iterable

RANK_NAMES = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
_PLURALS = "Aces Twos Threes Fours Fives Sixes Sevens Eights Nines Tens Jacks Queens Kings"
RANK_PLURALS = dict(zip(RANK_NAMES, _PLURALS.split(), strict=True))
# In this order a card's lowest bit is its colour.
SUIT_LETTERS = "CHSD"
SUIT_NAMES = ("clubs", "hearts", "spades", "diamonds")


class Card(int):
    """A number from 0 to 51 that prints as its name, such as `10D`."""

    __slots__ = ()

    @property
    def rank(self) -> int:
        """0 for an Ace, up to 12 for a King."""
        return self >> 2

    @property
    def suit(self) -> int:
        """0 to 3 for clubs, hearts, spades and diamonds."""
        return self & 3

    def __repr__(self) -> str:
        return RANK_NAMES[self >> 2] + SUIT_LETTERS[self & 3]


Pile = tuple[Card, ...]
PartialPile = tuple[Card | None, ...]
DECK: Pile = tuple(Card(number) for number in range(52))


@functools.lru_cache(maxsize=None, typed=True)
def foundation_cards(base: int, suit: int, height: int) -> Pile:
    """The cards on a foundation of that height, from the base card up."""
    return tuple(DECK[(base + step) % 13 * 4 + suit] for step in range(height))


def card_names(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))
