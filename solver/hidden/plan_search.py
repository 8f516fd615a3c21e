"""Best-first search for a plan: the steps up to the next card that comes into view.

Until then nothing is left to chance. The state where a plan ends is a chance node, and the
network says what its value is.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.game.rules import ANY_RUN, Rules
from solver.game.scopes import STANDARD_RULES
from solver.hidden import board, steps
from solver.hidden.board import NO_CARD, NO_STEP, UNLIMITED, Setup, State, encode_setup, mix
from solver.hidden.network import MEMO_SLOTS, MemoEntry, Scratch, key_of, look_ahead, recall
from solver.hidden.network_files import Network, Weights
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
UNJUDGED = math.nan


class Tree(NamedTuple):
    """Room for one search at a time, by one network under one rule set."""

    rules: Records
    weights: Weights
    scratch: Records
    memo: Records
    nodes: Records
    queue: Int64s
    visited: Int64s  # its last word is the number of searches so far
    steps: Int16s  # those from one node, or all of a plan
    keys: Int64s  # of the children of one node


def new_tree(rules: Rules, network: Network, capacity: int, memo: Records | None = None) -> Tree:
    PLANNER_SCOPE.check(rules, "the planner")
    scale, each = SCALES[network.goal], CARD_VALUES[network.goal]
    return Tree(
        rules=encode_setup(rules, Setup, card_value=each, pull=PULL * scale, margin=MARGIN * scale),
        weights=network.weights,
        scratch=zeroed(Scratch),
        memo=zeroed(MemoEntry, MEMO_SLOTS) if memo is None else memo,
        nodes=np.empty(capacity, struct_type(State)),
        queue=np.empty(capacity, np.int64),
        visited=np.zeros((4 << capacity.bit_length()) + 1, np.int64),
        steps=np.empty(steps.MAX_STEPS + 2 * capacity, np.int16),
        keys=np.empty(steps.MAX_STEPS, np.int64),
    )


def encode_state(seen: PartialPosition, rules: Rules, move: Move | None = None) -> Records:
    """After any move, but before a card that it turns is seen. The reserve's top must be known.

    Positions that free draws turn into each other get one state, and so one plan.
    """
    hand, is_free = seen.waste + seen.stock[::-1], rules.are_passes_free(seen.redeals_used)
    if rules.stock_at_will:
        known = [card for card in hand + seen.stock_any_order if card is not None]
        known.sort(key=board.card_numbers(seen.base).__getitem__)
        stock = (None,) * (len(hand) - len(known))
        seen = replace(seen, waste=tuple(known), stock=stock, stock_any_order=())
    elif is_free and len(seen.waste) % rules.draws[-1] == 0 and None not in hand:
        seen = replace(seen, waste=hand, stock=())
    if len(seen.unseen) == 1 and None in seen.reserve:
        reserve = tuple(seen.unseen[0] if card is None else card for card in seen.reserve)
        seen = replace(seen, reserve=reserve, unseen=())
    state = board.encode_board(seen, rules, State)
    if move:
        take_lone_step(state, encode_setup(rules, Setup), board.encode_move(move, seen.base))
    return state


@entry_point
def take_lone_step(state: Records, rules: Records, step: int) -> None:
    """Make one move as a person would, with no duty to follow it up."""
    steps.take_step(state[0], rules[0], step)
    state[0].must_raise = NO_CARD


@entry_point
def search(tree: Tree, enough: int, margin: float) -> tuple[int, int]:
    """Search from the first node. Returns where the best plan ends, and the number of nodes.

    Once there is a chance node, the search ends at `enough` nodes, or when no open node comes
    within `margin` of it in log-odds. Without one it may fill the tree, and its plan is then a win
    or the best it can do, which may be nothing.
    """
    end, size = find_plan(tree, enough, margin)
    judge(tree, end)
    return end, size


@kernel
def find_plan(tree: Tree, enough: int, margin: float) -> tuple[int, int]:
    """As `search`, but a plan that has no rival is left UNJUDGED. With draw 1, most have none."""
    rules, nodes, root = tree.rules[0], tree.nodes, tree.nodes[0]
    root.parent, root.logit = -1, UNJUDGED
    steps.settle(root, rules)
    if root.exposed or board.is_won(root):
        return 0, 1
    pull = 0.0 if root.unseen else PULL_TO_THE_END
    if steps.can_learn_by_turning(root, rules):
        pull = rules.pull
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
        for choice in range(steps.list_steps(nodes[parent], rules, tree.steps)):
            if size == len(nodes):
                break
            nodes[size] = nodes[parent]
            child = nodes[size]
            child.parent = parent
            child.step = tree.steps[choice]
            steps.take_step(child, rules, tree.steps[choice])
            steps.settle(child, rules)
            if board.is_won(child):
                return size, size + 1
            if _is_new(child, rules, tree.visited):
                tree.keys[size - first] = look_ahead(child, rules, tree.memo)
                size += 1
        if best < 0 and not waiting and size == first + 1 and nodes[first].exposed:
            nodes[first].logit = UNJUDGED
            return first, size
        for number in range(first, size):
            child = nodes[number]
            if best >= 0 and size >= enough and not child.exposed:
                continue  # it will never be opened
            key = tree.keys[number - first]
            child.logit = recall(child, key, rules, tree.weights, tree.scratch[0], tree.memo)
            child.priority = child.logit + pull * (board.progress(child) - 4 * child.reserve_size)
            if not child.exposed:
                _push(tree.queue, waiting, child.priority, number)
                waiting += 1
            elif best < 0 or child.priority > nodes[best].priority:
                best = number
    return (best if best >= 0 else _best_without_chance(nodes, size)), size


@inline
def judge(tree: Tree, end: int) -> float:
    """The log-odds of the node where a plan ends."""
    state, rules = tree.nodes[end], tree.rules[0]
    if math.isnan(state.logit):
        key = key_of(state, rules)
        state.logit = recall(state, key, rules, tree.weights, tree.scratch[0], tree.memo)
    return float(state.logit)


@inline
def _best_without_chance(nodes: Records, size: int) -> int:
    """The highest score if every line has been tried, else the most promising progress."""
    best, highest = 0, -np.inf
    for number in range(size):
        node = nodes[number]
        if size < len(nodes):
            priority = float(popcount(node.up))
        elif board.progress(node) > board.progress(nodes[0]):
            priority = node.logit + PULL_TO_THE_END * board.progress(node)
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
    key = mix(key ^ board.head_cards(state) ^ state.redeals << 52)
    if rules.runs != ANY_RUN:
        key = mix(key ^ board.uncovered(state))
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
def expand(tree: Tree, start: Records, end: int) -> int:
    """Move `start` to that node. Lists the way in `steps`, with those that are forced."""
    state, rules, choices = start[0], tree.rules[0], tree.queue
    left = count = 0
    while end:
        choices[left], end = tree.nodes[end].step, tree.nodes[end].parent
        left += 1
    while True:
        step = steps.forced_step(state, rules)
        if step == NO_STEP:
            if not left:
                return count
            left -= 1
            step = choices[left]
        steps.take_step(state, rules, step)
        tree.steps[count] = step
        count += 1
