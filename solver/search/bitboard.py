"""Sets of cards as 52-bit words.

    bit      ...  11 10  9  8 |  7  6  5  4 |  3  2  1  0
    height            2       |      1      |      0         rank above the base
    chain          1  1  0  0 |  1  1  0  0 |  1  1  0  0    colour XOR the height's low bit
    twin           1  0  1  0 |  1  0  1  0 |  1  0  1  0

Twins, the two cards of one rank and colour, are one *kind*. With alternate colours a card lies on
the kind four bits above it, and the next card of its suit is one height up in the other chain.
"""

from typing import TypeAlias

from solver.jit import inline

Cards: TypeAlias = int

ALL = 2**52 - 1
LOW_TWINS = 0x5555555555555
LOW_CHAIN = 0x3333333333333
HEIGHTS = 0x1111111111111
BASE_CARDS = 0xF
LAST_CARDS = 0xF << 48
FIRST_SUIT = 0x1414141414141


@inline
def twins(cards: Cards) -> Cards:
    return ((cards & LOW_TWINS) << 1) | ((cards >> 1) & LOW_TWINS)


@inline
def kinds(cards: Cards) -> Cards:
    """The cards and their twins."""
    return ((cards | (cards >> 1)) & LOW_TWINS) * 3


@inline
def other_chain(cards: Cards) -> Cards:
    return ((cards & LOW_CHAIN) << 2) | ((cards >> 2) & LOW_CHAIN)


@inline
def ranks(cards: Cards) -> Cards:
    """All four cards of each rank that is in the set."""
    return kinds(cards | other_chain(cards))


@inline
def next_up(up: Cards) -> Cards:
    """The card that each foundation needs next."""
    return ((other_chain(up) << 4) | BASE_CARDS) & ~up & ALL


@inline
def suit_of(card: int) -> Cards:
    """All thirteen cards of this card's suit."""
    suit = other_chain(FIRST_SUIT) if (card >> 1 ^ card >> 2) & 1 else FIRST_SUIT
    return suit << (card & 1)
