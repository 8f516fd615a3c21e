"""Steps: the moves of the game, with the draws that lead to a known card folded into its move.

A step is `card * 16 + target`, where the target is a column from 0 or UP. TURN is one draw, or a
redeal if the stock is empty, and is offered only where it can lead to something new.
"""

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import ALTERNATE, ANY_RUN, FREE_SPACES, SUIT, WASTE_SPACES, WHOLE
from solver.hidden.state import (
    CLUBS,
    EXPOSED,
    EXPOSED_IN_WASTE,
    HIDDEN,
    NO_CARD,
    UNLIMITED,
    Cards,
    Record,
    bit,
    children,
    lowest,
    next_up,
    uncovered,
)
from solver.jit import inline, kernel, popcount

Steps = NDArray[np.int16]

UP = 8
TURN = 52 * 16
NO_STEP = -1
MAX_STEPS = 52 * 6


@kernel
def reachable(state: Record, rules: Record) -> tuple[Cards, Cards]:
    """The hand cards that draws alone bring up, with no surprise, in this pass and in the next."""
    this_pass = _shown_from(state, rules, state.turned)
    if state.turned and state.hand[state.turned - 1] >= 0:
        this_pass |= bit(state.hand[state.turned - 1])
    if rules.shuffled or not state.redeals or state.hidden_in_hand:
        return this_pass, 0
    return this_pass, _shown_from(state, rules, 0)


@inline
def _shown_from(state: Record, rules: Record, start: int) -> Cards:
    end = state.hand_size + 0
    if state.hidden_in_hand:
        end = start
        while end < state.hand_size and state.hand[end] >= 0:
            end += 1
    cards = bit(state.hand[end - 1]) if start < end == state.hand_size else 0
    place = start + rules.draw - 1
    while place < end:
        cards |= bit(state.hand[place])
        place += rules.draw
    return cards


@inline
def is_surveying(state: Record) -> bool:
    """With unlimited redeals it costs nothing to look through the stock before playing."""
    return bool(state.redeals == UNLIMITED and state.hidden_in_hand > 0)


@inline
def can_learn_by_turning(state: Record, rules: Record) -> bool:
    if state.redeals:
        return bool(state.hidden_in_hand or (rules.shuffled and state.hand_size))
    for place in range(state.turned, state.hand_size):  # noqa: SIM110 (numba has no any)
        if state.hand[place] < 0:
            return True
    return False


@kernel
def list_steps(state: Record, rules: Record, steps: Steps) -> int:
    """Fill `steps` with the choices worth a look, and return their number."""
    count = 0
    space = _first_space(state, rules)
    rising = next_up(state)
    this_pass, next_pass = reachable(state, rules)
    singles = this_pass | next_pass
    if state.reserve_size:
        singles |= bit(state.reserve[state.reserve_size - 1])
    tops = uncovered(state, rules)
    fitting = children(tops, rules)
    cards = (singles | tops) & rising
    while cards:
        steps[count] = lowest(cards) * 16 + UP
        count += 1
        cards &= cards - 1
    cards = singles if space >= 0 else singles & fitting
    while cards:
        count = _list_placings(state, rules, lowest(cards), NO_CARD, space, steps, count)
        cards &= cards - 1
    if rules.from_foundations:
        count = _list_returns(state, rules, fitting, singles, steps, count)
    if rules.spaces == WASTE_SPACES:
        space = NO_CARD
    for column in range(rules.columns):
        card = state.tops[column]
        while card >= 0:
            parent = state.parents[card]
            if parent < 0:
                count = _list_placings(state, rules, card, column, NO_CARD, steps, count)
            elif rules.runs == ANY_RUN or (rules.runs != WHOLE and card == state.tops[column]):
                # Shifting part of a run to a like parent is idle unless it frees a card.
                if rising & bit(parent):
                    count = _list_placings(state, rules, card, column, NO_CARD, steps, count)
                if space >= 0:
                    steps[count] = card * 16 + space
                    count += 1
            card = parent
    if can_learn_by_turning(state, rules):
        steps[count] = TURN
        count += 1
    return count


@kernel
def _list_returns(
    state: Record, rules: Record, fitting: Cards, singles: Cards, steps: Steps, count: int
) -> int:
    """A card comes back from its foundation only if some other could then lie on it."""
    returning = state.up & ~(state.up >> 4) & ~15
    movers = singles | returning | uncovered(state, rules)
    for column in range(rules.columns):
        if state.heads[column] >= 0:
            movers |= bit(state.heads[column])
    cards = returning & fitting
    while cards:
        if children(bit(lowest(cards)), rules) & movers:
            count = _list_placings(state, rules, lowest(cards), NO_CARD, NO_CARD, steps, count)
        cards &= cards - 1
    return count


@kernel
def _list_placings(
    state: Record, rules: Record, card: int, source: int, space: int, steps: Steps, count: int
) -> int:
    for column in range(rules.columns):
        top = state.tops[column]
        if top >= 0 and column != source and children(bit(top), rules) & bit(card):
            steps[count] = card * 16 + column
            count += 1
            if rules.runs == ANY_RUN:  # it can be shifted to the other parent later
                break
    if space >= 0:
        steps[count] = card * 16 + space
        count += 1
    return count


@inline
def _first_space(state: Record, rules: Record) -> int:
    for column in range(rules.columns):
        if state.tops[column] < 0:
            return column
    return NO_CARD


@kernel
def forced_step(state: Record, rules: Record) -> int:
    """A step that needs no thought, or NO_STEP."""
    if state.exposed or state.came_back:
        return NO_STEP
    if state.must_raise >= 0:
        return int(state.must_raise * 16 + UP)
    if is_surveying(state):
        return TURN
    free = uncovered(state, rules)
    if state.reserve_size:
        top = state.reserve[state.reserve_size - 1]
        space = _first_space(state, rules)
        if space >= 0 and rules.spaces != FREE_SPACES:
            return int(top * 16 + space)
        free |= bit(top)
    # With a larger draw, taking a card changes which others come up.
    if rules.draw == 1:
        if state.redeals == UNLIMITED:
            free |= state.in_hand
        for place in range(state.turned - 1, state.turned + rules.open_stock):
            if 0 <= place < state.hand_size and state.hand[place] >= 0:
                free |= bit(state.hand[place])
    rising = free & next_up(state)
    while rising:
        if _is_needless(state, rules, lowest(rising)):
            return lowest(rising) * 16 + UP
        rising &= rising - 1
    return _build_in_suit(state, rules, free) if rules.build == SUIT else NO_STEP


@inline
def _build_in_suit(state: Record, rules: Record, free: Cards) -> int:
    """A card in suit covers nothing: its parent takes no other, and goes up after it.

    That may fail while the suit's base card is still out, since the last rank can trap it.
    """
    free &= ~uncovered(state, rules)
    for column in range(rules.columns):
        if state.heads[column] >= 0:
            free |= bit(state.heads[column])
    for column in range(rules.columns):
        card = state.tops[column] - 4
        if card >= 0 and free & bit(card) and state.up & bit(card & 3):
            return int(card * 16 + column)
    return NO_STEP


@inline
def _is_needless(state: Record, rules: Record, card: int) -> bool:
    """True if every card that could lie on this one is up, or can go up without it."""
    waiting = children(bit(card), rules) & ~state.up
    if not waiting:
        return True
    if rules.build == SUIT or waiting & ~next_up(state):
        return False
    grandchildren = children(waiting, rules) & ~state.up
    if rules.build == ALTERNATE:
        grandchildren &= ~next_up(state)
    return not grandchildren


@kernel
def take_step(state: Record, rules: Record, step: int) -> None:
    state.must_raise = NO_CARD
    state.came_back = 0
    if step == TURN:
        _turn(state, rules)
    else:
        _move_card(state, rules, step >> 4, step & 15)
    if state.reserve_size and state.reserve[state.reserve_size - 1] == HIDDEN:
        state.reserve[state.reserve_size - 1] = EXPOSED
        state.exposed = 1
    if state.hidden_in_hand:
        if state.turned:
            _expose(state, state.turned - 1, EXPOSED_IN_WASTE)
        if rules.open_stock and state.turned < state.hand_size:
            _expose(state, state.turned, EXPOSED)


@kernel
def settle(state: Record, rules: Record) -> None:
    """Take forced steps until there is a choice, or a card to look at."""
    step = forced_step(state, rules)
    while step != NO_STEP:
        take_step(state, rules, step)
        step = forced_step(state, rules)


@inline
def _expose(state: Record, place: int, stand_in: int) -> None:
    if state.hand[place] == HIDDEN:
        state.hand[place] = stand_in
        state.exposed = 1


@inline
def _turn(state: Record, rules: Record) -> None:
    if state.turned < state.hand_size:
        end = min(state.turned + rules.draw, state.hand_size)
        for place in range(state.turned, end):
            _expose(state, place, EXPOSED)
        state.turned = end
        return
    state.turned = 0
    if state.redeals != UNLIMITED:
        state.redeals -= 1
    if rules.shuffled:
        state.loose = state.in_hand
        state.in_hand = 0
        state.hidden_in_hand = state.hand_size
        for place in range(state.hand_size):
            state.hand[place] = HIDDEN


@inline
def _move_card(state: Record, rules: Record, card: int, target: int) -> None:
    top = card
    if state.in_hand & bit(card):
        _take_from_hand(state, rules, card)
    elif state.reserve_size and state.reserve[state.reserve_size - 1] == card:
        state.reserve_size -= 1
    elif state.up & bit(card):
        state.up ^= bit(card)
        state.came_back = 1
    else:
        head = card
        while state.parents[head] >= 0:
            head = state.parents[head]
        source = 0
        while state.heads[source] != head:
            source += 1
        top = state.tops[source]
        state.tops[source] = state.parents[card]
        if head == card:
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
def _take_from_hand(state: Record, rules: Record, card: int) -> None:
    place = 0
    while state.hand[place] != card:
        place += 1
    if state.redeals != UNLIMITED:
        draws = place + 1 - state.turned
        if draws < 0 or (draws % rules.draw and place + 1 < state.hand_size):
            state.redeals -= 1
    state.in_hand ^= bit(card)
    state.turned = place
    state.hand_size -= 1
    while place < state.hand_size:
        state.hand[place] = state.hand[place + 1]
        place += 1


@inline
def progress(state: Record) -> int:
    """A count that each card going up or into a column raises, and only one coming back lowers."""
    return int(popcount(state.up) - state.hand_size - state.reserve_size)


@inline
def is_won(state: Record) -> bool:
    return bool(state.up == CLUBS * 15)
