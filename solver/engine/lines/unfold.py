"""From the search's moves to a person's: draws, redeals and moves between twins are put back."""

from collections.abc import Iterable

from solver.engine.board.packing import CARDS
from solver.engine.board.state import JOIN, SPACE, UP, card_of, pass_of, place_of, stock_position_of
from solver.engine.lines.mover import Mover
from solver.game.position import Position
from solver.game.rules import Rules


def unfold(position: Position, rules: Rules, line: Iterable[int], by_pass: bool) -> Mover:
    """Play the line. With `by_pass`, a stock card waits for the pass its move names.

    Raises NoPlaceError if the only column must move onto itself, which only real columns rule out.
    """
    mover, cards = Mover(position, rules), CARDS[position.base]
    for move in line:
        card, place = cards[card_of(move)], place_of(move)
        if by_pass:
            mover.redeals_due = position.redeals_used + pass_of(stock_position_of(move))
        if place == UP:
            mover.raise_card(card)
        elif place == SPACE:
            mover.fill_space(card)
        elif place == JOIN:
            mover.join(card)
        else:
            mover.place(card, [cards[place] in column for column in mover.columns].index(True))
    return mover
