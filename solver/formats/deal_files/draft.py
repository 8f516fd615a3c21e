"""What a deal file says, line by line, and the checks that turn it into a position."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple

from solver.formats.sources import LineError
from solver.game.cards import DECK, RANK_NAMES, SUIT_NAMES, Card, Pile
from solver.game.partial import PartialPile, PartialPosition
from solver.game.position import Position
from solver.game.rules import Rules
from solver.game.validation import PositionError, check_layout, missing_text
from solver.wording import counted


class Mention(NamedTuple):
    """A card in a file, or None for `??`."""

    card: Card | None
    line: int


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
    shuffle_seed: int = 0
    lines: dict[str, int] = field(default_factory=dict)

    def first_unknown_line(self) -> int | None:
        unknown = [line for card, line in self._in_play() if card is None]
        return min(unknown + [line for _, line in self.stock_any_order], default=None)

    def position(self, rules: Rules) -> Position:
        if line := self.first_unknown_line():
            raise LineError(
                "some cards or their order are unknown, and only "
                "`canfield-solve hint --no-peek` works without them.",
                line,
            )
        seen = self.partial_position(rules)
        return Position(
            base=seen.base,
            foundations=seen.foundations,
            columns=seen.columns,
            reserve=_known(self.reserve),
            stock=_known(self.stock),
            waste=_known(self.waste),
            redeals_used=seen.redeals_used,
            shuffle_seed=seen.shuffle_seed,
        )

    def partial_position(self, rules: Rules) -> PartialPosition:
        for card, line in chain(self.foundations, *self.columns):
            if card is None:
                raise LineError("columns and foundations lie face up, so none has ??.", line)
        tops = self._foundation_tops()
        base = self._likeliest_base(tops, rules) if self.base is None else self.base
        position = PartialPosition(
            base=base,
            foundations=tuple(len(_up_to(top, base)) for top in tops),
            columns=tuple(map(_known, self.columns)),
            reserve=_cards(self.reserve),
            stock=(None,) * len(self.stock_any_order) + _cards(self.stock),
            waste=_cards(self.waste),
            redeals_used=self.redeals_used,
            shuffle_seed=self.shuffle_seed,
            stock_any_order=_known(self.stock_any_order),
            unseen=self._unnamed_cards(tops, base),
        )
        try:
            check_layout(position, rules)
        except PositionError as error:
            raise LineError(str(error), self.lines.get(error.part or "")) from None
        return position

    def _in_play(self) -> Iterator[Mention]:
        return chain(*self.columns, self.reserve, self.stock, self.stock_any_order, self.waste)

    def _foundation_tops(self) -> list[Card | None]:
        """The top card of each suit. A foundation may also be written out, from the bottom up."""
        if not self.foundations:
            raise LineError(
                "no foundation is given, but every deal starts one.", self.lines.get("foundations")
            )
        tops: list[Card | None] = []
        for suit, name in enumerate(SUIT_NAMES):
            pile = [(card, at) for card, at in self.foundations if card is not None]
            pile = [(card, at) for card, at in pile if card.suit == suit]
            for (below, _), (card, line) in pairwise(pile):
                if card.rank != (below.rank + 1) % 13 or len(pile) > 13:
                    raise LineError(f"{card} cannot follow {below} on the {name} foundation.", line)
            if self.base is not None and (late := [m for m in pile[1:] if m[0].rank == self.base]):
                raise LineError(f"{late[0][0]} is a base card, so none lies below it.", late[0][1])
            tops.append(pile[-1][0] if pile else None)
        return tops

    def _likeliest_base(self, tops: list[Card | None], rules: Rules) -> int:
        """The base rank that accounts for the missing cards, or else comes closest to it."""
        in_play = [card for card, _ in self._in_play()]
        named = set(in_play) - {None}
        written_up = {card for card, _ in self.foundations}
        # Any miscount of ?? fits some base, so a deal that looks fresh is taken to be.
        if None in in_play and self._looks_fresh(rules):
            return next(top.rank for top in tops if top is not None)

        def faults(base: int) -> tuple[int, int, int]:
            up = {card for top in tops for card in _up_to(top, base)}
            unexplained = abs(52 - len(named | up) - in_play.count(None))
            off_base = rules.base == "2" and base != 1
            return len(named & up) + len(written_up - up) + unexplained, off_base, len(up)

        return min(range(13), key=faults)

    def _looks_fresh(self, rules: Rules) -> bool:
        return (
            all(len(pile) == 1 for pile in (self.foundations, *self.columns))
            and len(self.reserve) == rules.reserve_size
            and not (self.waste or self.redeals_used)
        )

    def _unnamed_cards(self, tops: list[Card | None], base: int) -> Pile:
        """The cards that `??` stands for. Refuses a card that is named twice or is missing."""
        up = {card for top in tops for card in _up_to(top, base)}
        first_line: dict[Card, int] = {}
        faults: list[tuple[int, str]] = []
        unknown = 0
        for card, line in sorted(self._in_play(), key=lambda mention: mention.line):
            if card is None:
                unknown += 1
            elif card in up:
                why = f" with {RANK_NAMES[base]} as the base" if card not in tops else ""
                faults.append((line, f"{card} is also on its foundation{why}"))
            elif card not in first_line:
                first_line[card] = line
            elif first_line[card] == line:
                faults.append((line, f"{card} is there twice"))
            else:
                faults.append((line, f"{card} is also on line {first_line[card]}"))
        unnamed = tuple(card for card in DECK if card not in up and card not in first_line)
        causes = [
            cause if line == faults[0][0] else f"on line {line} {cause}"
            for line, cause in faults[:3]
        ]
        if unnamed and not unknown:
            causes.append(missing_text(unnamed))
        elif len(unnamed) != unknown and not faults:
            causes.append(
                f"?? stands for {counted(unknown, 'card')}, but with {RANK_NAMES[base]} as "
                f"the base {len(unnamed)} are not named; check the counts and the Base"
            )
        if causes:
            raise LineError(", and ".join(causes) + ".", faults[0][0] if faults else None)
        return unnamed


def _up_to(top: Card | None, base: int) -> Pile:
    if top is None:
        return ()
    steps = range((top.rank - base) % 13 + 1)
    return tuple(DECK[(base + step) % 13 * 4 + top.suit] for step in steps)


def _cards(pile: list[Mention]) -> PartialPile:
    return tuple(card for card, _ in pile)


def _known(pile: list[Mention]) -> Pile:
    return tuple(card for card, _ in pile if card is not None)
