"""Moves as numbers: making one with those that it forces, and listing those to choose from next.

The order in which they are tried only decides how soon a win is found.
"""

from typing import Any

from solver.game.rules import ANY_RUN, TOP_ONLY, WASTE_SPACES, WHOLE_OR_TOP
from solver.jit import (
    accessor,
    entry_point,
    inline,
    kernel,
    popcount,
    trailing_zeros,
    wrapping_product,
    wrapping_sum,
)
from solver.search import pruning
from solver.search.bitboard import LOW_TWINS, Cards, kinds, next_up, other_chain, twins
from solver.search.board import children, lies_under, one_below, open_cards, parents
from solver.search.state import Setup, State, cards_up, reserve_top, returnable, spaces_are_open
from solver.search.stock import NEVER, after_taking, at_pass, first_stock_position, pass_of
from solver.search.switches import CANONICAL_FORM, FORCED_FILL, SAFE_MOVES, SAFE_STOCK
from solver.structs import Int64s

# A move's place is one of these or, below 52, the card to lie on.
UP = 52
SPACE = 53
JOIN = 54  # onto either card of the kind above
NO_MOVE = -1
MOVE_BITS = 25  # in a list of moves, the priority lies above these
RESERVE_PRIORITY, HEAD_PRIORITY, RAISE_PRIORITY, STOCK_PRIORITY, LAST_PRIORITY = 0, 2, 4, 8, 1 << 15
# In every order but the usual one, one card in eight waits for about a pass.
NOISY, DELAY = 32, 120


@inline
def encode(card: int, place: int, stock_position: int) -> int:
    return card | place << 6 | stock_position << 12


@accessor
def decode(move: int) -> tuple[int, int, int]:
    """The card, the place and the stock position."""
    return move & 63, move >> 6 & 63, move >> 12 & 0x1FFF


@inline
def noise_of(setup: Setup, card: Cards) -> int:
    """A number below 256 for each card and each order of moves."""
    mixed = wrapping_sum(card, wrapping_product(setup.order_seed, 0x1E3779B97F4A7C15))
    mixed = wrapping_product(mixed, 0x2545F4914F6CDD1D)
    mixed = wrapping_product(mixed ^ mixed >> 29, 0x2545F4914F6CDD1D)
    return (mixed >> 40) & 255 if setup.order_seed else 255


@inline
def priority(setup: Setup, state: State, card: Cards, stock_position: int, goes_up: bool) -> int:
    """When to try a move: the lower, the sooner."""
    noise = noise_of(setup, card)
    if card & state.undealt & setup.stock:
        if setup.endless:
            delay = noise if setup.order_seed else stock_position
            return STOCK_PRIORITY + delay + (0 if goes_up else 128)
        usual = STOCK_PRIORITY + 2 * stock_position
    elif card & state.undealt & setup.reserve_cards:
        usual = RESERVE_PRIORITY
    elif card & state.heads:
        usual = HEAD_PRIORITY
    elif goes_up:
        usual = RAISE_PRIORITY
    else:
        return LAST_PRIORITY + noise
    return usual + (not goes_up) + (DELAY if noise < NOISY else 0)


@inline
def add_move(moves: Int64s, start: int, end: int, priority: int, move: int) -> int:
    """Insert into `moves[start:end]`, which keeps the most urgent last. Returns the new end."""
    entry = priority << MOVE_BITS | move
    place = end
    while place > start and moves[place - 1] < entry:
        moves[place] = moves[place - 1]
        place -= 1
    moves[place] = entry
    return end + 1


@inline
def joins_are_reversible(setup: Setup, state: State) -> bool:
    """Can every join be undone, by moving the run back into the space that it left?"""
    if setup.real_columns or setup.spaces == WASTE_SPACES or not setup.switches & CANONICAL_FORM:
        return False
    return spaces_are_open(setup, state)


@inline
def fewest_heads(setup: Setup, tableau: Cards) -> Cards:
    """The cards with no parent, and one of each pair of twins that share a single parent."""
    parent_slots = one_below(setup, tableau)
    single_parent = kinds(parent_slots ^ twins(parent_slots))
    return tableau & (~kinds(parent_slots) | (twins(tableau) & single_parent & LOW_TWINS))


@inline
def swaps_twins(setup: Setup, state: State, move: int) -> bool:
    """Does this raise show that a pair from the hand had better have been named the other way?

    Given the choice, the card goes up from a column rather than from the hand, and from on top
    of a parent rather than as a head. Its twin can then take the place that it left.
    """
    number, place, _ = decode(move)
    card = 1 << number
    if not card & pruning.unnamed_twins(setup, state) or place != UP:
        return False
    if not card & pruning.undecided_twins(setup, state):
        return card & state.heads != 0
    has_room = joins_are_reversible(setup, state) and popcount(state.heads) < setup.columns
    from_column = has_room or kinds(card) & open_cards(setup, state) != 0
    return from_column != (card & state.tableau != 0)


@inline
def swapped(cards: Cards, pair: Cards) -> Cards:
    return cards & ~pair | twins(cards & pair)


@inline
def play(setup: Setup, state: State, move: int) -> State:
    number, place, played_at = decode(move)
    card = 1 << number
    if setup.hand_twins and swaps_twins(setup, state, move):
        pair = kinds(card)
        tableau, heads = swapped(state.tableau, pair), swapped(state.heads, pair)
        state = State(tableau, heads, swapped(state.undealt, pair), 0, 0, 0)
    tableau, heads = state.tableau | card, state.heads & ~card
    link_twin, link_chain = state.link_twin & ~card, state.link_chain & ~card
    if place == UP:
        tableau ^= card
    elif place == SPACE:
        heads |= card
    elif place != JOIN:
        link_twin |= card * (place & 1)
        link_chain |= card * (place >> 1 & 1)
    stock_position = played_at if setup.hand else state.stock_position
    if card & state.undealt & setup.stock:
        stock_position = after_taking(setup, played_at)
    after = State(tableau, heads, state.undealt & ~card, stock_position, link_twin, link_chain)
    if joins_are_reversible(setup, after):
        setup.fired |= CANONICAL_FORM
        if setup.hand and place != UP:
            stock_position = 0  # the joins that follow by themselves may have been the follow-up
        return State(tableau, fewest_heads(setup, tableau), after.undealt, stock_position, 0, 0)
    return after


@inline
def forced_move(setup: Setup, state: State) -> int:
    """A move that is as good as any other, or NO_MOVE."""
    top = reserve_top(setup, state)
    must_fill = setup.switches & FORCED_FILL and not spaces_are_open(setup, state)
    if must_fill and popcount(state.heads) < setup.columns:
        setup.fired |= FORCED_FILL
        return encode(trailing_zeros(top), SPACE, 0)
    up = cards_up(state)
    ready = next_up(up) & (top | (state.undealt & setup.hand) | open_cards(setup, state))
    if not ready and setup.draw > 1:
        return NO_MOVE
    safe = pruning.safe_cards(setup, up)
    ready &= safe
    if ready:
        setup.fired |= SAFE_MOVES
        return encode(trailing_zeros(ready), UP, 0)
    stock_position, card = pruning.first_safe_stock_card(setup, state, safe)
    if stock_position <= state.stock_position + 1:
        setup.fired |= SAFE_STOCK
        return encode(card, UP, stock_position)
    return NO_MOVE


@kernel
def advance(setup: Setup, state: State, move: int) -> State:
    """The state after a move, or NO_MOVE, and all the moves that are then forced."""
    if move == NO_MOVE:
        move = forced_move(setup, state)
    while move != NO_MOVE:
        state = play(setup, state, move)
        move = forced_move(setup, state)
    return state


@entry_point
def add_forced_moves(setups: Any, start: tuple[int, ...], choices: Int64s, line: Int64s) -> int:
    """Write out a line from its choices, the first of them NO_MOVE. Returns its length."""
    setup: Setup = setups[0]
    state, length = State(*start), 0
    for choice in choices:
        move = forced_move(setup, state) if choice == NO_MOVE else choice
        while move != NO_MOVE:
            if swaps_twins(setup, state, move):
                pair = decode(move)[0] >> 1
                for earlier in range(length):
                    line[earlier] ^= decode(line[earlier])[0] >> 1 == pair
            line[length] = move
            length += 1
            state = play(setup, state, move)
            move = forced_move(setup, state)
    return length


@inline
def movable_runs(setup: Setup, state: State, open_: Cards) -> Cards:
    """Tableau cards that may move to another column, with whatever lies on them."""
    if setup.runs == ANY_RUN:
        return state.tableau
    if setup.runs == TOP_ONLY:
        return open_
    return state.heads | open_ if setup.runs == WHOLE_OR_TOP else state.heads


@inline
def playable_cards(setup: Setup, state: State, open_: Cards) -> tuple[Cards, Cards, Cards]:
    """The cards that may go up, join a column and take a space, once they are reached."""
    top, left = reserve_top(setup, state), state.undealt & setup.stock
    wanted = next_up(cards_up(state))
    runs = movable_runs(setup, state, open_)
    joiners = top | left | (runs if setup.real_columns else state.heads)
    undecided = wanted & pruning.undecided_twins(setup, state)
    covered = 0 if setup.real_columns else (wanted | twins(undecided)) & state.tableau & ~open_
    returning = returnable(setup, state) & ~(other_chain(cards_up(state)) >> 4)
    placeable = top | left | returning | pruning.bridges(setup, state, joiners, covered)

    raises = wanted & (open_ | top | left | undecided | (state.undealt & setup.hand))
    joins = (joiners | placeable) & children(setup, open_)
    if popcount(state.heads) == setup.columns:
        return raises, joins, 0
    if not spaces_are_open(setup, state):
        return raises, joins, top
    if joins_are_reversible(setup, state):
        # The space takes the run that covers a card, and any card that has no parent.
        return raises | (covered & wanted), joins, placeable & ~joins
    splits = 0 if setup.spaces == WASTE_SPACES else runs & ~state.heads
    return raises, joins, placeable | splits


@kernel
def list_moves(setup: Setup, state: State, moves: Int64s, start: int) -> int:
    """Write the moves from `start` on, the first to try last. Returns where they end."""
    open_ = open_cards(setup, state)
    raises, joins, fills = playable_cards(setup, state, open_)
    if setup.hand and state.stock_position:
        raises, joins, fills = pruning.follow_ups(setup, state, raises, joins, fills)
    left = state.undealt & setup.stock
    safe_stock_position = NEVER
    if setup.draw == 1 and raises & left:
        safe = pruning.safe_cards(setup, cards_up(state))
        safe_stock_position, _ = pruning.first_safe_stock_card(setup, state, safe)

    end = start
    cards = raises | joins | fills
    while cards:
        card = trailing_zeros(cards)
        bit = 1 << card
        cards ^= bit
        if bit & left:
            stock_position = first_stock_position(setup, left, card, state.stock_position)
        else:
            stock_position = pruning.pending_after(setup, state, card)
        while stock_position != NEVER:
            if stock_position > safe_stock_position:
                setup.fired |= SAFE_STOCK
                break
            if bit & raises:
                first = priority(setup, state, bit, stock_position, True)
                end = add_move(moves, start, end, first, encode(card, UP, stock_position))
            if stock_position == safe_stock_position:
                break
            places = (1 << SPACE) if bit & fills else 0
            if bit & joins:
                places |= parents(setup, bit) & open_ if setup.real_columns else 1 << JOIN
            while places:
                place = trailing_zeros(places)
                places &= places - 1
                if not (place < UP and bit & state.tableau and lies_under(state, card, place)):
                    later = priority(setup, state, bit, stock_position, False)
                    end = add_move(moves, start, end, later, encode(card, place, stock_position))
            if not (pass_of(stock_position) < setup.waits_until and bit & left):
                break
            next_pass = at_pass(pass_of(stock_position) + 1, 0)
            stock_position = first_stock_position(setup, left, card, next_pass)
            if pass_of(stock_position) > setup.waits_until:
                break
    return end
