"""From a plain position and its rules to the engine's `Setup` and `State`."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from solver.cards import DECK, Card
from solver.engine import state as engine
from solver.engine.state import SETUP, State
from solver.position import Position
from solver.rules import Rules
from solver.shuffle import shuffled

_BUILDS = {"alternate": engine.ALTERNATE, "suit": engine.SUIT, "any": engine.ANY_SUIT}
_RUNS = {"any": engine.ANY_RUN, "whole": engine.WHOLE, "whole-or-top": engine.WHOLE_OR_TOP}
_SPACES = {"waste": engine.WASTE_SPACES, "any": engine.ANY_SPACES, "free": engine.FREE_SPACES}


def _number(card: Card, base: int) -> int:
    height = (card.rank - base) % 13
    return height * 4 + ((card ^ height) & 1) * 2 + (card.suit >> 1)


# By base rank: the engine's number for each card, and the card for each number.
NUMBERS = [[_number(card, base) for card in DECK] for base in range(13)]
CARDS = [sorted(DECK, key=numbers.__getitem__) for numbers in NUMBERS]
_BITS = [[1 << number for number in numbers] for numbers in NUMBERS]


def needs_real_columns(rules: Rules) -> bool:
    return rules.build != "alternate" or rules.runs != "any"


def pack(position: Position, rules: Rules, real_columns: bool, switches: int) -> tuple[Any, State]:
    numbers, bits = NUMBERS[position.base], _BITS[position.base]

    def word(cards: Iterable[Card]) -> int:
        return sum([bits[card] for card in cards])

    order = [*position.waste, *position.stock[::-1]]
    stock, reserve = word(order), word(position.reserve)
    is_shuffled = rules.redeal_order == "shuffled"
    if rules.redeals == "unlimited":
        last_pass, endless = 1, True
    else:
        last_pass, endless = rules.redeals - position.redeals_used, False
    at_will = endless and (rules.draw == 1 or is_shuffled)

    setups = np.zeros(1, SETUP)
    words = setups.view(np.int64)
    head = [
        _BUILDS[rules.build], _RUNS[rules.runs], _SPACES[rules.spaces], rules.last_on_base,
        rules.columns, real_columns, rules.draw, last_pass, endless, is_shuffled and not at_will,
        switches, stock if at_will else 0, 0 if at_will else stock, reserve,
        0, *[bits[card] for card in position.reserve],
    ]  # fmt: skip
    words[: len(head)] = head
    drawn_before = setups["drawn_before"][0]
    for number in range(last_pass + 1 if is_shuffled and not at_will else 1):
        if number:
            order = shuffled(order, position.shuffle_seed, position.redeals_used + number)
        before = list(accumulate([bits[card] for card in order], initial=0))
        drawn_before[number, [numbers[card] for card in order]] = before[:-1]

    link_twin = link_chain = 0
    for column in position.columns if real_columns else ():
        for parent, card in pairwise(column):
            link_twin |= bits[card] * (numbers[parent] & 1)
            link_chain |= bits[card] * (numbers[parent] >> 1 & 1)
    return setups, State(
        tableau=sum(map(word, position.columns)),
        heads=word(column[0] for column in position.columns if column),
        undealt=stock | reserve,
        moment=0 if at_will else len(position.waste),
        link_twin=link_twin,
        link_chain=link_chain,
    )
