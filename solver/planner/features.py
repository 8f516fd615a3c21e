"""A state as a list of facts, each the number of a row in the network's weights.

No fact names a suit, and few name a rank, so what is learned of one card holds for its like.
"""

import itertools
import math

import numpy as np

from solver.game.codes import SUIT
from solver.jit import inline, kernel, popcount
from solver.planner.state import (
    CLUBS,
    EXPOSED,
    UNLIMITED,
    Cards,
    Record,
    bit,
    children,
    lowest,
    next_up,
    uncovered,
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
PLACES = 12

# The same, as far as it matters to a card that wants to lie there.
_AS_PARENT = np.array([0, 1, 2, 1, 2, 3, 3, 4, 5, 5, 6, 6])
# How much a card holds back the higher cards of its suit.
_OBSTACLE = np.array([0, 0, 1, 0, 1, 0, 2, 0, 0, 0, 1, 1])
_DISTANCE = np.array([0, 0, 1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3])
_DEPTH = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6] + [7] * 38)

# A bridge is the hand cards that must be built down before a card has a parent. Its class goes by
# its length, and by whether all its cards can be had (second row) or not.
_BRIDGE = np.array([[0, 5, 6, 7, 7] + [8] * 48, [0, 1, 2, 3, 3] + [4] * 48])
NO_BRIDGE = 9
BRIDGES = 10
# A climb is the cards that must go up before a card does: none, or a distance and an obstacle.
CLIMBS = 13

PAIRS = PLACES * (PLACES + 1) // 2
PARENT_PAIRS = 28

# Each group of facts is a table with these dimensions.
GROUPS = {
    "card": (2, PLACES, BRIDGES, CLIMBS),  # last pass, place, bridge, climb
    "reserve top": (4, 5, BRIDGES, CLIMBS),  # passes, stock size, bridge, climb
    "hand card": (2, 4, 8, 3, 3, 2),  # last pass, place, depth, ease, its cover's, held down
    "twins": (2, PAIRS, 13),  # last pass, places, height
    "twins and parents": (PAIRS, PARENT_PAIRS),
    "column": (14, 14),  # the heights of head and top; 13 for none
    "reserve size": (4, 27, 2),  # passes, size, its top is about to be seen
    "stock size": (4, 52),
    "hand size": (4, 52),
    "score": (53,),
    "tableau rules": (3, 3, 3),
    "stock rules": (3, 2, 2, 2),
}
(
    _CARD,
    _RESERVE_TOP,
    _HAND_CARD,
    _TWINS,
    _TWINS_AND_PARENTS,
    _COLUMN,
    _RESERVE_SIZE,
    _STOCK_SIZE,
    _HAND_SIZE,
    _SCORE,
    _TABLEAU_RULES,
    _STOCK_RULES,
    FACTS,
) = itertools.accumulate(map(math.prod, GROUPS.values()), initial=0)
MAX_FACTS = 176
PHASES = 4 * 5

DESCRIPTION = [
    ("count", np.int64),
    ("phase", np.int64),
    ("facts", np.int16, MAX_FACTS),
    ("places", np.int8, 52),
    ("bridges", np.int8, 52),
]


@kernel
def describe(state: Record, rules: Record, description: Record) -> None:
    """Fill in the facts that hold of the state, and its phase of the game."""
    tops = uncovered(state, rules)
    within_reach = _find_places(state, rules, description)
    _find_bridges(state, rules, description, tops, within_reach)
    count = _list_cards(state, description)
    count = _list_hand(state, rules, description, count, children(tops, rules))
    count = _list_twins(state, rules, description, count)
    facts = description.facts
    for column in range(rules.columns):
        head, top = state.heads[column], state.tops[column]
        span = 13 if head == top else top >> 2
        facts[count] = _COLUMN + (head >> 2 if head >= 0 else 13) * 14 + span
        count += 1
    passes = _passes(state)
    reserve = state.reserve_size
    turning_up = reserve > 0 and state.reserve[reserve - 1] == EXPOSED
    draw = min(rules.draw, 3) - 1
    facts[count] = _RESERVE_SIZE + (passes * 27 + reserve) * 2 + turning_up
    facts[count + 1] = _STOCK_SIZE + passes * 52 + state.hand_size - state.turned
    facts[count + 2] = _HAND_SIZE + passes * 52 + state.hand_size
    facts[count + 3] = _SCORE + popcount(state.up)
    facts[count + 4] = _TABLEAU_RULES + rules.build * 9 + rules.runs * 3 + rules.spaces
    facts[count + 5] = (
        _STOCK_RULES + draw * 8 + rules.shuffled * 4 + rules.open_stock * 2 + rules.last_on_base
    )
    description.count = count + 6
    description.phase = passes * 5 + min((reserve + 2) // 3, 4)


@inline
def _passes(state: Record) -> int:
    """The redeals to come: 0, 1, more, or no end of them."""
    return 3 if state.redeals == UNLIMITED else int(min(state.redeals, 2))


@inline
def _mark(labels: Record, cards: Cards, label: int) -> None:
    while cards:
        labels[lowest(cards)] = label
        cards &= cards - 1


@inline
def _find_places(state: Record, rules: Record, description: Record) -> Cards:
    """Returns the cards that draws may bring up in this pass, or in any if they are unlimited."""
    places = description.places
    for card in range(52):
        places[card] = IS_UP
    for column in range(rules.columns):
        top, head = state.tops[column], state.heads[column]
        if top >= 0:
            card = top
            while card != head:
                places[card] = COVERED
                card = state.parents[card]
            places[top] = TOP
            places[head] = ALONE if head == top else HEAD
    for depth in range(state.reserve_size):
        if state.reserve[depth] >= 0:
            is_top = depth + 1 == state.reserve_size
            places[state.reserve[depth]] = RESERVE_TOP if is_top else BURIED
    coming = state.loose
    if state.hidden_in_hand == popcount(state.loose):
        _mark(places, state.unseen, BURIED)
    elif state.hidden_in_hand == popcount(state.loose | state.unseen):
        coming |= state.unseen
    else:
        _mark(places, state.unseen, UNSEEN)
    _mark(places, coming, COMING)
    if state.hidden_in_hand > popcount(state.loose):
        coming |= state.unseen
    this_pass, next_pass = reachable(state, rules)
    if state.redeals != UNLIMITED:
        next_pass = 0
    gap = 2
    for place in range(state.hand_size - 1, -1, -1):
        card = state.hand[place]
        gap += 1
        if card >= 0:
            if (this_pass | next_pass) & bit(card):
                gap = 0
                now = place <= state.turned or state.redeals == UNLIMITED
                places[card] = PASSING if now and not next_pass & bit(card) else COMING
            else:
                places[card] = NEAR if gap == 1 else DEEP
    return int(coming | this_pass | next_pass)


@inline
def _find_bridges(
    state: Record, rules: Record, description: Record, tops: Cards, within_reach: Cards
) -> None:
    bridges = description.bridges
    for card in range(52):
        bridges[card] = NO_BRIDGE
    # The second round overwrites the first where an easy bridge exists.
    for easy in range(2):
        planks = within_reach if easy else within_reach | state.in_hand
        done = state.up
        level = children(tops, rules) & ~done
        length = 0
        while level:
            _mark(bridges, level, _BRIDGE[easy, length])
            done |= level
            level = children(level & planks, rules) & ~done
            length += 1


@inline
def _list_cards(state: Record, description: Record) -> int:
    """For each card: where it is, and how far from a column and from its foundation."""
    count = 0
    first_row = _CARD + (state.redeals == 0) * PLACES * BRIDGES * CLIMBS
    rising = next_up(state)
    while rising:
        card = lowest(rising)
        rising &= rising - 1
        distance = obstacle = climb = 0
        while card < 52:
            place = description.places[card]
            prospects = description.bridges[card] * CLIMBS + climb
            description.facts[count] = first_row + place * BRIDGES * CLIMBS + prospects
            count += 1
            if place == RESERVE_TOP:
                time_left = _passes(state) * 5 + min((state.hand_size - state.turned) // 6, 4)
                description.facts[count] = _RESERVE_TOP + time_left * BRIDGES * CLIMBS + prospects
                count += 1
            distance += 1
            obstacle = max(obstacle, _OBSTACLE[place])
            climb = 1 + _DISTANCE[min(distance, 12)] * 3 + obstacle
            card += 4
    return count


@inline
def _list_hand(
    state: Record, rules: Record, description: Record, count: int, fitting: Cards
) -> int:
    """For each known hand card: how deep it lies, and how soon it and the card on it can go."""
    rising = next_up(state)
    playable = rising | fitting
    soon = playable | rising << 4 | children(fitting, rules)
    first_row = _HAND_CARD + (state.redeals == 0) * 4 * 8 * 3 * 3 * 2
    cycling = state.redeals == UNLIMITED
    cover = 0
    # The cards that could not go up before some card that lies above them in the hand.
    held_down = 0
    # A shuffle to come makes the order of the deeper cards unimportant.
    deepest = max(state.turned - 5, 0) if rules.shuffled and state.redeals else 0
    for place in range(state.hand_size - 1, deepest - 1, -1):
        card = state.hand[place]
        if card < 0:
            continue
        ease = (playable >> card & 1) + (soon >> card & 1)
        depth = min(place >> 2, 7) if cycling else _DEPTH[abs(state.turned - place)]
        row = ((description.places[card] - PASSING) * 8 + depth) * 9 + ease * 3 + cover
        description.facts[count] = first_row + row * 2 + (held_down >> card & 1)
        count += 1
        cover = ease
        lower = CLUBS << (card & 3) & bit(card) - 1
        held_down = lower | held_down * (not cycling)
    return count


@inline
def _pair(one: int, other: int) -> int:
    high = max(one, other)
    return (high * (high + 1) >> 1) + min(one, other)


@inline
def _list_twins(state: Record, rules: Record, description: Record, count: int) -> int:
    """For the two cards of a rank and colour: where they are, and where their parents are."""
    places = description.places
    first_row = _TWINS + (state.redeals == 0) * PAIRS * 13
    flip = 0 if rules.build == SUIT else 1
    for height in range(13):
        for colour in range(2):
            card = height * 4 + colour
            twins = _pair(places[card], places[card + 2])
            if twins:
                parents = 0
                if height < 12 or rules.last_on_base:
                    parent = (card + 4 if height < 12 else colour) ^ flip
                    parents = _pair(_AS_PARENT[places[parent]], _AS_PARENT[places[parent + 2]])
                description.facts[count] = first_row + twins * 13 + height
                description.facts[count + 1] = _TWINS_AND_PARENTS + twins * PARENT_PAIRS + parents
                count += 2
    return count
