"""Games played on from a state by the network alone, and choosing between plans by them.

Each rollout has a determinization, which the manual calls a layout: a guess at the hidden cards
that is as likely as the truth. The player sees a card of it only when that comes into view.
"""

from typing import Annotated, NamedTuple

import numpy as np

from solver.game.rules import Rules
from solver.hidden import board
from solver.hidden.board import EXPOSED, HIDDEN, TURN, Cards, Setup, State, bit, lowest, mix
from solver.hidden.network import final_value, key_of, value_at
from solver.hidden.network_files import Network
from solver.hidden.plan_search import CARD_VALUES, ENOUGH, SCALES, Tree, find_plan, judge, new_tree
from solver.hidden.steps import can_learn_by_turning, is_surveying, take_step
from solver.jit import entry_point, inline, kernel, popcount
from solver.structs import Floats, Int8s, Int64s, Records, struct_type, zeroed

Values = Floats

# The most nodes for one search inside a rollout.
CAPACITY = 800
TO_THE_END = 10**6
LAYOUTS_PER_ROUND = 8
KNOWN_PLANS = 2**13


class Determinization:
    """The reserve takes unseen cards from the front of `order`, and the hand from the back.

    So the same cards go to the same places however the game is played.
    """

    salt: int  # fixes the shuffles
    cards: int
    order: Annotated[Int8s, 52]


class KnownPlan:
    """What a recent search found. Rivals run into the same states, and a round repeats the last."""

    key: int
    nodes: int
    goes_on: int
    end: Annotated[State, struct_type(State)]


class Playout(NamedTuple):
    """All that the kernels need to play a game, which goes on from the tree's first node."""

    tree: Tree
    guess: Records
    plans: Records


@kernel
def determinize(guess: Determinization, unseen: Cards, seed: int, number: int) -> None:
    """Make the one with that number in a seed's series.

    The next reserve card matters most, so the series tries each once before any a second time.
    """
    guess.salt = mix(mix(seed) ^ number + 1)
    guess.cards = 0
    while unseen:
        guess.order[guess.cards] = lowest(unseen)
        guess.cards += 1
        unseen &= unseen - 1
    if guess.cards:
        order, first = guess.order[: guess.cards], number % guess.cards
        _shuffle(order, 0, mix(seed ^ 1))
        order[0], order[first] = order[first], order[0]
        _shuffle(order, 1, guess.salt)


@inline
def _shuffle(order: Int8s, start: int, salt: int) -> None:
    for place in range(start, len(order) - 1):
        other = place + mix(salt ^ place + 1) % (len(order) - place)
        order[place], order[other] = order[other], order[place]


@kernel
def _reveal(state: State, guess: Determinization) -> None:
    """Give each card that has come into view the face that it has in the guess."""
    state.exposed = 0
    if board.reserve_top(state) == EXPOSED:
        state.reserve[state.reserve_size - 1] = _take_unseen(state, guess, 0, 1)
    if state.hidden_in_hand:
        for place in range(min(state.turned + 1, state.hand_size)):
            if state.hand[place] <= EXPOSED:
                if state.hand[place] == EXPOSED and _is_loose(state, guess, place):
                    card = _take_loose(state, guess)
                else:
                    card = _take_unseen(state, guess, guess.cards - 1, -1)
                state.hand[place] = card
                state.in_hand |= bit(card)
                state.hidden_in_hand -= 1
    if popcount(state.unseen) == 1 and state.reserve_size and state.reserve[0] == HIDDEN:
        state.reserve[0] = _take_unseen(state, guess, 0, 1)


@inline
def _take_unseen(state: State, guess: Determinization, place: int, direction: int) -> int:
    while not state.unseen & bit(guess.order[place]):
        place += direction
    state.unseen ^= bit(guess.order[place])
    return int(guess.order[place])


@inline
def _is_loose(state: State, guess: Determinization, place: int) -> bool:
    """Whether a stock place holds a loose card, where unseen cards may share the stock."""
    loose = popcount(state.loose)
    if loose == 0 or loose == state.hidden_in_hand:
        return loose > 0
    places = 0
    for later in range(place, state.hand_size):
        places += state.hand[later] < 0
    return mix(guess.salt ^ (state.redeals + 1 << 16 | places << 8)) % places < loose


@inline
def _take_loose(state: State, guess: Determinization) -> int:
    first, least = 0, -1
    cards = state.loose
    while cards:
        key = mix(guess.salt ^ (state.redeals + 1 << 16 | lowest(cards)))
        if least < 0 or key < least:
            first, least = lowest(cards), key
        cards &= cards - 1
    state.loose ^= bit(first)
    return first


@kernel
def look(game: Playout) -> None:
    """See what the first node has turned up, and all else that is free to see."""
    state = game.tree.nodes[0]
    _reveal(state, game.guess[0])
    while is_surveying(state):
        take_step(state, game.tree.rules[0], TURN)
        _reveal(state, game.guess[0])


@kernel
def plan_on(tree: Tree) -> tuple[int, int, bool]:
    """As `find_plan`, and whether the game goes on after the plan."""
    nodes, before = tree.nodes, board.progress(tree.nodes[0])
    end, size = find_plan(tree, ENOUGH, tree.rules[0].margin)
    cut_short = size == len(nodes) and board.progress(nodes[end]) > before
    return end, size, not board.is_won(nodes[end]) and (nodes[end].exposed != 0 or cut_short)


@inline
def _follow_plan(game: Playout) -> tuple[int, bool]:
    """Move the first node to the end of its plan, which may be known. It counts the same nodes."""
    nodes, state, rules = game.tree.nodes, game.tree.nodes[0], game.tree.rules[0]
    # While the stock is hidden a search is over sooner than a plan is looked up.
    if state.hidden_in_hand:
        end, size, goes_on = plan_on(game.tree)
        nodes[0] = nodes[end]
        return size, goes_on
    key = mix(key_of(state, rules) ^ state.must_raise << 1 ^ state.came_back)
    for column in range(rules.columns):
        card = state.tops[column]
        while card >= 0:
            key ^= mix(1 << 20 | column << 8 | card)
            card = state.parents[card]
    known = game.plans[key & KNOWN_PLANS - 1]
    if known.key != key:
        end, known.nodes, known.goes_on = plan_on(game.tree)
        known.key, known.end = key, nodes[end]
    nodes[0] = known.end
    return known.nodes, known.goes_on != 0


@inline
def ends_a_chance_step(state: State, rules: Setup) -> bool:
    """Games are compared after as many chance steps, so that they have had the same luck.

    One ends with each card turned from the stock or, once that is known, from the reserve.
    """
    return not (board.reserve_top(state) == EXPOSED and can_learn_by_turning(state, rules))


@kernel
def play_chance_steps(game: Playout, count: int) -> tuple[float, int, bool]:
    """Move the first node on. Returns its value, the nodes used, and whether the game goes on."""
    nodes, rules, used = game.tree.nodes, game.tree.rules[0], 0
    while count:
        look(game)
        size, goes_on = _follow_plan(game)
        used += size
        if not goes_on:
            return final_value(nodes[0], rules), used, False
        count -= ends_a_chance_step(nodes[0], rules)
    return value_at(judge(game.tree, 0)), used, True


@entry_point
def roll_out(
    game: Playout, start: Records, chance_steps: int, seed: int, first: int, values: Values
) -> int:
    """Fill a row of `values` for each start, on the layouts from `first`. Returns the nodes used.

    A game that is still going after so many `chance_steps` is judged by the network.
    """
    used = 0
    for row in range(len(start)):
        for number in range(values.shape[1]):
            game.tree.nodes[0] = start[row]
            determinize(game.guess[0], start[row].unseen, seed, first + number)
            count = chance_steps + (not ends_a_chance_step(start[row], game.tree.rules[0]))
            values[row, number], size, _ = play_chance_steps(game, count)
            used += size
    return used


class Schedule(NamedTuple):
    """The settings of successive halving (Karnin, Koren and Somekh).

    A round plays every candidate on one more block of layouts.
    """

    window: float  # how far behind the favourite a candidate may start, in log-odds
    nodes_per_candidate: int  # sets how many may start
    chance_steps: tuple[int, ...]  # how far each round looks; the last number holds from then on
    trust: float  # the network's value counts as so many layouts
    surprise: float = 0  # what one layout not yet tried might give a candidate that looks no better
    negligible: float = 0.003  # one drops out if it cannot hope to lead an even game by this much
    margin: float = 2.5  # that of the search for candidates


HIDDEN_STOCK = Schedule(
    window=0.6, nodes_per_candidate=10_000, chance_steps=(6, 6, 12), trust=3, surprise=0.25
)
# Where only the reserve is hidden there are few chance nodes, each with many rivals.
KNOWN_STOCK = Schedule(window=1.0, nodes_per_candidate=1000, chance_steps=(1, 2, 3, 4), trust=2)
# With any card to be had, rivals are more still, and most are as good as each other.
STOCK_AT_WILL = KNOWN_STOCK._replace(
    window=0.7, nodes_per_candidate=2000, negligible=0.005, margin=1.7
)
# Wins are rare, and hang on an order of draws that the network judges poorly.
FEW_KNOWN_PASSES = KNOWN_STOCK._replace(
    window=3.0, chance_steps=(2, 4, 12), negligible=0.001, margin=4.0
)


class Rollouts:
    """The network alone plays on from any state under one rule set. It counts the nodes."""

    def __init__(self, rules: Rules, network: Network, capacity: int = CAPACITY) -> None:
        self.nodes = 0
        self.network, self.known_stock = network, KNOWN_STOCK
        if rules.stock_at_will:
            self.known_stock = STOCK_AT_WILL
        elif rules.redeal_order == "kept" and rules.draws[-1] > 1 and rules.redeals != "unlimited":
            self.known_stock = FEW_KNOWN_PASSES
        self.tree = new_tree(rules, network, capacity)
        self.game = Playout(self.tree, zeroed(Determinization), zeroed(KnownPlan, KNOWN_PLANS))

    def play_round(
        self, states: Records, chance_steps: int, seed: int, first: int, layouts: int
    ) -> Values:
        """What each state comes to on each of the layouts numbered from `first`."""
        values = np.empty((len(states), layouts))
        self.nodes += roll_out(self.game, states, chance_steps, seed, first, values)
        return values

    def scores(self, values: Values) -> Values:
        """Those of games that were played to the end."""
        return np.where(values == 1, 52, np.rint(values / CARD_VALUES[self.network.goal]))


def successive_halving(tree: Records, rollouts: Rollouts, effort: int, seed: int) -> int:
    """The number of the best chance node in a search tree, by rollouts on shared layouts."""
    priorities = tree["priority"]
    candidates: Int64s = tree["exposed"].nonzero()[0]
    candidates = candidates[(-priorities[candidates]).argsort(kind="stable")]
    favourite, scale = tree[candidates[0]], SCALES[rollouts.network.goal]
    if favourite["hidden_in_hand"]:
        schedule, block = HIDDEN_STOCK, LAYOUTS_PER_ROUND
    else:
        # One layout for each card that the reserve could show next.
        schedule, block = rollouts.known_stock, int(favourite["unseen"]).bit_count()
    candidates = candidates[: 2 + effort // schedule.nodes_per_candidate]
    lags = favourite["priority"] - priorities[candidates]
    # Where a game is all but decided, the same log-odds are worth less.
    slope = 0.25 / (1 + float(favourite["logit"]) ** 2 / 8) ** 2
    handicaps = (schedule.trust * slope * lags[lags <= schedule.window * scale]).tolist()
    candidates, values = candidates[: len(handicaps)], np.empty((len(handicaps), 0))
    bar, last_node = schedule.negligible * scale * 2 * slope**0.5, rollouts.nodes + effort
    while len(candidates) > 1 and rollouts.nodes < last_node:
        played = values.shape[1]
        chance_steps = schedule.chance_steps[min(played // block, len(schedule.chance_steps) - 1)]
        latest = rollouts.play_round(tree.take(candidates), chance_steps, seed, played, block)
        values = np.concatenate([values, latest], axis=1)
        # With so few candidates, lists are quicker than arrays.
        totals = zip(values.sum(axis=1).tolist(), handicaps, strict=True)
        means = [(total - less) / (played + block + schedule.trust) for total, less in totals]
        leader, *rivals = sorted(range(len(means)), key=means.__getitem__, reverse=True)
        allowance = 4 * slope * scale * schedule.surprise / (played + block)
        # The better half stay, if their leads may be above the bar within two standard errors.
        kept = [leader]
        for row in rivals[: max(1, len(rivals) // 2)]:
            if means[row] - means[leader] + 2 * lead_error(values, row, leader) > bar - allowance:
                kept.append(row)
        candidates, values = candidates.take(kept), values.take(kept, 0)
        handicaps = [handicaps[row] for row in kept]
    return int(candidates[0])


@entry_point
def lead_error(values: Values, row: int, other: int) -> float:
    """The standard error of one row's mean lead over another."""
    total = squares = 0.0
    layouts = values.shape[1]
    for layout in range(layouts):
        lead = values[row, layout] - values[other, layout]
        total, squares = total + lead, squares + lead * lead
    return float(max(squares - total * total / layouts, 0.0) ** 0.5 / layouts)
