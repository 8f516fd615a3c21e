"""What a figure can show of each setting: its win rate, or its return at the casino."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axis import Axis

from solver.studies.reports.figures.drawing import percent_axis
from solver.studies.reports.prose import points
from solver.studies.reports.summary import Mean, SettingSummary


class Measure(NamedTuple):
    """`number` writes a value that rests on so many deals. `even` is the value to beat, if any."""

    title: str
    axis_label: str
    of: Callable[[SettingSummary], Mean]
    number: Callable[[float, int], str]
    unit: str
    label_ticks: Callable[[Axis], None]
    even: float | None = None

    def values(self, entries: Sequence[SettingSummary]) -> list[float]:
        return [self.of(entry).value for entry in entries]

    def errors(self, entries: Sequence[SettingSummary]) -> np.ndarray:
        """How far each interval reaches below and above, as matplotlib takes it."""
        return np.abs([np.subtract(mean.interval, mean.value) for mean in map(self.of, entries)]).T

    def text(self, entry: SettingSummary) -> str:
        return self.number(self.of(entry).value, entry.tally.deals) + self.unit


def _casino_return(entry: SettingSummary) -> Mean:
    assert entry.score
    return entry.score.casino_return()


WINS = Measure(
    title="Win rate",
    axis_label="deals won",
    of=lambda entry: Mean(entry.rate or 0, entry.interval),
    number=points,
    unit="%",
    label_ticks=percent_axis,
)
MONEY = Measure(
    title="Casino return",
    axis_label="profit a game",
    of=_casino_return,
    number=lambda value, _deals: f"{value:+z.2f}",
    unit="",
    label_ticks=lambda axis: axis.set_major_formatter(lambda x, _: f"{x:+g}" if x else "0"),
    even=0,
)
