"""What each card can look forward to: where it is, and how soon it could be built or go up."""

import numpy as np

from solver.game.rules import ANY_SUIT, SUIT
from solver.jit import inline, mark, popcount
from solver.planner.state import (
    CLUBS,
    UNLIMITED,
    Cards,
    Record,
    bit,
    children,
    lowest,
)
from solver.planner.steps import reachable

# Where a card is.
(
    IS_UP,
    TOP,
    COVERED,
    ALONE,
    HEAD,
    RESERVE_TOP,
    BURIED,
    UNSEEN,
    PASSING,  # can be had now, or in this pass only
    COMING,
    NEAR,  # just under a card that can be had
    DEEP,
) = range(12)

# A bridge is the hand cards that must be built down before a card has a parent. Its class goes by
# its length, and by whether all its cards can be had (second row) or not.
_BRIDGE = np.array([[0, 5, 6, 7, 7] + [8] * 48, [0, 1, 2, 3, 3] + [4] * 48])
NO_BRIDGE = 9

# A stage is a class of rounds in `find_stages`: first without the buried cards, then with them.
_STAGE = np.array([[0, 1, 2, 3, 3] + [4] * 99, [5, 5, 5] + [6] * 101])
NEVER = 7

PROSPECTS = [
    ("tableau", np.int64),
    ("served", np.int64, 8),  # the cards that each column has a bridge for
    ("served_once", np.int64),
    ("served_twice", np.int64),
    ("wanted_soon", np.int64),  # before a hidden reserve card is needed
    ("places", np.int8, 64),
    ("bridges", np.int8, 64),
    ("shown", np.int8, 64),  # the stage at which a hand card can be had
    ("wanted", np.int8, 64),  # at which a card has somewhere to go
    ("due", np.int8, 64),  # at which its foundation would take it
    ("depths", np.int8, 64),  # a card's place in the hand
]


@inline
def order_matters(state: Record, rules: Record) -> bool:
    """False where a shuffle is to come, or any hand card can be had at will."""
    return not (state.redeals and (rules.shuffled or (state.redeals, rules.draw) == (UNLIMITED, 1)))


@inline
def find_places(state: Record, rules: Record, found: Record) -> Cards:
    """Returns the cards that draws may bring up in this pass, or in any if they are unlimited."""
    places, tableau = found.places, 0
    mark(places, -1, IS_UP)
    for column in range(rules.columns):
        top, head = state.tops[column], state.heads[column]
        if top >= 0:
            card = top
            while card != head:
                places[card] = COVERED
                tableau |= bit(card)
                card = state.parents[card]
            tableau |= bit(head)
            places[top] = TOP
            places[head] = ALONE if head == top else HEAD
    found.tableau = tableau
    for depth in range(state.reserve_size):
        if state.reserve[depth] >= 0:
            is_top = depth + 1 == state.reserve_size
            places[state.reserve[depth]] = RESERVE_TOP if is_top else BURIED
    coming = state.loose
    if state.hidden_in_hand == popcount(state.loose):
        mark(places, state.unseen, BURIED)
    elif state.hidden_in_hand == popcount(state.loose | state.unseen):
        coming |= state.unseen
    else:
        mark(places, state.unseen, UNSEEN)
    mark(places, coming, COMING)
    if state.hidden_in_hand > popcount(state.loose):
        coming |= state.unseen
    this_pass, next_pass = reachable(state, rules)
    cycling = state.redeals == UNLIMITED
    if not cycling:
        next_pass = 0
    covered = 0
    for place in range(state.hand_size - 1, -1, -1):
        card = state.hand[place]
        is_had = 0
        if card >= 0:
            found.depths[card] = place
            is_had = (this_pass | next_pass) >> card & 1
            is_later = (next_pass >> card & 1) | ((place > state.turned) & (not cycling))
            places[card] = PASSING + is_later if is_had else DEEP - covered
        covered = is_had
    return int(coming | this_pass | next_pass)


@inline
def find_bridges(state: Record, rules: Record, found: Record, tops: Cards, at_hand: Cards) -> None:
    mark(found.bridges, -1, NO_BRIDGE)
    marked = state.up
    for easy in (1, 0):
        planks = at_hand if easy else at_hand | state.in_hand
        done = state.up
        level = children(tops, rules) & ~done
        length = 0
        while level:
            mark(found.bridges, level & ~marked, _BRIDGE[easy, length])
            done |= level
            level = children(level & planks, rules) & ~done
            length += 1
        marked = done
    once = twice = 0
    for column in range(rules.columns):
        served = 0
        level = bit(state.tops[column]) if state.tops[column] >= 0 else 0
        while level:
            level = children(level, rules) & ~(served | state.up)
            served |= level
            level &= at_hand | state.in_hand
        found.served[column] = served
        twice |= once & served
        once |= served
    found.served_once, found.served_twice = once, twice


@inline
def _parents(cards: Cards, rules: Record) -> Cards:
    higher = cards << 4 | cards >> 48
    if rules.build == SUIT:
        return higher
    black = (higher | higher >> 2) & CLUBS
    red = (higher >> 1 | higher >> 3) & CLUBS
    return (black | red) * 15 if rules.build == ANY_SUIT else black * 10 | red * 5


@inline
def find_stages(state: Record, rules: Record, found: Record, tops: Cards, at_hand: Cards) -> None:
    """Play in rounds an easier game, in which no card is ever covered and no parent used up.

    This is the relaxed planning graph of Hoffmann and Nebel. A card that leaves the hand shows the
    one under it and, if there is another pass, brings the later ones a place forward.
    """
    mark(found.shown, -1, NEVER)
    mark(found.wanted, -1, NEVER)
    mark(found.due, -1, NEVER)
    ordered = order_matters(state, rules)
    had = at_hand if ordered else at_hand | state.in_hand
    buried = CLUBS * 15 & ~(state.up | found.tableau | state.in_hand | had)
    mark(found.shown, had, 0)
    if state.reserve_size and state.reserve[state.reserve_size - 1] >= 0:
        had |= bit(state.reserve[state.reserve_size - 1])
    in_view = gone = 0
    every_draw = 0
    if ordered and state.redeals:
        for place in range(rules.draw - 1, state.hand_size, rules.draw):
            every_draw |= 1 << place
    up, free, wanted, due = state.up, tops, 0, 0
    for with_buried in range(2):
        rounds = 0
        while True:
            stage = _STAGE[with_buried, rounds]
            rising, fitting = (up << 4 | 15) & ~up & CLUBS * 15, children(free, rules)
            mark(found.due, rising & ~due, stage)
            mark(found.wanted, (rising | fitting) & ~(wanted | state.up), stage)
            due |= rising
            wanted |= rising | fitting
            raised, built = rising & (had | free), fitting & had & ~(free | up)
            if not raised | built:
                break
            leaving = (raised | built) & state.in_hand & ~free
            up |= raised
            free |= built | _parents(raised & found.tableau, rules) & found.tableau
            rounds += 1
            if leaving and ordered and state.in_hand & ~had:
                while leaving:
                    gone |= 1 << found.depths[lowest(leaving)]
                    leaving &= leaving - 1
                places = _shown_without(gone, every_draw, state, rules) & ~in_view
                in_view |= places
                while places:
                    card = state.hand[lowest(places)]
                    places &= places - 1
                    if card >= 0 and not had & bit(card):
                        had |= bit(card)
                        found.shown[card] = _STAGE[with_buried, rounds]
        if not with_buried:
            found.wanted_soon = wanted
            had |= buried


@inline
def _shown_without(gone: int, every_draw: int, state: Record, rules: Record) -> int:
    """The places in the hand that can come to the top once some or all of these have gone."""
    places = gone >> 1 | every_draw
    for shift in range(1, rules.draw):
        places |= every_draw << shift & -(gone & -gone)
        gone &= gone - 1
    return int(places & (1 << state.hand_size) - 1)
