"""Figures of each setting's estimate, and of how it settled."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from solver.intervals import wilson
from solver.studies.reports.figures.drawing import (
    COLOURS,
    COUNT_TEXT,
    line_style,
    log_axis,
    one_panel,
    percent_axis,
    with_legend,
)
from solver.studies.reports.figures.measures import WINS, Measure
from solver.studies.reports.summary import SettingSummary, setting_labels
from solver.studies.reports.tallies import Checkpoint


def by_setting(entries: Sequence[SettingSummary], measure: Measure = WINS) -> Figure:
    undecided = [entry.tally.unknown if measure is WINS else 0 for entry in entries]
    figure, axes = one_panel(0.9 + 0.32 * len(entries))
    places, values = range(len(entries)), measure.values(entries)
    errors = measure.errors(entries)
    axes.errorbar(values, places, xerr=errors, fmt="o", ms=4, capsize=4, c=COLOURS[0])
    axes.set_yticks(places, setting_labels(entries))
    axes.set(xlabel=measure.axis_label, ylim=(len(entries) - 0.5, -0.5))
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
    figure, axes = one_panel(3.8)
    # Many bands at full strength would bury the lines.
    shade = min(0.15, 1 / len(entries))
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
        shares, style = [step.won / step.deals for step in steps], line_style(number)
        axes.plot(
            deals,
            shares,
            marker="o",
            ms=3,
            markevery=[-1],
            label=setting_labels(entries)[number],
            **style,
        )
        axes.fill_between(deals, low, high, color=style["color"], alpha=shade, linewidth=0)
    axes.set(xscale="log", xlabel="deals", ylabel="deals won")
    log_axis(axes.xaxis, COUNT_TEXT)
    percent_axis(axes.yaxis)
    return with_legend(figure, axes)
