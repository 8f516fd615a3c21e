"""Figures of the estimates, the costs and the deals."""

import io
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from solver.intervals import wilson
from solver.studies.reports.frames import FEATURES, features_of
from solver.studies.reports.prose import points
from solver.studies.reports.summary import Mean, SettingSummary, setting_labels
from solver.studies.reports.tallies import STEPS, Checkpoint, HardDeal, RedealsNeeded
from solver.studies.rows import UNKNOWN, WON

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
VERDICT_COLOURS = {"won": "#009E73", "lost": "#D55E00", "unknown": "#888888"}
_DASHES = ("-", "--", ":", "-.")
MAX_LINES = len(COLOURS) * len(_DASHES)
COUNT_TEXT = EngFormatter(sep="")
MIN_DEALS_PER_POINT = 10
_WIDTH = 7.0


class ReportFigure(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue()


def panels(height: float, *shape: int, **sharing: Any) -> tuple[Figure, list[Axes]]:
    figure = ReportFigure((_WIDTH, height), layout="constrained")
    figure.subplots(*shape, **sharing)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
    return figure, figure.axes


def fitted(text: str, width: int = 70) -> str:
    """A name in lines that fit, and as text: matplotlib reads mathematics between dollar signs."""
    return textwrap.fill(text, width, break_on_hyphens=False).replace("$", r"\$")


def named_rows(names: Sequence[str], **font: Any) -> tuple[Figure, Axes]:
    """Axes with a row for each name, from the top, and room for the tallest."""
    labels = [fitted(name, 38) for name in names]
    figure, (axes,) = panels(0.9 + len(labels) * (0.14 + 0.17 * _most_lines(labels)))
    axes.set_yticks(range(len(labels)), labels, **font)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    return figure, axes


def _most_lines(labels: Sequence[str]) -> int:
    return 1 + max(label.count("\n") for label in labels)


def with_legend(figure: Figure, axes: Axes) -> Figure:
    """Put the legend below the axes, where it hides nothing, in as many columns as fit."""
    handles, labels = axes.get_legend_handles_labels()
    names = [*map(fitted, labels)]
    columns = max(1, 95 // (max(map(len, names)) + 8))
    lines = -(-len(names) // columns) * _most_lines(names)
    figure.set_figheight(figure.get_figheight() + 0.2 * lines)
    figure.legend(
        handles, names, loc="outside lower center", ncols=columns, frameon=False, fontsize=9
    )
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


class Measure(NamedTuple):
    """What a figure shows of each setting: its win rate, or its return at the casino.

    `number` writes a value that rests on so many deals. `even` is the value to beat, if any.
    """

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
    of=lambda entry: entry.profit,
    number=lambda value, _deals: f"{value:+z.2f}",
    unit="",
    label_ticks=lambda axis: axis.set_major_formatter(lambda x, _: f"{x:+g}" if x else "0"),
    even=0,
)


def by_setting(entries: Sequence[SettingSummary], measure: Measure = WINS) -> Figure:
    undecided = [entry.tally.unknown if measure is WINS else 0 for entry in entries]
    figure, axes = named_rows(setting_labels(entries))
    places, values = range(len(entries)), measure.values(entries)
    errors = measure.errors(entries)
    axes.errorbar(values, places, xerr=errors, fmt="o", ms=4, capsize=4, c=COLOURS[0])
    axes.set_xlabel(measure.axis_label)
    if measure.even is not None:
        axes.axvline(measure.even, color="0.3", linewidth=0.8)
    if any(undecided):
        shares = np.divide(undecided, [entry.tally.deals for entry in entries])
        axes.use_sticky_edges = False
        label = "undecided deals, which may yet be won"
        axes.barh(places, shares, 0.6, values, color="0.8", label=label)
        with_legend(figure, axes)
    texts = [
        measure.text(entry) + f"  ({count:,} of {entry.tally.deals:,} undecided)" * bool(count)
        for entry, count in zip(entries, undecided, strict=True)
    ]
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(places, texts)
    figures.tick_params(length=0)
    figures.spines[:].set_visible(False)
    measure.label_ticks(axes.xaxis)
    return figure


def convergence(entries: Sequence[SettingSummary]) -> Figure:
    figure, (axes,) = panels(3.8)
    # Many bands at full strength would bury the lines.
    shade, labels = min(0.15, 1 / len(entries)), setting_labels(entries)
    for number, entry in enumerate(entries):
        tally = entry.tally
        # The first few deals would set the scale and hide the rest.
        start = min(max(tally.deals // 1000, 20), tally.deals // 10)
        steps = [step for step in tally.checkpoints if start <= step.deals < tally.deals]
        steps.append(Checkpoint(tally.deals, tally.won, tally.unknown + tally.in_doubt))
        deals = [step.deals for step in steps]
        low, high = np.transpose([wilson(step.won, step.deals, step.unknown) for step in steps])
        shares, style = [step.won / step.deals for step in steps], line_style(number)
        axes.plot(deals, shares, marker="o", ms=3, markevery=[-1], label=labels[number], **style)
        axes.fill_between(deals, low, high, color=style["color"], alpha=shade, linewidth=0)
    axes.set(xscale="log", xlabel="deals", ylabel="deals won")
    log_axis(axes.xaxis, COUNT_TEXT)
    percent_axis(axes.yaxis)
    return with_legend(figure, axes)


def effort(entries: Sequence[SettingSummary]) -> Figure:
    figure, (axes,) = panels(3.8)
    for number, label in enumerate(setting_labels(entries)):
        counts = entries[number].tally.effort
        at_least = counts[:0:-1].cumsum()[::-1] / counts.sum()
        axes.plot(STEPS[at_least > 0], at_least[at_least > 0], label=label, **line_style(number))
    axes.set(xscale="log", xlabel="nodes")
    axes.set(yscale="log", ylabel="searches that took at least so many")
    log_axis(axes.xaxis, COUNT_TEXT)
    log_axis(axes.yaxis, percent_text)
    return with_legend(figure, axes)


def hardest(deals: Sequence[tuple[HardDeal, str]], unfinished: int) -> Figure:
    figure, axes = named_rows([f"{name}, seed {deal.seed}" for deal, name in deals], fontsize=9)
    for verdict, colour in VERDICT_COLOURS.items():
        if places := [place for place, (deal, _) in enumerate(deals) if deal.verdict == verdict]:
            nodes = [deals[place][0].nodes for place in places]
            axes.barh(places, nodes, color=colour, label=verdict)
    axes.set_xlabel("nodes to decide the deal")
    if unfinished:
        title = f"Not shown: {unfinished:,} that ran out of budget"
        axes.set_title(title, loc="left", fontsize=10)
    axes.grid(False, axis="y")
    axes.locator_params("x", integer=True)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return with_legend(figure, axes)


def fewest_redeals(needs: Sequence[RedealsNeeded]) -> Figure:
    figure, parts = panels(0.6 + 2.2 * len(needs), len(needs))
    for axes, needed in zip(parts, needs, strict=True):
        counts, total = needed.counts(), needed.deals
        if not counts["undecided"]:
            del counts["undecided"]
        colours = [COLOURS[0]] * len(needed.settings) + [*VERDICT_COLOURS.values()][1:]
        shares = np.divide(list(counts.values()), total)
        bars = axes.bar(list(counts), shares, color=colours[: len(counts)])
        if len(counts) <= 10:
            axes.bar_label(bars, [f"{points(share, total)}%" for share in shares], fontsize=9)
        else:
            axes.tick_params("x", labelrotation=90)
        axes.set_title(fitted(f"{needed.name}, {total:,} deals"), loc="left", fontsize=10)
        axes.set(ylabel="share of deals")
        axes.grid(False, axis="x")
        axes.margins(y=0.12)
        percent_axis(axes.yaxis)
    axes.set_xlabel("fewest redeals that win")
    return figure


def scores(entries: Sequence[SettingSummary]) -> Figure:
    figure, parts = panels(0.7 + 1.7 * len(entries), len(entries), sharex=True)
    for number, (axes, entry) in enumerate(zip(parts, entries, strict=True)):
        spread, unproved = entry.tally.scores, entry.tally.unproved
        axes.bar(spread.values, spread.found / entry.tally.deals, color=line_style(number)["color"])
        mean = np.average(spread.values, weights=spread.found)
        axes.axvline(mean, color="0.3", linestyle="--", linewidth=1)
        side, offset = ("right", -0.4) if mean > 26 else ("left", 0.4)
        height = axes.get_xaxis_transform()
        axes.text(mean + offset, 0.85, f"mean {mean:.1f}", ha=side, size=9, transform=height)
        caveat = f" ({unproved:,} not proved, shown at the best found)" if unproved else ""
        axes.set_title(fitted(setting_labels(entries)[number] + caveat), loc="left", fontsize=10)
        axes.set(ylabel="share of deals", xlim=(0, 53), xticks=range(0, 53, 4))
        percent_axis(axes.yaxis)
    parts[-1].set_xlabel("cards on the foundations")
    return figure


def features(entry: SettingSummary, sample: dict[int, int]) -> Figure:
    verdicts = np.array(list(sample.values()))
    figure, parts = panels(4.8, 2, len(FEATURES) // 2, sharey=True)
    fewest = max(MIN_DEALS_PER_POINT, len(sample) // 500)
    found = features_of(sample, entry.setting.rules, entry.setting.dealer)
    for axes, (name, values) in zip(parts, found.items(), strict=True):
        for value in np.flatnonzero(np.bincount(values) >= fewest):
            some = verdicts[values == value]
            won, unknown = int((some == WON).sum()), int((some == UNKNOWN).sum())
            axes.vlines(value, *wilson(won, len(some), unknown), color=COLOURS[0], linewidth=1)
            axes.plot(value, won / len(some), "o", ms=3, color=COLOURS[0])
        axes.set_xlabel(FEATURES[name], fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    for axes in parts[:: len(FEATURES) // 2]:
        axes.set_ylabel("deals won")
        percent_axis(axes.yaxis)
    figure.suptitle(fitted(f"{entry.label}, {len(sample):,} deals"), fontsize=10)
    return figure
