"""Playing a move, the moves that are forced, and the moves to choose from."""

from solver.engine.building import children, lies_under, one_below, open_cards, parents
from solver.engine.cardsets import LOW_TWINS, Cards, kinds, next_up, twins
from solver.engine.state import (
    ANY_RUN,
    FREE_SPACES,
    JOIN,
    SPACE,
    UP,
    WASTE_SPACES,
    WHOLE_OR_TOP,
    Setup,
    State,
    Words,
    cards_up,
    encode,
)
from solver.engine.stock import NEVER, after_taking, first_moment
from solver.engine.switches import LAZY_HAND, SAFE_MOVES
from solver.jit import inline, kernel, popcount, trailing_zeros

NO_MOVE = -1
MOVE_BITS = 26


@inline
def reserve_top(setup: Setup, state: State) -> Cards:
    return int(setup.reserve[popcount(state.undealt & setup.reserve_cards)])


@inline
def is_fluid(setup: Setup, state: State) -> bool:
    if setup.real_columns or setup.spaces == WASTE_SPACES:
        return False
    return setup.spaces == FREE_SPACES or not state.undealt & setup.reserve_cards


@inline
def fewest_heads(setup: Setup, tableau: Cards) -> Cards:
    above = one_below(setup, tableau)
    pairs = (tableau & twins(tableau)) & kinds(above) & ~(above & twins(above))
    return (tableau & ~kinds(above)) | (pairs & LOW_TWINS)


@kernel
def play(setup: Setup, state: State, move: int) -> State:
    card, place = 1 << (move & 63), move >> 6 & 63
    tableau, heads = state.tableau | card, state.heads & ~card
    link_twin, link_chain = state.link_twin & ~card, state.link_chain & ~card
    if place == UP:
        tableau ^= card
    elif place == SPACE:
        heads |= card
    elif place != JOIN:
        link_twin |= card * (place & 1)
        link_chain |= card * (place >> 1 & 1)
    moment = state.moment
    if card & state.undealt & setup.stock:
        moment = after_taking(setup, move >> 12 & 0x3FFF)
    after = State(tableau, heads, state.undealt & ~card, moment, link_twin, link_chain)
    if is_fluid(setup, after):
        return State(tableau, fewest_heads(setup, tableau), after.undealt, moment, 0, 0)
    return after


@inline
def safe_cards(setup: Setup, up: Cards) -> Cards:
    safe = next_up(up) if setup.switches & SAFE_MOVES else 0
    while True:
        needed = safe & parents(setup, ~(up | safe) & (2**52 - 1))
        if not needed:
            return safe
        safe ^= needed


@kernel
def forced_move(setup: Setup, state: State) -> int:
    top = reserve_top(setup, state)
    ready = top | (state.undealt & setup.hand) | open_cards(setup, state)
    if top and setup.spaces != FREE_SPACES and popcount(state.heads) < setup.columns:
        return encode(trailing_zeros(top), SPACE, 0)
    safe = safe_cards(setup, cards_up(state)) & ready
    if safe:
        return encode(trailing_zeros(safe), UP, 0)
    return NO_MOVE


@kernel
def list_moves(setup: Setup, state: State, moves: Words, start: int) -> int:
    """Write the moves from `start` on, the first to try last. Returns where they end."""
    top = reserve_top(setup, state)
    left = state.undealt & setup.stock
    hand = state.undealt & setup.hand
    uncovered = open_cards(setup, state)
    wanted = next_up(cards_up(state))
    space = popcount(state.heads) < setup.columns
    fluid = is_fluid(setup, state)
    fits = children(setup, uncovered)

    runs = state.heads
    if setup.real_columns and setup.runs == WHOLE_OR_TOP:
        runs |= uncovered
    elif setup.real_columns and setup.runs == ANY_RUN:
        runs = state.tableau
    raises = wanted & (uncovered | top | left | hand | (state.tableau if fluid and space else 0))
    bridges = hand
    if setup.switches & LAZY_HAND:
        bridges = parents(setup, top | left | runs | state.heads)
        if not setup.real_columns:
            bridges |= twins(wanted & state.tableau & ~uncovered)
        bridges &= hand
        more = bridges
        while more:
            more = parents(setup, more) & hand & ~bridges
            bridges |= more
    joins = (top | left | runs | bridges) & fits
    fills = 0
    if space:
        fills = top | left | bridges
        if setup.spaces != WASTE_SPACES:
            fills |= runs & ~state.heads
        if not setup.real_columns:
            if fluid:
                fills &= ~joins
            else:
                joins = 0

    end = start
    cards = raises | joins | fills
    while cards:
        card = trailing_zeros(cards)
        bit = 1 << card
        cards ^= bit
        moment = first_moment(setup, left, card, state.moment) if bit & left else 0
        while moment != NEVER:
            if bit & left:
                order = 8 + 2 * moment
            elif bit & top:
                order = 0
            elif bit & state.heads:
                order = 2
            else:
                order = 4 if bit & raises else 20000
            if bit & raises:
                end = add_move(moves, start, end, order, encode(card, UP, moment))
            if bit & fills:
                end = add_move(moves, start, end, order + 1, encode(card, SPACE, moment))
            if bit & joins and not setup.real_columns:
                end = add_move(moves, start, end, order + 1, encode(card, JOIN, moment))
            elif bit & joins:
                targets = parents(setup, bit) & uncovered
                while targets:
                    target = trailing_zeros(targets)
                    targets &= targets - 1
                    if not (bit & state.tableau and lies_under(state, card, target)):
                        end = add_move(moves, start, end, order + 1, encode(card, target, moment))
            if not (bit & left and setup.shuffled and setup.draw > 1):
                break
            moment = first_moment(setup, left, card, (moment | 63) + 1)
    return end


@inline
def add_move(moves: Words, start: int, end: int, order: int, move: int) -> int:
    entry = order << MOVE_BITS | move
    place = end
    while place > start and moves[place - 1] < entry:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = entry
    return end + 1
