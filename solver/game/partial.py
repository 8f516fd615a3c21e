"""A position as a player sees it, with some cards unknown."""

from dataclasses import dataclass

from solver.game.cards import Card, PartialPile, Pile, foundation_cards
from solver.game.position import Position


@dataclass(frozen=True, slots=True, kw_only=True)
class PartialPosition:
    """Like Position, with None for each unknown card. Every pile has its top card last.

    `stock_any_order` are the cards known to lie somewhere among the stock's unknown places.
    `unseen` are the cards named nowhere; they fill all the other unknown places.
    """

    base: int
    foundations: tuple[int, ...]
    columns: tuple[Pile, ...]
    reserve: PartialPile
    stock: PartialPile
    waste: PartialPile = ()
    redeals_used: int = 0
    shuffle_seed: int = 0
    stock_any_order: Pile = ()
    unseen: Pile = ()

    def _repr_html_(self) -> str:
        """How a notebook draws it."""
        from solver.pages.board import position_html

        return position_html(self)


View = Position | PartialPosition


def cards_up(position: View) -> list[Card]:
    """Each foundation in turn, from its base card up."""
    heights = enumerate(position.foundations)
    return [card for suit, up in heights for card in foundation_cards(position.base, suit, up)]
