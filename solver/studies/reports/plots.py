"""Which figures a report has, with their captions."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure

from solver.game.rules import spelt
from solver.studies.reports import figures
from solver.studies.reports.figures import Group, Measure, Sweep
from solver.studies.reports.summary import Summary

_MAX_CURVES, _MAX_PANELS, _MAX_ROWS = 14, 8, 60
# With more of its rows inferred, a setting's searches are no fair sample of its deals.
_MAX_INFERRED = 0.1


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
    entries = [entry for entry in summary.ordered if entry.deals]

    def plot(
        name: str, draw: Callable[[Group], Figure], of: Group, most: int, caption: str
    ) -> Iterator[Plot]:
        if kept := _nearest(of, summary.leads, most):
            yield _owning_up(Plot(name, caption, draw(kept)), len(kept), len(of))

    caption = "The mean profit on a game at the casino, with 95% intervals."
    by_money = partial(figures.by_setting, measure=figures.MONEY)
    yield from plot("money", by_money, summary.at_casino, _MAX_ROWS, caption)
    is_for_money = summary.at_casino and all(entry.is_casino for entry in entries)
    swept, measure = (summary.at_casino, figures.MONEY) if is_for_money else (entries, figures.WINS)
    for sweep in sweeps(swept):
        yield _sweep_plot(summary, sweep, measure, len(swept))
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
    if any(entry.deals > 1 for entry in entries):
        caption = "The estimate and its 95% interval as deals are added, in order of seed."
        yield from plot("convergence", figures.convergence, entries, figures.MAX_LINES, caption)
    searched = [entry for entry in entries if entry.effort[2:].any()]
    fair = [entry for entry in searched if entry.inferred <= _MAX_INFERRED * entry.deals]
    if kept := _nearest(fair, summary.leads, figures.MAX_LINES):
        caption = "The spread of search effort, for settings with at most a tenth of rows inferred."
        drawn = Plot("effort", caption, figures.effort(kept))
        yield _owning_up(drawn, len(kept), len(summary.settings))
    if bars := figures.hardest([entry for entry in searched if not entry.setting.player]):
        caption = "The seeds that took the solver the most nodes, of those that it decided."
        yield Plot("hardest", caption, bars)


def _sweep_plot(summary: Summary, sweep: Sweep, measure: Measure, total: int) -> Plot:
    if sweep.numbers[1:]:
        name, draw, most = "heat-map", figures.heat_map, _MAX_PANELS
    else:
        # The figure named effort is that of the searches.
        name = sweep.numbers[0].replace(figures.EFFORT, "player-effort")
        draw, most = figures.curve, _MAX_CURVES
    groups = _nearest(sweep.groups, lambda group: any(map(summary.leads, group)), most)
    numbers, kept = " and ".join(sweep.numbers).replace("_", " "), Sweep(sweep.numbers, groups)
    caption = f"{measure.title} against {numbers}, with 95% intervals where there is room."
    return _owning_up(Plot(spelt(name), caption, draw(kept, measure)), len(kept.entries), total)


def _nearest(parts: list[Any], is_near: Callable[[Any], bool], most: int) -> list[Any]:
    """Where there is no room for all, those near the baseline are kept, in their order."""
    kept = sorted(parts, key=is_near, reverse=True)[:most]
    return [part for part in parts if part in kept]


def _owning_up(plot: Plot, drawn: int, total: int, noun: str = "settings") -> Plot:
    """A figure travels without its caption, so it says itself what it leaves out."""
    if drawn == total:
        return plot
    note = f"Only {drawn:,} of {total:,} {noun} {'is' if drawn == 1 else 'are'} drawn."
    plot.figure.suptitle(note, x=0.99, ha="right", fontsize=9, color="0.3")
    return plot._replace(caption=f"{plot.caption} {note}")


def sweeps(entries: Group) -> list[Sweep]:
    """The largest grid of two numbers, if any, then each number that alone tells settings apart."""
    curves, grids = {}, []
    for number in figures.NUMBERS:
        groups = Sweep.of(entries, number).groups
        if lines := [group for group in groups if len(group) > 1]:
            # The solver and the players that take no effort are levels to compare with.
            rules = {line[0].setting.rules for line in lines}
            same_rules = [group for group in groups if group[0].setting.rules in rules]
            levels = [group for group in same_rules if not figures.values_of(group, number)]
            curves[number] = Sweep((number,), lines + levels)
    # The number with more values goes across.
    for pair in combinations(sorted(curves, key=lambda n: -len(figures.values_of(entries, n))), 2):
        if groups := [group for group in Sweep.of(entries, *pair).groups if _is_grid(group, pair)]:
            grids.append(Sweep(pair, groups))
    grids.sort(key=lambda grid: -max(map(len, grid.groups)))
    return [*grids[:1], *curves.values()]


def _is_grid(group: Group, numbers: Sequence[str]) -> bool:
    """Changing one number at a time fills only a row and a column."""
    sides = [len(figures.values_of(group, number)) for number in numbers]
    return min(sides) > 1 and len(group) >= sum(sides)
