"""What the evaluation network is told about a position. No verdict depends on any of it."""

from typing import NamedTuple

from solver.game.rules import ANY_SUIT, FREE_SPACES, SUIT, WASTE_SPACES, WHOLE
from solver.jit import inline, kernel, popcount, trailing_zeros, write_numbers, write_popcounts
from solver.search.bitboard import (
    ALL,
    BASE_CARDS,
    LAST_CARDS,
    Cards,
    kinds,
    next_up,
    other_chain,
    ranks,
    suit_of,
    twins,
)
from solver.search.board import card_under, children, open_cards, parents, runs_needed
from solver.search.state import Setup, State, cards_up
from solver.search.stock import pass_of, place_in_pass, sizes_in_reach, waste_of
from solver.structs import Int32s

FEATURES = 120


class StockView(NamedTuple):
    """The cards left in the stock, by when they show and by how they will lie in the last pass."""

    soon: Cards  # in this pass
    later: Cards  # in the next, if there is one
    waiting: Cards  # cannot go up when they are drawn
    blocking: Cards  # lie above a lower card of their suit that is waiting
    burying: Cards  # lie above a much lower card of any suit that is waiting
    early: Cards  # are drawn before the card that they must follow


class Timetable(NamedTuple):
    """How the stock's cards lie in the coming passes, each suit taken by itself."""

    this_pass: Cards  # could go straight up in this pass
    next_pass: Cards  # or by the end of the next
    third_pass: Cards  # or of the one after
    blocking_now: Cards  # come after a lower card of their suit that this pass leaves behind
    blocking_next: Cards
    sheltered_now: Cards  # a parent is drawn before them in this pass
    sheltered_next: Cards
    sheltered_last: Cards


class Burials(NamedTuple):
    """What lies on what in real columns. Only a run that turns the corner can trap a card."""

    trapped: Cards  # lie under a higher card of their suit
    traps: Cards  # those higher cards
    over_trapped: Cards
    over_wanted: Cards  # lie above a card that could go up
    trapping_heads: Cards


@inline
def higher_in_suit(cards: Cards) -> Cards:
    above = other_chain(cards) << 4 | cards << 8
    above |= above << 8
    above |= above << 16
    return (above | above << 32) & ALL


@inline
def total_height(cards: Cards) -> int:
    ones, twos = popcount(cards & 0x0F0F0F0F0F0F0), popcount(cards & 0x0FF00FF00FF00)
    return ones + 2 * twos + 4 * popcount(cards & 0xF0000FFFF0000) + 8 * popcount(cards >> 32)


@inline
def stock_view(setup: Setup, state: State) -> StockView:
    left = cards = state.undealt & setup.stock
    number, waste = pass_of(state.stock_position), waste_of(state.stock_position)
    total = popcount(left)
    following = min(number + 1, setup.last_pass)
    this_pass = sizes_in_reach(setup, number, waste, total)
    next_pass = sizes_in_reach(setup, following, 0, total) if number < setup.last_pass else 0
    drawn = waste if number == setup.last_pass else 0
    soon = later = state.undealt & setup.hand
    waiting = blocking = burying = early = 0
    while cards:
        card = trailing_zeros(cards)
        bit = 1 << card
        cards ^= bit
        soon |= (this_pass >> place_in_pass(setup, left, card, number) & 1) << card
        later |= (next_pass >> place_in_pass(setup, left, card, following) & 1) << card
        before = setup.drawn_before[setup.last_pass if setup.shuffled else 0, card] & left
        lower = suit_of(card) & (bit - 1) & state.undealt
        behind = lower & ~before
        waiting |= bit * ((behind != 0) | (popcount(before) < drawn))
        blocking |= bit * (lower & before & waiting != 0)
        burying |= bit * (before & waiting & ((bit - 1) >> 12) != 0)
        early |= bit * (behind > lower ^ behind)
    return StockView(soon, later, waiting, blocking, burying, early)


@inline
def timetable(setup: Setup, state: State, soon: Cards) -> Timetable:
    left = cards = 0 if setup.endless else state.undealt & setup.stock
    number, last = pass_of(state.stock_position) * setup.shuffled, setup.last_pass * setup.shuffled
    first = second = third = blocking_now = blocking_next = 0
    sheltered_now = sheltered_next = sheltered_last = 0
    while cards:
        card = trailing_zeros(cards)
        bit = 1 << card
        cards ^= bit
        now = setup.drawn_before[number, card] & soon
        following = setup.drawn_before[min(number + 1, last), card] & left
        final = setup.drawn_before[last, card] & left
        lower, shelters = suit_of(card) & (bit - 1) & left, parents(setup, bit)
        first |= bit & soon * (lower & ~(first & now) == 0)
        second |= bit * (lower & ~(first | second & following) == 0)
        third |= bit * (lower & ~(second | third & final) == 0)
        blocking_now |= bit * (lower & now & ~first != 0)
        blocking_next |= bit * (lower & following & ~second != 0)
        sheltered_now |= bit * (shelters & now != 0)
        sheltered_next |= bit * (shelters & following != 0)
        sheltered_last |= bit * (shelters & final != 0)
    return Timetable(
        first, second, third, blocking_now, blocking_next,
        sheltered_now, sheltered_next, sheltered_last,
    )  # fmt: skip


@inline
def burials(setup: Setup, state: State, open_: Cards, wanted: Cards) -> Burials:
    trapped = traps = over_trapped = over_wanted = trapping_columns = 0
    while open_ and setup.real_columns:
        card, above, before = trailing_zeros(open_), 0, trapped
        open_ &= open_ - 1
        while True:
            bit = 1 << card
            higher = above & suit_of(card) & -bit
            trapped |= bit * (higher != 0)
            traps |= higher
            over_trapped |= above * (higher != 0)
            over_wanted |= above * (bit & wanted != 0)
            above |= bit
            if bit & state.heads:
                break
            card = card_under(state, card)
        trapping_columns |= bit * (trapped != before)
    return Burials(trapped, traps, over_trapped, over_wanted, trapping_columns)


@kernel
def describe(setup: Setup, state: State, finish: int, features: Int32s) -> None:
    """`finish` is the stock position at which relaxed reachability gets to the goal."""
    tableau, heads, undealt, stock_position, _, _ = state
    up, open_ = cards_up(state), open_cards(setup, state)
    reserve, left = undealt & setup.reserve_cards, undealt & ~setup.reserve_cards
    size = popcount(reserve)
    top, second = int(setup.reserve[size]), int(setup.reserve[max(size - 1, 0)])
    near = top | second | int(setup.reserve[max(size - 2, 0)])
    wanted = next_up(up)
    then = next_up(up | wanted)
    fits, orphans = children(setup, open_), ALL & ~children(setup, ALL & ~up)
    held_back = higher_in_suit(reserve)
    soon, later, waiting, blocking, burying, early = stock_view(setup, state)
    trapped, traps, over_trapped, over_wanted, trapping_heads = burials(setup, state, open_, wanted)
    waste = 0 if setup.hand else waste_of(stock_position)
    passes = 3 if setup.endless else min(setup.last_pass - pass_of(stock_position), 3)
    limited, last = 1 - setup.endless, int(passes == 0)
    coming = timetable(setup, state, soon)
    straight = coming[min(passes, 2)]  # without a stay in a column, before the passes are over
    spare_passes = min(setup.last_pass - pass_of(finish), 3) * limited
    lateness = waste_of(finish) * limited

    sets = (
        up, tableau, heads, reserve, left, top,
        ranks(up), ranks(ALL & ~up), kinds(up), kinds(tableau), ranks(tableau), ranks(open_),
        wanted & open_, wanted & tableau, wanted & reserve, wanted & near, wanted & top,
        then & tableau, then & near,
        tableau & held_back, heads & held_back, tableau & ~higher_in_suit(undealt),
        heads & ~higher_in_suit(undealt), tableau & ~heads & LAST_CARDS,
        top & fits, near & fits, reserve & fits, heads & fits, heads & children(setup, tableau),
        top & orphans, reserve & orphans, heads & orphans, left & orphans,
        reserve & twins(tableau & ~heads), reserve & children(setup, tableau),
        soon & wanted, soon & then, soon & fits, soon & parents(setup, top | heads),
        later & wanted, later & fits, later & parents(setup, top | heads),
        waiting, blocking, burying, early,
        blocking & fits, blocking & orphans, blocking & children(setup, tableau),
        ranks(blocking), blocking * last, waiting * last, burying * last,
        trapped, traps, over_trapped, over_wanted, trapping_heads, trapped & wanted,
        trapped & -trapped, tableau & BASE_CARDS,
        coming.this_pass, coming.next_pass * (1 - last), straight, straight & ~held_back,
        coming.this_pass & ~held_back, coming.blocking_now, coming.blocking_next * (1 - last),
        coming.sheltered_now & ~coming.this_pass, coming.sheltered_next & ~straight,
        coming.sheltered_last & ~straight, coming.sheltered_last & blocking,
        left & ~straight & fits, left & ~straight & orphans, ranks(left & ~straight),
        tableau & ~higher_in_suit(reserve | left & ~coming.this_pass),
        tableau & higher_in_suit(left & ~straight), heads & higher_in_suit(left & ~straight),
        near & ~higher_in_suit(reserve | left & ~coming.this_pass), left & held_back,
        second & fits, second & wanted, soon & parents(setup, second),
        soon & children(setup, soon & fits),
    )  # fmt: skip
    write_popcounts(features, 0, sets)
    numbers = (
        total_height(open_), total_height(heads), total_height(top), total_height(blocking) >> 2,
        total_height(waiting) >> 2, total_height(left) >> 2,
        popcount(suit_of(trailing_zeros(top) & 63) & (top - 1) & undealt) if top else 0,
        runs_needed(setup, tableau | reserve, left), runs_needed(setup, tableau | near, soon),
        runs_needed(setup, tableau | reserve, 0), runs_needed(setup, tableau | blocking, 0),
        setup.columns - popcount(heads), passes, last,
        waste * limited, waste * last, limited * (passes * popcount(left) + popcount(left) - waste),
        int(setup.hand != 0), setup.endless, int(setup.draw > 1), setup.real_columns,
        int(setup.runs == WHOLE), int(setup.build == ANY_SUIT) - int(setup.build == SUIT),
        int(setup.spaces == WASTE_SPACES), int(setup.spaces == FREE_SPACES), setup.last_on_base,
    )  # fmt: skip
    times = (
        spare_passes, int(spare_passes == 0), lateness, lateness * (spare_passes == 0),
        (pass_of(finish) - pass_of(stock_position)) * limited, int(size == 0), int(passes == 1),
        waste * (passes == 1), total_height(left & ~straight) >> 2, 1,
    )  # fmt: skip
    write_numbers(features, len(sets), numbers)
    write_numbers(features, len(sets) + len(numbers), times)
