"""The board with hidden cards: all that a player knows, and how a move changes it.

The planner and expectimax share it. Each lists its own moves, and turns up cards in its own way.

A card is `height * 4 + suit`, where height is its rank above the base, and a set of cards is one
52-bit word. The hand is the waste from the bottom up, then the stock from the top down:

    hand:  0 1 2 3 4 | 5 6 7 8 9        a draw moves the bar to the right
               waste ^ stock            and a redeal moves it back to 0
                   turned
"""

import functools
from collections.abc import Iterable
from typing import Annotated

from solver.game.cards import DECK, Card
from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.game.rules import ANY_SUIT, MAX_COLUMNS, MAX_RESERVE, SUIT, Rules, rule_codes
from solver.jit import inline, popcount, trailing_zeros, wrapping_product
from solver.structs import Float32, Int8, Int8s, Int16, Int32, Records, RuleCodes, zeroed

Cards = int

CLUBS = 0x1111111111111
ALL_CARDS = CLUBS * 15
NO_CARD = -1
# Stand-ins for a card that is not known: out of sight, or just come into view from the stock or
# the reserve, or from under the waste's top card, where no loose card can be.
HIDDEN, EXPOSED, EXPOSED_IN_WASTE = -2, -3, -4
UNLIMITED = 127

# A move is `card * 16 + target`, where the target is a column from 0 or UP. TURN is one draw, or
# a redeal if the stock is empty. A step is a move as a search lists it.
UP = 8
TURN = 52 * 16
NO_STEP = -1


class Setup(RuleCodes):
    """A stock that can be had at will is played as draw 1 in kept order."""

    shuffled: int
    hand_is_set: int  # it has no order: it is `in_hand`, and `hand_size` more cards to look at
    per_redeal: int  # what a redeal adds to a state's `redeals`
    # These two go by a state's `redeals`. `draw` is the last of the draws.
    draws: Annotated[Int8s, UNLIMITED + 1]
    draw_changes: Annotated[Int8s, UNLIMITED + 1]  # some later pass has another draw
    # The rest is the planner's.
    card_value: float  # of each card up in a loss, where a win is 1
    pull: float  # log-odds added for each card of progress while the stock is turned
    margin: float  # that of the search inside a rollout


class State:
    """Its fields are small, since a search copies it for each node."""

    up: Cards
    in_hand: Cards  # cards whose place in the hand is known
    loose: Cards  # cards known to be among the stock's hidden ones
    unseen: Cards  # cards that fill all other hidden places
    # These four belong to its place in the planner's tree.
    logit: Float32  # the network's value, as log-odds
    priority: Float32  # the same with a bonus for progress
    parent: Int32
    step: Int16
    hand_size: Int8
    turned: Int8
    hidden_in_hand: Int8
    redeals: Int8  # see `redeals_left`
    reserve_size: Int8
    exposed: Int8  # some card has just come into view
    must_raise: Int8  # a card that was uncovered in order to go up
    came_back: Int8  # the last move took a card from a foundation
    tops: Annotated[Int8s, MAX_COLUMNS]
    heads: Annotated[Int8s, MAX_COLUMNS]  # the most buried card of each column
    parents: Annotated[Int8s, 52]  # what each card in a column lies on
    reserve: Annotated[Int8s, MAX_RESERVE]
    hand: Annotated[Int8s, 52]


def redeals_left(rules: Rules, used: int) -> int:
    """Those still to come. With no limit, it counts up to UNLIMITED while the draw may change."""
    if rules.redeals != "unlimited":
        return rules.redeals - used
    return UNLIMITED if rules.are_passes_free(used) else UNLIMITED + 1 - len(rules.draws) + used


@functools.lru_cache(maxsize=1024)
def encode_setup(rules: Rules, kind: type[Setup], **more: float) -> Records:
    values = {**rule_codes(rules), "shuffled": rules.redeal_order == "shuffled", **more}
    values |= {"per_redeal": 1 if rules.redeals == "unlimited" else -1, "draws": 1}
    if rules.stock_at_will:
        values |= {"draw": 1, "shuffled": False, "open_stock": False}
    setups = zeroed(kind)
    for name, value in values.items():
        setups[name] = value
    passes = len(rules.draws) if rules.redeals == "unlimited" else rules.redeals + 1
    for used in range(0 if rules.stock_at_will else passes):
        left, (draw, *later) = redeals_left(rules, used), rules.draws_after(used)
        setups["draws"][0, left], setups["draw_changes"][0, left] = draw, bool(later)
    return setups


def encode_board(seen: PartialPosition, rules: Rules, kind: type[State]) -> Records:
    number_of, state = card_numbers(seen.base).__getitem__, zeroed(kind)
    hand, heights = [*map(number_of, seen.waste + seen.stock[::-1])], enumerate(seen.foundations)
    state["up"] = sum((CLUBS & (1 << 4 * height) - 1) << suit for suit, height in heights)
    state["in_hand"] = card_set(hand)
    state["loose"] = card_set(map(number_of, seen.stock_any_order))
    state["unseen"] = card_set(map(number_of, seen.unseen))
    state["hand"][0, : len(hand)] = hand
    state["hand_size"], state["turned"] = len(hand), len(seen.waste)
    state["hidden_in_hand"] = hand.count(HIDDEN)
    state["redeals"] = redeals_left(rules, seen.redeals_used)
    state["reserve"][0, : len(seen.reserve)] = [*map(number_of, seen.reserve)]
    state["reserve_size"] = len(seen.reserve)
    state["must_raise"] = NO_CARD
    tops, heads, lies_on = [NO_CARD] * MAX_COLUMNS, [NO_CARD] * MAX_COLUMNS, state["parents"][0]
    for number, column in enumerate(seen.columns):
        for card in map(number_of, column):
            lies_on[card], tops[number] = tops[number], card
        heads[number] = number_of(column[0]) if column else NO_CARD
    state["tops"], state["heads"] = tops, heads
    return state


@functools.cache
def card_numbers(base: int) -> dict[Card | None, int]:
    return {None: HIDDEN, **{card: (card - 4 * base) % 52 for card in DECK}}


def card_set(numbers: Iterable[int]) -> Cards:
    return sum([1 << card for card in numbers if card >= 0])


def encode_move(move: Move, base: int) -> int:
    if move.card is None:
        return TURN
    return card_numbers(base)[move.card] * 16 + (UP if move.column is None else move.column - 1)


def card_move(step: int, base: int) -> Move:
    """The move that a step other than TURN ends with."""
    card, target = DECK[((step >> 4) + 4 * base) % 52], step & 15
    return Move("foundation", card) if target == UP else Move("column", card, target + 1)


def card_moves(steps: Iterable[int], base: int) -> tuple[Move, ...]:
    return tuple(card_move(step, base) for step in steps if step != TURN)


lowest = trailing_zeros  # the first card of a set


@inline
def bit(card: int) -> Cards:
    """The set of one card, or the empty set for a stand-in."""
    return 1 << card if card >= 0 else 0


@inline
def next_up(state: State) -> Cards:
    """The cards that the foundations would take."""
    return (state.up << 4 | 15) & ~state.up & ALL_CARDS


@inline
def children(cards: Cards, rules: Setup) -> Cards:
    """The cards that may lie on any of these."""
    return _fitting_suits(cards >> 4 | (cards & 15) << 48 & -rules.last_on_base, rules)


@inline
def parents(cards: Cards, rules: Setup) -> Cards:
    """The cards that any of these may lie on."""
    return _fitting_suits(cards << 4 & ALL_CARDS | cards >> 48 & -rules.last_on_base, rules)


@inline
def _fitting_suits(cards: Cards, rules: Setup) -> Cards:
    if rules.build == SUIT:
        return cards
    colours = cards | cards >> 2
    black, red = colours & CLUBS, colours >> 1 & CLUBS
    return (black | red) * 15 if rules.build == ANY_SUIT else black * 10 | red * 5


@inline
def uncovered(state: State) -> Cards:
    return _one_a_column(state.tops)


@inline
def head_cards(state: State) -> Cards:
    return _one_a_column(state.heads)


@inline
def _one_a_column(cards: Int8s) -> Cards:
    """A loop of fixed length has no branch. NO_CARD falls beyond the deck."""
    found = 0
    for column in range(MAX_COLUMNS):
        found |= 1 << (cards[column] & 63)
    return found & ALL_CARDS


@inline
def first_space(state: State, rules: Setup) -> int:
    for column in range(rules.columns):
        if state.tops[column] < 0:
            return column
    return NO_CARD


@inline
def column_of(state: State, card: int) -> int:
    while state.parents[card] >= 0:
        card = state.parents[card]
    column = 0
    while state.heads[column] != card:
        column += 1
    return column


@inline
def reserve_top(state: State) -> int:
    return int(state.reserve[state.reserve_size - 1]) if state.reserve_size else NO_CARD


@inline
def waste_top(state: State) -> int:
    return int(state.hand[state.turned - 1]) if state.turned else NO_CARD


@inline
def stock_top(state: State) -> int:
    return int(state.hand[state.turned]) if state.turned < state.hand_size else NO_CARD


@inline
def playable(state: State, rules: Setup) -> Cards:
    """The hand's cards that need no draw."""
    if rules.hand_is_set:
        return state.in_hand
    return bit(waste_top(state)) | (bit(stock_top(state)) if rules.open_stock else 0)


@inline
def after_redeal(redeals: int, rules: Setup) -> int:
    return redeals if redeals == UNLIMITED else redeals + rules.per_redeal


@inline
def draw_in(redeals: int, rules: Setup) -> int:
    """The draw of the pass in which a state has these `redeals`."""
    return int(rules.draws[redeals & UNLIMITED])


@inline
def draws_singly(state: State, rules: Setup) -> bool:
    """With a larger draw, now or later, taking a card changes which others come up."""
    return draw_in(state.redeals, rules) == 1 and not rules.draw_changes[state.redeals & UNLIMITED]


@inline
def progress(state: State) -> int:
    """A count that each card going up or into a column raises, and only one coming back lowers."""
    return popcount(state.up) - state.hand_size - state.reserve_size


@inline
def is_won(state: State) -> bool:
    return state.up == ALL_CARDS


@inline
def move_card(state: State, rules: Setup, card: int, target: int) -> None:
    """With all that lies on it. For a hand card, the draws that first show it are made."""
    top = card
    if state.in_hand & bit(card):
        _take_from_hand(state, rules, card)
    elif reserve_top(state) == card:
        state.reserve_size -= 1
    elif state.up & bit(card):
        state.up ^= bit(card)
        state.came_back = 1
    else:
        source = column_of(state, card)
        top = state.tops[source]
        state.tops[source] = state.parents[card]
        if state.parents[card] < 0:
            state.heads[source] = NO_CARD
        elif target != UP and state.tops[target] >= 0:
            state.must_raise = state.parents[card]
    if target == UP:
        state.up |= bit(card)
        return
    state.parents[card] = state.tops[target]
    if state.tops[target] < 0:
        state.heads[target] = card
    state.tops[target] = top


@inline
def _take_from_hand(state: State, rules: Setup, card: int) -> None:
    state.in_hand ^= bit(card)
    if rules.hand_is_set:
        return
    place = 0
    while state.hand[place & 63] != card:
        place += 1
    ahead = place + 1 - state.turned
    while 0 < state.redeals < UNLIMITED and (
        ahead < 0 or (ahead % draw_in(state.redeals, rules) and place + 1 < state.hand_size)
    ):
        state.redeals, ahead = after_redeal(state.redeals, rules), place + 1
    state.turned = place
    state.hand_size -= 1
    later = state.hand[place & 63 :]
    for after in range(state.hand_size - place):
        later[after] = later[after + 1]


@inline
def redeal(state: State, rules: Setup) -> None:
    state.turned = 0
    state.redeals = after_redeal(state.redeals, rules)
    if rules.shuffled:
        state.loose = state.in_hand
        state.in_hand = 0
        state.hidden_in_hand = state.hand_size
        for place in range(state.hand_size):
            state.hand[place] = HIDDEN


@inline
def mix(word: int) -> int:
    """Scramble a word into 63 bits that look random."""
    word = wrapping_product(word ^ word >> 31 & 0x1FFFFFFFF, 0x2545F4914F6CDD1D)
    word = wrapping_product(word ^ word >> 29 & 0x7FFFFFFFF, 0x5851F42D4C957F2D)
    return (word ^ word >> 32 & 0xFFFFFFFF) & 0x7FFFFFFFFFFFFFFF
