"""The transposition table: open addressing on whole keys, so that no hash decides a verdict.

    word 0    level (4 bits) | pass (7) | undealt cards and heads (52)
    word 1    reaches (6)    | waste size (6) | tableau (52)
    words 2 and 3, with real columns, are the links

Two bits a card say whether it is up, undealt, a head or elsewhere in a column. `level` tells the
real game from each relaxed one. `reaches` is 0 for a position that has been visited, and for a
relaxed position that is known to reach a goal it is that goal. A restart sets it to 1, which is
below every goal, so that the position is entered again.
"""

from solver.jit import entry_point, inline, prefetch, wrapping_product, wrapping_sum
from solver.search.bitboard import ALL, Cards
from solver.search.state import Setup, State
from solver.search.stock import at_pass, dominates, pass_of, waste_of
from solver.search.switches import STOCK_DOMINANCE
from solver.structs import Int64s

# Level n, from 1, is the relaxation that keeps (n - 1) * prefix_step stock cards.
REAL = 15
ADDED, REPLACED, VISITED, REACHES_GOAL = range(4)
UNFINISHED = 1  # as a goal reached: below any goal, so the table cannot answer for the position
PASS_BITS = 127 << 52


@inline
def slot_of(first: int, second: int, links: int, slots: int) -> int:
    mixed = wrapping_product(first, 0x2545F4914F6CDD1D)
    mixed = wrapping_sum(mixed, wrapping_product(second, 0x1E3779B97F4A7C15))
    mixed = wrapping_sum(mixed, wrapping_product(links, 0x3C79AC492BA7B653))
    mixed = wrapping_product(mixed ^ (mixed >> 32), 0x2545F4914F6CDD1D)
    return ((mixed >> 33 & 0x7FFFFFFF) * slots) >> 31


@inline
def prefetch_slot(table: Int64s, key: State, level: int) -> None:
    """Start to fetch a position's slot, which is probably not in the CPU's cache."""
    first, links = key.undealt | key.heads | level << 59, key.link_twin + 3 * key.link_chain
    prefetch(table[slot_of(first, key.tableau, links, len(table))].ctypes.data)


@inline
def probe_and_store(
    setup: Setup, table: Int64s, key: State, level: int, left: Cards, goal: int, reaches: int
) -> int:
    """Look a position up, and store it unless the table can answer for it.

    `left` is what remains of its stock. With `reaches` above 0, record that it reaches that goal.
    """
    first, second = key.undealt | key.heads | level << 59, key.tableau
    slots, width = table.shape
    slot = slot_of(first, second, key.link_twin + 3 * key.link_chain, slots)
    is_answered = False
    outdone = -1  # the slot of an entry that this one makes needless
    while table[slot, 0] | table[slot, 1]:
        same = table[slot, 0] & ~PASS_BITS == first and table[slot, 1] & ALL == second
        if same and width > 2:
            same = table[slot, 2] == key.link_twin and table[slot, 3] == key.link_chain
        if same:
            stored = at_pass(table[slot, 0] >> 52 & 127, table[slot, 1] >> 52 & 63)
            reached = table[slot, 1] >> 58 & 63
            if stored == key.stock_position and reached == UNFINISHED:
                # No other entry may answer for it: its successors may be unfinished too.
                is_answered, outdone = False, slot
                break
            if not (reached or reaches) and dominates(setup, left, stored, key.stock_position):
                if stored == key.stock_position:
                    return VISITED
                is_answered = True
            if not reaches and dominates(setup, left, key.stock_position, stored):
                if reached >= goal:
                    return REACHES_GOAL
                if not reached:
                    outdone = slot
            # One entry for each stock position, so that marking it leaves no stale copy.
            if stored == key.stock_position:
                outdone = slot
                break
        slot = slot + 1 if slot + 1 < slots else 0
    if is_answered:
        setup.fired |= STOCK_DOMINANCE
        return VISITED
    slot = slot if outdone < 0 else outdone
    table[slot, 0] = first | pass_of(key.stock_position) << 52
    second |= wrapping_product(reaches, 1 << 58)
    table[slot, 1] = second | waste_of(key.stock_position) << 52
    if width > 2:
        table[slot, 2] = key.link_twin
        table[slot, 3] = key.link_chain
    return ADDED if outdone < 0 else REPLACED


@entry_point
def rehash(old: Int64s, new: Int64s) -> None:
    """Copy the entries of `old`, which may be a part of a table, into `new`."""
    slots, width = new.shape
    for row in range(len(old)):
        if old[row, 0] | old[row, 1]:
            links = old[row, 2] + 3 * old[row, 3] if width > 2 else 0
            slot = slot_of(old[row, 0] & ~PASS_BITS, old[row, 1] & ALL, links, slots)
            while new[slot, 0] | new[slot, 1]:
                slot = slot + 1 if slot + 1 < slots else 0
            for word in range(width):
                new[slot, word] = old[row, word]
