"""A sweep of one number as curves, and of two as heat maps."""

import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure

from solver.studies.reports.figures.drawing import line_style, one_panel, panels, with_legend
from solver.studies.reports.figures.measures import WINS, Measure
from solver.studies.reports.summary import SettingSummary
from solver.studies.reports.sweeps import EFFORT, Sweep, number_of, values_of

_MOST_TICKS = 18
# With more values than these, a heat map's cells have no room for their text.
_MOST_WITH_INTERVALS, _MOST_WITH_TEXT = 6, 12


def curve(sweep: Sweep, measure: Measure = WINS) -> Figure:
    (number,), lines = sweep
    values = values_of(sweep.entries, number)
    # Unlimited redeals have no place on a scale, and effort tells by its ratios.
    spots = np.arange(len(values)) if number == "redeals" else np.array(values)
    spots = np.log(spots) if number == EFFORT else spots
    step = np.diff(spots).min()
    figure, axes = one_panel(3.8)
    # Levels, which have no value of the number, come last.
    curved = sum(bool(values_of(line, number)) for line in lines)
    highest = max(lines[:curved], key=lambda line: float(np.mean(measure.values(line))))
    for count, (line, name) in enumerate(zip(lines, sweep.names(), strict=True)):
        style = line_style(count)
        if not values_of(line, number):
            level = measure.of(line[0])
            axes.axhline(level.value, label=name, **style)
            axes.axhspan(*level.interval, color=style["color"], alpha=0.15, linewidth=0)
            continue
        members = sorted(line, key=lambda entry: values.index(number_of(entry.setting, number)))
        places = spots[[values.index(number_of(entry.setting, number)) for entry in members]]
        # Side by side, so that no interval hides another.
        places = places + step * (count - (curved - 1) / 2) * min(0.04, 0.5 / curved)
        heights, errors = measure.values(members), measure.errors(members)
        axes.errorbar(places, heights, errors, marker="o", ms=4, capsize=4, label=name, **style)
        if curved <= 2 and len(values) <= 8:
            # A rising line leaves room above on the left and below on the right.
            above = line is highest
            left = above == (heights[-1] >= heights[0])
            for place, height, entry in zip(places, heights, members, strict=True):
                axes.annotate(
                    measure.text(entry),
                    (place, height),
                    (-6 if left else 6, 5 if above else -12),
                    textcoords="offset points",
                    ha="right" if left else "left",
                    color=style["color"],
                    fontsize=9,
                )
    if measure.even is not None:
        axes.axhline(measure.even, color="0.3", linewidth=0.8)
    _label_values(axes.xaxis, spots, values, number)
    margin = max(step / 2, np.ptp(spots) / 10)
    axes.set(ylabel=measure.axis_label, xlim=(spots[0] - margin, spots[-1] + margin))
    axes.margins(y=0.1)
    measure.label_ticks(axes.yaxis)
    return with_legend(figure, axes)


def heat_map(sweep: Sweep, measure: Measure = WINS) -> Figure:
    """A panel for each grid, all on one scale. A setting that the study lacks is left blank."""
    across, up = (values_of(sweep.entries, number) for number in sweep.numbers)
    figure, maps = panels(
        0.6 + (0.9 + min(0.6 * len(up), 5)) * len(sweep.groups), len(sweep.groups)
    )
    most = max(len(across), len(up))
    scale = Normalize() if measure.even is None else CenteredNorm(measure.even)
    scale.autoscale(measure.values(sweep.entries))
    colours = "viridis" if measure.even is None else "RdBu"
    for axes, group, name in zip(maps, sweep.groups, sweep.names(), strict=True):
        cells = np.full((len(up), len(across)), np.nan)
        places = [[number_of(entry.setting, number) for number in sweep.numbers] for entry in group]
        xs, ys = zip(*((across.index(x), up.index(y)) for x, y in places), strict=True)
        cells[ys, xs] = measure.values(group)
        mesh = axes.pcolormesh(range(len(across)), range(len(up)), cells, cmap=colours, norm=scale)
        if most <= _MOST_WITH_TEXT:
            for entry, x, y in zip(group, xs, ys, strict=True):
                shade = np.dot(mesh.to_rgba(cells[y, x])[:3], (0.3, 0.6, 0.1))
                text = _cell_text(entry, measure, with_interval=most <= _MOST_WITH_INTERVALS)
                ink, size = "white" if shade < 0.5 else "black", 9 if most < 5 else 7
                axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=size)
        for axis, values, number in zip(
            (axes.xaxis, axes.yaxis), (across, up), sweep.numbers, strict=True
        ):
            _label_values(axis, np.arange(len(values)), values, number)
        axes.set_title(name, loc="left", fontsize=10)
        axes.grid(False)
    if most <= _MOST_WITH_TEXT and any(map(_is_open, sweep.entries)):
        figure.supxlabel("* at least: some deals ran out of budget", fontsize=9)
    bar = figure.colorbar(mesh, ax=maps, label=measure.axis_label, aspect=15 * len(maps))
    measure.label_ticks(bar.ax.yaxis)
    return figure


def _cell_text(entry: SettingSummary, measure: Measure, with_interval: bool) -> str:
    ends = (measure.number(end, entry.tally.deals) for end in measure.of(entry).interval)
    return measure.text(entry) + "*" * _is_open(entry) + f"\n{' to '.join(ends)}" * with_interval


def _is_open(entry: SettingSummary) -> bool:
    return bool(entry.tally.unknown or entry.tally.unproved)


def _label_values(axis: Axis, spots: np.ndarray, values: list[object], number: str) -> None:
    every = -(-len(values) // _MOST_TICKS)
    axis.set_ticks(spots[::-every][::-1], [str(value) for value in values[::-every][::-1]])
    axis.set_label_text(number.replace("_", " "))
