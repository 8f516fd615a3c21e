"""What a deal file says, line by line, and the checks that turn it into a position."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import NamedTuple

from solver.formats.notation import find_card, parse_rank
from solver.formats.text import LineError
from solver.game.cards import DECK, RANK_NAMES, SUIT_NAMES, Card, foundation_cards
from solver.game.observation import filled_in
from solver.game.position import PartialPosition, Position
from solver.game.rules import Rules
from solver.game.validation import cards_are, pile_faults
from solver.wording import counted, quoted

VALUES = ("base", "redeals used", "redeals left", "shuffle seed")
# With more cards than this unaccounted for, they were not mistyped but left out.
_MAX_SLIPS = 4
_WHOLE_DECK = (
    "; a deal needs all 52 cards. If some lie face down, write ?? for each, as in "
    "`Reserve: 5S ??x12`, and ask `canfield-solve hint --no-peek`"
)


class Heading(NamedTuple):
    """What a printed solve says of its game, as in `Seed 42. Rules: whizz draw=3`."""

    rules_name: str = ""
    rules: Rules | None = None  # None if the name is not one that a solve prints
    dealer: str | None = None


class Mention(NamedTuple):
    """A card in a file, or None for `??`."""

    card: Card | None
    line: int = 0  # 0 in JSON, whose reader keeps no lines


@dataclass
class Draft:
    """Piles run from the bottom up. `lines` has the line of each part that the file gave.

    Each of `stock_any_order` lies at some unknown place of the `stock`.
    """

    foundations: list[Mention] = field(default_factory=list)
    columns: list[list[Mention]] = field(default_factory=list)
    reserve: list[Mention] = field(default_factory=list)
    stock: list[Mention] = field(default_factory=list)
    stock_any_order: list[Mention] = field(default_factory=list)
    waste: list[Mention] = field(default_factory=list)
    base: int | None = None
    redeals_used: int = 0
    redeals_left: int | str | None = None
    shuffle_seed: int = 0
    # What a printed solve says of its rules.
    heading: Heading | None = None
    redeals_allowed: int | str | None = None
    lines: dict[str, int] = field(default_factory=dict)
    # Where the text could be read another way.
    doubts: list[str] = field(default_factory=list)

    def set_value(self, label: str, text: str) -> None:
        """Take in one of the VALUES, as the file spells it."""
        if label == "base":
            self.base = parse_rank(text) if (card := find_card(text)) is None else card.rank
        elif label == "redeals left" and text.lower() == "unlimited":
            self.redeals_left = "unlimited"
        elif re.fullmatch("[0-9]{1,30}|[0-9]{1,3}( [0-9]{3}){1,9}", text):
            setattr(self, label.replace(" ", "_"), int(text.replace(" ", "")))
        elif text or label != "redeals used":
            raise LineError(f"{label} must be a whole number, not {quoted(text)}.")

    def unknown_cards(self) -> int:
        return sum(card is None for card, _ in self._in_play()) - len(self.stock_any_order)

    def first_unknown_line(self) -> int | None:
        return min((line for card, line in self._in_play() if card is None), default=None)

    def position(self, rules: Rules) -> Position:
        if (line := self.first_unknown_line()) is not None:
            raise LineError(
                "some cards or their order are unknown, and only "
                "`canfield-solve hint --no-peek` and `game` work without them.",
                line,
            )
        return replace(filled_in(self.partial_position(rules)), shuffle_seed=self.shuffle_seed)

    def partial_position(self, rules: Rules) -> PartialPosition:
        base = self._likeliest_base(rules)
        up = self._cards_up()[base]
        position = PartialPosition(
            base=base,
            foundations=tuple(sum(card.suit == suit for card in up) for suit in range(4)),
            columns=tuple(map(_known, self.columns)),
            reserve=tuple(card for card, _ in self.reserve),
            stock=tuple(card for card, _ in self.stock),
            waste=tuple(card for card, _ in self.waste),
            redeals_used=self._redeals_used(rules),
            shuffle_seed=self.shuffle_seed,
            stock_any_order=_known(self.stock_any_order),
            unseen=self._unnamed_cards(up, base),
        )
        if len(position.stock_any_order) > position.stock.count(None):
            raise LineError("the stock has fewer ?? than cards that lie in any order.")
        for part, cause in pile_faults(position, rules):
            raise LineError(cause, self.lines.get(part))
        return position

    def adds_up(self) -> bool:
        """True if some base that the file allows accounts for every card, once."""
        cards = _known(self._in_play())
        with suppress(LineError):
            return 0 in self._faults().values() and len(cards) == len(set(cards))
        return False

    def looks_fresh(self, rules: Rules, any_reserve: bool = False) -> bool:
        return (
            len(self.foundations) == (1 if rules.base == "dealt" else 4)
            and all(len(column) == 1 for column in self.columns)
            and not (self.waste or self.redeals_used)
            and (any_reserve or len(self.reserve) == rules.reserve_size)
        )

    def _redeals_used(self, rules: Rules) -> int:
        left, limit, line = self.redeals_left, rules.redeals, self.lines.get("redeals left")
        if left is None or left == limit == "unlimited":
            return self.redeals_used
        if isinstance(left, str) or limit == "unlimited" or not 0 <= left <= limit:
            raise LineError(
                f"redeals left is {left}, but these rules allow {limit}; "
                "give your game's limit with --redeals.",
                line,
            )
        if "redeals used" in self.lines and self.redeals_used != limit - left:
            raise LineError(
                f"{self.redeals_used} used and {left} left do not make the "
                f"{counted(limit, 'redeal')} that these rules allow.",
                line,
            )
        return limit - left

    def _in_play(self) -> Iterator[Mention]:
        return chain(*self.columns, self.reserve, self.stock, self.stock_any_order, self.waste)

    def _cards_up(self) -> dict[int, set[Card]]:
        """For each base that the file allows. A foundation is its top card, or is written out."""
        for card, line in chain(self.foundations, *self.columns):
            if card is None:
                raise LineError("columns and foundations lie face up, so none has ??.", line)
        if not self.foundations:
            raise LineError(
                "no foundation is given, but every deal starts one.", self.lines.get("foundations")
            )
        up: dict[int, set[Card]] = {base: set() for base in range(13) if self.base in (None, base)}
        for suit, name in enumerate(SUIT_NAMES):
            pile = [(c, line) for c, line in self.foundations if c is not None and c.suit == suit]
            for (below, _), (card, line) in pairwise(pile):
                if card.rank != (below.rank + 1) % 13 or len(pile) > 13:
                    raise LineError(f"{card} cannot follow {below} on the {name} foundation.", line)
                if card.rank == self.base:
                    raise LineError(f"{card} is a base card, so none lies below it.", line)
            for base in up if pile else ():
                up[base].update(foundation_cards(base, suit, (pile[-1][0].rank - base) % 13 + 1))
        return up

    def _likeliest_base(self, rules: Rules) -> int:
        """The base rank that accounts for the missing cards, or else comes closest to it."""
        faults, up = self._faults(), self._cards_up()
        # Of bases that fit alike: the one that the rules fix, or else with the fewest cards up.
        best = min(up, key=lambda b: (faults[b], RANK_NAMES[b] != rules.base, len(up[b])))
        # Any miscount of ?? fits some base, so a deal that looks fresh is taken to be.
        is_fresh = self.looks_fresh(rules, any_reserve=faults[best] > 0)
        if is_fresh and self.base is None and rules.base == "dealt" and self.unknown_cards():
            return _known(self.foundations)[0].rank
        return best

    def _faults(self) -> dict[int, int]:
        """For each base, how many cards it would put in two places, or in none."""
        named, written = set(_known(self._in_play())), set(_known(self.foundations))
        rest = 52 - self.unknown_cards()
        return {
            base: len(named & up) + len(written - up) + min(abs(rest - len(named | up)), _MAX_SLIPS)
            for base, up in self._cards_up().items()
        }

    def _unnamed_cards(self, up: set[Card], base: int) -> tuple[Card, ...]:
        """The cards that `??` stands for. Refuses a card that is named twice or is missing."""
        named = up.union(_known(self._in_play()))
        unnamed = tuple(card for card in DECK if card not in named)
        unknown = self.unknown_cards()
        line, repeat = next(self._repeats(up, base), (None, ""))
        causes = [repeat] if repeat else []
        if unnamed and not unknown:
            causes.append(cards_are(unnamed, "missing"))
        elif len(unnamed) != unknown and not repeat:
            causes.append(
                f"?? stands for {counted(unknown, 'card')}, but with {RANK_NAMES[base]} as "
                f"the base {len(unnamed)} are not named; check the counts and the Base"
            )
        if causes:
            advice = _WHOLE_DECK if len(unnamed) - unknown > _MAX_SLIPS else ""
            raise LineError(f"{', and '.join(causes)}{advice}.", line)
        return unnamed

    def _repeats(self, up: set[Card], base: int) -> Iterator[tuple[int, str]]:
        """Each line that names a card again, and where else that card is."""
        first_line: dict[Card, int] = {}
        for card, line in sorted(self._in_play(), key=lambda mention: mention.line):
            if card in up:
                yield line, f"{card} is also on its foundation with {RANK_NAMES[base]} as the base"
            elif card in first_line:
                where = f"also on line {first_line[card]}"
                yield line, f"{card} is {'there twice' if first_line[card] == line else where}"
            elif card is not None:
                first_line[card] = line


def _known(pile: Iterable[Mention]) -> tuple[Card, ...]:
    return tuple(card for card, _ in pile if card is not None)
