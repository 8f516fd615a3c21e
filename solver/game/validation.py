"""Is a position possible under a rule set?"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from solver.errors import InputError
from solver.game.cards import DECK, RANK_NAMES, RANK_PLURALS, Card
from solver.game.position import PartialPosition, Position
from solver.game.referee import why_cannot_build
from solver.game.rules import Rules, check_rules
from solver.wording import counted, listed

MAX_SHUFFLE_SEED = 2**64 - 1
MAX_REDEALS_USED = 10**6
_DECK = frozenset(DECK)


class PositionError(InputError):
    """`part` names what is wrong, such as `column 3`, so that a reader can point to its line."""

    def __init__(self, message: str, part: str | None = None) -> None:
        super().__init__(message)
        self.part = part


def check_position(position: Position, rules: Rules) -> None:
    """Raise InputError unless the rules allow the position."""
    if not isinstance(position, Position):
        raise InputError(f"expected a Position, not {type(position).__name__}.")
    check_rules(rules)
    try:
        _check_foundations(position)
        _check_cards(position)
        check_piles(position, rules)
    except TypeError:
        raise PositionError("a position's piles must be tuples of cards.") from None


def check_piles(position: Position | PartialPosition, rules: Rules) -> None:
    """Check everything but that each card is there once."""
    if len(position.columns) != rules.columns:
        found = counted(len(position.columns), "column")
        raise PositionError(
            f"the position has {found}, but these rules have {rules.columns}.", "columns"
        )
    for number, column in enumerate(position.columns, 1):
        for parent, card in pairwise(column):
            if reason := why_cannot_build(card, parent, position.base, rules):
                raise PositionError(f"in column {number}, {reason}.", f"column {number}")
    if rules.base != "dealt" and (
        RANK_NAMES[position.base] != rules.base or 0 in position.foundations
    ):
        raise PositionError(
            f"these rules start with all four {RANK_PLURALS[rules.base]} up.", "foundations"
        )
    if not any(position.foundations):
        raise PositionError("no foundation is started, but every deal starts one.", "foundations")
    if len(position.reserve) > rules.reserve_size:
        raise PositionError(
            f"the reserve has {counted(len(position.reserve), 'card')}, "
            f"but these rules deal it {rules.reserve_size}.",
            "reserve",
        )
    if (talon := len(position.stock) + len(position.waste)) > stock_size(rules):
        raise PositionError(
            f"the stock and waste have {talon} cards, but these rules deal {stock_size(rules)}.",
            "stock",
        )
    _check_count("redeals used", position.redeals_used, MAX_REDEALS_USED)
    if rules.redeals != "unlimited" and position.redeals_used > rules.redeals:
        raise PositionError(
            f"{counted(position.redeals_used, 'redeal')} used, "
            f"but these rules allow {rules.redeals}.",
            "redeals used",
        )
    _check_count("shuffle seed", position.shuffle_seed, MAX_SHUFFLE_SEED)


def stock_size(rules: Rules) -> int:
    """How many cards the stock starts with."""
    return 52 - (1 if rules.base == "dealt" else 4) - rules.reserve_size - rules.columns


def missing_text(cards: Sequence[Card]) -> str:
    return f"{listed(cards, most=8)} {'is' if len(cards) == 1 else 'are'} missing"


def _check_count(part: str, value: int, most: int) -> None:
    if not (isinstance(value, int) and 0 <= value <= most):
        raise PositionError(f"{part} must be a whole number from 0 to {most}, not {value!r}.", part)


def _check_foundations(position: Position) -> None:
    if position.base not in range(len(RANK_NAMES)):
        raise PositionError(f"base must be from 0 (Aces) to 12 (Kings), not {position.base!r}.")
    heights = position.foundations
    if len(heights) != 4 or min(heights) < 0 or max(heights) > 13:
        raise PositionError(f"foundations must be four counts from 0 to 13, not {heights!r}.")


def _check_cards(position: Position) -> None:
    piles = position.reserve, position.stock, position.waste, *position.columns
    cards = list(chain(*piles, *map(position.foundation, range(4))))
    if len(cards) == 52 and set(cards) == _DECK:
        return
    if strangers := [card for card in cards if card not in _DECK]:
        raise PositionError(f"{strangers[0]!r} is not a card.")
    copies = Counter(cards)
    faults = []
    if twice := [card for card in DECK if copies[card] > 1]:
        faults.append(f"{listed(twice, most=8)} {'is' if len(twice) == 1 else 'are'} there twice")
    if missing := [card for card in DECK if not copies[card]]:
        faults.append(missing_text(missing))
    raise PositionError(", and ".join(faults) + ".")
