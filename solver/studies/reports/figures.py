"""How each of a report's figures is drawn."""

import io
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from solver.game.rules import option_text, spelt
from solver.intervals import wilson
from solver.studies.reports.estimates import MAX_HARD, STEPS, Mean, RedealsNeeded, SettingSummary
from solver.studies.reports.frames import FEATURES, features_of
from solver.studies.reports.prose import points
from solver.studies.reports.summary import setting_labels
from solver.studies.rows import UNKNOWN, WON
from solver.studies.settings import families, without

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
VERDICT_COLOURS = {"won": "#009E73", "lost": "#D55E00", "unknown": "#888888"}
_DASHES = ("-", "--", ":", "-.")
MAX_LINES = len(COLOURS) * len(_DASHES)
COUNT_TEXT = EngFormatter(sep="")
MIN_DEALS_PER_POINT = 10
_WIDTH = 7.0
EFFORT = "effort"
NUMBERS = ("redeals", "reserve_size", "columns", "draw", EFFORT)
_MAX_TICKS = 18
# With more values than these, a heat map's cells have no room for their text.
_MAX_WITH_INTERVALS, _MAX_WITH_TEXT = 6, 12
# About how wide the axes of a curve are, in printer's points.
_CURVE_POINTS = 440

Group = list[SettingSummary]


class Measure:
    """What a figure shows of each setting: its win rate, or its return at the casino."""

    def __init__(self, is_money: bool) -> None:
        self.is_money = is_money
        self.title = "Casino return" if is_money else "Win rate"
        self.axis_label = "profit a game" if is_money else "deals won"

    def of(self, entry: SettingSummary) -> Mean:
        return entry.profit if self.is_money else Mean(entry.rate or 0, entry.interval)

    def values(self, entries: Group) -> list[float]:
        return [self.of(entry).value for entry in entries]

    def errors(self, entries: Group) -> np.ndarray:
        """How far each interval reaches below and above, as matplotlib takes it."""
        return np.abs([np.subtract(mean.interval, mean.value) for mean in map(self.of, entries)]).T

    def number(self, value: float, deals: int, unit: str = "") -> str:
        return f"{value:+z.2f}" if self.is_money else points(value, deals) + unit

    def label_ticks(self, axis: Axis) -> None:
        if self.is_money:
            axis.set_major_formatter(lambda value, _: f"{value:+g}" if value else "0")
        else:
            percent_axis(axis)


WINS, MONEY = Measure(is_money=False), Measure(is_money=True)


def by_setting(entries: Group, measure: Measure = WINS) -> Figure:
    undecided = [0 if measure.is_money else entry.unknown for entry in entries]
    figure, axes = named_rows(setting_labels(entries))
    places, values = range(len(entries)), measure.values(entries)
    errors = measure.errors(entries)
    axes.errorbar(values, places, xerr=errors, fmt="o", ms=4, capsize=4, c=COLOURS[0])
    axes.set_xlabel(measure.axis_label)
    if measure.is_money:
        axes.axvline(0, color="0.3", linewidth=0.8)
    if any(undecided):
        shares = np.divide(undecided, [entry.deals for entry in entries])
        axes.use_sticky_edges = False
        label = "undecided deals, which may yet be won"
        axes.barh(places, shares, 0.6, values, color="0.8", label=label)
        with_legend(figure, axes)
    texts = [
        measure.number(value, entry.deals, "%")
        + f"  ({count:,} of {entry.deals:,} undecided)" * bool(count)
        for entry, value, count in zip(entries, values, undecided, strict=True)
    ]
    numbers = axes.secondary_yaxis("right")
    numbers.set_yticks(places, texts)
    numbers.tick_params(length=0)
    numbers.spines[:].set_visible(False)
    figure.draw_without_rendering()  # the texts decide how many ticks there is room for
    measure.label_ticks(axes.xaxis)
    return figure


def convergence(entries: Group) -> Figure:
    figure, (axes,) = panels(3.8)
    # Many bands at full strength would bury the lines.
    shade, labels = min(0.15, 1 / len(entries)), setting_labels(entries)
    for number, entry in enumerate(entries):
        # The first few deals would set the scale and hide the rest.
        start = min(max(entry.deals // 1000, 20), entry.deals // 10)
        steps = entry.checkpoints | {entry.deals: (entry.won, entry.unknown + entry.in_doubt)}
        deals = [step for step in steps if step >= start]
        low, high = np.transpose([wilson(steps[step][0], step, steps[step][1]) for step in deals])
        shares, style = [steps[step][0] / step for step in deals], line_style(number)
        axes.plot(deals, shares, marker="o", ms=3, markevery=[-1], label=labels[number], **style)
        axes.fill_between(deals, low, high, color=style["color"], alpha=shade, linewidth=0)
    axes.set(xscale="log", xlabel="deals", ylabel="deals won")
    log_axis(axes.xaxis, COUNT_TEXT)
    percent_axis(axes.yaxis)
    return with_legend(figure, axes)


def effort(entries: Group) -> Figure:
    figure, (axes,) = panels(3.8)
    for number, label in enumerate(setting_labels(entries)):
        counts = entries[number].effort
        at_least = counts[:0:-1].cumsum()[::-1] / counts.sum()
        axes.plot(STEPS[at_least > 0], at_least[at_least > 0], label=label, **line_style(number))
    axes.set(xscale="log", xlabel="nodes")
    axes.set(yscale="log", ylabel="searches that took at least so many")
    log_axis(axes.xaxis, COUNT_TEXT)
    log_axis(axes.yaxis, percent_text)
    return with_legend(figure, axes)


def hardest(entries: Group) -> Figure | None:
    deals = [(deal, entry.label) for entry in entries for deal in entry.hardest_finished]
    deals = sorted(deals, key=lambda item: -item[0].nodes)[:MAX_HARD]
    unfinished = sum(max(entry.unknown, entry.unproved) for entry in entries)
    # Bars that are all but equal would show nothing but the budget.
    if not deals or (unfinished and deals[-1][0].nodes > 0.8 * deals[0][0].nodes):
        return None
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
        colours = [COLOURS[0]] * len(needed.family) + [*VERDICT_COLOURS.values()][1:]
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


def scores(entries: Group) -> Figure:
    figure, parts = panels(0.7 + 1.7 * len(entries), len(entries), sharex=True)
    for number, (axes, entry) in enumerate(zip(parts, entries, strict=True)):
        spread, unproved = entry.scores, entry.unproved
        axes.bar(spread.values, spread.found / entry.deals, color=line_style(number)["color"])
        mean = np.average(spread.values, weights=spread.found)
        axes.axvline(mean, color="0.3", linestyle="--", linewidth=1)
        side, offset = ("right", -0.4) if mean > 26 else ("left", 0.4)
        height = axes.get_xaxis_transform()
        axes.text(mean + offset, 0.85, f"mean {mean:.1f}", ha=side, size=9, transform=height)
        caveat = f" ({unproved:,} not proved, shown at the best found)" if unproved else ""
        axes.set_title(fitted(setting_labels(entries)[number] + caveat), loc="left", fontsize=10)
        axes.set(ylabel="share of deals", xlim=(0, 53), xticks=range(0, 53, 4), ymargin=0.3)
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


# A sweep of one number is drawn as curves, and one of two as heat maps.


class Sweep(NamedTuple):
    """Within each group, the settings differ only in `numbers`."""

    numbers: tuple[str, ...]
    groups: list[Group]

    @staticmethod
    def of(entries: Group, *numbers: str) -> "Sweep":
        groups = families([entry.setting for entry in entries], *numbers)
        return Sweep(numbers, [[entries[place] for place in places] for places in groups])

    @property
    def entries(self) -> Group:
        return [entry for group in self.groups for entry in group]

    def names(self) -> list[str]:
        """What each group's settings have in common, with any number in which groups differ."""
        firsts = [group[0] for group in self.groups]
        names = []
        for entry in firsts:
            rules = entry.setting.rules
            kin = [e for e in firsts if e.setting.rules.origin == rules.origin]
            told = [n for n in NUMBERS[:-1] if n not in self.numbers and len(values_of(kin, n)) > 1]
            words = [without(rules.title, *self.numbers, *told)]
            words += [f"{spelt(n)}={option_text(entry.setting.value(n))}" for n in told]
            words += [word for word in entry.name.split() if word.startswith(("dealer=", "task="))]
            who = without(entry.setting.who, *self.numbers)
            who += "" if entry.setting.player else ", which sees every card"
            names.append(f"{' '.join(words)}: {who}")
        return names


def values_of(entries: Group, number: str) -> list[Any]:
    """From the least, with unlimited redeals and lists of draws last."""
    values = {entry.setting.value(number) for entry in entries} - {None}
    return sorted(values, key=lambda value: (not isinstance(value, int), value))


def curve(sweep: Sweep, measure: Measure = WINS) -> Figure:
    (number,), lines = sweep
    values = values_of(sweep.entries, number)
    # Unlimited redeals and lists of draws have no place on a scale. Effort tells by its ratios.
    has_scale = number != "redeals" and isinstance(values[-1], int)
    spots = np.array(values) if has_scale else np.arange(len(values))
    spots = np.log(spots) if number == EFFORT else spots
    step = np.diff(spots).min()
    figure, (axes,) = panels(3.8)
    # Levels, which have no value of the number, come last.
    curved = sum(bool(values_of(line, number)) for line in lines)
    margin = max(step / 2, np.ptp(spots) / 10)
    # Marks stand side by side, and shrink in a crowd, so that none hides another.
    point = (np.ptp(spots) + 2 * margin) / _CURVE_POINTS
    gap = min(10 * point, 0.8 * step / curved)
    sizes: dict[str, Any] = {"ms": min(4, 0.7 * gap / point), "capsize": 0.4 * gap / point}
    for count, (line, name) in enumerate(zip(lines, sweep.names(), strict=True)):
        style = line_style(count)
        if not values_of(line, number):
            level = measure.of(line[0])
            axes.axhline(level.value, label=name, **style)
            axes.axhspan(*level.interval, color=style["color"], alpha=0.15, linewidth=0)
            continue
        members = sorted(line, key=lambda entry: values.index(entry.setting.value(number)))
        places = spots[[values.index(entry.setting.value(number)) for entry in members]]
        places = places + gap * (count - (curved - 1) / 2)
        heights, errors = measure.values(members), measure.errors(members)
        axes.errorbar(places, heights, errors, marker="o", label=name, **sizes, **style)
    if measure.is_money:
        axes.axhline(0, color="0.3", linewidth=0.8)
    _label_values(axes.xaxis, spots, values, number)
    axes.set(ylabel=measure.axis_label, xlim=(spots[0] - margin, spots[-1] + margin))
    axes.margins(y=0.1)
    measure.label_ticks(axes.yaxis)
    return with_legend(figure, axes)


def heat_map(sweep: Sweep, measure: Measure = WINS) -> Figure:
    """A panel for each grid, all on one scale. A setting that the study lacks is left blank."""
    across, up = (values_of(sweep.entries, number) for number in sweep.numbers)
    count = len(sweep.groups)
    figure, maps = panels(0.6 + (0.9 + min(0.6 * len(up), 5)) * count, count)
    most = max(len(across), len(up))
    scale, colours = (CenteredNorm(), "RdBu") if measure.is_money else (Normalize(), "viridis")
    scale.autoscale(measure.values(sweep.entries))
    for axes, group, name in zip(maps, sweep.groups, sweep.names(), strict=True):
        cells = np.full((len(up), len(across)), np.nan)
        places = [[entry.setting.value(number) for number in sweep.numbers] for entry in group]
        xs, ys = zip(*((across.index(x), up.index(y)) for x, y in places), strict=True)
        cells[ys, xs] = measure.values(group)
        mesh = axes.pcolormesh(range(len(across)), range(len(up)), cells, cmap=colours, norm=scale)
        for entry, x, y in zip(group, xs, ys, strict=True) if most <= _MAX_WITH_TEXT else ():
            text = measure.number(cells[y, x], entry.deals, "%")
            if entry.unknown or entry.unproved:
                text += "*"
                figure.supxlabel("* at least: some deals ran out of budget", fontsize=9)
            if most <= _MAX_WITH_INTERVALS:
                low, high = (measure.number(end, entry.deals) for end in measure.of(entry).interval)
                text += f"\n{low} to {high}"
            shade = np.dot(mesh.to_rgba(cells[y, x])[:3], (0.3, 0.6, 0.1))
            ink, size = "white" if shade < 0.5 else "black", 9 if most < 5 else 7
            axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=size)
        _label_values(axes.xaxis, np.arange(len(across)), across, sweep.numbers[0])
        _label_values(axes.yaxis, np.arange(len(up)), up, sweep.numbers[1])
        axes.set_title(fitted(name, 60), loc="left", fontsize=10)
        axes.grid(False)
    bar = figure.colorbar(mesh, ax=maps, label=measure.axis_label, aspect=15 * len(maps))
    measure.label_ticks(bar.ax.yaxis)
    return figure


def _label_values(axis: Axis, spots: np.ndarray, values: list[object], number: str) -> None:
    every = -(-len(values) // _MAX_TICKS)
    axis.set_ticks(spots[::-every][::-1], [*map(option_text, values[::-every][::-1])])
    axis.set_label_text(number.replace("_", " "))


# What all the figures share.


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
