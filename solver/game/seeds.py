"""Sets of seeds, kept as ranges so that a billion cost no more than ten."""

import bisect
import operator
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER, check_seed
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
        check_seed(self.ranges[0].start, dealer)
        check_seed(self.ranges[-1].stop - 1, dealer)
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
        return ",".join(
            f"{span[0]}" if span[0] == span[-1] else f"{span[0]}-{span[-1]}" for span in self.ranges
        )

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
    return check_seed(int(text) if _NUMBER.fullmatch(text.strip()) else text, dealer)


def _start(span: range) -> int:
    return span.start


def _spans(seeds: Any, dealer: str) -> Iterable[range]:
    if isinstance(seeds, Seeds):
        return seeds._given
    if isinstance(seeds, str):
        parts = _DASH.sub("-", seeds).replace(",", " ").split()
        return [_parse_span(part, dealer) for part in parts]
    if isinstance(seeds, range) and seeds.step == 1:
        return [seeds] if seeds else []
    spans: list[range] = []
    for item in seeds if isinstance(seeds, Iterable) else [seeds]:
        seed = check_seed(item, dealer)
        start = spans.pop().start if spans and spans[-1].stop == seed else seed
        spans.append(range(start, seed + 1))
    return spans


def _parse_span(text: str, dealer: str) -> range:
    first, dash, last = text.partition("-")
    if not dash or not first:
        first = last = text
    elif not last or "-" in last:
        raise InputError(f"{quoted(text)} is not a range of seeds; write one like 1-10000.")
    low, high = parse_seed(first, dealer), parse_seed(last, dealer)
    if low > high:
        raise InputError(f"the range {low}-{high} runs backwards; write {high}-{low}.")
    return range(low, high + 1)


def _merged(ascending: Iterable[range]) -> list[range]:
    merged: list[range] = []
    for span in ascending:
        if merged and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return merged
