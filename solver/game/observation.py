"""What a player with a perfect memory knows of a game. Players are given nothing else."""

from solver.errors import InputError
from solver.game.cards import Card, PartialPile, Pile
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.game.validation import check_position


def observe(position: Position | Game, rules: Rules) -> PartialPosition:
    """The position without its shuffle seed, and with None for each card that cannot be placed.

    Memory needs no history: every waste card was seen when it was turned, and so was every
    stock card once there has been a redeal.
    """
    reserve, stock = tuple(position.reserve), tuple(position.stock)
    been_through = position.redeals_used > 0
    order_known = been_through and rules.redeal_order == "kept"
    hidden_reserve = () if rules.open_reserve else reserve[:-1]
    hidden_stock = () if order_known else stock[:-1] if rules.open_stock else stock
    return PartialPosition(
        base=position.base,
        foundations=tuple(position.foundations),
        columns=tuple(map(tuple, position.columns)),
        reserve=(None,) * len(hidden_reserve) + reserve[len(hidden_reserve) :],
        stock=(None,) * len(hidden_stock) + stock[len(hidden_stock) :],
        waste=tuple(position.waste),
        redeals_used=position.redeals_used,
        stock_any_order=tuple(sorted(hidden_stock)) if been_through else (),
        unseen=tuple(sorted(hidden_reserve if been_through else hidden_reserve + hidden_stock)),
    )


def filled_in(seen: PartialPosition) -> Position:
    """Some position that fits what is seen."""

    def fill(pile: PartialPile, cards: list[Card]) -> Pile:
        return tuple(cards.pop() if card is None else card for card in pile)

    unseen = list(seen.unseen)
    reserve, waste = fill(seen.reserve, unseen), fill(seen.waste, unseen)
    return Position(
        base=seen.base,
        foundations=seen.foundations,
        columns=seen.columns,
        reserve=reserve,
        stock=fill(seen.stock, [*unseen, *seen.stock_any_order]),
        waste=waste,
        redeals_used=seen.redeals_used,
    )


def check_seen(seen: PartialPosition, rules: Rules) -> None:
    """Raise InputError unless some position that the rules allow fits what is seen."""
    places = (seen.reserve + seen.stock + seen.waste).count(None)
    cards = len(seen.unseen) + len(seen.stock_any_order)
    if places != cards or len(seen.stock_any_order) > seen.stock.count(None):
        raise InputError("the unknown places do not match the cards that could fill them.")
    check_position(filled_in(seen), rules)


def playable_cards(seen: PartialPosition, rules: Rules) -> list[Card]:
    """The waste's top card and an open stock's."""
    tops = seen.waste[-1:] + (seen.stock[-1:] if rules.open_stock else ())
    return [card for card in tops if card is not None]
