"""Which figures a report has, and those of a sweep."""

import io
import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import matplotlib
import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure

from solver.game.rules import OPTIONS, option_text, spelt
from solver.studies.reports import figures
from solver.studies.reports.figures import MAX_LINES, MONEY, WINS, Measure, panels
from solver.studies.reports.summary import SettingSummary, Summary
from solver.studies.reports.tallies import HARDEST_KEPT
from solver.studies.settings import Setting, without

EFFORT = "effort"
NUMBERS = ("redeals", "reserve_size", "columns", "draw", EFFORT)
_MAX_CURVES, _MAX_PANELS, _MAX_ROWS, _MAX_TICKS = 14, 8, 60, 18
# With more values than these, a heat map's cells have no room for their text.
_MAX_WITH_INTERVALS, _MAX_WITH_TEXT = 6, 12
# With more of its rows inferred, a setting's searches are no fair sample of its deals.
_MAX_INFERRED = 0.1
# About how wide the axes of a curve are, in printer's points.
_CURVE_POINTS = 440

Group = list[SettingSummary]
_Part = TypeVar("_Part", SettingSummary, Group)


class Plot(NamedTuple):
    """`name` is the stem of the figure's file."""

    name: str
    caption: str
    figure: Figure

    def image(self, file_format: str) -> bytes:
        """The figure as "png", "svg" or "pdf". The same rows always give the same bytes."""
        file = io.BytesIO()
        metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        # Journals ask for TrueType fonts, which is type 42.
        with matplotlib.rc_context({"svg.hashsalt": self.name, "pdf.fonttype": 42}):
            self.figure.savefig(file, format=file_format, dpi=200, metadata=metadata)
        return file.getvalue()


def plots(summary: Summary) -> Iterator[Plot]:
    """Each figure for which the study has something to show. The first opens the page."""
    entries = [entry for entry in summary.ordered if entry.tally.deals]

    def plot(
        name: str, draw: Callable[[Group], Figure], of: Group, most: int, caption: str
    ) -> Iterator[Plot]:
        if kept := _nearest(summary, of, most):
            yield _owning_up(Plot(name, caption, draw(kept)), len(kept), len(of))

    caption = "The mean profit on a game at the casino, with 95% intervals."
    by_money = partial(figures.by_setting, measure=MONEY)
    yield from plot("money", by_money, summary.at_casino, _MAX_ROWS, caption)
    if summary.at_casino and all(entry.is_casino for entry in entries):
        yield from _sweep_plots(summary, summary.at_casino, MONEY)
    else:
        yield from _sweep_plots(summary, entries, WINS)
    if needed := summary.shown_redeals_needed[:_MAX_PANELS]:
        caption = "The fewest redeals with which the solver wins each deal."
        drawn = Plot("fewest-redeals", caption, figures.fewest_redeals(needed))
        yield _owning_up(drawn, len(needed), len(summary.redeals_needed), "rule sets")
    caption = "Win rate under each setting, with 95% intervals."
    yield from plot("rates", figures.by_setting, entries, _MAX_ROWS, caption)
    scored = [entry for entry in entries if entry.score]
    yield from plot("scores", figures.scores, scored, _MAX_PANELS, "How many cards go up.")
    if len(summary.sample) >= 2 * figures.MIN_DEALS_PER_POINT:
        caption = (
            "Win rate by features of the deal, with 95% intervals. Depth counts from the top of "
            "the reserve, and is 0 if it has no base card. Low cards are the first four ranks "
            "from the base. A blocking pair is a card over a lower one of its suit. Rare values "
            "are left out."
        )
        yield Plot("features", caption, figures.features(summary.baseline, summary.sample))
    if any(entry.tally.deals > 1 for entry in entries):
        caption = "The estimate and its 95% interval as deals are added, in order of seed."
        yield from plot("convergence", figures.convergence, entries, MAX_LINES, caption)
    yield from _cost_plots(summary, [entry for entry in entries if entry.tally.effort[2:].any()])


def _sweep_plots(summary: Summary, entries: Group, measure: Measure) -> Iterator[Plot]:
    for sweep in filter(None, [grid(entries), *curves(entries)]):
        if len(sweep.numbers) > 1:
            name, draw, most = "heat-map", heat_map, _MAX_PANELS
        else:
            # The figure named effort is that of the searches.
            name = "player-effort" if EFFORT in sweep.numbers else spelt(sweep.numbers[0])
            draw, most = curve, _MAX_CURVES
        kept = sweep._replace(groups=_nearest(summary, sweep.groups, most))
        numbers = " and ".join(sweep.numbers).replace("_", " ")
        caption = f"{measure.title} against {numbers}, with 95% intervals where there is room."
        yield _owning_up(Plot(name, caption, draw(kept, measure)), len(kept.entries), len(entries))


def _cost_plots(summary: Summary, searched: Group) -> Iterator[Plot]:
    fair = [e for e in searched if e.tally.inferred <= _MAX_INFERRED * e.tally.deals]
    caption = "The spread of search effort, for settings with at most a tenth of rows inferred."
    if kept := _nearest(summary, fair, MAX_LINES):
        drawn = Plot("effort", caption, figures.effort(kept))
        yield _owning_up(drawn, len(kept), len(summary.settings))
    solved = [entry for entry in searched if not entry.setting.player]
    deals = [(deal, entry.label) for entry in solved for deal in entry.tally.hardest_finished]
    deals = sorted(deals, key=lambda item: -item[0].nodes)[:HARDEST_KEPT]
    unfinished = sum(max(entry.tally.unknown, entry.tally.unproved) for entry in solved)
    # Bars that are all but equal would show nothing but the budget.
    if deals and not (unfinished and deals[-1][0].nodes > 0.8 * deals[0][0].nodes):
        caption = "The seeds that took the solver the most nodes, of those that it decided."
        yield Plot("hardest", caption, figures.hardest(deals, unfinished))


def _nearest(summary: Summary, parts: Sequence[_Part], most: int) -> list[_Part]:
    """Where there is no room for all, those near the baseline are kept, in their order."""

    def is_far(place: int) -> bool:
        part = parts[place]
        group = part if isinstance(part, list) else [part]
        return not any(summary.leads(entry.setting) for entry in group)

    return [parts[place] for place in sorted(sorted(range(len(parts)), key=is_far)[:most])]


def _owning_up(plot: Plot, drawn: int, total: int, noun: str = "settings") -> Plot:
    """A figure travels without its caption, so it says itself what it leaves out."""
    if drawn == total:
        return plot
    note = f"Only {drawn:,} of {total:,} {noun} {'is' if drawn == 1 else 'are'} drawn."
    plot.figure.suptitle(note, x=0.99, ha="right", fontsize=9, color="0.3")
    return plot._replace(caption=f"{plot.caption} {note}")


# A sweep of one number is drawn as curves, and one of two as heat maps.


class Sweep(NamedTuple):
    """Within each group, the settings differ only in `numbers`."""

    numbers: tuple[str, ...]
    groups: list[Group]

    @staticmethod
    def of(entries: Sequence[SettingSummary], *numbers: str) -> "Sweep":
        groups: dict[Any, Group] = {}
        for entry in entries:
            groups.setdefault(_all_but(entry.setting, numbers), []).append(entry)
        return Sweep(numbers, list(groups.values()))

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
            words += [f"{spelt(n)}={option_text(number_of(entry.setting, n))}" for n in told]
            words += [word for word in entry.name.split() if word.startswith(("dealer=", "task="))]
            who = without(entry.setting.who, *self.numbers)
            who += "" if entry.setting.player else ", which sees every card"
            names.append(f"{' '.join(words)}: {who}")
        return names


def curves(entries: Sequence[SettingSummary]) -> list[Sweep]:
    """A sweep for each number that alone tells two settings apart."""
    sweeps = []
    for number in NUMBERS:
        groups = Sweep.of(entries, number).groups
        if lines := [group for group in groups if len(group) > 1]:
            # The solver and the players that take no effort are levels to compare with.
            rules = {line[0].setting.rules for line in lines}
            levels = [g for g in groups if not values_of(g, number) and g[0].setting.rules in rules]
            sweeps.append(Sweep((number,), lines + levels))
    return sweeps


def grid(entries: Sequence[SettingSummary]) -> Sweep | None:
    """The largest sweep of two numbers at once. The first has the more values."""

    def grids(*numbers: str) -> Sweep:
        # Changing one number at a time fills only a row and a column.
        groups = [
            group
            for group in Sweep.of(entries, *numbers).groups
            if len(group) >= sum(len(values_of(group, number)) for number in numbers)
            and all(len(values_of(group, number)) > 1 for number in numbers)
        ]
        return Sweep(numbers, groups)

    swept = [sweep.numbers[0] for sweep in curves(entries)]
    swept.sort(key=lambda number: -len(values_of(entries, number)))
    found = [s for pair in itertools.combinations(swept, 2) if (s := grids(*pair)).groups]
    return max(found, key=lambda sweep: max(map(len, sweep.groups)), default=None)


def number_of(setting: Setting, number: str) -> Any:
    return getattr(setting if number == EFFORT else setting.rules, number)


def values_of(entries: Sequence[SettingSummary], number: str) -> list[Any]:
    """From the least, with unlimited redeals and lists of draws last."""
    values = {number_of(entry.setting, number) for entry in entries} - {None}
    return sorted(values, key=lambda value: (not isinstance(value, int), value))


def _all_but(setting: Setting, numbers: Sequence[str]) -> tuple[Any, ...]:
    options = {name: getattr(setting.rules, name) for name in OPTIONS if name not in numbers}
    if "draw" in numbers:
        # An open stock lapses with a larger draw, so only one that was chosen counts.
        options["open_stock"] = "open-stock=" in setting.rules.name
    return setting.dealer, setting.task, without(setting.who, *numbers), *options.values()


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
        style = figures.line_style(count)
        if not values_of(line, number):
            level = measure.of(line[0])
            axes.axhline(level.value, label=name, **style)
            axes.axhspan(*level.interval, color=style["color"], alpha=0.15, linewidth=0)
            continue
        members = sorted(line, key=lambda entry: values.index(number_of(entry.setting, number)))
        places = spots[[values.index(number_of(entry.setting, number)) for entry in members]]
        places = places + gap * (count - (curved - 1) / 2)
        heights, errors = measure.values(members), measure.errors(members)
        axes.errorbar(places, heights, errors, marker="o", label=name, **sizes, **style)
    if measure.even is not None:
        axes.axhline(measure.even, color="0.3", linewidth=0.8)
    _label_values(axes.xaxis, spots, values, number)
    axes.set(ylabel=measure.axis_label, xlim=(spots[0] - margin, spots[-1] + margin))
    axes.margins(y=0.1)
    measure.label_ticks(axes.yaxis)
    return figures.with_legend(figure, axes)


def heat_map(sweep: Sweep, measure: Measure = WINS) -> Figure:
    """A panel for each grid, all on one scale. A setting that the study lacks is left blank."""
    across, up = (values_of(sweep.entries, number) for number in sweep.numbers)
    count = len(sweep.groups)
    figure, maps = panels(0.6 + (0.9 + min(0.6 * len(up), 5)) * count, count)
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
        if most <= _MAX_WITH_TEXT:
            for entry, x, y in zip(group, xs, ys, strict=True):
                shade = np.dot(mesh.to_rgba(cells[y, x])[:3], (0.3, 0.6, 0.1))
                text = _cell_text(entry, measure, with_interval=most <= _MAX_WITH_INTERVALS)
                ink, size = "white" if shade < 0.5 else "black", 9 if most < 5 else 7
                axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=size)
        _label_values(axes.xaxis, np.arange(len(across)), across, sweep.numbers[0])
        _label_values(axes.yaxis, np.arange(len(up)), up, sweep.numbers[1])
        axes.set_title(figures.fitted(name, 60), loc="left", fontsize=10)
        axes.grid(False)
    if most <= _MAX_WITH_TEXT and any(map(_is_open, sweep.entries)):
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
    every = -(-len(values) // _MAX_TICKS)
    axis.set_ticks(spots[::-every][::-1], [*map(option_text, values[::-every][::-1])])
    axis.set_label_text(number.replace("_", " "))
