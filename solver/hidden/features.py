"""What the network is told about a state: a list of features, each a row of its weights.

They say where each card is, and how soon it could be built or go up. No feature names a suit, and
few name a rank, so what is learned of one card holds for its like.
"""

import itertools
import math
from collections import namedtuple
from typing import Annotated, Any

import numpy as np

from solver.game.rules import SUIT, WHOLE_OR_TOP
from solver.hidden import board
from solver.hidden.board import ALL_CARDS, CLUBS, UNLIMITED, Cards, Setup, State, bit, lowest
from solver.hidden.network_files import BRIDGES, CLIMBS, GROUPS, PAIRS, PARENT_PAIRS, PLACES, STAGES
from solver.hidden.steps import reachable
from solver.jit import inline, kernel, mark, popcount
from solver.structs import Int8s, Int16s, Int64s

# Where a card is.
IS_UP, TOP, COVERED, ALONE, HEAD, RESERVE_TOP, BURIED, UNSEEN = range(8)
# In the hand: to be had now or in this pass only, to be had later, just under one of those, or not.
PASSING, COMING, NEAR, DEEP = range(8, PLACES)

# A bridge is the hand cards that must be built down before a card has a parent. Its class goes by
# its length, and by whether all its cards can be had (second row) or not.
_BRIDGE = np.array([[0, 5, 6, 7, 7] + [8] * 48, [0, 1, 2, 3, 3] + [4] * 48])
NO_BRIDGE = 9

# A stage is a class of rounds in `_mark_stages`: first without the buried cards, then with them.
_STAGE = np.array([[0, 1, 2, 3, 3] + [4] * 99, [5, 5, 5] + [6] * 101])
NEVER = 7

# The number of an unordered pair of places, by `one * PLACES + other`.
_PLACES = np.indices((PLACES, PLACES)).reshape(2, -1)
# The same, as far as a place matters to a card that wants to lie there.
_AS_PARENTS = np.array([0, 1, 2, 1, 2, 3, 3, 4, 5, 5, 6, 6])[_PLACES]
_PAIR, _PARENT_PAIR = (
    two.max(0) * (two.max(0) + 1) // 2 + two.min(0) for two in (_PLACES, _AS_PARENTS)
)
# The climb of a card at each distance, less its obstacle.
_CLIMB = np.array([0, 1, 4, 7, 7, 10, 10, 10])
_LOWER_IN_SUIT = np.array([CLUBS << card % 4 & (1 << card) - 1 for card in range(52)])
_DEPTH = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6] + [7] * 38)

# The first row of each group, such as ROW.card_stages.
_NAMES = [group.replace(" ", "_") for group in GROUPS]
*_STARTS, _ = itertools.accumulate(map(math.prod, GROUPS.values()), initial=0)
ROW: Any = namedtuple("FirstRows", _NAMES)(*_STARTS)  # type: ignore[arg-type]
MAX_ROWS = 344


class Findings:
    count: int
    phase: int
    rows: Annotated[Int16s, MAX_ROWS]
    # The rest is worked out on the way.
    tableau: Cards
    served: Annotated[Int64s, 8]  # the cards that each column has a bridge for
    served_twice: Cards
    wanted_soon: Cards  # before a hidden reserve card is needed
    places: Annotated[Int8s, 72]
    obstacles: Annotated[Int8s, 64]  # how much the lower cards of its suit hold a card back
    distances: Annotated[Int8s, 64]  # how many of them there are, up to 7
    climbs: Annotated[Int8s, 64]
    eases: Annotated[Int8s, 64]  # 2 if a card can be played now, or 1 if soon
    servers: Annotated[Int8s, 64]  # the columns that have a bridge for it, up to 2
    bridges: Annotated[Int8s, 64]
    shown: Annotated[Int8s, 64]  # the stage at which a hand card can be had
    wanted: Annotated[Int8s, 64]  # at which a card has somewhere to go
    due: Annotated[Int8s, 64]  # at which its foundation would take it
    depths: Annotated[Int8s, 64]  # a card's place in the hand
    parts: Annotated[Int16s, (3, 64)]  # the parts of rows that depend on the card alone


@kernel
def describe(state: State, rules: Setup, found: Findings) -> None:
    """Fill in the features that hold of the state, and its phase of the game."""
    tops = board.uncovered(state)
    at_hand = _mark_places(state, rules, found, tops)
    _mark_bridges(state, rules, found, tops, at_hand)
    _mark_stages(state, rules, found, tops, at_hand)
    fitting = board.children(tops, rules)
    count = _list_cards(state, found)
    if rules.draw > 1 or state.redeals != UNLIMITED:
        count = _list_hand(state, rules, found, count, fitting)
    if _order_matters(state, rules):
        count = _list_hand_stages(state, rules, found, count)
    count = _list_twins(state, rules, found, count)
    count = _list_columns(state, rules, found, count)
    count = _list_openings(state, found, count, fitting | board.next_up(state), at_hand)
    found.count = _list_sizes(state, rules, found, count)
    found.phase = _passes(state) * 5 + min((state.reserve_size + 2) // 3, 4)


@inline
def _order_matters(state: State, rules: Setup) -> bool:
    """False where a shuffle is to come, or any hand card can be had at will."""
    return not (state.redeals and (rules.shuffled or (state.redeals, rules.draw) == (UNLIMITED, 1)))


@inline
def _coming_draw(state: State, rules: Setup) -> int:
    """That of the next pass, or of this one if it is the last."""
    return board.draw_in(board.after_redeal(state.redeals, rules) if state.redeals else 0, rules)


@inline
def _mark_places(state: State, rules: Setup, found: Findings, tops: Cards) -> Cards:
    """Returns the cards that draws may bring up in this pass, or in any if they are unlimited."""
    tableau = buried = 0
    for column in range(rules.columns):
        card = state.tops[column]
        while card >= 0:
            tableau |= bit(card)
            card = state.parents[card]
    found.tableau, heads = tableau, board.head_cards(state)
    for depth in range(state.reserve_size - 1):
        buried |= bit(state.reserve[depth])
    coming = state.loose
    if state.hidden_in_hand == popcount(state.loose):
        buried |= state.unseen
    elif state.hidden_in_hand == popcount(state.loose | state.unseen):
        coming |= state.unseen
    this_pass, next_pass = reachable(state, rules)
    cycling = state.redeals == UNLIMITED
    had = this_pass | next_pass * cycling
    near = ahead = below = 0
    for place in range(state.hand_size):
        card = state.hand[place] & 63  # a stand-in falls beyond the deck
        found.depths[card] = place
        near |= below & -(had >> card & 1)
        below = 1 << card
        ahead |= below * (place > state.turned)
    places = found.places
    mark(places, -1, IS_UP)
    mark(places, tableau, COVERED)
    mark(places, tops, TOP)
    mark(places, heads, HEAD)
    mark(places, heads & tops, ALONE)
    mark(places, state.unseen, UNSEEN)
    mark(places, buried, BURIED)
    mark(places, bit(board.reserve_top(state)), RESERVE_TOP)
    mark(places, state.in_hand, DEEP)
    mark(places, state.in_hand & near, NEAR)
    mark(places, had, PASSING)
    mark(places, coming | had & (next_pass if cycling else ahead), COMING)
    mark(found.obstacles, -1, 0)
    mark(found.obstacles, _higher_in_suit(tableau & ~tops | state.in_hand & ~had), 1)
    mark(found.obstacles, _higher_in_suit(buried), 2)
    if state.hidden_in_hand > popcount(state.loose):
        coming |= state.unseen
    return int(coming | had)


@inline
def _higher_in_suit(cards: Cards) -> Cards:
    for shift in (4, 8, 16, 32):
        cards |= (cards & ALL_CARDS >> shift) << shift
    return cards << 4


@inline
def _mark_bridges(state: State, rules: Setup, found: Findings, tops: Cards, at_hand: Cards) -> None:
    mark(found.bridges, -1, NO_BRIDGE)
    marked = state.up
    for easy in (1, 0):
        planks = at_hand if easy else at_hand | state.in_hand
        done = state.up
        level = board.children(tops, rules) & ~done
        length = 0
        while level:
            mark(found.bridges, level & ~marked, _BRIDGE[easy, length])
            done |= level
            level = board.children(level & planks, rules) & ~done
            length += 1
        marked = done
    once = twice = 0
    for column in range(rules.columns):
        served = 0
        level = bit(state.tops[column])
        while level:
            level = board.children(level, rules) & ~(served | state.up)
            served |= level
            level &= at_hand | state.in_hand
        found.served[column] = served
        twice |= once & served
        once |= served
    found.served_twice = twice
    mark(found.servers, -1, 0)
    mark(found.servers, once, 1)
    mark(found.servers, twice, 2)


@inline
def _mark_stages(state: State, rules: Setup, found: Findings, tops: Cards, at_hand: Cards) -> None:
    """Play in rounds an easier game, in which no card is ever covered and no parent used up.

    This is the relaxed planning graph of Hoffmann and Nebel. A card that leaves the hand shows the
    one under it and, if there is another pass, brings the later ones a place forward.
    """
    mark(found.shown, -1, NEVER)
    mark(found.wanted, -1, NEVER)
    mark(found.due, -1, NEVER)
    ordered = _order_matters(state, rules)
    had = at_hand if ordered else at_hand | state.in_hand
    buried = ALL_CARDS & ~(state.up | found.tableau | state.in_hand | had)
    mark(found.shown, had, 0)
    had |= bit(board.reserve_top(state))
    in_view = gone = every_draw = 0
    draw = _coming_draw(state, rules)
    if ordered and state.redeals:
        for place in range(draw - 1, state.hand_size, draw):
            every_draw |= 1 << place
    up, free, wanted, due = state.up, tops, 0, 0
    for with_buried in range(2):
        rounds = 0
        while True:
            stage = _STAGE[with_buried, rounds]
            rising, fitting = (up << 4 | 15) & ~up & ALL_CARDS, board.children(free, rules)
            mark(found.due, rising & ~due, stage)
            mark(found.wanted, (rising | fitting) & ~(wanted | state.up), stage)
            due |= rising
            wanted |= rising | fitting
            raised, built = rising & (had | free), fitting & had & ~(free | up)
            if not raised | built:
                break
            leaving = (raised | built) & state.in_hand & ~free
            up |= raised
            free |= built | board.parents(raised & found.tableau, rules) & found.tableau
            rounds += 1
            if leaving and ordered and state.in_hand & ~had:
                while leaving:
                    gone |= 1 << found.depths[lowest(leaving)]
                    leaving &= leaving - 1
                places = _shown_without(gone, every_draw, state, draw) & ~in_view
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
def _shown_without(gone: int, every_draw: int, state: State, draw: int) -> int:
    """The places in the hand that can come to the top once some or all of these have gone."""
    places = gone >> 1 | every_draw
    for shift in range(1, draw):
        places |= every_draw << shift & -(gone & -gone)
        gone &= gone - 1
    return int(places & (1 << state.hand_size) - 1)


@inline
def _passes(state: State) -> int:
    """The redeals to come: 0, 1, more, or no end of them."""
    return 3 if state.redeals == UNLIMITED else int(min(state.redeals, 2))


@inline
def _list_cards(state: State, found: Findings) -> int:
    """For each card: where it is, and how far from a column and from its foundation.

    A climb is the cards that must go up before it does: none, or a distance and an obstacle.
    """
    rows, parts, count = found.rows, found.parts, 0
    last_pass = (state.redeals == 0) * PLACES * BRIDGES * CLIMBS
    mark(found.distances, -1, 7)
    mark(found.climbs, -1, _CLIMB[7])
    rising = board.next_up(state)
    for distance in range(7):
        mark(found.distances, rising, distance)
        mark(found.climbs, rising, _CLIMB[distance])
        rising = rising << 4 & ALL_CARDS
    # With no branch or table in them, these loops do many cards in one instruction.
    for card in range(64):
        prospects = found.bridges[card] * CLIMBS + found.climbs[card] + found.obstacles[card]
        parts[0, card] = ROW.card + found.places[card] * BRIDGES * CLIMBS + prospects
    for card in range(64):
        stages = (found.places[card] * STAGES + found.wanted[card]) * STAGES + found.due[card]
        parts[1, card] = ROW.card_stages + stages * 3 + found.servers[card]
    for card in range(64):
        parts[2, card] = ROW.card_in_suit + found.places[card] * PLACES * 8 + found.distances[card]
    cards = ALL_CARDS & ~state.up
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        rows[count], rows[count + 1] = parts[0, card] + last_pass, parts[1, card]
        rows[count + 2] = parts[2, card] + found.places[card - 4 & 63] * 8
        count += 3
    if board.reserve_top(state) >= 0:
        time_left = _passes(state) * 5 + min((state.hand_size - state.turned) // 6, 4)
        prospects = (parts[0, board.reserve_top(state)] - ROW.card) % (BRIDGES * CLIMBS)
        rows[count] = ROW.reserve_top + time_left * BRIDGES * CLIMBS + prospects
        count += 1
    return count


@inline
def _list_hand(state: State, rules: Setup, found: Findings, count: int, fitting: Cards) -> int:
    """For each known hand card: how deep it lies, and how soon it and the card on it can go."""
    rising = board.next_up(state)
    mark(found.eases, -1, 0)
    mark(found.eases, rising << 4 | board.children(fitting, rules), 1)
    mark(found.eases, rising | fitting, 2)
    first_row = ROW.hand_card + (state.redeals == 0) * 4 * 8 * 3 * 3 * 2
    rows, parts = found.rows[count:], found.parts[0]
    for card in range(64):
        parts[card] = ((found.places[card] - PASSING) * 8 * 3 + found.eases[card]) * 3 * 2
    cycling, turned = state.redeals == UNLIMITED, state.turned
    cover = listed = 0
    # The cards that could not go up before some card that lies above them in the hand.
    held_down = 0
    # A shuffle to come makes the order of the deeper cards unimportant.
    deepest = max(turned - 5, 0) if rules.shuffled and state.redeals else 0
    for place in range(state.hand_size - 1, deepest - 1, -1):
        card = state.hand[place & 63]
        if card >= 0:
            depth = min(place >> 2, 7) if cycling else _DEPTH[abs(turned - place)]
            row = (depth * 3 * 3 + cover) * 2 + (held_down >> card & 1)
            rows[listed] = first_row + parts[card] + row
            listed += 1
            cover = found.eases[card]
            held_down = _LOWER_IN_SUIT[card] | held_down * (not cycling)
    return count + listed


@inline
def _list_hand_stages(state: State, rules: Setup, found: Findings, count: int) -> int:
    """A card harms by lying over a lower one of its suit, and more so if over a parent too."""
    rows, parts = found.rows[count:], found.parts[0]
    for card in range(64):
        parts[card] = (found.shown[card] * STAGES + found.wanted[card]) * 3 * 3 * 4
    draw, turned, size = _coming_draw(state, rules), state.turned, state.hand_size
    by_draws = draw > 1 and state.redeals > 0
    beneath = in_draw = listed = 0
    for place in range(size):
        card = state.hand[place]
        if card >= 0:
            if by_draws and in_draw == 0:
                beneath = 0
            row = min(draw - 1 - in_draw, 2) * 3
            if beneath & _LOWER_IN_SUIT[card]:
                row += 1 + (board.children(beneath, rules) >> card & 1)
            zone = (place >= turned) * 2 + (2 * place >= size)
            rows[listed] = ROW.hand_stages + parts[card] + row * 4 + zone
            listed += 1
            beneath |= bit(card)
        in_draw = (in_draw + 1) * (in_draw + 1 < draw)
    return count + listed


@inline
def _list_twins(state: State, rules: Setup, found: Findings, count: int) -> int:
    """For the two cards of a rank and colour: where they are, and where their parents are."""
    rows, pairs, listed = found.rows[count:], found.parts[0], 0
    for card in range(64):
        pairs[card] = found.places[card] * PLACES + found.places[card + 2]
    for colour in range(2):
        pairs[52 + colour] = pairs[colour] * rules.last_on_base
    first_row = ROW.twins + (state.redeals == 0) * PAIRS * 13
    flip = 0 if rules.build == SUIT else 1
    cards = ~(state.up & state.up >> 2) & CLUBS * 3
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        twins, parents = _PAIR[pairs[card] & 255], _PARENT_PAIR[pairs[card + 4 ^ flip] & 255]
        rows[listed] = first_row + twins * 13 + (card >> 2)
        rows[listed + 1] = ROW.twins_and_parents + twins * PARENT_PAIRS + parents
        listed += 2
    return count + listed


@inline
def _list_columns(state: State, rules: Setup, found: Findings, count: int) -> int:
    for column in range(rules.columns):
        head, top = state.heads[column], state.tops[column]
        span = 13 if head == top else top >> 2
        found.rows[count] = ROW.column + (head >> 2 if head >= 0 else 13) * 14 + span
        count += 1
        if head >= 0:
            served = found.served[column] & state.unseen
            use = min(popcount(served), 4) * 4 + min(popcount(served & ~found.served_twice), 3)
            row = (use * STAGES + found.wanted[head]) * STAGES + found.due[top]
            found.rows[count] = ROW.column_stages + row
            count += 1
    return count


@inline
def _list_openings(
    state: State, found: Findings, count: int, playable: Cards, at_hand: Cards
) -> int:
    """How likely the next unseen card is to have a place, and what can be played meanwhile."""
    rows = found.rows
    unseen = min(popcount(state.unseen), 13) * 14
    rows[count] = ROW.unseen_wanted + unseen + min(popcount(state.unseen & playable), 13)
    soon = min(popcount(state.unseen & found.wanted_soon), 13)
    rows[count + 1] = ROW.unseen_wanted + 14 * 14 + unseen + soon
    cards, first = playable & at_hand & state.in_hand, 32
    choices = min(popcount(cards), 5)
    while cards:
        first = min(first, found.depths[lowest(cards)])
        cards &= cards - 1
    rows[count + 2] = ROW.hand_wanted + choices * 9 + (first >> 2)
    return count + 3


@inline
def _list_sizes(state: State, rules: Setup, found: Findings, count: int) -> int:
    rows, passes = found.rows, _passes(state)
    reserve, stock = state.reserve_size, state.hand_size - state.turned
    for colour in range(2):
        one, other = popcount(state.up & CLUBS << colour), popcount(state.up & CLUBS << colour + 2)
        rows[count + colour] = ROW.colour + max(one, other) * 14 + min(one, other)
    time_left = min(state.redeals, 4) * 9 + min(stock >> 2, 8)
    rows[count + 2] = ROW.time_left + time_left * 14 + min(reserve, 13)
    turning_up = board.reserve_top(state) == board.EXPOSED
    rows[count + 3] = ROW.reserve_size + (passes * 27 + reserve) * 2 + turning_up
    rows[count + 4] = ROW.stock_size + passes * 52 + stock
    rows[count + 5] = ROW.hand_size + passes * 52 + state.hand_size
    rows[count + 6] = ROW.score + popcount(state.up)
    runs = min(rules.runs, WHOLE_OR_TOP)  # `top` has no row of its own
    rows[count + 7] = ROW.tableau_rules + rules.build * 9 + runs * 3 + rules.spaces
    draw = min(board.draw_in(state.redeals, rules), 3) - 1
    options = rules.shuffled * 4 + rules.open_stock * 2 + rules.last_on_base
    rows[count + 8] = ROW.stock_rules + draw * 8 + options
    return count + 9
