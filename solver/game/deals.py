"""From a seed to a deal. A seed means the same deal in every release."""

import operator
import re
import threading
from itertools import chain
from typing import Any

from solver.errors import InputError
from solver.game.cards import DECK, RANK_NAMES, Card
from solver.game.position import Position
from solver.game.pysol import (
    GAME_NUMBERS,
    MS_NUMBERS,
    MS_SEEDS,
    game_number,
    ms_seed,
    shuffled_talon,
)
from solver.game.rules import DEFAULT_RULES, PRESETS, Rules, check_rules
from solver.wording import quoted

MAX_SEED = 2**32 - 1
DEFAULT_DEALER = "solvitaire"
SEEDS = {"solvitaire": range(MAX_SEED + 1), "pysol": GAME_NUMBERS}
DEALERS = tuple(SEEDS)

_MS_NUMBER = re.compile(r"#?ms([0-9]{1,40})", re.IGNORECASE)
_ONE_STARTED = [tuple(int(other == suit) for other in range(4)) for suit in range(4)]
_SWAPS = [(last, 2**32 // (last + 1)) for last in range(51, 0, -1)]
_this_thread = threading.local()


def deal(
    seed: int | str, rules: Rules = DEFAULT_RULES, *, dealer: str = DEFAULT_DEALER
) -> Position:
    """The deal with that seed, laid out for the rules.

    `dealer="pysol"` deals as PySolFC does, and also takes its game numbers such as "ms100000".
    """
    seed = check_seed(seed, dealer)
    check_rules(rules)
    deck = shuffled_talon(seed) if dealer == "pysol" else _shuffled_deck(seed)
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
        if int(ms[1]) not in MS_NUMBERS:
            raise InputError(f"PySolFC's ms games are ms1 to ms{MS_NUMBERS[-1]}, not {ms[0]}.")
        return ms_seed(int(ms[1]))
    if hasattr(seed, "__index__") and not isinstance(seed, bool):
        seed = operator.index(seed)
        if seed in seeds or (dealer == "pysol" and seed in MS_SEEDS):
            return int(seed)
    kind = "PySolFC game number" if dealer == "pysol" else "seed"
    shown = quoted(seed) if isinstance(seed, str) else repr(seed)
    raise InputError(
        f"a {kind} must be a whole number from {seeds.start} to {seeds.stop - 1}, not {shown}."
    )


def seed_name(seed: int) -> int | str:
    """What people call a seed: itself, or text such as `ms100000`. check_seed reads either."""
    return f"ms{game_number(seed)}" if seed < 0 else seed


def _shuffled_deck(seed: int) -> list[Card]:
    """Solvitaire's shuffle."""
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
