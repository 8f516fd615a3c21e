"""Seeds, sets of seeds, and their deals. A seed means the same deal in every release."""

import bisect
import operator
import random
import re
import threading
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from solver.errors import InputError
from solver.game.cards import DECK, RANK_NAMES, SUIT_LETTERS, Card
from solver.game.moves import DRAW, Move
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, PRESETS, Rules, check_rules
from solver.wording import quoted

GAME_NUMBERS = range(1, 10**20)
# Games below this number, and all whose number starts with ms, are Microsoft FreeCell's shuffles.
FIRST_LARGE_NUMBER = 32_000
MS_NUMBERS = range(1, 2**33)
# ms32000 is not game 32000, so from there on a seed stands for it: its number less this.
# Studies store such seeds, so it never changes.
_MS_SHIFT = 10**10
MS_SEEDS = range(FIRST_LARGE_NUMBER - _MS_SHIFT, MS_NUMBERS.stop - _MS_SHIFT)

MAX_SEED = 2**32 - 1
DEFAULT_DEALER = "solvitaire"
SEEDS = {"solvitaire": range(MAX_SEED + 1), "pysol": GAME_NUMBERS}
DEALERS = tuple(SEEDS)

_BY_RANK = [DECK[rank * 4 + SUIT_LETTERS.index(suit)] for rank in range(13) for suit in "CDHS"]
_BY_SUIT = [DECK[rank * 4 + SUIT_LETTERS.index(suit)] for suit in "CSHD" for rank in range(13)]
_NUMBER = re.compile(r"[0-9]{1,40}")
_DASH = re.compile(r"\s*[-\u2013]\s*")
_MS_NUMBER = re.compile(r"#?ms([0-9]{1,40})", re.IGNORECASE)
_ONE_STARTED = [tuple(int(other == suit) for other in range(4)) for suit in range(4)]
_SWAPS = [(last, 2**32 // (last + 1)) for last in range(51, 0, -1)]
_this_thread = threading.local()
_start, _stop = operator.attrgetter("start"), operator.attrgetter("stop")


def deal(
    seed: int | str, rules: Rules = DEFAULT_RULES, *, dealer: str = DEFAULT_DEALER
) -> Position:
    """The deal with that seed, laid out for the rules.

    `dealer="pysol"` deals as PySolFC does, and also takes its game numbers such as "ms100000".
    """
    seed = check_seed(seed, dealer)
    check_rules(rules)
    deck = _pysol_deck(seed) if dealer == "pysol" else _solvitaire_deck(seed)
    foundations: tuple[int, ...]
    if rules.base != "dealt":
        base, foundations = RANK_NAMES.index(rules.base), (1, 1, 1, 1)
        deck = [card for card in deck if card.rank != base]
    else:
        first = deck.pop(0)
        base, foundations = first.rank, _ONE_STARTED[first.suit]
    columns, reserve_size = rules.columns, rules.reserve_size
    if dealer == "pysol":
        reserve, heads = deck[:reserve_size], deck[reserve_size : reserve_size + columns]
    else:
        reserve, heads = deck[columns : columns + reserve_size][::-1], deck[:columns]
    return Position(
        base=base,
        foundations=foundations,
        columns=tuple(zip(reversed(heads))),
        reserve=tuple(reserve),
        stock=tuple(deck[: reserve_size + columns - 1 : -1]),
        shuffle_seed=game_number(seed) % 2**64,
    )


def default_rules(dealer: str) -> Rules:
    return PRESETS["pysol"] if dealer == "pysol" else DEFAULT_RULES


def check_seed(seed: Any, dealer: str = DEFAULT_DEALER) -> int:
    """The seed as a plain int, if the dealer has a deal for it."""
    if dealer not in DEALERS:
        raise InputError(f"unknown dealer {dealer!r}; the dealers are {' and '.join(DEALERS)}.")
    seeds = SEEDS[dealer]
    if isinstance(seed, str) and (ms := _MS_NUMBER.fullmatch(seed.strip())):
        if dealer != "pysol":
            raise InputError(f"{ms[0]} is a PySolFC game number; add --dealer pysol.")
        if (number := int(ms[1])) not in MS_NUMBERS:
            raise InputError(f"PySolFC's ms games are ms1 to ms{MS_NUMBERS[-1]}, not {ms[0]}.")
        return number if number < FIRST_LARGE_NUMBER else number - _MS_SHIFT
    if hasattr(seed, "__index__") and not isinstance(seed, bool):
        seed = operator.index(seed)
        if seed in seeds or (dealer == "pysol" and seed in MS_SEEDS):
            return int(seed)
    kind = "PySolFC game number" if dealer == "pysol" else "seed"
    shown = quoted(seed) if isinstance(seed, str) else repr(seed)
    raise InputError(
        f"a {kind} must be a whole number from {seeds.start} to {seeds.stop - 1}, not {shown}."
    )


def parse_seed(text: str, dealer: str = DEFAULT_DEALER) -> int:
    """One seed, as typed."""
    # PySolFC shows a game number as #12345.
    digits = text.strip().removeprefix("#" if dealer == "pysol" else "")
    return check_seed(int(digits) if _NUMBER.fullmatch(digits) else text, dealer)


def game_number(seed: int) -> int:
    """The digits of a seed's game number."""
    return seed + _MS_SHIFT if seed < 0 else seed


def seed_name(seed: int) -> int | str:
    """What people call a seed: itself, or text such as `ms100000`. check_seed reads either."""
    return f"ms{game_number(seed)}" if seed < 0 else seed


def _solvitaire_deck(seed: int) -> list[Card]:
    try:
        reseed, next_words = _this_thread.twister
    except AttributeError:
        from numpy.random import MT19937, RandomState

        # Only RandomState seeds MT19937 as C++ does. Building one costs more than ten deals.
        bits = MT19937()
        reseed, next_words = _this_thread.twister = RandomState(bits).seed, bits.random_raw
    reseed(seed)
    # One word a swap is enough for all but a few seeds in ten million.
    words = chain(next_words(len(_SWAPS)).tolist(), iter(next_words, None))
    deck = list(DECK)
    for (last, divisor), word in zip(_SWAPS, words, strict=False):
        while (other := word // divisor) > last:
            word = next(words)
        deck[last], deck[other] = deck[other], deck[last]
    return deck


def _pysol_deck(seed: int) -> list[Card]:
    """The deck of that game, in the order it is dealt."""
    number, sizes = game_number(seed), range(52, 1, -1)
    if seed < FIRST_LARGE_NUMBER:
        deck, state, picks = list(_BY_RANK), number, []
        for size in sizes:
            state = (state * 214_013 + 2_531_011) % 2**32
            bits = state >> 16
            # Numbers past 31 bits, and again past 32, take other bits, so as to be other deals.
            picks.append((bits & 0x7FFF, bits | 0x8000, bits + 1)[min(number >> 31, 2)] % size)
    else:
        deck, fraction = list(_BY_SUIT), random.Random(number).random
        picks = [int(fraction() * size) for size in sizes]
    for size, pick in zip(sizes, picks, strict=True):
        deck[size - 1], deck[pick] = deck[pick], deck[size - 1]
    return deck[::-1]


def as_pysol_plays(
    position: Position, rules: Rules, moves: Iterable[Move]
) -> tuple[list[Move], list[int]]:
    """The same line with each draw where PySolFC makes it, and the numbers of its own moves.

    It fills a space from the reserve at once, and draws whenever the waste is empty. A draw onto
    an empty waste covers nothing, so making it early changes no other move.
    """
    game = Game(position, rules)
    waiting = list(moves)
    line: list[Move] = []
    automatic = []
    while waiting:
        move = waiting[0]
        by_itself = is_forced_fill(game, move)
        if not (by_itself or game.waste or rules.open_stock) and game.stock:
            move, by_itself = DRAW, True
        if move in waiting:
            waiting.remove(move)
        game.play(move)
        line.append(move)
        if by_itself:
            automatic.append(len(line))
    return line, automatic


def is_forced_fill(game: Game, move: Move) -> bool:
    """True if the move puts the reserve's top card in a space that nothing else may take."""
    return (
        game.rules.spaces != "free"
        and game.reserve[-1:] == [move.card]
        and move.column is not None
        and game.columns[move.column - 1 : move.column] == [[]]
    )


class Seeds:
    """Distinct seeds, in ascending ranges, so that a billion cost no more than ten.

    Takes text such as `7,42,100-200`, one seed, a range or any iterable of seeds.
    """

    def __init__(self, seeds: str | int | Iterable[int], dealer: str = DEFAULT_DEALER) -> None:
        self._given: tuple[range, ...] = tuple(_spans(seeds, dealer))
        if not self._given:
            raise InputError("no seeds are given; write them like 7,42,100-200.")
        self.ranges = tuple(_merged(sorted(self._given, key=_start)))
        for span in self.ranges:
            check_seed(span[0], dealer)
            # No range may run on past the last ms game.
            check_seed(min(span[-1], MS_SEEDS.stop) if span[0] < 0 else span[-1], dealer)
        # PySolFC has more game numbers than len() can return.
        self.count = sum(span.stop - span.start for span in self.ranges)

    def __len__(self) -> int:
        return self.count

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self.ranges)

    def __contains__(self, seed: int) -> bool:
        after = bisect.bisect_right(self.ranges, seed, key=lambda span: span.start)
        return after > 0 and seed < self.ranges[after - 1].stop

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Seeds) and self.ranges == other.ranges

    def __hash__(self) -> int:
        return hash(self.ranges)

    def __str__(self) -> str:
        ends = (dict.fromkeys((span[0], span[-1])) for span in self.ranges)
        return ",".join("-".join(str(seed_name(seed)) for seed in pair) for pair in ends)

    def as_given(self) -> Iterator[int]:
        """The same seeds in the order they were written, each at its first mention."""
        done: list[range] = []
        for span in self._given:
            start = span.start
            first = bisect.bisect_right(done, start, key=_stop)
            last = bisect.bisect_left(done, span.stop, key=_start)
            for earlier in done[first:last]:
                yield from range(start, earlier.start)
                start = earlier.stop
            yield from range(start, span.stop)
            done[first:last] = _merged(sorted([span, *done[first:last]], key=_start))


def _spans(seeds: Any, dealer: str) -> Iterable[range]:
    if isinstance(seeds, Seeds):
        return seeds._given
    if isinstance(seeds, str):
        parts = _DASH.sub("-", seeds).replace(",", " ").split()
        return [span for part in parts for span in _parse_spans(part, dealer)]
    if isinstance(seeds, range) and seeds.step == 1:
        return [seeds] if seeds else []
    spans: list[range] = []
    for item in seeds if isinstance(seeds, Iterable) else [seeds]:
        seed = check_seed(item, dealer)
        start = spans.pop().start if spans and spans[-1].stop == seed else seed
        spans.append(range(start, seed + 1))
    return spans


def _parse_spans(text: str, dealer: str) -> list[range]:
    first, dash, last = text.partition("-")
    if not dash or not first:
        first = last = text
    elif not last or "-" in last:
        raise InputError(f"{quoted(text)} is not a range of seeds; write one like 1-10000.")
    if "ms" in first.lower() and _NUMBER.fullmatch(last):
        last = f"ms{last}"
    low, high = parse_seed(first, dealer), parse_seed(last, dealer)
    if (low < 0 <= high or high < 0 <= low) and max(low, high) >= FIRST_LARGE_NUMBER:
        raise InputError(f"{quoted(text)} mixes ms games with others; write ms at both ends.")
    if game_number(low) > game_number(high):
        raise InputError(f"the range {first}-{last} runs backwards; write {last}-{first}.")
    if high < 0 <= low:
        return [range(low, FIRST_LARGE_NUMBER), range(MS_SEEDS.start, high + 1)]
    return [range(low, high + 1)]


def _merged(ascending: Iterable[range]) -> list[range]:
    merged: list[range] = []
    for span in ascending:
        if merged and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return merged
