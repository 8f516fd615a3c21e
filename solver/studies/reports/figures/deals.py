"""Figures of how deals differ: by the redeals that they need, by score and by feature."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from solver.intervals import wilson
from solver.studies.features import FEATURES, features_of
from solver.studies.reports.figures.drawing import (
    COLOURS,
    VERDICT_COLOURS,
    line_style,
    panels,
    percent_axis,
)
from solver.studies.reports.prose import points
from solver.studies.reports.summary import SettingSummary, setting_labels
from solver.studies.reports.tallies import RedealsNeeded
from solver.studies.store.rows import UNKNOWN, WON

FEWEST_DEALS_A_POINT = 10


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
        axes.set_title(f"{needed.name}, {total:,} deals", loc="left", fontsize=10)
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
        axes.set_title(setting_labels(entries)[number] + caveat, loc="left", fontsize=10)
        axes.set(ylabel="share of deals", xlim=(0, 53), xticks=range(0, 53, 4))
        percent_axis(axes.yaxis)
    parts[-1].set_xlabel("cards on the foundations")
    return figure


def features(entry: SettingSummary, sample: dict[int, int]) -> Figure:
    verdicts = np.array(list(sample.values()))
    figure, parts = panels(4.8, 2, len(FEATURES) // 2, sharey=True)
    fewest = max(FEWEST_DEALS_A_POINT, len(sample) // 500)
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
    figure.suptitle(f"{entry.label}, {len(sample):,} deals", fontsize=10)
    return figure
