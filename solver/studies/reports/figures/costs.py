"""Figures of what the searches cost."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from solver.studies.reports.figures.drawing import (
    COUNT_TEXT,
    VERDICT_COLOURS,
    line_style,
    log_axis,
    one_panel,
    percent_text,
    with_legend,
)
from solver.studies.reports.summary import SettingSummary, setting_labels
from solver.studies.reports.tallies import STEPS, HardDeal


def effort(entries: Sequence[SettingSummary]) -> Figure:
    figure, axes = one_panel(3.8)
    for number, entry in enumerate(entries):
        counts = entry.tally.effort
        at_least = counts[:0:-1].cumsum()[::-1] / counts.sum()
        seen = at_least > 0
        axes.plot(
            STEPS[seen], at_least[seen], label=setting_labels(entries)[number], **line_style(number)
        )
    axes.set(
        xscale="log", yscale="log", xlabel="nodes", ylabel="searches that took at least so many"
    )
    log_axis(axes.xaxis, COUNT_TEXT)
    log_axis(axes.yaxis, percent_text)
    return with_legend(figure, axes)


def hardest(deals: Sequence[tuple[HardDeal, str]], unfinished: int, named: bool) -> Figure:
    figure, axes = one_panel(1.0 + 0.26 * len(deals))
    for verdict, colour in VERDICT_COLOURS.items():
        if places := [place for place, (deal, _) in enumerate(deals) if deal.verdict == verdict]:
            nodes = [deals[place][0].nodes for place in places]
            axes.barh(places, nodes, color=colour, label=verdict)
    labels = [f"{name + ', ' if named else ''}seed {deal.seed}" for deal, name in deals]
    axes.set_yticks(range(len(deals)), labels, fontsize=9)
    axes.set(xlabel="nodes to decide the deal", ylim=(len(deals) - 0.4, -0.6))
    if unfinished:
        title = f"Not shown: {unfinished:,} that ran out of budget"
        axes.set_title(title, loc="left", fontsize=10)
    axes.grid(False, axis="y")
    axes.locator_params("x", integer=True)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    return with_legend(figure, axes)
