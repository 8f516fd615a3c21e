"""A position: where every card lies."""

from dataclasses import dataclass

from solver.game.cards import Card, Pile, foundation_cards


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
        from solver.pages.board import position_html

        return position_html(self)
