"""Best-first search for a plan: the steps up to the next card that comes into view.

Until then nothing is left to chance. The state where a plan ends is a chance node, and the
network says what its value is.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.game.rules import ANY_RUN
from solver.hidden.network import ENTRY, SCRATCH, SLOTS, recall
from solver.hidden.network_files import Weights
from solver.hidden.state import LAYOUT, STATE, UNLIMITED, Record, Records, bit, mix, uncovered
from solver.hidden.steps import (
    MAX_STEPS,
    NO_STEP,
    Steps,
    can_learn_by_turning,
    forced_step,
    is_won,
    list_steps,
    progress,
    settle,
    take_step,
)
from solver.jit import entry_point, inline, kernel, popcount

# Log-odds added for each card of progress.
# With nothing left to learn, values alone would not lead the search towards the end of the game.
PULL_TO_THE_END = 0.3


class Tree(NamedTuple):
    """Room for one search at a time, always by the same network under the same rules.

    `visited` keeps the number of searches so far in its last word.
    """

    nodes: Records
    queue: NDArray[np.int64]
    visited: NDArray[np.int64]
    steps: Steps
    scratch: Records
    layout: Records
    memo: Records


def new_tree(capacity: int) -> Tree:
    return Tree(
        nodes=np.empty(capacity, STATE),
        queue=np.empty(capacity, np.int64),
        visited=np.zeros((4 << capacity.bit_length()) + 1, np.int64),
        steps=np.empty(MAX_STEPS, np.int16),
        scratch=np.zeros(1, SCRATCH),
        layout=np.zeros(1, LAYOUT),
        memo=np.zeros(SLOTS, ENTRY),
    )


@entry_point
def search(
    tree: Tree, all_rules: Records, weights: Weights, enough: int, margin: float
) -> tuple[int, int]:
    """Search from the first node. Returns where the best plan ends, and the number of nodes.

    Once there is a chance node, the search ends at `enough` nodes, or when no open node comes
    within `margin` of it in log-odds. Without one it may fill the tree, and its plan is then a win
    or the best it can do, which may be nothing.
    """
    nodes, rules = tree.nodes, all_rules[0]
    root = nodes[0]
    root.parent = -1
    settle(root, rules)
    pull = _pull(root, rules)
    if root.exposed or is_won(root):
        _assess(root, rules, weights, tree, pull)
        return 0, 1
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
                _assess(child, rules, weights, tree, pull)
                if not child.exposed:
                    _push(tree.queue, waiting, child.priority, size)
                    waiting += 1
                elif best < 0 or child.priority > nodes[best].priority:
                    best = size
                size += 1
    return (best if best >= 0 else _best_without_chance(nodes, size)), size


@inline
def _pull(root: Record, rules: Record) -> float:
    if can_learn_by_turning(root, rules):
        return float(rules.pull)
    return 0.0 if root.unseen else PULL_TO_THE_END


@inline
def _assess(state: Record, rules: Record, weights: Weights, tree: Tree, pull: float) -> None:
    state.logit = recall(state, rules, weights, tree.scratch[0], tree.memo)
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
def _is_new(state: Record, rules: Record, visited: NDArray[np.int64]) -> bool:
    """Enter the state. A clash of hashes can only waste a node or overlook a plan."""
    heads = 0
    for column in range(rules.columns):
        if state.heads[column] >= 0:
            heads |= bit(state.heads[column])
    turned = state.turned + 0
    if state.redeals == UNLIMITED and (turned % rules.draw == 0 or turned == state.hand_size):
        turned = 0
    key = mix(state.up ^ state.reserve_size << 52)
    key = mix(key ^ state.in_hand ^ turned << 52)
    key = mix(key ^ heads ^ state.redeals << 52)
    if rules.runs != ANY_RUN:
        key = mix(key ^ uncovered(state, rules))
    slot = key & len(visited) - 2
    key ^= visited[-1]
    if visited[slot] == key:
        return False
    visited[slot] = key
    return True


@inline
def _push(heap: NDArray[np.int64], size: int, priority: float, node: int) -> None:
    entry = int(priority * 65536) << 32 | node
    while size and heap[size - 1 >> 1] < entry:
        heap[size] = heap[size - 1 >> 1]
        size = size - 1 >> 1
    heap[size] = entry


@inline
def _pop(heap: NDArray[np.int64], size: int) -> int:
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
def expand(start: Records, all_rules: Records, choices: Steps, steps: Steps) -> int:
    """Play the choices on `start`, and list them in `steps` with the forced steps between."""
    count = _list_forced(start[0], all_rules[0], steps, 0)
    for choice in choices:
        steps[count] = choice
        take_step(start[0], all_rules[0], choice)
        count = _list_forced(start[0], all_rules[0], steps, count + 1)
    return count


@kernel
def _list_forced(state: Record, rules: Record, steps: Steps, count: int) -> int:
    step = forced_step(state, rules)
    while step != NO_STEP:
        steps[count] = step
        count += 1
        take_step(state, rules, step)
        step = forced_step(state, rules)
    return count
