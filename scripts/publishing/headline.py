"""The README's answer: the real player and the ceiling, at 2 and unlimited redeals."""

import math

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from publishing import markdown
from publishing.findings import Findings
from publishing.plan import MAIN_PRESETS, varied
from solver.studies.reports.estimates import SettingSummary
from solver.studies.reports.figures import WINS

_PLAYER = "expert"
_RULES = {"whizz": "draw 1, shuffled redeals", "classic": "draw 3, order kept"}
_BARS = {
    _PLAYER: ("a program that sees no hidden card", "#E69F00"),
    None: ("the ceiling: a solver that sees every card", "#0072B2"),
}


def sentences(findings: Findings) -> str:
    played, ceilings, gains = [], [], []
    for preset in MAIN_PRESETS:
        real, most = (_entries(findings, preset, who) for who in _BARS)
        played.append(
            f"{real[0].rate:.1%} of games under `{preset}` ({_RULES[preset]}) with 2 redeals, and "
            f"{real[1].rate:.1%} with unlimited redeals"
        )
        ceilings.append(f"{most[0].rate:.1%} and {most[1].rate:.1%} under `{preset}`")
        gain, most_gain = (findings.redeals_gain(preset, who).difference or 0 for who in _BARS)
        gains.append(
            f"{100 * gain:.1f} points for the player and {100 * most_gain:.1f} for the ceiling "
            f"under `{preset}`"
        )
    real_margin, ceiling_margin = (_margin(findings, who) for who in _BARS)
    return markdown.paragraph(
        f"A program that sees only what a person would wins {'. It wins '.join(played)}.",
        "The ceiling is the share of deals that a solver wins when it sees every card:",
        f"{', and '.join(ceilings)}.",
        f"The 95% intervals are within ±{real_margin:.1f} points for the player and",
        f"±{ceiling_margin:.1f} for the ceiling.",
        f"On the same deals, unlimited redeals add {', and '.join(gains)}.",
    )


def figure(findings: Findings) -> Figure:
    drawing = Figure((7, 3.6), layout="constrained")
    panels = drawing.subplots(1, len(MAIN_PRESETS), sharey=True)
    for axes, preset in zip(panels, MAIN_PRESETS, strict=True):
        for shift, (who, (label, colour)) in zip((-0.2, 0.2), _BARS.items(), strict=True):
            entries, places = _entries(findings, preset, who), (shift, 1 + shift)
            rates, errors = WINS.values(entries), WINS.errors(entries)
            bars = axes.bar(places, rates, 0.38, color=colour, label=label, yerr=errors)
            axes.bar_label(bars, fmt="{:.1%}", padding=3)
        axes.set_title(f"{preset}: {_RULES[preset]}", fontsize=11)
        axes.set_xticks([0, 1], ["2 redeals", "unlimited"])
        axes.set(xlim=(-0.55, 1.55), ylim=(0, 1.09))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("deals won, with 95% intervals")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    keys = axes.get_legend_handles_labels()
    drawing.legend(*keys, loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return drawing


def _entries(findings: Findings, preset: str, who: str | None) -> list[SettingSummary]:
    return [findings.rate(rules, who) for rules in varied(preset, redeals=[2, "unlimited"])]


def _margin(findings: Findings, who: str | None) -> float:
    """The furthest that any of the intervals reaches from its rate, in points, rounded up."""
    entries = [entry for preset in MAIN_PRESETS for entry in _entries(findings, preset, who)]
    return math.ceil(1000 * float(WINS.errors(entries).max())) / 10
