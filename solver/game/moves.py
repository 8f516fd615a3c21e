"""A move, as a person makes it."""

from typing import Literal, NamedTuple

from solver.game.cards import Card, Pile, card_names


class Move(NamedTuple):
    """A draw, a redeal, or a card going to its foundation or to a column.

    `column` counts from 1. `order` is the order that a real shuffle had, first card drawn first.
    """

    kind: Literal["draw", "redeal", "foundation", "column"]
    card: Card | None = None
    column: int | None = None
    order: Pile | None = None

    def __repr__(self) -> str:
        if self.kind == "foundation":
            return f"{self.card}-F"
        if self.kind == "column":
            return f"{self.card}-{self.column}"
        if self.order is not None:
            return f"redeal({card_names(self.order)})"
        return self.kind


DRAW = Move("draw")
REDEAL = Move("redeal")
