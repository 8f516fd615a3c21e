"""What the figures share: their size, colours, axes and legends."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
VERDICT_COLOURS = {"won": "#009E73", "lost": "#D55E00", "unknown": "#888888"}
_DASHES = ("-", "--", ":", "-.")
MOST_LINES = len(COLOURS) * len(_DASHES)
COUNT_TEXT = EngFormatter(sep="")
_WIDTH = 7.0


class ReportFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def one_panel(height: float) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(height)
    return figure, axes


def panels(height: float, *shape: int, **sharing: Any) -> tuple[Figure, list[Axes]]:
    figure = ReportFigure((_WIDTH, height), layout="constrained")
    figure.subplots(*shape, **sharing)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
    return figure, figure.axes


def with_legend(figure: Figure, axes: Axes) -> Figure:
    """Put the legend below the axes, where it hides nothing, in as many columns as fit."""
    names = axes.get_legend_handles_labels()[1]
    columns = max(1, 95 // (max(map(len, names)) + 8))
    figure.set_figheight(figure.get_figheight() + 0.2 * -(-len(names) // columns))
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return figure


def line_style(number: int) -> dict[str, Any]:
    turn, colour = divmod(number, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)], "linewidth": 1.5}


def percent_axis(axis: Axis) -> None:
    """Label shares as percentages, with no tick outside 0 to 100."""
    low, high = axis.get_view_interval()
    ticks = MaxNLocator("auto", steps=[1, 2, 5, 10])
    ticks.set_axis(axis)
    axis.set_ticks([tick for tick in ticks() if max(low, 0) <= tick <= min(high, 1 + 1e-9)])
    axis.set_major_formatter(percent_text)


def log_axis(axis: Axis, label: Callable[..., str]) -> None:
    """Label the powers of ten, and the twos and fives as well if there are few of those."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(label))
    axis.set_minor_formatter(NullFormatter())


def percent_text(share: float, _place: float) -> str:
    return f"{np.format_float_positional(share * 100, 8, trim='-')}%"
