"""Relaxed reachability, as in planning: plays the passes left as if no move had a drawback.

It bounds the score from above under every rule set. Each set of `Reachable` holds at least the
cards that any real line could have put there by the same point of the same pass.
"""

from typing import NamedTuple

from solver.game.rules import ALTERNATE, ANY_RUN, FREE_SPACES, WASTE_SPACES, WHOLE
from solver.jit import inline, kernel, popcount
from solver.search.bitboard import ALL, LAST_CARDS, Cards, next_up
from solver.search.board import children, runs_needed, uncovered
from solver.search.pruning import unnamed_twins
from solver.search.state import Setup, State, cards_up
from solver.search.stock import NEVER, at_pass, draw_steps, pass_of, waste_of
from solver.search.switches import REACHABILITY
from solver.structs import Int64s


class Reachable(NamedTuple):
    up: Cards  # could have gone up
    placed: Cards  # could have been in a column
    lying: Cards  # must still lie where they do now
    reserve_size: int  # the fewest cards that could be left there
    wanted: Cards  # stock cards that could leave as soon as they are reached


@inline
def could_fit(setup: Setup, cards: Cards, placed: Cards, columns: int) -> bool:
    """Could so many columns hold the cards, with the help of every card that could be placed?"""
    if setup.build == ALTERNATE:
        return runs_needed(setup, cards, placed) <= columns
    return popcount(cards & ~children(setup, cards | placed)) <= columns


@inline
def may_deadlock(setup: Setup, lying: Cards) -> bool:
    """Might a card lie above a lower one of its own suit, out of reach of any space?"""
    return lying & LAST_CARDS != 0 and (setup.spaces == WASTE_SPACES or setup.runs == WHOLE)


@inline
def close_over(setup: Setup, state: State, reachable: Reachable) -> Reachable:
    """Make every move that needs no new card from the stock."""
    up, placed, lying, reserve_size, _ = reachable
    while True:
        top, next_cards = int(setup.reserve[reserve_size]), next_up(up)
        # These are all in the columns at once by the time that `top` is reached.
        held = (state.tableau | (placed & setup.reserve_cards)) & ~up
        if top and (top & next_cards or could_fit(setup, held | top, placed, setup.columns)):
            up |= top & next_cards
            placed |= top
            reserve_size -= 1
            continue
        if setup.spaces == FREE_SPACES:
            top, held = 0, held & state.tableau
        has_space = not top and could_fit(setup, held, placed, setup.columns - 1)
        if has_space and not may_deadlock(setup, lying):
            return Reachable(ALL, placed, lying, 0, 0)
        open_ = uncovered(setup, state, placed, lying)
        fits = ALL if has_space else children(setup, open_)
        raised = next_cards & open_
        # A card that could have gone up could have been put in a column instead.
        lowered = up & state.undealt & fits & ~placed
        moved = lying & raised
        if setup.real_columns and setup.runs != WHOLE:
            moved |= lying & children(setup, open_) & (ALL if setup.runs == ANY_RUN else open_)
        if not raised | lowered | moved:
            wanted = (next_cards | (fits & ~placed & ~up)) & state.undealt & ~setup.reserve_cards
            return Reachable(up, placed, lying, reserve_size, wanted)
        up |= raised
        placed |= lowered
        lying ^= moved


@inline
def draw_ends(
    setup: Setup, number: int, order: Int64s, start: int, left: Cards, maybe_gone: Cards
) -> int:
    """As bits, the places of a pass at which a draw could end, if it goes on from `start`.

    Each card that may have left in an earlier pass shifts the later draws, or does not.
    """
    steps = draw_steps(setup, number)
    if steps & 2 or setup.endless:  # a draw of 1 ends anywhere
        return -1
    size = popcount(setup.stock)
    ends, counts = (1 << size) >> 1, 1  # a bit for each number of cards that may have been drawn
    for place in range(start, size):
        if order[place] & left:
            ends |= (counts << 1 & steps != 0) << place
            counts = counts << 1 | (counts if order[place] & maybe_gone else 0)
    return ends


@kernel
def earliest_finish(setup: Setup, state: State, goal: int) -> int:
    """The pass and the place at which this game gets `goal` cards up. NEVER if no line can."""
    # Either of two unnamed twins may be in either place, so neither is held to one.
    unnamed = unnamed_twins(setup, state)
    tableau, heads, undealt, stock_position, link_twin, link_chain = state
    held = tableau & ~unnamed
    state = State(held, heads, undealt | unnamed, stock_position, link_twin, link_chain)
    left, size = state.undealt & ~setup.reserve_cards, popcount(setup.stock | setup.hand)
    reserve_size = popcount(undealt & setup.reserve_cards)
    reachable = Reachable(cards_up(state), tableau | unnamed, held & ~heads, reserve_size, 0)
    number, waste = pass_of(stock_position), 0 if setup.hand else waste_of(stock_position)
    order = setup.order[number if setup.shuffled else 0]
    drawn = 0
    while waste:
        waste -= (order[drawn] & left) != 0
        drawn += 1
    ends = draw_ends(setup, number, order, drawn, left, 0)
    while True:
        reachable = close_over(setup, state, reachable)
        if popcount(reachable.up) >= goal:
            return at_pass(min(number, setup.last_pass), drawn)
        if not reachable.wanted:
            return NEVER
        waiting = left & ~(reachable.up | reachable.placed)
        place = drawn - 1
        while place >= 0 and not order[place] & waiting:
            place -= 1
        card, is_shown = int(order[place]) if place >= 0 else 0, True
        while not (is_shown and card & reachable.wanted):
            if drawn == size:
                if number == setup.last_pass and not setup.endless:
                    return NEVER
                number, drawn, card = number + 1, 0, 0
                order = setup.order[number if setup.shuffled else 0]
                ends = draw_ends(setup, number, order, 0, left, ~waiting)
            card = int(order[drawn]) if order[drawn] & (waiting | reachable.wanted) else card
            is_shown = ends >> drawn & 1 != 0
            drawn += 1
        up, placed, lying, reserve_size, _ = reachable
        raised = card & next_up(up)
        reachable = Reachable(up | raised, placed | (card ^ raised), lying, reserve_size, 0)


@inline
def finish_of(setup: Setup, state: State, goal: int) -> int:
    """`earliest_finish` where that is worth its cost, and else 0. NEVER cuts the position."""
    if not setup.switches & REACHABILITY:
        return 0
    # With time to spare, a deadlock is about all that it finds.
    if setup.endless and not may_deadlock(setup, state.tableau & ~state.heads):
        return 0
    finish = earliest_finish(setup, state, goal)
    setup.fired |= REACHABILITY * (finish == NEVER)
    return finish
