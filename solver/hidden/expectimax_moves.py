"""The moves that expectimax tries, and the cards that may come into view.

With every shortcut off, the moves are all the legal ones. Each shortcut keeps the chance: the
player who takes it can follow any other player move for move, and learns each card no later, so
the arguments of docs/pruning.md hold with cards hidden too.

A step is a move, and may name a card to follow it to the same column and a card to go up then:

    | follower + 1 | goal + 1 | card | target |
      6 bits         6          6      4
"""

from solver.game.rules import ANY_RUN, FREE_SPACES, TOP_ONLY, WASTE_SPACES, WHOLE
from solver.hidden import board
from solver.hidden.board import HIDDEN, NO_CARD, NO_STEP, TURN, UP, Cards, bit, lowest
from solver.jit import inline, kernel, popcount
from solver.structs import Int64s

MOVE_BITS, FOLLOWER_BITS, STEP_BITS = 10, 16, 22
# So many cards of alternate colours lead from a card round to its twin.
RING = 26
# Four cards for each column, any card for a space, four to go up, and a turn.
MAX_STEPS = 4 * 8 + 52 + 4 + 1

# Steps are tried in rising order of these. Each card from the hand that a step needs adds BRIDGE.
FROM_RESERVE, WHOLE_COLUMN, FROM_COLUMN, BRIDGE, PART_OF_COLUMN, TURNING = 0, 1, 4, 3, 30, 60
# Last of all, so that a hint never shifts a run back when it could raise the card just uncovered.
SHIFT = 200

# Where a card has come into view.
NOWHERE, ON_RESERVE, ON_WASTE, ON_STOCK, IN_HAND = range(5)


class Switches(board.Setup):
    """The shortcuts, each on only where it is proved."""

    forced_fill: int
    safe_moves: int
    lazy_hand: int
    twins: int
    traps: int


class Node(board.State):
    tableau: Cards
    head_cards: Cards
    to_draw: int
    placed: int  # the next move must build on this card,
    follow_up: int  # or be this one,
    goal: int  # or lead to this card going up
    entry: int  # in the table
    first: int  # the first step on the way here


@kernel
def _draw_on(state: Node) -> None:
    """A draw pauses at each hidden card, until `reveal` has named it."""
    while state.to_draw and board.stock_top(state) != HIDDEN:
        state.to_draw -= 1
        state.turned += 1


@kernel
def in_view(state: Node, rules: Switches) -> int:
    """Where a card must be looked at before the next move."""
    if board.reserve_top(state) == HIDDEN:
        return ON_RESERVE
    if rules.hand_is_set:
        return IN_HAND if state.hand_size else NOWHERE
    if (state.to_draw or rules.open_stock) and board.stock_top(state) == HIDDEN:
        return ON_STOCK
    return ON_WASTE if board.waste_top(state) == HIDDEN else NOWHERE


@kernel
def likelihood(state: Node, where: int, card: int) -> float:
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
def reveal(state: Node, where: int, card: int) -> None:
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


@kernel
def forced_step(state: Node, rules: Switches) -> int:
    """A step that is no worse than any other, or NO_STEP."""
    if state.placed >= 0 or in_view(state, rules):
        return NO_STEP
    if state.follow_up != NO_STEP:
        return state.follow_up
    if state.goal >= 0:
        return lowest(board.next_up(state) & board.CLUBS << (state.goal & 3)) * 16 + UP
    space = board.first_space(state, rules)
    if rules.forced_fill and state.reserve_size and space >= 0:
        # No other card may take the space, and from there the card can still go wherever it could.
        return board.reserve_top(state) * 16 + space
    if rules.safe_moves:
        free = board.uncovered(state) | bit(board.reserve_top(state))
        if board.draws_singly(state, rules):
            free |= board.playable(state, rules)
        safe = free & _safe_cards(state, rules)
        if safe:
            return lowest(safe) * 16 + UP
    return NO_STEP


@inline
def _safe_cards(state: Node, rules: Switches) -> Cards:
    """The cards that can go up next and that nothing could need to lie on.

    It is the largest such set whose children are all up or in the set: any line can put one of
    them up when it would have moved it. Where cards come back, a card that is up may be needed
    too, so every lower rank must be up, and the last rank may need a base card.
    """
    safe = board.next_up(state)
    if rules.from_foundations:
        rank = lowest(~state.up) // 4
        return 0 if rules.last_on_base and not rank else safe & 15 << 4 * rank
    while safe & board.parents(board.ALL_CARDS & ~(state.up | safe), rules):
        safe &= ~board.parents(board.ALL_CARDS & ~(state.up | safe), rules)
    return safe


@inline
def is_trapped(state: Node, rules: Switches) -> bool:
    """True if some card can never go up, as may happen where the last rank lies on a base card.

    It needs cards to stay up, and parts of columns to stay out of spaces. Then a card that lies on
    another does so, or on one like it, until it goes up. So while all the cards alike are
    covered, none can go up before one of those on them. Everything else is taken to be free.
    """
    lying = state.tableau & ~state.head_cards
    if not (rules.traps and lying >> 48):
        return False
    up, free = state.up, board.ALL_CARDS & ~state.up & ~state.tableau | board.uncovered(state)
    while True:
        rising = (up << 4 | 15) & ~up & (free | board.parents(board.children(free, rules), rules))
        if not rising:
            return up != board.ALL_CARDS
        up |= rising
        rising &= lying
        while rising:
            free |= bit(state.parents[lowest(rising)])
            rising &= rising - 1


@kernel
def take_step(state: Node, rules: Switches, step: int) -> None:
    move = step & (1 << MOVE_BITS) - 1
    card, target = move >> 4, move & 15
    is_bridge = rules.lazy_hand and target != UP and state.in_hand & bit(card)
    state.placed = card if is_bridge else NO_CARD
    follower = (step >> FOLLOWER_BITS) - 1
    state.follow_up = follower * 16 + target if follower >= 0 else NO_STEP
    state.goal = max(state.goal, (step >> MOVE_BITS & 63) - 1)
    if move == TURN:
        _turn(state, rules)
    else:
        board.move_card(state, rules, card, target)
        state.tableau = state.tableau & ~bit(card) | (0 if target == UP else bit(card))
        state.head_cards = board.head_cards(state)
    if state.up & bit(state.goal):
        state.goal = NO_CARD


@inline
def _turn(state: Node, rules: Switches) -> None:
    if rules.hand_is_set:
        return
    if state.turned < state.hand_size:
        state.to_draw = min(board.draw_in(state.redeals, rules), state.hand_size - state.turned)
        _draw_on(state)
    else:
        board.redeal(state, rules)


@kernel
def list_steps(state: Node, rules: Switches, steps: Int64s) -> int:
    """Fill `steps` with the choices, each under its place in the order, and return their number.

    Lazy hand: with the stock at will, a hand card is played only on the way to the move that
    needs it. It can still be had later, and meanwhile its place stays free.

    Twins: with alternate colours and any run free to move, part of a column shifts to its
    parent's twin only so that the parent can go up. For all else the two serve alike. That fails
    in a ring with no column beside it, and then the number returned is negative.
    """
    if rules.twins and popcount(state.head_cards) == 1 and popcount(state.tableau) >= RING:
        return -1
    hand, tops = board.playable(state, rules), board.uncovered(state)
    top = bit(board.reserve_top(state))
    parts = state.tableau if rules.runs == ANY_RUN else 0 if rules.runs == WHOLE else tops
    parts &= ~state.head_cards
    heads = state.head_cards & tops if rules.runs == TOP_ONLY else state.head_cards
    returning = state.up & ~(state.up >> 4) & ~15 if rules.from_foundations else 0
    movers = top | heads | returning | (0 if rules.twins else parts)
    count = 0
    for suit in range(4):
        first = lowest(board.next_up(state) & board.CLUBS << suit | 1 << 52)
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
    count = _list_builds(state, rules, heads, NO_CARD, WHOLE_COLUMN, steps, count)
    count = _list_builds(state, rules, parts | returning, NO_CARD, PART_OF_COLUMN, steps, count)
    order = FROM_COLUMN - 1
    bridges = hand & board.parents(movers, rules) if rules.lazy_hand else hand
    while bridges:
        count = _list_builds(state, rules, bridges, NO_CARD, order, steps, count)
        hand ^= bridges
        bridges = hand & board.parents(bridges, rules)
        order += BRIDGE
    can_turn = state.turned < state.hand_size or (state.hand_size and state.redeals)
    return insert(steps, count, TURNING, TURN) if can_turn else count


@kernel
def _list_builds(
    state: Node, rules: Switches, cards: Cards, goal: int, order: int, steps: Int64s, count: int
) -> int:
    """Add the moves of these cards to columns. With a goal, they uncover it."""
    building = cards
    if rules.twins and goal < 0:
        building &= state.head_cards | ~state.tableau
    for column in range(rules.columns):
        if state.placed >= 0 and state.tops[column] != state.placed:
            continue
        fitting = building & board.children(bit(state.tops[column]), rules)
        if column == board.first_space(state, rules) and goal < 0:
            fitting = cards & _fillers(state, rules)
        while fitting:
            card = lowest(fitting)
            fitting &= fitting - 1
            if not state.tableau & bit(card) or board.column_of(state, card) != column:
                count = insert(steps, count, order, goal + 1 << MOVE_BITS | card * 16 + column)
                if rules.twins and state.tops[column] >= 0:
                    building ^= bit(card)
            elif rules.twins:
                step = goal + 1 << MOVE_BITS | _round_the_ring(state, rules, card, column)
                count = insert(steps, count, order + 2 * SHIFT, step)
    return count


@inline
def _round_the_ring(state: Node, rules: Switches, card: int, source: int) -> int:
    """A run that fits its own top holds the twin of any other column's top card.

    So its end can move there, and the rest can follow.
    """
    target = 0
    while state.tops[target] < 0 or target == source:
        target += 1
    end = int(state.tops[source])
    while not board.children(bit(state.tops[target]), rules) & bit(end):
        end = int(state.parents[end])
    return (0 if end == card else card + 1 << FOLLOWER_BITS) | end * 16 + target


@inline
def _fillers(state: Node, rules: Switches) -> Cards:
    """The cards that may take a space, if they may move. A whole column gains nothing by it."""
    if state.reserve_size and rules.spaces != FREE_SPACES:
        return bit(board.reserve_top(state))
    return ~state.tableau if rules.spaces == WASTE_SPACES else ~state.head_cards


@kernel
def insert(steps: Int64s, count: int, order: int, step: int) -> int:
    """Add a step to a sorted list."""
    place, ranked = count, order << STEP_BITS | step
    while place and steps[place - 1] > ranked:
        steps[place] = steps[place - 1]
        place -= 1
    steps[place] = ranked
    return count + 1


@inline
def _card_on(state: Node, parent: int) -> int:
    card = int(state.tops[board.column_of(state, parent)])
    while state.parents[card] != parent:
        card = int(state.parents[card])
    return card
