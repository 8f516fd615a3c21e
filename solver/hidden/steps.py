"""The planner's steps: moves, with the draws that lead to a known card folded into its move.

TURN is offered only where it can lead to something new.
"""

from solver.game.rules import ALTERNATE, ANY_RUN, FREE_SPACES, SUIT, TOP_ONLY, WASTE_SPACES, WHOLE
from solver.hidden import board
from solver.hidden.board import NO_CARD, NO_STEP, TURN, UP, Cards, Setup, State, bit, lowest
from solver.jit import inline, kernel
from solver.structs import Int16s

MAX_STEPS = 52 * 6


@kernel
def reachable(state: State, rules: Setup) -> tuple[Cards, Cards]:
    """The hand cards that draws alone bring up, with no surprise, in this pass and after it."""
    this_pass = _shown_from(state, board.draw_in(state.redeals, rules), state.turned)
    this_pass |= bit(board.waste_top(state))
    if rules.shuffled or not state.redeals or state.hidden_in_hand:
        return this_pass, 0
    later, redeals = 0, board.after_redeal(state.redeals, rules)
    while board.draw_in(redeals, rules) > 1:
        later |= _shown_from(state, board.draw_in(redeals, rules), 0)
        if not rules.draw_changes[redeals]:
            return this_pass, later
        redeals = board.after_redeal(redeals, rules)
    return this_pass, state.in_hand


@inline
def _shown_from(state: State, draw: int, start: int) -> Cards:
    end = state.hand_size + 0
    if state.hidden_in_hand:
        end = start
        while end < state.hand_size and state.hand[end] >= 0:
            end += 1
    cards = bit(state.hand[end - 1]) if start < end == state.hand_size else 0
    place = start + draw - 1
    while place < end:
        cards |= 1 << (state.hand[place & 63] & 63)
        place += draw
    return cards


@inline
def is_surveying(state: State) -> bool:
    """With unlimited redeals it costs nothing to look through the stock before playing."""
    return state.redeals == board.UNLIMITED and state.hidden_in_hand > 0


@inline
def can_learn_by_turning(state: State, rules: Setup) -> bool:
    if state.redeals:
        return bool(state.hidden_in_hand or (rules.shuffled and state.hand_size))
    for place in range(state.turned, state.hand_size):  # noqa: SIM110 (numba has no any)
        if state.hand[place] < 0:
            return True
    return False


@kernel
def list_steps(state: State, rules: Setup, steps: Int16s) -> int:
    """Fill `steps` with the choices worth a look, and return their number."""
    count = 0
    space = board.first_space(state, rules)
    rising = board.next_up(state)
    this_pass, next_pass = reachable(state, rules)
    singles = this_pass | next_pass | bit(board.reserve_top(state))
    tops = board.uncovered(state)
    fitting = board.children(tops, rules)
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
        # A card comes back from its foundation only if some other could then lie on it.
        returning = state.up & ~(state.up >> 4) & ~15
        movers = singles | returning | tops | board.head_cards(state)
        cards = returning & fitting & board.parents(movers, rules)
        while cards:
            count = _list_placings(state, rules, lowest(cards), NO_CARD, NO_CARD, steps, count)
            cards &= cards - 1
    if rules.spaces == WASTE_SPACES:
        space = NO_CARD
    for column in range(rules.columns):
        card = state.tops[column]
        while card >= 0:
            parent = state.parents[card]
            if parent < 0:
                if rules.runs != TOP_ONLY or card == state.tops[column]:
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
def _list_placings(
    state: State, rules: Setup, card: int, source: int, space: int, steps: Int16s, count: int
) -> int:
    for column in range(rules.columns):
        if column != source and board.children(bit(state.tops[column]), rules) & bit(card):
            steps[count] = card * 16 + column
            count += 1
            if rules.runs == ANY_RUN:  # it can be shifted to the other parent later
                break
    if space >= 0:
        steps[count] = card * 16 + space
        count += 1
    return count


@kernel
def forced_step(state: State, rules: Setup) -> int:
    """A step that needs no thought, or NO_STEP."""
    if state.exposed or state.came_back:
        return NO_STEP
    if state.must_raise >= 0:
        return state.must_raise * 16 + UP
    if is_surveying(state):
        return TURN
    space = board.first_space(state, rules)
    if state.reserve_size and space >= 0 and rules.spaces != FREE_SPACES:
        return board.reserve_top(state) * 16 + space
    free = board.uncovered(state) | bit(board.reserve_top(state))
    if board.draws_singly(state, rules):
        free |= state.in_hand if state.redeals == board.UNLIMITED else board.playable(state, rules)
    rising = free & board.next_up(state)
    while rising:
        if _is_needless(state, rules, lowest(rising)):
            return lowest(rising) * 16 + UP
        rising &= rising - 1
    return _build_in_suit(state, rules, free) if rules.build == SUIT else NO_STEP


@inline
def _build_in_suit(state: State, rules: Setup, free: Cards) -> int:
    """A card in suit covers nothing: its parent takes no other, and goes up after it.

    That may fail while the suit's base card is still out, since the last rank can trap it. Where
    only top cards move, a head that is covered cannot join, so covering one is a choice.
    """
    tops, heads = board.uncovered(state), board.head_cards(state)
    free = free & ~tops | heads
    if rules.runs == TOP_ONLY:
        free &= ~(heads & ~tops | heads >> 4)
    for column in range(rules.columns):
        card = state.tops[column] - 4
        if free & bit(card) and state.up & bit(card & 3):
            return int(card * 16 + column)
    return NO_STEP


@inline
def _is_needless(state: State, rules: Setup, card: int) -> bool:
    """True if every card that could lie on this one is up, or can go up without it."""
    waiting = board.children(bit(card), rules) & ~state.up
    if not waiting:
        return True
    if rules.build == SUIT or waiting & ~board.next_up(state):
        return False
    grandchildren = board.children(waiting, rules) & ~state.up
    if rules.build == ALTERNATE:
        grandchildren &= ~board.next_up(state)
    return not grandchildren


@kernel
def take_step(state: State, rules: Setup, step: int) -> None:
    state.must_raise = NO_CARD
    state.came_back = 0
    if step == TURN:
        _turn(state, rules)
    else:
        board.move_card(state, rules, step >> 4, step & 15)
    if board.reserve_top(state) == board.HIDDEN:
        state.reserve[state.reserve_size - 1] = board.EXPOSED
        state.exposed = 1
    if state.hidden_in_hand:
        if state.turned:
            _expose(state, state.turned - 1, board.EXPOSED_IN_WASTE)
        if rules.open_stock and state.turned < state.hand_size:
            _expose(state, state.turned, board.EXPOSED)


@kernel
def settle(state: State, rules: Setup) -> None:
    """Take forced steps until there is a choice, or a card to look at."""
    step = forced_step(state, rules)
    while step != NO_STEP:
        take_step(state, rules, step)
        step = forced_step(state, rules)


@inline
def _expose(state: State, place: int, stand_in: int) -> None:
    if state.hand[place] == board.HIDDEN:
        state.hand[place] = stand_in
        state.exposed = 1


@inline
def _turn(state: State, rules: Setup) -> None:
    if state.turned < state.hand_size:
        end = min(state.turned + board.draw_in(state.redeals, rules), state.hand_size)
        for place in range(state.turned, end):
            _expose(state, place, board.EXPOSED)
        state.turned = end
    else:
        board.redeal(state, rules)
