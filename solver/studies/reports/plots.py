"""A report's figures. They use no pyplot, so they touch no global state and need no display."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from solver.intervals import wilson
from solver.studies.reports.prose import points
from solver.studies.reports.summary import SettingSummary, Summary
from solver.studies.reports.tallies import STEPS, Checkpoint
from solver.studies.settings import Setting, without_redeals

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_VERDICT_COLOURS = {"won": "#009E73", "lost": "#D55E00", "unknown": "#888888"}
_WIDTH = 7.0
_HARDEST_SHOWN = 12
_COUNT_TEXT = EngFormatter(sep="")


class Plot(NamedTuple):
    """`name` is the stem of the figure's file."""

    name: str
    caption: str
    figure: Figure

    def image(self, file_format: str) -> bytes:
        """The figure as "png" or "svg". The same rows always give the same bytes."""
        file = io.BytesIO()
        metadata = {"Date": None} if file_format == "svg" else {}
        with matplotlib.rc_context({"svg.hashsalt": self.name}):
            self.figure.savefig(file, format=file_format, dpi=200, metadata=metadata)
        return file.getvalue()


def plots(summary: Summary) -> Iterator[Plot]:
    """Each figure for which the study has something to show."""
    entries = [entry for entry in summary.settings if entry.tally.deals]
    if not entries:
        return
    families = {entry.setting.family for entry in entries}
    if len(families) < len(entries):
        yield Plot("redeals", "Win rate against redeals, with 95% intervals.", redeals(entries))
    if len(families) > 1 or len(entries) == 1:
        yield Plot("rates", "Win rate under each setting, with 95% intervals.", rates(entries))
    if scored := [entry for entry in entries if entry.score]:
        yield Plot("scores", "How many cards go up. A dashed line is the mean.", scores(scored))
    if several := [entry for entry in entries if entry.tally.deals > 1]:
        caption = "The estimate and its 95% interval as deals are added, in order of seed."
        yield Plot("convergence", caption, convergence(several))
    if searched := [entry for entry in entries if entry.tally.effort[2:].any()]:
        caption = "The spread of search effort. Inferred rows had no search, and are left out."
        yield Plot("effort", caption, effort(searched))
    if solved := [entry for entry in searched if not entry.setting.player]:
        yield Plot("hardest", "The seeds that took the solver the most nodes.", hardest(solved))


def redeals(entries: Sequence[SettingSummary]) -> Figure:
    by_passes = sorted(entries, key=lambda entry: entry.setting.passes)
    values = list(dict.fromkeys(entry.setting.rules.redeals for entry in by_passes))
    families: dict[Setting, list[SettingSummary]] = {entry.setting.family: [] for entry in entries}
    for entry in by_passes:
        families[entry.setting.family].append(entry)
    figure, axes = _figure(3.8, legend_entries=len(families))
    for number, members in enumerate(families.values()):
        # Side by side, so that no interval hides another.
        shift = (number - (len(families) - 1) / 2) * min(0.04, 0.5 / len(families))
        places = [values.index(entry.setting.rules.redeals) + shift for entry in members]
        shares = [entry.rate or 0 for entry in members]
        name, style = without_redeals(members[0].name), _style(number)
        axes.errorbar(
            places, shares, _errors(members), marker="o", ms=4, capsize=4, **style, label=name
        )
        if len(families) <= 2 and len(values) <= 8:
            # The lines rise, which leaves room above on the left and below on the right.
            offset, side = ((6, -12), "left") if number else ((-6, 5), "right")
            for place, share, entry in zip(places, shares, members, strict=True):
                axes.annotate(
                    _rate_text(entry),
                    (place, share),
                    offset,
                    textcoords="offset points",
                    ha=side,
                    color=style["color"],
                    fontsize=9,
                )
    axes.set_xticks(range(len(values)), map(str, values))
    axes.set(xlabel="redeals", ylabel="deals won", xlim=(-0.5, len(values) - 0.5))
    axes.margins(y=0.1)
    _percent_axis(axes.yaxis)
    return _with_legend(figure, axes)


def rates(entries: Sequence[SettingSummary]) -> Figure:
    figure, axes = _figure(0.9 + 0.32 * len(entries))
    places = range(len(entries))
    shares = [entry.rate or 0 for entry in entries]
    axes.errorbar(shares, places, xerr=_errors(entries), fmt="o", ms=4, capsize=4, c=_COLOURS[0])
    axes.set_yticks(places, [entry.label for entry in entries])
    axes.set(xlabel="deals won", ylim=(len(entries) - 0.5, -0.5))
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(places, [_rate_text(entry) for entry in entries])
    figures.tick_params(length=0)
    figures.spines[:].set_visible(False)
    _percent_axis(axes.xaxis)
    return figure


def scores(entries: Sequence[SettingSummary]) -> Figure:
    figure = Figure((_WIDTH, 0.7 + 1.7 * len(entries)), layout="constrained")
    panels = figure.subplots(len(entries), sharex=True, squeeze=False)[:, 0]
    for number, (axes, entry) in enumerate(zip(panels, entries, strict=True)):
        spread, unproved = entry.tally.scores, entry.tally.unproved
        _tidy(axes)
        axes.bar(spread.values, spread.found / entry.tally.deals, color=_style(number)["color"])
        if entry.score:
            axes.axvline(entry.score.value, color="0.3", linestyle="--", linewidth=1)
        caveat = f" ({unproved:,} not proved, shown at the best found)" if unproved else ""
        axes.set_title(entry.label + caveat, loc="left", fontsize=10)
        axes.set(ylabel="share of deals", xlim=(0, 53), xticks=range(0, 53, 4))
        _percent_axis(axes.yaxis)
    panels[-1].set_xlabel("cards on the foundations")
    return figure


def convergence(entries: Sequence[SettingSummary]) -> Figure:
    figure, axes = _figure(3.8, legend_entries=len(entries))
    for number, entry in enumerate(entries):
        tally = entry.tally
        # The first few deals would set the scale and hide the rest.
        start = min(max(tally.deals // 1000, 20), tally.deals // 10)
        steps = [step for step in tally.checkpoints if start <= step.deals < tally.deals]
        steps.append(Checkpoint(tally.deals, tally.won, tally.unknown))
        deals = [step.deals for step in steps]
        low, high = zip(
            *(wilson(step.won, step.deals, step.unknown) for step in steps), strict=True
        )
        shares, style = [step.won / step.deals for step in steps], _style(number)
        axes.plot(deals, shares, marker="o", ms=3, markevery=[-1], label=entry.label, **style)
        axes.fill_between(deals, low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.set(xscale="log", xlabel="deals", ylabel="deals won")
    _log_axis(axes.xaxis, _COUNT_TEXT)
    _percent_axis(axes.yaxis)
    return _with_legend(figure, axes)


def effort(entries: Sequence[SettingSummary]) -> Figure:
    figure, axes = _figure(3.8, legend_entries=len(entries))
    for number, entry in enumerate(entries):
        counts = entry.tally.effort
        at_least = counts[:0:-1].cumsum()[::-1] / counts.sum()
        seen = at_least > 0
        axes.plot(STEPS[seen], at_least[seen], label=entry.label, **_style(number))
    axes.set(
        xscale="log", yscale="log", xlabel="nodes", ylabel="searches that took at least so many"
    )
    _log_axis(axes.xaxis, _COUNT_TEXT)
    _log_axis(axes.yaxis, _percent_text)
    return _with_legend(figure, axes)


def hardest(entries: Sequence[SettingSummary]) -> Figure:
    deals = [(deal, entry.label) for entry in entries for deal in entry.tally.hardest]
    deals = sorted(deals, key=lambda item: -item[0].nodes)[:_HARDEST_SHOWN]
    figure, axes = _figure(1.0 + 0.26 * len(deals), legend_entries=1)
    for verdict, colour in _VERDICT_COLOURS.items():
        if places := [place for place, (deal, _) in enumerate(deals) if deal.verdict == verdict]:
            nodes = [deals[place][0].nodes for place in places]
            axes.barh(places, nodes, color=colour, label=verdict.replace("unknown", "undecided"))
    labels = [f"{name + ', ' if len(entries) > 1 else ''}seed {deal.seed}" for deal, name in deals]
    axes.set_yticks(range(len(deals)), labels, fontsize=9)
    axes.set(xlabel="nodes", ylim=(len(deals) - 0.4, -0.6))
    axes.grid(False, axis="y")
    axes.locator_params("x", integer=True)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return _with_legend(figure, axes)


def _figure(height: float, legend_entries: int = 0) -> tuple[Figure, Axes]:
    figure = Figure((_WIDTH, height + 0.11 * legend_entries), layout="constrained")
    return figure, _tidy(figure.subplots())


def _tidy(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    return axes


def _with_legend(figure: Figure, axes: Axes) -> Figure:
    """Put the legend below the axes, where it hides nothing, in as many columns as fit."""
    longest = max(map(len, axes.get_legend_handles_labels()[1]))
    columns = max(1, 95 // (longest + 8))
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return figure


def _style(number: int) -> dict[str, Any]:
    turn, colour = divmod(number, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)], "linewidth": 1.5}


def _errors(entries: Sequence[SettingSummary]) -> np.ndarray:
    return np.abs([np.subtract(entry.interval, entry.rate or 0) for entry in entries]).T


def _rate_text(entry: SettingSummary) -> str:
    return f"{points(entry.rate or 0, entry.tally.deals)}%"


def _percent_axis(axis: Axis) -> None:
    """Label shares as percentages, with no tick outside 0 to 100."""
    low, high = axis.get_view_interval()
    ticks = MaxNLocator("auto", steps=[1, 2, 5, 10])
    ticks.set_axis(axis)
    axis.set_ticks([tick for tick in ticks() if max(low, 0) <= tick <= min(high, 1 + 1e-9)])
    axis.set_major_formatter(_percent_text)


def _log_axis(axis: Axis, label: Callable[..., str]) -> None:
    """Label the powers of ten, and the twos and fives as well if there are few of those."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(label))
    axis.set_minor_formatter(NullFormatter())


def _percent_text(share: float, _place: float) -> str:
    return f"{np.format_float_positional(share * 100, 8, trim='-')}%"
