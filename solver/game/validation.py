"""Is a position possible under a rule set?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from solver.errors import InputError
from solver.game.cards import DECK, RANK_NAMES, RANK_PLURALS, Card
from solver.game.position import Position, View
from solver.game.referee import why_cannot_build
from solver.game.rules import Rules, check_rules
from solver.wording import counted, listed

MAX_SHUFFLE_SEED = 2**64 - 1
MAX_REDEALS_USED = 10**6
_DECK = frozenset(DECK)


def check_position(position: Position, rules: Rules) -> None:
    """Raise InputError unless the rules allow the position."""
    if not isinstance(position, Position):
        raise InputError(f"expected a Position, not {type(position).__name__}.")
    check_rules(rules)
    try:
        _check_cards(position)
        if fault := next(pile_faults(position, rules), None):
            raise InputError(fault[1])
    except TypeError:
        raise InputError("a position's piles must be tuples of cards.") from None


def pile_faults(position: View, rules: Rules) -> Iterator[tuple[str, str]]:
    """Each part that the rules forbid, such as `column 3`, and why. Cards are not counted here."""
    if (columns := len(position.columns)) != rules.columns:
        found = counted(columns, "column")
        yield "columns", f"the position has {found}, but these rules have {rules.columns}."
    for number, column in enumerate(position.columns, 1):
        for parent, card in pairwise(column):
            if reason := why_cannot_build(card, parent, position.base, rules):
                part = f"column {number}"
                yield part, f"in {part}, {reason}. A column lists its most buried card first."
    has_all_four = RANK_NAMES[position.base] == rules.base and all(position.foundations)
    if rules.base != "dealt" and not has_all_four:
        yield "foundations", f"these rules start with all four {RANK_PLURALS[rules.base]} up."
    if not any(position.foundations):
        yield "foundations", "no foundation is started, but every deal starts one."
    if len(position.reserve) > rules.reserve_size:
        found = counted(len(position.reserve), "card")
        yield "reserve", f"the reserve has {found}, but these rules deal it {rules.reserve_size}."
    if (talon := len(position.stock) + len(position.waste)) > (dealt := stock_size(rules)):
        yield "stock", f"the stock and waste have {talon} cards, but these rules deal {dealt}."
    for part, value, most in (
        ("redeals used", position.redeals_used, MAX_REDEALS_USED),
        ("shuffle seed", position.shuffle_seed, MAX_SHUFFLE_SEED),
    ):
        if not (isinstance(value, int) and 0 <= value <= most):
            yield part, f"{part} must be a whole number from 0 to {most}, not {value!r}."
    if rules.redeals != "unlimited" and position.redeals_used > rules.redeals:
        found = counted(position.redeals_used, "redeal")
        yield "redeals used", f"{found} used, but these rules allow {rules.redeals}."


def stock_size(rules: Rules) -> int:
    """How many cards the stock starts with."""
    return 52 - (1 if rules.base == "dealt" else 4) - rules.reserve_size - rules.columns


def cards_are(cards: Sequence[Card], state: str) -> str:
    """`7D is missing`, `5D and 7D are missing`."""
    return f"{listed(cards, most=8)} {'is' if len(cards) == 1 else 'are'} {state}"


def _check_cards(position: Position) -> None:
    if position.base not in range(len(RANK_NAMES)):
        raise InputError(f"base must be from 0 (Aces) to 12 (Kings), not {position.base!r}.")
    heights = position.foundations
    if len(heights) != 4 or min(heights) < 0 or max(heights) > 13:
        raise InputError(f"foundations must be four counts from 0 to 13, not {heights!r}.")
    piles = position.reserve, position.stock, position.waste, *position.columns
    cards = list(chain(*piles, *map(position.foundation, range(4))))
    if len(cards) == 52 and set(cards) == _DECK:
        return
    if strangers := [card for card in cards if card not in _DECK]:
        raise InputError(f"{strangers[0]!r} is not a card.")
    copies = Counter(cards)
    faults = []
    if twice := [card for card in DECK if copies[card] > 1]:
        faults.append(cards_are(twice, "there twice"))
    if missing := [card for card in DECK if not copies[card]]:
        faults.append(cards_are(missing, "missing"))
    raise InputError(", and ".join(faults) + ".")
