"""The states and moves of expectimax."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import ANY_RUN, ANY_SUIT, FREE_SPACES, SUIT, WASTE_SPACES, WHOLE_OR_TOP
from solver.jit import inline, kernel, popcount, trailing_zeros

# All that a player knows, and how a move or a card coming into view changes it.
#
# A card is `height * 4 + suit`, where height is its rank above the base, and a set of cards is one
# 52-bit word. The hand is the waste from the bottom up, then the stock from the top down:
#
#     hand:  0 1 2 3 4 | 5 6 7 8 9        a draw moves the bar to the right
#                waste ^ stock            and a redeal moves it back to 0
#                    turned
#
# A stock at will has no order. It is the set `in_hand`, and `hand_size` more cards to look at.

Record = Any
Records = NDArray[np.void]
Cards = int

NO_CARD = -1
HIDDEN = -2
UNLIMITED = 127
CLUBS = 0x1111111111111
ALL_CARDS = CLUBS * 15

# A move is `card * 16 + target`, where the target is a column from 0 or UP. TURN is one draw, or
# a redeal if the stock is empty.
UP = 8
TURN = 52 * 16

# Where a card has come into view.
NOWHERE, ON_RESERVE, ON_WASTE, ON_STOCK, IN_HAND = range(5)


def struct(numbers: str, *others: Any) -> "np.dtype[Any]":
    """Whole numbers by name, then other fields. They are attributes without the compiler too."""
    fields = [(name, np.int64) for name in numbers.split()]
    return np.dtype((np.record, np.dtype([*fields, *others], align=True)))


# The last five are the shortcuts, each on only where it holds.
RULES = struct(
    "draw shuffled at_will build runs spaces last_on_base open_stock from_foundations columns "
    "forced_fill safe_moves lazy_hand twins traps"
)
STATE = struct(
    # `loose` cards are known to be among the stock's hidden ones, and `unseen` fill all other
    # hidden places. `heads` are the columns' most buried cards. `redeals` are still to come.
    "up tableau heads in_hand loose unseen hand_size turned to_draw redeals reserve_size "
    # The next move must build on `placed`, or be `follow_up`, or lead to `goal` going up.
    "placed follow_up goal "
    # In a search: the state's entry in the table, and the first step on the way to it.
    "entry first",
    ("tops", np.int8, 8),
    ("parents", np.int8, 52),
    ("column_of", np.int8, 52),
    ("reserve", np.int8, 26),
    ("hand", np.int8, 52),
)


@inline
def bit(card: int) -> Cards:
    """The set of one card, or the empty set for NO_CARD or HIDDEN."""
    return 1 << card if card >= 0 else 0


@inline
def next_up(state: Record) -> Cards:
    up: Cards = state.up
    return (up << 4 | 15) & ~up & ALL_CARDS


@kernel
def children(cards: Cards, rules: Record) -> Cards:
    """The cards that may lie on any of these."""
    return _fitting_suits(cards >> 4 | (cards & 15 * rules.last_on_base) << 48, rules)


@kernel
def parents(cards: Cards, rules: Record) -> Cards:
    """The cards that any of these may lie on."""
    return _fitting_suits(cards << 4 & ALL_CARDS | cards >> 48 & 15 * rules.last_on_base, rules)


@inline
def _fitting_suits(cards: Cards, rules: Record) -> Cards:
    if rules.build == SUIT:
        return cards
    black = (cards | cards >> 2) & CLUBS
    red = (cards >> 1 | cards >> 3) & CLUBS
    return (black | red) * 15 if rules.build == ANY_SUIT else black * 10 | red * 5


@inline
def reserve_top(state: Record) -> int:
    return int(state.reserve[state.reserve_size - 1]) if state.reserve_size else NO_CARD


@inline
def waste_top(state: Record) -> int:
    return int(state.hand[state.turned - 1]) if state.turned else NO_CARD


@inline
def stock_top(state: Record) -> int:
    return int(state.hand[state.turned]) if state.turned < state.hand_size else NO_CARD


@kernel
def take_move(state: Record, rules: Record, move: int) -> None:
    if move == TURN:
        _turn(state, rules)
        return
    card, target = move >> 4, move & 15
    top = card
    if state.tableau & bit(card):
        top = state.tops[state.column_of[card]]
        state.tops[state.column_of[card]] = state.parents[card]
    elif state.in_hand & bit(card):
        _take_from_hand(state, rules, card)
    elif state.up & bit(card):
        state.up ^= bit(card)
    else:
        state.reserve_size -= 1
    state.heads &= ~bit(card)
    if target == UP:
        state.up |= bit(card)
        state.tableau &= ~bit(card)
        return
    state.tableau |= bit(card)
    state.parents[card] = state.tops[target]
    if state.tops[target] < 0:
        state.heads |= bit(card)
    state.tops[target] = top
    while top != state.parents[card]:
        state.column_of[top] = target
        top = state.parents[top]


@inline
def _take_from_hand(state: Record, rules: Record, card: int) -> None:
    state.in_hand ^= bit(card)
    if rules.at_will:
        return
    if waste_top(state) == card:
        state.turned -= 1
    state.hand_size -= 1
    for place in range(state.turned, state.hand_size):
        state.hand[place] = state.hand[place + 1]


@inline
def _turn(state: Record, rules: Record) -> None:
    if rules.at_will:
        return
    if state.turned < state.hand_size:
        state.to_draw = min(rules.draw, state.hand_size - state.turned)
        _draw_on(state)
        return
    state.turned = 0
    if state.redeals != UNLIMITED:
        state.redeals -= 1
    if rules.shuffled:
        state.loose = state.in_hand
        state.in_hand = 0
        for place in range(state.hand_size):
            state.hand[place] = HIDDEN


@kernel
def _draw_on(state: Record) -> None:
    """A draw pauses at each hidden card, until `reveal` has named it."""
    while state.to_draw and stock_top(state) != HIDDEN:
        state.to_draw -= 1
        state.turned += 1


@kernel
def in_view(state: Record, rules: Record) -> int:
    """Where a card must be looked at before the next move."""
    if reserve_top(state) == HIDDEN:
        return ON_RESERVE
    if rules.at_will:
        return IN_HAND if state.hand_size else NOWHERE
    if (state.to_draw or rules.open_stock) and stock_top(state) == HIDDEN:
        return ON_STOCK
    return ON_WASTE if waste_top(state) == HIDDEN else NOWHERE


@kernel
def likelihood(state: Record, where: int, card: int) -> float:
    """The chance that the card in view is this one."""
    if where != ON_STOCK:
        return 1 / popcount(state.unseen) if state.unseen & bit(card) else 0.0
    places = 0
    for place in range(state.turned, state.hand_size):
        places += int(state.hand[place] == HIDDEN)
    if state.loose & bit(card):
        return 1 / places
    return (places - popcount(state.loose)) / places / popcount(state.unseen)


@kernel
def reveal(state: Record, where: int, card: int) -> None:
    state.unseen &= ~bit(card)
    state.loose &= ~bit(card)
    if where == ON_RESERVE:
        state.reserve[state.reserve_size - 1] = card
        return
    state.in_hand |= bit(card)
    if where == IN_HAND:
        state.hand_size -= 1
    else:
        state.hand[state.turned - int(where == ON_WASTE)] = card
        _draw_on(state)


# Which moves the search tries. With every shortcut off, they are all the legal ones.
#
# A step is a move, and may name a card to follow it to the same column and a card to go up then:
#
#     | follower + 1 | goal + 1 | card | target |
#       6 bits         6          6      4
#
# Each shortcut keeps the chance. The player who takes it can follow any other player move for move,
# and learns each card no later, so the arguments of docs/pruning.md hold with cards hidden too.

Steps = NDArray[np.int64]

NO_STEP = -1
MOVE_BITS, FOLLOWER_BITS, STEP_BITS = 10, 16, 22
# So many cards of alternate colours lead from a card round to its twin.
RING = 26
# Four cards for each column, any card for a space, four to go up, and a turn.
MAX_STEPS = 4 * 8 + 52 + 4 + 1

# Steps are tried in rising order of these. Each card from the hand that a step needs adds BRIDGE.
FROM_RESERVE, WHOLE_COLUMN, FROM_COLUMN, BRIDGE, PART_OF_COLUMN, TURNING = 0, 1, 4, 3, 30, 60
# Last of all, so that a hint never shifts a run back when it could raise the card just uncovered.
SHIFT = 200


@kernel
def forced_step(state: Record, rules: Record) -> int:
    """A step that is no worse than any other, or NO_STEP."""
    if state.placed >= 0 or in_view(state, rules):
        return NO_STEP
    if state.follow_up != NO_STEP:
        return int(state.follow_up)
    if state.goal >= 0:
        return trailing_zeros(next_up(state) & CLUBS << (state.goal & 3)) * 16 + UP
    space = _first_space(state, rules)
    if rules.forced_fill and state.reserve_size and space >= 0:
        # No other card may take the space, and from there the card can still go wherever it could.
        return reserve_top(state) * 16 + space
    if rules.safe_moves:
        free = _uncovered(state, rules) | bit(reserve_top(state))
        # With a larger draw, taking a card changes which others come up.
        if rules.at_will or rules.draw == 1:
            free |= _playable(state, rules)
        safe = free & _safe_cards(state, rules)
        if safe:
            return trailing_zeros(safe) * 16 + UP
    return NO_STEP


@inline
def _safe_cards(state: Record, rules: Record) -> Cards:
    """The cards that can go up next and that nothing could need to lie on.

    It is the largest such set whose children are all up or in the set: any line can put one of
    them up when it would have moved it. Where cards come back, a card that is up may be needed
    too, so every lower rank must be up, and the last rank may need a base card.
    """
    safe = next_up(state)
    if rules.from_foundations:
        rank = trailing_zeros(~state.up) // 4
        return 0 if rules.last_on_base and not rank else safe & 15 << 4 * rank
    while safe & parents(ALL_CARDS & ~(state.up | safe), rules):
        safe &= ~parents(ALL_CARDS & ~(state.up | safe), rules)
    return safe


@inline
def is_trapped(state: Record, rules: Record) -> bool:
    """True if some card can never go up, as may happen where the last rank lies on a base card.

    It needs cards to stay up, and parts of columns to stay out of spaces. Then a card that lies on
    another does so, or on one like it, until it goes up. So while all the cards alike are
    covered, none can go up before one of those on them. Everything else is taken to be free.
    """
    lying = state.tableau & ~state.heads
    if not (rules.traps and lying >> 48):
        return False
    up, free = state.up, ALL_CARDS & ~state.up & ~state.tableau | _uncovered(state, rules)
    while True:
        rising = (up << 4 | 15) & ~up & (free | parents(children(free, rules), rules))
        if not rising:
            return bool(up != ALL_CARDS)
        up |= rising
        rising &= lying
        while rising:
            free |= bit(state.parents[trailing_zeros(rising)])
            rising &= rising - 1


@kernel
def take_step(state: Record, rules: Record, step: int) -> None:
    move = step & (1 << MOVE_BITS) - 1
    card, target = move >> 4, move & 15
    is_bridge = rules.lazy_hand and target != UP and state.in_hand & bit(card)
    state.placed = card if is_bridge else NO_CARD
    follower = (step >> FOLLOWER_BITS) - 1
    state.follow_up = follower * 16 + target if follower >= 0 else NO_STEP
    state.goal = max(state.goal, (step >> MOVE_BITS & 63) - 1)
    take_move(state, rules, move)
    if state.up & bit(state.goal):
        state.goal = NO_CARD


@kernel
def list_steps(state: Record, rules: Record, steps: Steps) -> int:
    """Fill `steps` with the choices, each under its place in the order, and return their number.

    Lazy hand: with the stock at will, a hand card is played only on the way to the move that
    needs it. It can still be had later, and meanwhile its place stays free.

    Twins: with alternate colours and any run free to move, part of a column shifts to its
    parent's twin only so that the parent can go up. For all else the two serve alike. That fails
    in a ring with no column beside it, and then the number returned is negative.
    """
    if rules.twins and popcount(state.heads) == 1 and popcount(state.tableau) >= RING:
        return -1
    hand, top, tops = _playable(state, rules), bit(reserve_top(state)), _uncovered(state, rules)
    parts = state.tableau if rules.runs == ANY_RUN else tops if rules.runs == WHOLE_OR_TOP else 0
    parts &= ~state.heads
    returning = state.up & ~(state.up >> 4) & ~15 if rules.from_foundations else 0
    movers = top | state.heads | returning | (0 if rules.twins else parts)
    count = 0
    for suit in range(4):
        first = trailing_zeros(next_up(state) & CLUBS << suit | 1 << 52)
        goal = first
        while rules.lazy_hand and hand & bit(goal) and (state.tableau or state.reserve_size):
            goal += 4
        order = BRIDGE * (goal - first >> 2) + (FROM_RESERVE if top & bit(goal) else FROM_COLUMN)
        if (hand | top | tops) & bit(goal):
            if state.placed < 0:
                count = insert(steps, count, order, goal + 1 << MOVE_BITS | first * 16 + UP)
        elif rules.twins and state.tableau & bit(goal):
            run = bit(_card_on(state, goal))
            movers |= run
            count = _list_builds(state, rules, run, goal, SHIFT + order, steps, count)
    count = _list_builds(state, rules, top, NO_CARD, FROM_RESERVE, steps, count)
    count = _list_builds(state, rules, state.heads, NO_CARD, WHOLE_COLUMN, steps, count)
    count = _list_builds(state, rules, parts | returning, NO_CARD, PART_OF_COLUMN, steps, count)
    order = FROM_COLUMN - 1
    bridges = hand & parents(movers, rules) if rules.lazy_hand else hand
    while bridges:
        count = _list_builds(state, rules, bridges, NO_CARD, order, steps, count)
        hand ^= bridges
        bridges = hand & parents(bridges, rules)
        order += BRIDGE
    can_turn = state.turned < state.hand_size or (state.hand_size and state.redeals)
    return insert(steps, count, TURNING, TURN) if can_turn else count


@kernel
def _list_builds(
    state: Record, rules: Record, cards: Cards, goal: int, order: int, steps: Steps, count: int
) -> int:
    """Add the moves of these cards to columns. With a goal, they uncover it."""
    building = cards
    if rules.twins and goal < 0:
        building &= state.heads | ~state.tableau
    for column in range(rules.columns):
        if state.placed >= 0 and state.tops[column] != state.placed:
            continue
        fitting = building & children(bit(state.tops[column]), rules)
        if column == _first_space(state, rules) and goal < 0:
            fitting = cards & _fillers(state, rules)
        while fitting:
            card = trailing_zeros(fitting)
            fitting &= fitting - 1
            if not state.tableau & bit(card) or state.column_of[card] != column:
                count = insert(steps, count, order, goal + 1 << MOVE_BITS | card * 16 + column)
                if rules.twins and state.tops[column] >= 0:
                    building ^= bit(card)
            elif rules.twins:
                step = goal + 1 << MOVE_BITS | _round_the_ring(state, rules, card)
                count = insert(steps, count, order + 2 * SHIFT, step)
    return count


@inline
def _round_the_ring(state: Record, rules: Record, card: int) -> int:
    """A run that fits its own top holds the twin of any other column's top card.

    So its end can move there, and the rest can follow.
    """
    target = 0
    while state.tops[target] < 0 or target == state.column_of[card]:
        target += 1
    end = int(state.tops[state.column_of[card]])
    while not children(bit(state.tops[target]), rules) & bit(end):
        end = int(state.parents[end])
    return (0 if end == card else card + 1 << FOLLOWER_BITS) | end * 16 + target


@inline
def _fillers(state: Record, rules: Record) -> Cards:
    """The cards that may take a space, if they may move. A whole column gains nothing by it."""
    if state.reserve_size and rules.spaces != FREE_SPACES:
        return bit(reserve_top(state))
    return int(~state.tableau if rules.spaces == WASTE_SPACES else ~state.heads)


@kernel
def insert(steps: Steps, count: int, order: int, step: int) -> int:
    """Add a step to a sorted list."""
    place, ranked = count, order << STEP_BITS | step
    while place and steps[place - 1] > ranked:
        steps[place] = steps[place - 1]
        place -= 1
    steps[place] = ranked
    return count + 1


@inline
def _card_on(state: Record, parent: int) -> int:
    card = int(state.tops[state.column_of[parent]])
    while state.parents[card] != parent:
        card = int(state.parents[card])
    return card


@kernel
def _playable(state: Record, rules: Record) -> Cards:
    if rules.at_will:
        return int(state.in_hand)
    return bit(waste_top(state)) | (bit(stock_top(state)) if rules.open_stock else 0)


@kernel
def _uncovered(state: Record, rules: Record) -> Cards:
    cards = 0
    for column in range(rules.columns):
        cards |= bit(state.tops[column])
    return cards


@kernel
def _first_space(state: Record, rules: Record) -> int:
    for column in range(rules.columns):
        if state.tops[column] < 0:
            return column
    return NO_CARD
