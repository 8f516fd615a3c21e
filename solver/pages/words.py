"""Moves in words."""

from collections.abc import Callable, Sequence

from solver.game.cards import Card
from solver.game.moves import DRAW, Move
from solver.game.partial import PartialPosition, View
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.pages import faces
from solver.player.observation import filled_in
from solver.wording import counted


def step_words(before: View, after: View, rules: Rules, moves: Sequence[Move]) -> str:
    """One card move, or any number of draws and redeals, as HTML."""
    draws = moves.count(DRAW)
    if not draws and len(moves) == 1:
        return move_words(before, rules, moves[0])
    tops = {"the waste": after.waste[-1:], "the stock": after.stock[-1:] * rules.open_stock}
    shown = [f"{faces.text(top[0])} on {pile}" for pile, top in tops.items() if top]
    text = {1: "Draw", 2: "Draw twice"}.get(draws, f"Draw {draws:,} times")
    if redeals := len(moves) - draws:
        text += f" through {counted(redeals, 'redeal')}"
    return f"{text}: {', '.join(shown)}" if shown else text


def ending(view: View) -> str:
    if (up := sum(view.foundations)) == 52:
        return "Won: all 52 cards are up."
    return f"The moves end here, with {counted(up, 'card')} up."


def move_words(before: View, rules: Rules, move: Move) -> str:
    """As HTML. It names no card that the move would turn up."""
    if move == DRAW:
        return "Draw"
    position = filled_in(before) if isinstance(before, PartialPosition) else before
    return redeal_or_card_move(Game(position, rules), move, faces.text)


def redeal_or_card_move(game: Game, move: Move, named: Callable[[Card], str]) -> str:
    if move.card is None:
        return "Shuffle and redeal" if game.rules.redeal_order == "shuffled" else "Redeal"
    source = game.source(move.card)
    piles = [("the reserve", game.reserve), ("the waste", game.waste), ("the stock", game.stock)]
    piles += [(f"column {number}", pile) for number, pile in enumerate(game.columns, 1)]
    found = ((name, pile) for name, pile in piles if pile is source)
    origin, pile = next(found, ("its foundation back", [move.card]))
    carried = len(pile) - 1 - pile.index(move.card)
    what = named(move.card) + (f" and {counted(carried, 'card')} on it" if carried else "")
    if move.column is None:
        return f"{what} from {origin} to its foundation"
    if target := game.columns[move.column - 1]:
        return f"{what} from {origin} onto {named(target[-1])} in column {move.column}"
    return f"{what} from {origin} into the space in column {move.column}"
