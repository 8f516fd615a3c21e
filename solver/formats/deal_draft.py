"""What a deal file says, line by line, and the checks that turn it into a position."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import NamedTuple

from solver.formats.notation import find_card, parse_rank
from solver.formats.text import LineError, Word
from solver.game.cards import (
    DECK,
    RANK_NAMES,
    SUIT_NAMES,
    Card,
    PartialPile,
    Pile,
    foundation_cards,
)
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
    """Piles run from the bottom up. `lines` has the line of each part that the file gave."""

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
    # What a printed solve says of its rules, and what a Talon was taken for without proof.
    heading: Heading | None = None
    redeals_allowed: int | str | None = None
    talon_guess: str | None = None
    lines: dict[str, int] = field(default_factory=dict)
    # Where the text could be read another way.
    doubts: list[str] = field(default_factory=list)

    def set_value(self, label: str, value: Word) -> None:
        """Take in one of the VALUES, as the file spells it."""
        text, line = value
        if label == "base":
            self.base = value.parsed(parse_rank) if (card := find_card(text)) is None else card.rank
        elif label == "redeals left" and text.lower() == "unlimited":
            self.redeals_left = "unlimited"
        elif re.fullmatch("[0-9]{1,30}|[0-9]{1,3}( [0-9]{3}){1,9}", text):
            setattr(self, label.replace(" ", "_"), int(text.replace(" ", "")))
        elif text or label != "redeals used":
            raise LineError(f"{label} must be a whole number, not {quoted(text)}.", line)

    def unknown_cards(self) -> int:
        return sum(card is None for card, _ in self._in_play())

    def first_unknown_line(self) -> int | None:
        unknown = [line for card, line in self._in_play() if card is None]
        return min(unknown + [line for _, line in self.stock_any_order], default=None)

    def position(self, rules: Rules) -> Position:
        if (line := self.first_unknown_line()) is not None:
            raise LineError(
                "some cards or their order are unknown, and only "
                "`canfield-solve hint --no-peek` and `game` work without them.",
                line,
            )
        return replace(filled_in(self.partial_position(rules)), shuffle_seed=self.shuffle_seed)

    def partial_position(self, rules: Rules) -> PartialPosition:
        tops = self._foundation_tops()
        base = self._likeliest_base(tops, rules) if self.base is None else self.base
        position = PartialPosition(
            base=base,
            foundations=tuple(len(_up_to(top, base)) for top in tops),
            columns=tuple(map(_known, self.columns)),
            reserve=_cards(self.reserve),
            stock=(None,) * len(self.stock_any_order) + _cards(self.stock),
            waste=_cards(self.waste),
            redeals_used=self._redeals_used(rules),
            shuffle_seed=self.shuffle_seed,
            stock_any_order=_known(self.stock_any_order),
            unseen=self._unnamed_cards(tops, base),
        )
        for part, cause in pile_faults(position, rules):
            raise LineError(cause, self.lines.get(part))
        return position

    def adds_up(self) -> bool:
        """True if some base that the file allows accounts for every card, once."""
        try:
            tops = self._foundation_tops()
        except LineError:
            return False
        faults = self._faults(tops)
        cards = _known(self._in_play())
        fewest = min(faults) if self.base is None else faults[self.base]
        return len(cards) == len(set(cards)) and not fewest

    def looks_fresh(self, rules: Rules) -> bool:
        return self._table_looks_fresh(rules) and len(self.reserve) == rules.reserve_size

    def _table_looks_fresh(self, rules: Rules) -> bool:
        return (
            len(self.foundations) == (1 if rules.base == "dealt" else 4)
            and all(len(column) == 1 for column in self.columns)
            and not (self.waste or self.redeals_used)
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

    def _foundation_tops(self) -> list[Card | None]:
        """The top card of each suit. A foundation may also be written out, from the bottom up."""
        for card, line in chain(self.foundations, *self.columns):
            if card is None:
                raise LineError("columns and foundations lie face up, so none has ??.", line)
        if not self.foundations:
            raise LineError(
                "no foundation is given, but every deal starts one.", self.lines.get("foundations")
            )
        tops: list[Card | None] = []
        for suit, name in enumerate(SUIT_NAMES):
            pile = [(c, line) for c, line in self.foundations if c is not None and c.suit == suit]
            for (below, _), (card, line) in pairwise(pile):
                if card.rank != (below.rank + 1) % 13 or len(pile) > 13:
                    raise LineError(f"{card} cannot follow {below} on the {name} foundation.", line)
                if card.rank == self.base:
                    raise LineError(f"{card} is a base card, so none lies below it.", line)
            tops.append(pile[-1][0] if pile else None)
        return tops

    def _likeliest_base(self, tops: list[Card | None], rules: Rules) -> int:
        """The base rank that accounts for the missing cards, or else comes closest to it."""
        faults = self._faults(tops)

        def misfit(base: int) -> tuple[int, bool, int]:
            off_base = rules.base not in ("dealt", RANK_NAMES[base])
            return faults[base], off_base, len(_cards_up(tops, base))

        best = min(range(13), key=misfit)
        # Any miscount of ?? fits some base, so a deal that looks fresh is taken to be.
        is_fresh = self.looks_fresh(rules) or (self._table_looks_fresh(rules) and faults[best])
        if is_fresh and rules.base == "dealt" and self.unknown_cards():
            return next(top.rank for top in tops if top is not None)
        return best

    def _faults(self, tops: list[Card | None]) -> list[int]:
        """For each base, how many cards it would put in two places, or in none."""
        named = {card for card, _ in self._in_play()} - {None}
        written_up = {card for card, _ in self.foundations}
        rest = 52 - self.unknown_cards()
        return [
            len(named & up) + len(written_up - up) + min(abs(rest - len(named | up)), _MAX_SLIPS)
            for up in (_cards_up(tops, base) for base in range(13))
        ]

    def _unnamed_cards(self, tops: list[Card | None], base: int) -> Pile:
        """The cards that `??` stands for. Refuses a card that is named twice or is missing."""
        up = _cards_up(tops, base)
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


def _up_to(top: Card | None, base: int) -> Pile:
    return () if top is None else foundation_cards(base, top.suit, (top.rank - base) % 13 + 1)


def _cards_up(tops: list[Card | None], base: int) -> set[Card]:
    return set().union(*(_up_to(top, base) for top in tops))


def _cards(pile: list[Mention]) -> PartialPile:
    return tuple(card for card, _ in pile)


def _known(pile: Iterable[Mention]) -> Pile:
    return tuple(card for card, _ in pile if card is not None)
