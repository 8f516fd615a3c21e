"""The moves to choose from in a position, in the order to try them."""

from solver.engine.board.building import children, lies_under, open_cards, parents
from solver.engine.board.cardsets import Cards, next_up, other_chain, twins
from solver.engine.board.order import priority
from solver.engine.board.state import (
    JOIN,
    SPACE,
    UP,
    Setup,
    State,
    Words,
    add_move,
    at_pass,
    cards_up,
    encode,
    pass_of,
    reserve_top,
    returnable,
    spaces_are_open,
)
from solver.engine.board.stock import NEVER, first_stock_position
from solver.engine.pruning.hand import bridges, follow_ups, pending_after, undecided_twins
from solver.engine.pruning.safe import first_safe_stock_card, safe_cards
from solver.engine.search.play import joins_are_reversible
from solver.engine.switches import SAFE_STOCK
from solver.game.rules import ANY_RUN, WASTE_SPACES, WHOLE_OR_TOP
from solver.jit import inline, kernel, popcount, trailing_zeros


@inline
def movable_runs(setup: Setup, state: State, open_: Cards) -> Cards:
    """Tableau cards that may move to another column, with whatever lies on them."""
    if setup.runs == ANY_RUN:
        return state.tableau
    return state.heads | open_ if setup.runs == WHOLE_OR_TOP else state.heads


@inline
def playable_cards(setup: Setup, state: State, open_: Cards) -> tuple[Cards, Cards, Cards]:
    """The cards that may go up, join a column and take a space, once they are reached."""
    top, left = reserve_top(setup, state), state.undealt & setup.stock
    wanted = next_up(cards_up(state))
    runs = movable_runs(setup, state, open_)
    joiners = top | left | (runs if setup.real_columns else state.heads)
    undecided = wanted & undecided_twins(setup, state)
    covered = 0 if setup.real_columns else (wanted | twins(undecided)) & state.tableau & ~open_
    returning = returnable(setup, state) & ~(other_chain(cards_up(state)) >> 4)
    placeable = top | left | returning | bridges(setup, state, joiners, covered)

    raises = wanted & (open_ | top | left | undecided | (state.undealt & setup.hand))
    joins = (joiners | placeable) & children(setup, open_)
    if popcount(state.heads) == setup.columns:
        return raises, joins, 0
    if not spaces_are_open(setup, state):
        return raises, joins, top
    if joins_are_reversible(setup, state):
        # The space takes the run that covers a card, and any card that has no parent.
        return raises | (covered & wanted), joins, placeable & ~joins
    splits = 0 if setup.spaces == WASTE_SPACES else runs & ~state.heads
    return raises, joins, placeable | splits


@kernel
def list_moves(setup: Setup, state: State, moves: Words, start: int) -> int:
    """Write the moves from `start` on, the first to try last. Returns where they end."""
    open_ = open_cards(setup, state)
    raises, joins, fills = playable_cards(setup, state, open_)
    if setup.hand and state.stock_position:
        raises, joins, fills = follow_ups(setup, state, raises, joins, fills)
    left = state.undealt & setup.stock
    safe_stock_position = NEVER
    if setup.draw == 1 and raises & left:
        safe_stock_position, _ = first_safe_stock_card(
            setup, state, safe_cards(setup, cards_up(state))
        )

    end = start
    cards = raises | joins | fills
    while cards:
        card = trailing_zeros(cards)
        bit = 1 << card
        cards ^= bit
        if bit & left:
            stock_position = first_stock_position(setup, left, card, state.stock_position)
        else:
            stock_position = pending_after(setup, state, card)
        while stock_position != NEVER:
            if stock_position > safe_stock_position:
                setup.fired |= SAFE_STOCK
                break
            if bit & raises:
                first = priority(setup, state, bit, stock_position, True)
                end = add_move(moves, start, end, first, encode(card, UP, stock_position))
            if stock_position == safe_stock_position:
                break
            places = (1 << SPACE) if bit & fills else 0
            if bit & joins:
                places |= parents(setup, bit) & open_ if setup.real_columns else 1 << JOIN
            while places:
                place = trailing_zeros(places)
                places &= places - 1
                if not (place < UP and bit & state.tableau and lies_under(state, card, place)):
                    later = priority(setup, state, bit, stock_position, False)
                    end = add_move(moves, start, end, later, encode(card, place, stock_position))
            # Only a shuffle and a draw above 1 can make a later pass the better one.
            if not (setup.shuffled and setup.draw > 1 and bit & left):
                break
            if pass_of(stock_position) == setup.last_pass:
                break
            stock_position = first_stock_position(
                setup, left, card, at_pass(pass_of(stock_position) + 1, 0)
            )
    return end
