"""Which figures a report has, and which settings each has room for."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import matplotlib
from matplotlib.figure import Figure

from solver.studies.reports.figures.costs import effort, hardest
from solver.studies.reports.figures.deals import (
    FEWEST_DEALS_A_POINT,
    features,
    fewest_redeals,
    scores,
)
from solver.studies.reports.figures.drawing import MOST_LINES
from solver.studies.reports.figures.estimates import by_setting, convergence
from solver.studies.reports.figures.measures import MONEY, WINS, Measure
from solver.studies.reports.figures.swept import curve, heat_map
from solver.studies.reports.summary import SettingSummary, Summary
from solver.studies.reports.sweeps import EFFORT, Group, Sweep, curves, grid, spelt
from solver.studies.reports.tallies import HARDEST_KEPT
from solver.studies.settings import families

_MOST_CURVES, _MOST_PANELS, _MOST_ROWS = 14, 8, 60
# With more of its rows inferred, a setting's searches are no fair sample of its deals.
_MOST_INFERRED = 0.1

_Part = TypeVar("_Part", SettingSummary, Group)


class Plot(NamedTuple):
    """`name` is the stem of the figure's file. A figure that `leads` opens the page."""

    name: str
    caption: str
    figure: Figure
    leads: bool = False

    def image(self, file_format: str) -> bytes:
        """The figure as "png", "svg" or "pdf". The same rows always give the same bytes."""
        file = io.BytesIO()
        metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        # Journals ask for TrueType fonts, which is type 42.
        with matplotlib.rc_context({"svg.hashsalt": self.name, "pdf.fonttype": 42}):
            self.figure.savefig(file, format=file_format, dpi=200, metadata=metadata)
        return file.getvalue()


def plots(summary: Summary) -> Iterator[Plot]:
    """Each figure for which the study has something to show."""
    entries = [entry for entry in summary.ordered if entry.tally.deals]

    def plot(
        name: str, draw: Callable[[Group], Figure], of: Group, most: int, caption: str
    ) -> Iterator[Plot]:
        if kept := _nearest(summary, of, most):
            yield _owning_up(Plot(name, caption, draw(kept)), len(kept), len(of))

    caption = "The mean profit on a game at the casino, with 95% intervals."
    money = plot(
        "money", partial(by_setting, measure=MONEY), summary.at_casino, _MOST_ROWS, caption
    )
    yield from (drawn._replace(leads=True) for drawn in money)
    if summary.at_casino and all(entry.is_casino for entry in entries):
        yield from _sweep_plots(summary, summary.at_casino, MONEY)
    else:
        yield from _sweep_plots(summary, entries, WINS)
    if needed := summary.shown_redeals_needed[:_MOST_PANELS]:
        caption = "The fewest redeals with which the solver wins each deal."
        drawn = Plot("fewest-redeals", caption, fewest_redeals(needed))
        yield _owning_up(drawn, len(needed), len(summary.redeals_needed), "rule sets")
    if len(families([e.setting for e in entries])) > 1 or len(entries) == 1 or summary.at_casino:
        caption = "Win rate under each setting, with 95% intervals."
        yield from plot("rates", by_setting, entries, _MOST_ROWS, caption)
    scored = [entry for entry in entries if entry.score]
    yield from plot("scores", scores, scored, _MOST_PANELS, "How many cards go up.")
    if len(summary.sample) >= 2 * FEWEST_DEALS_A_POINT:
        caption = (
            "Win rate by features of the deal, with 95% intervals. Depth counts from the top of "
            "the reserve, and is 0 if it has no base card. Low cards are the first four ranks "
            "from the base. A blocking pair is a card over a lower one of its suit. Rare values "
            "are left out."
        )
        yield Plot("features", caption, features(summary.baseline, summary.sample))
    if any(entry.tally.deals > 1 for entry in entries):
        caption = "The estimate and its 95% interval as deals are added, in order of seed."
        yield from plot("convergence", convergence, entries, MOST_LINES, caption)
    yield from _cost_plots(summary, [entry for entry in entries if entry.tally.effort[2:].any()])


def _sweep_plots(summary: Summary, entries: Group, measure: Measure) -> Iterator[Plot]:
    def plot(name: str, draw: Callable[[Sweep, Measure], Figure], of: Sweep, most: int) -> Plot:
        kept = of._replace(groups=_nearest(summary, of.groups, most))
        numbers = " and ".join(of.numbers).replace("_", " ")
        caption = f"{measure.title} against {numbers}, with 95% intervals"
        caption += " where there is room." if draw is heat_map else "."
        drawn = Plot(name, caption, draw(kept, measure), leads=True)
        return _owning_up(drawn, len(kept.entries), len(entries))

    if both := grid(entries):
        yield plot("heat-map", heat_map, both, _MOST_PANELS)
    for sweep in curves(entries):
        (number,) = sweep.numbers
        # The figure named effort is that of the searches.
        name = "player-effort" if number == EFFORT else spelt(number)
        yield plot(name, curve, sweep, _MOST_CURVES)


def _cost_plots(summary: Summary, searched: Group) -> Iterator[Plot]:
    fair = [e for e in searched if e.tally.inferred <= _MOST_INFERRED * e.tally.deals]
    caption = "The spread of search effort."
    if len(fair) < len(searched):
        caption += " A setting is left out if over a tenth of its rows were inferred."
    if kept := _nearest(summary, fair, MOST_LINES):
        yield _owning_up(Plot("effort", caption, effort(kept)), len(kept), len(summary.settings))
    solved = [entry for entry in searched if not entry.setting.player]
    deals = [(deal, entry.label) for entry in solved for deal in entry.tally.hardest_finished]
    deals = sorted(deals, key=lambda item: -item[0].nodes)[:HARDEST_KEPT]
    unfinished = sum(max(entry.tally.unknown, entry.tally.unproved) for entry in solved)
    # Bars that are all but equal would show nothing but the budget.
    if deals and not (unfinished and deals[-1][0].nodes > 0.8 * deals[0][0].nodes):
        caption = "The seeds that took the solver the most nodes, of those that it decided."
        yield Plot("hardest", caption, hardest(deals, unfinished, named=len(solved) > 1))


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
