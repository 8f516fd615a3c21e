"""A position: where every card lies, or as much of that as a player sees."""

from dataclasses import dataclass

from solver.game.cards import Card, PartialPile, Pile, foundation_cards


@dataclass(frozen=True, slots=True, kw_only=True)
class Position:
    """A fresh deal or a game in progress. Every pile runs from the bottom up: its top is last.

    `base` is the rank that starts a foundation (0 for Aces), and `foundations` counts the cards
    that are up in clubs, hearts, spades and diamonds.
    """

    base: int
    foundations: tuple[int, ...]
    columns: tuple[Pile, ...]
    reserve: Pile
    stock: Pile
    waste: Pile = ()
    redeals_used: int = 0
    shuffle_seed: int = 0

    @property
    def score(self) -> int:
        """The number of cards on the foundations."""
        return sum(self.foundations)

    @property
    def is_won(self) -> bool:
        return self.score == 52

    def foundation(self, suit: int) -> Pile:
        """The cards that are up in a suit, from the base card to the top."""
        return foundation_cards(self.base, suit, self.foundations[suit])

    def height(self, card: Card) -> int:
        """How many cards of its suit must go up before this one."""
        return (card.rank - self.base) % 13

    def _repr_html_(self) -> str:
        """How a notebook draws it."""
        from solver.game.drawing import position_html

        return position_html(self)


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

    _repr_html_ = Position._repr_html_


View = Position | PartialPosition


def cards_up(position: View) -> list[Card]:
    """Each foundation in turn, from its base card up."""
    heights = enumerate(position.foundations)
    return [card for suit, up in heights for card in foundation_cards(position.base, suit, up)]
