"""Sets of seeds, kept as ranges so that a billion cost no more than ten."""

import bisect
import operator
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER, check_seed, seed_name
from solver.game.pysol import FIRST_LARGE_NUMBER, MS_SEEDS, game_number
from solver.wording import quoted

_NUMBER = re.compile(r"[0-9]{1,40}")
_DASH = re.compile(r"\s*[-\u2013]\s*")


class Seeds:
    """Distinct seeds. `ranges` and iteration ascend; overlaps count once.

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

    def __contains__(self, seed: Any) -> bool:
        try:
            seed = operator.index(seed)
        except TypeError:
            return False
        after = bisect.bisect_right(self.ranges, seed, key=_start)
        return after > 0 and seed < self.ranges[after - 1].stop

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Seeds) and self.ranges == other.ranges

    def __hash__(self) -> int:
        return hash(self.ranges)

    def __str__(self) -> str:
        ends = (dict.fromkeys((span[0], span[-1])) for span in self.ranges)
        return ",".join("-".join(str(seed_name(seed)) for seed in pair) for pair in ends)

    def __repr__(self) -> str:
        return f"Seeds({str(self)!r})"

    def as_given(self) -> Iterator[int]:
        """The same seeds in the order they were written, each at its first mention."""
        done: list[range] = []
        for span in self._given:
            start = span.start
            first = bisect.bisect_right(done, start, key=operator.attrgetter("stop"))
            last = bisect.bisect_left(done, span.stop, key=_start)
            for earlier in done[first:last]:
                yield from range(start, earlier.start)
                start = earlier.stop
            yield from range(start, span.stop)
            done[first:last] = _merged(sorted([span, *done[first:last]], key=_start))


def parse_seed(text: str, dealer: str = DEFAULT_DEALER) -> int:
    """One seed, as typed."""
    # PySolFC shows a game number as #12345.
    digits = text.strip().removeprefix("#" if dealer == "pysol" else "")
    return check_seed(int(digits) if _NUMBER.fullmatch(digits) else text, dealer)


def _start(span: range) -> int:
    return span.start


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
