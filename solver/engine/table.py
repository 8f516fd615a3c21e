"""The transposition table: whole keys, so no hash decides a verdict."""

from solver.engine.cardsets import ALL
from solver.engine.state import Setup, State, Words
from solver.engine.stock import no_worse
from solver.jit import entry_point, inline, kernel


@inline
def home(first: int, second: int, link: int, slots: int) -> int:
    mixed = first * 0x2545F4914F6CDD1D + second * 0x1E3779B97F4A7C15 + link * 0x3C79AC492BA7B653
    mixed = (mixed ^ (mixed >> 32)) * 0x2545F4914F6CDD1D
    return ((mixed >> 33 & 0x7FFFFFFF) * slots) >> 31


@kernel
def visit(setup: Setup, table: Words, state: State) -> int:
    """Returns -1 if seen, else the number of slots newly used."""
    first, second = state.undealt | state.heads, state.tableau
    slots = len(table)
    slot = home(first, second, state.link_twin + 3 * state.link_chain, slots)
    left = state.undealt & setup.stock
    used = 1
    while table[slot, 0] | table[slot, 1]:
        same = table[slot, 0] & ALL == first and table[slot, 1] & ALL == second
        if same and setup.real_columns:
            same = table[slot, 2] == state.link_twin and table[slot, 3] == state.link_chain
        if same:
            moment = (table[slot, 0] >> 52) << 6 | table[slot, 1] >> 52
            if no_worse(setup, left, moment, state.moment):
                return -1
            if no_worse(setup, left, state.moment, moment):
                used = 0
                break
        slot = slot + 1 if slot + 1 < slots else 0
    table[slot, 0] = first | (state.moment >> 6) << 52
    table[slot, 1] = second | (state.moment & 63) << 52
    if setup.real_columns:
        table[slot, 2] = state.link_twin
        table[slot, 3] = state.link_chain
    return used


@entry_point
def rehash(old: Words, new: Words) -> None:
    slots, width = new.shape
    for row in range(len(old)):
        if old[row, 0] | old[row, 1]:
            link = old[row, 2] + 3 * old[row, 3] if width > 2 else 0
            slot = home(old[row, 0] & ALL, old[row, 1] & ALL, link, slots)
            while new[slot, 0] | new[slot, 1]:
                slot = slot + 1 if slot + 1 < slots else 0
            for word in range(width):
                new[slot, word] = old[row, word]
