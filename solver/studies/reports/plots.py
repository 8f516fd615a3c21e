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
from solver.studies.features import FEATURES, features_of
from solver.studies.reports.prose import points
from solver.studies.reports.summary import SettingSummary, Summary
from solver.studies.reports.tallies import STEPS, Checkpoint, HardDeal, RedealsNeeded
from solver.studies.settings import families, without_redeals
from solver.studies.store.rows import UNKNOWN, WON

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_VERDICT_COLOURS = {"won": "#009E73", "lost": "#D55E00", "unknown": "#888888"}
_WIDTH = 7.0
_HARDEST_SHOWN = 12
_MOST_LINES, _MOST_PANELS, _MOST_ROWS = 14, 8, 60
# With more of its rows inferred, a setting's searches are no fair sample of its deals.
_MOST_INFERRED = 0.1
_FEWEST_DEALS_A_POINT = 10
_COUNT_TEXT = EngFormatter(sep="")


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
    """Each figure for which the study has something to show."""
    entries = [entry for entry in summary.ordered if entry.tally.deals]

    def plot(
        draw: Callable[[list[SettingSummary]], Figure],
        of: list[SettingSummary],
        most: int,
        caption: str,
    ) -> Iterator[Plot]:
        """Where there is no room for all, settings near the baseline come first."""
        kept = {id(e) for e in sorted(of, key=lambda e: not summary.leads(e.setting))[:most]}
        if len(kept) < len(of):
            caption += f" Only {len(kept)} of {len(of):,} settings are drawn."
        if of:
            yield Plot(draw.__name__, caption, draw([entry for entry in of if id(entry) in kept]))

    lines = families([entry.setting for entry in entries])
    if len(lines) < len(entries):
        most = _MOST_LINES * max(map(len, lines))
        yield from plot(redeals, entries, most, "Win rate against redeals, with 95% intervals.")
    if needed := summary.shown_redeals_needed:
        caption = "The fewest redeals with which the solver wins each deal."
        yield Plot("fewest-redeals", caption, fewest_redeals(needed[:_MOST_PANELS]))
    if len(lines) > 1 or len(entries) == 1:
        caption = "Win rate under each setting, with 95% intervals."
        yield from plot(rates, entries, _MOST_ROWS, caption)
    scored = [entry for entry in entries if entry.score]
    yield from plot(scores, scored, _MOST_PANELS, "How many cards go up.")
    if len(summary.sample) >= 2 * _FEWEST_DEALS_A_POINT:
        caption = (
            "Win rate by features of the deal, with 95% intervals. Depth counts from the top of "
            "the reserve, and is 0 if it has no base card. Low cards are the first four ranks "
            "from the base. A blocking pair is a card over a lower one of its suit. Rare values "
            "are left out."
        )
        yield Plot("features", caption, features(summary.baseline, summary.sample))
    several = [entry for entry in entries if entry.tally.deals > 1]
    caption = "The estimate and its 95% interval as deals are added, in order of seed."
    yield from plot(convergence, several, _MOST_LINES, caption)
    searched = [entry for entry in entries if entry.tally.effort[2:].any()]
    fair = [e for e in searched if e.tally.inferred <= _MOST_INFERRED * e.tally.deals]
    caption = "The spread of search effort."
    if len(fair) < len(searched):
        caption += " A setting is left out if over a tenth of its rows were inferred."
    yield from plot(effort, fair, _MOST_LINES, caption)
    solved = [entry for entry in searched if not entry.setting.player]
    deals = [(deal, entry.label) for entry in solved for deal in entry.tally.hardest_finished]
    deals = sorted(deals, key=lambda item: -item[0].nodes)[:_HARDEST_SHOWN]
    unfinished = sum(max(entry.tally.unknown, entry.tally.unproved) for entry in solved)
    # Bars that are all but equal would show nothing but the budget.
    if deals and not (unfinished and deals[-1][0].nodes > 0.8 * deals[0][0].nodes):
        caption = "The seeds that took the solver the most nodes, of those that it decided."
        yield Plot("hardest", caption, hardest(deals, unfinished, named=len(solved) > 1))


def redeals(entries: Sequence[SettingSummary]) -> Figure:
    by_passes = sorted(entries, key=lambda entry: entry.setting.passes)
    values = list(dict.fromkeys(entry.setting.rules.redeals for entry in by_passes))
    lines = families([entry.setting for entry in entries])
    figure, axes = _figure(3.8, legend_entries=len(lines))
    for number, line in enumerate(lines):
        members = [entries[place] for place in line]
        # Side by side, so that no interval hides another.
        shift = (number - (len(lines) - 1) / 2) * min(0.04, 0.5 / len(lines))
        places = [values.index(entry.setting.rules.redeals) + shift for entry in members]
        shares = [entry.rate or 0 for entry in members]
        setting, style = members[0].setting, _style(number)
        name = f"{without_redeals(setting.rules.name)}: {setting.who}"
        name += "" if setting.player else ", which sees every card"
        axes.errorbar(
            places, shares, errors(members), marker="o", ms=4, capsize=4, **style, label=name
        )
        if len(lines) <= 2 and len(values) <= 8:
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


def fewest_redeals(needs: Sequence[RedealsNeeded]) -> Figure:
    figure, panels = _panels(0.6 + 2.2 * len(needs), len(needs))
    for axes, needed in zip(panels, needs, strict=True):
        counts, total = needed.counts(), needed.deals
        if not counts["undecided"]:
            del counts["undecided"]
        colours = [_COLOURS[0]] * len(needed.settings) + [*_VERDICT_COLOURS.values()][1:]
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
        _percent_axis(axes.yaxis)
    axes.set_xlabel("fewest redeals that win")
    return figure


def features(entry: SettingSummary, sample: dict[int, int]) -> Figure:
    verdicts = np.array(list(sample.values()))
    figure, panels = _panels(4.8, 2, len(FEATURES) // 2, sharey=True)
    fewest = max(_FEWEST_DEALS_A_POINT, len(sample) // 500)
    found = features_of(sample, entry.setting.rules, entry.setting.dealer)
    for axes, (name, values) in zip(panels, found.items(), strict=True):
        for value in np.flatnonzero(np.bincount(values) >= fewest):
            some = verdicts[values == value]
            won, unknown = int((some == WON).sum()), int((some == UNKNOWN).sum())
            axes.vlines(value, *wilson(won, len(some), unknown), color=_COLOURS[0], linewidth=1)
            axes.plot(value, won / len(some), "o", ms=3, color=_COLOURS[0])
        axes.set_xlabel(FEATURES[name], fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    for axes in panels[:: len(FEATURES) // 2]:
        axes.set_ylabel("deals won")
        _percent_axis(axes.yaxis)
    figure.suptitle(f"{entry.label}, {len(sample):,} deals", fontsize=10)
    return figure


def rates(entries: Sequence[SettingSummary]) -> Figure:
    figure, axes = _figure(0.9 + 0.32 * len(entries))
    places = range(len(entries))
    shares = [entry.rate or 0 for entry in entries]
    axes.errorbar(shares, places, xerr=errors(entries), fmt="o", ms=4, capsize=4, c=_COLOURS[0])
    axes.set_yticks(places, _labels(entries))
    axes.set(xlabel="deals won", ylim=(len(entries) - 0.5, -0.5))
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(places, [_rate_text(entry) for entry in entries])
    figures.tick_params(length=0)
    figures.spines[:].set_visible(False)
    _percent_axis(axes.xaxis)
    return figure


def scores(entries: Sequence[SettingSummary]) -> Figure:
    figure, panels = _panels(0.7 + 1.7 * len(entries), len(entries), sharex=True)
    for number, (axes, entry) in enumerate(zip(panels, entries, strict=True)):
        spread, unproved = entry.tally.scores, entry.tally.unproved
        axes.bar(spread.values, spread.found / entry.tally.deals, color=_style(number)["color"])
        mean = np.average(spread.values, weights=spread.found)
        axes.axvline(mean, color="0.3", linestyle="--", linewidth=1)
        side, offset = ("right", -0.4) if mean > 26 else ("left", 0.4)
        height = axes.get_xaxis_transform()
        axes.text(mean + offset, 0.85, f"mean {mean:.1f}", ha=side, size=9, transform=height)
        caveat = f" ({unproved:,} not proved, shown at the best found)" if unproved else ""
        axes.set_title(_labels(entries)[number] + caveat, loc="left", fontsize=10)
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
        axes.plot(
            deals, shares, marker="o", ms=3, markevery=[-1], label=_labels(entries)[number], **style
        )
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
        axes.plot(STEPS[seen], at_least[seen], label=_labels(entries)[number], **_style(number))
    axes.set(
        xscale="log", yscale="log", xlabel="nodes", ylabel="searches that took at least so many"
    )
    _log_axis(axes.xaxis, _COUNT_TEXT)
    _log_axis(axes.yaxis, _percent_text)
    return _with_legend(figure, axes)


def hardest(deals: Sequence[tuple[HardDeal, str]], unfinished: int, named: bool) -> Figure:
    figure, axes = _figure(1.0 + 0.26 * len(deals), legend_entries=1)
    for verdict, colour in _VERDICT_COLOURS.items():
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
    return _with_legend(figure, axes)


def _labels(entries: Sequence[SettingSummary]) -> list[str]:
    """Beside players, the solver is named too."""
    mixed = any(entry.setting.player for entry in entries)
    return [entry.label + ", solver" * (mixed and not entry.setting.player) for entry in entries]


def _figure(height: float, legend_entries: int = 0) -> tuple[Figure, Axes]:
    figure, (axes,) = _panels(height + 0.11 * legend_entries)
    return figure, axes


def _panels(height: float, *shape: int, **sharing: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure((_WIDTH, height), layout="constrained")
    figure.subplots(*shape, **sharing)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
        axes.set_axisbelow(True)
    return figure, figure.axes


def _with_legend(figure: Figure, axes: Axes) -> Figure:
    """Put the legend below the axes, where it hides nothing, in as many columns as fit."""
    longest = max(map(len, axes.get_legend_handles_labels()[1]))
    columns = max(1, 95 // (longest + 8))
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)
    return figure


def _style(number: int) -> dict[str, Any]:
    turn, colour = divmod(number, len(_COLOURS))
    return {"color": _COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)], "linewidth": 1.5}


def errors(entries: Sequence[SettingSummary]) -> np.ndarray:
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
