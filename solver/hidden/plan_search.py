"""Best-first search for a plan: the steps up to the next card that comes into view.

Until then nothing is left to chance. The state where a plan ends is a chance node, and the
network says what its value is.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver.game.position import PartialPosition
from solver.game.rules import ANY_RUN, Rules
from solver.game.scopes import STANDARD_RULES
from solver.hidden.board import (
    NO_STEP,
    UNLIMITED,
    Setup,
    State,
    card_number,
    encode_board,
    encode_setup,
    head_cards,
    is_won,
    mix,
    progress,
    uncovered,
)
from solver.hidden.network import MEMO_SLOTS, MemoEntry, Scratch, evaluate, look_ahead
from solver.hidden.network_files import Weights
from solver.hidden.steps import (
    MAX_STEPS,
    can_learn_by_turning,
    forced_step,
    list_steps,
    settle,
    take_step,
)
from solver.jit import entry_point, inline, kernel, popcount
from solver.structs import Int16s, Int64s, Records, struct_type, zeroed

# What the planner's steps can play.
PLANNER_SCOPE = STANDARD_RULES
# The value of each card up in a loss, where a win is 1.
CARD_VALUES = {"win": 0.0005, "score": 1 / 52}
# Log-odds of a score differ less than those of a win, so margins and windows shrink alike.
SCALES = {"win": 1.0, "score": 0.25}
# Log-odds added for each card of progress.
# Most moves can wait one more draw at almost no cost, so noise in the values would put them off.
PULL = 0.03
# With nothing left to learn, values alone would not lead the search towards the end of the game.
PULL_TO_THE_END = 0.3
# The limits of a search inside a rollout.
ENOUGH, MARGIN = 100, 1.0


class Tree(NamedTuple):
    """Room for one search at a time, always by the same network under the same rules."""

    nodes: Records
    queue: Int64s
    visited: Int64s  # its last word is the number of searches so far
    steps: Int16s
    keys: Int64s  # of the children of one node
    scratch: Records
    memo: Records


def new_tree(capacity: int, memo: Records | None = None) -> Tree:
    return Tree(
        nodes=np.empty(capacity, struct_type(State)),
        queue=np.empty(capacity, np.int64),
        visited=np.zeros((4 << capacity.bit_length()) + 1, np.int64),
        steps=np.empty(MAX_STEPS, np.int16),
        keys=np.empty(MAX_STEPS, np.int64),
        scratch=zeroed(Scratch),
        memo=zeroed(MemoEntry, MEMO_SLOTS) if memo is None else memo,
    )


def encode_rules(rules: Rules, goal: str = "win") -> Records:
    PLANNER_SCOPE.check(rules, "the planner")
    pull, margin = PULL * SCALES[goal], MARGIN * SCALES[goal]
    return encode_setup(rules, Setup, card_value=CARD_VALUES[goal], pull=pull, margin=margin)


def encode_state(seen: PartialPosition, rules: Rules) -> Records:
    """The reserve's top card must be known.

    Positions that free draws turn into each other get one state, and so one plan.
    """
    hand, is_free = seen.waste + seen.stock[::-1], rules.are_passes_free(seen.redeals_used)
    if rules.stock_at_will:
        known = [card for card in hand + seen.stock_any_order if card is not None]
        known.sort(key=lambda card: card_number(card, seen.base))
        stock = (None,) * (len(hand) - len(known))
        seen = replace(seen, waste=tuple(known), stock=stock, stock_any_order=())
    elif is_free and len(seen.waste) % rules.draws[-1] == 0 and None not in hand:
        seen = replace(seen, waste=hand, stock=())
    if len(seen.unseen) == 1 and None in seen.reserve:
        reserve = tuple(seen.unseen[0] if card is None else card for card in seen.reserve)
        seen = replace(seen, reserve=reserve, unseen=())
    return encode_board(seen, rules, State)


@entry_point
def search(
    tree: Tree, all_rules: Records, weights: Weights, enough: int, margin: float
) -> tuple[int, int]:
    """Search from the first node. Returns where the best plan ends, and the number of nodes.

    Once there is a chance node, the search ends at `enough` nodes, or when no open node comes
    within `margin` of it in log-odds. Without one it may fill the tree, and its plan is then a win
    or the best it can do, which may be nothing.
    """
    end, size = find_plan(tree, all_rules[0], weights, enough, margin)
    judge(tree, all_rules[0], weights, end)
    return end, size


@kernel
def find_plan(
    tree: Tree, rules: Setup, weights: Weights, enough: int, margin: float
) -> tuple[int, int]:
    """As `search`, but a plan that has no rival is not judged. With draw 1, most have none."""
    nodes = tree.nodes
    root = nodes[0]
    root.parent = -1
    settle(root, rules)
    if root.exposed or is_won(root):
        return 0, 1
    pull = _pull(root, rules)
    root.logit = root.priority = 0
    tree.visited[-1] += 1
    _is_new(root, rules, tree.visited)
    tree.queue[0] = 0
    size = waiting = 1
    best = -1
    while waiting and size < len(nodes):
        parent = _pop(tree.queue, waiting)
        waiting -= 1
        if best >= 0 and (size >= enough or nodes[parent].priority + margin < nodes[best].priority):
            break
        first = size
        for choice in range(list_steps(nodes[parent], rules, tree.steps)):
            if size == len(nodes):
                break
            nodes[size] = nodes[parent]
            child = nodes[size]
            child.parent = parent
            child.step = tree.steps[choice]
            take_step(child, rules, tree.steps[choice])
            settle(child, rules)
            if is_won(child):
                return size, size + 1
            if _is_new(child, rules, tree.visited):
                tree.keys[size - first] = look_ahead(child, rules, tree.memo)
                size += 1
        if best < 0 and not waiting and size == first + 1 and nodes[first].exposed:
            return first, size
        for number in range(first, size):
            child = nodes[number]
            if best >= 0 and size >= enough and not child.exposed:
                continue  # it will never be opened
            _assess(child, tree.keys[number - first], rules, weights, tree, pull)
            if not child.exposed:
                _push(tree.queue, waiting, child.priority, number)
                waiting += 1
            elif best < 0 or child.priority > nodes[best].priority:
                best = number
    return (best if best >= 0 else _best_without_chance(nodes, size)), size


@inline
def judge(tree: Tree, rules: Setup, weights: Weights, end: int) -> None:
    """Give its value to the node where a plan ends, if that is a chance node."""
    state = tree.nodes[end]
    if state.exposed:
        key = look_ahead(state, rules, tree.memo)
        _assess(state, key, rules, weights, tree, _pull(tree.nodes[0], rules))


@inline
def _pull(root: State, rules: Setup) -> float:
    if can_learn_by_turning(root, rules):
        return rules.pull
    return 0.0 if root.unseen else PULL_TO_THE_END


@inline
def _assess(
    state: State, key: int, rules: Setup, weights: Weights, tree: Tree, pull: float
) -> None:
    entry = tree.memo[key & len(tree.memo) - 1]
    if entry.key != key:
        entry.key, entry.logit = key, evaluate(state, rules, weights, tree.scratch[0])
    state.logit = entry.logit
    state.priority = state.logit + pull * (progress(state) - 4 * state.reserve_size)


@inline
def _best_without_chance(nodes: Records, size: int) -> int:
    """The highest score if every line has been tried, else the most promising progress."""
    best, highest = 0, -np.inf
    for number in range(size):
        node = nodes[number]
        if size < len(nodes):
            priority = float(popcount(node.up))
        elif progress(node) > progress(nodes[0]):
            priority = node.logit + PULL_TO_THE_END * progress(node)
        else:
            continue
        if priority > highest:
            best, highest = number, priority
    return best


@inline
def _is_new(state: State, rules: Setup, visited: Int64s) -> bool:
    """Enter the state. A clash of hashes can only waste a node or overlook a plan."""
    turned = state.turned + 0
    if state.redeals == UNLIMITED and (turned % rules.draw == 0 or turned == state.hand_size):
        turned = 0
    key = mix(state.up ^ state.reserve_size << 52)
    key = mix(key ^ state.in_hand ^ turned << 52)
    key = mix(key ^ head_cards(state) ^ state.redeals << 52)
    if rules.runs != ANY_RUN:
        key = mix(key ^ uncovered(state))
    slot = key & len(visited) - 2
    key ^= visited[-1]
    if visited[slot] == key:
        return False
    visited[slot] = key
    return True


@inline
def _push(heap: Int64s, size: int, priority: float, node: int) -> None:
    entry = int(priority * 65536) << 32 | node
    while size and heap[size - 1 >> 1] < entry:
        heap[size] = heap[size - 1 >> 1]
        size = size - 1 >> 1
    heap[size] = entry


@inline
def _pop(heap: Int64s, size: int) -> int:
    first, entry = heap[0], heap[size - 1]
    place, child = 0, 1
    while child < size - 1:
        child += child + 1 < size - 1 and heap[child + 1] > heap[child]
        if heap[child] <= entry:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = entry
    return int(first & 0xFFFFFFFF)


@entry_point
def expand(start: Records, all_rules: Records, choices: Int16s, steps: Int16s) -> int:
    """Play the choices on `start`, and list them in `steps` with the forced steps between."""
    count = _list_forced(start[0], all_rules[0], steps, 0)
    for choice in choices:
        steps[count] = choice
        take_step(start[0], all_rules[0], choice)
        count = _list_forced(start[0], all_rules[0], steps, count + 1)
    return count


@kernel
def _list_forced(state: State, rules: Setup, steps: Int16s, count: int) -> int:
    step = forced_step(state, rules)
    while step != NO_STEP:
        steps[count] = step
        count += 1
        take_step(state, rules, step)
        step = forced_step(state, rules)
    return count
