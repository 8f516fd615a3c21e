"""From a plain position and its rules to the engine's `Setup` and `State`."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from solver.engine.board.cardsets import LOW_TWINS
from solver.engine.board.state import SETUP, Setup, State
from solver.engine.structs import fill
from solver.engine.switches import AMPLE_REDEALS, HAND_TWINS, TWINS, proved_switches
from solver.game.cards import DECK, Card
from solver.game.position import Position
from solver.game.rules import MAX_DRAW, Rules, rule_codes
from solver.game.scopes import are_redeals_ample
from solver.game.shuffle import shuffled
from solver.jit import entry_point

_DRAW_STEPS = {
    draw: sum(1 << size for size in range(0, 52, draw)) for draw in range(1, MAX_DRAW + 1)
}


def _number(card: Card, base: int) -> int:
    height = (card.rank - base) % 13
    return height * 4 + ((card ^ height) & 1) * 2 + (card.suit >> 1)


# By base rank: the engine's number for each card, and the card for each number.
NUMBERS = [[_number(card, base) for card in DECK] for base in range(13)]
CARDS = [sorted(DECK, key=numbers.__getitem__) for numbers in NUMBERS]
_BITS = [[1 << number for number in numbers] for numbers in NUMBERS]
_NUMBER_TABLES = [bytes(numbers).ljust(256) for numbers in NUMBERS]


class Packed(NamedTuple):
    setups: Any  # an array of one `Setup`
    state: State
    switches: int  # those that are wanted, and proved for the rules
    real_columns: bool
    endless: bool
    at_will: bool  # every stock card can be reached at any time
    passes_open: int  # how many passes a card may be worth waiting for

    @property
    def fired(self) -> int:
        """The shortcuts that have cut something."""
        return int(self.setups["fired"][0])

    @property
    def most_moves(self) -> int:
        """That one position can have: a card can go up, to a space or onto four others."""
        return 52 * 6 * self.passes_open


@entry_point
def write_order(setups: Any, number: int, cards: bytes) -> None:
    """The stock's cards as that pass draws them."""
    setup: Setup = setups[0]
    earlier = 0
    for card in range(52):
        setup.drawn_before[number, card] = 0
    for place in range(len(cards)):
        card = int(cards[place])
        setup.order[number, place], setup.drawn_before[number, card] = 1 << card, earlier
        earlier |= 1 << card


def pack(position: Position, rules: Rules, switches: int) -> Packed:
    switches &= proved_switches(rules)
    numbers, bit = NUMBERS[position.base], _BITS[position.base].__getitem__
    cards = [*position.waste, *position.stock[::-1]]
    reserve = list(map(bit, position.reserve))
    stock = sum(map(bit, cards))

    last_pass, endless, fired = 1, True, 0
    reorders = rules.redeal_order == "shuffled"
    if switches & AMPLE_REDEALS and are_redeals_ample(position, rules):
        fired |= AMPLE_REDEALS
        rules = replace(rules, redeals="unlimited")
    if rules.redeals != "unlimited":
        last_pass, endless = rules.redeals - position.redeals_used, False
    at_will = rules.stock_at_will
    reorders = reorders and not at_will
    real_columns = not switches & TWINS
    fired |= 0 if real_columns else TWINS

    hand = stock if at_will else 0
    hand_twins = (
        (hand & hand >> 1 & LOW_TWINS) * 3 if switches & HAND_TWINS and not real_columns else 0
    )

    setups = np.empty(1, SETUP)
    fill(
        setups,
        **rule_codes(rules),
        real_columns=real_columns,
        draw_steps=_DRAW_STEPS[rules.draw],
        last_pass=last_pass,
        endless=endless,
        shuffled=reorders,
        switches=switches,
        fired=fired,
        order_seed=0,
        hand=hand,
        stock=stock - hand,
        hand_twins=hand_twins,
        reserve_cards=sum(reserve),
    )
    setups["reserve"][0, : len(reserve) + 1] = [0, *reserve]
    orders = [cards] + [
        shuffled(cards, position.shuffle_seed, position.redeals_used + number)
        for number in range(1, last_pass + 1 if reorders else 1)
    ]
    for number, order in enumerate(orders):
        write_order(setups, number, bytes(order).translate(_NUMBER_TABLES[position.base]))

    tableau = heads = link_twin = link_chain = 0
    for column in position.columns:
        tableau += sum(map(bit, column))
        heads += sum(map(bit, column[:1]))
        for parent, card in pairwise(column) if real_columns else ():
            link_twin |= bit(card) * (numbers[parent] & 1)
            link_chain |= bit(card) * (numbers[parent] >> 1 & 1)
    stock_position = 0 if at_will else len(position.waste)
    state = State(tableau, heads, stock + sum(reserve), stock_position, link_twin, link_chain)
    passes_open = last_pass + 1 if reorders and rules.draw > 1 else 1
    return Packed(setups, state, switches, real_columns, endless, at_will, passes_open)
