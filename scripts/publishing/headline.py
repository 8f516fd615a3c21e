"""The README's answer: the ceiling and the real player, at 2 and unlimited redeals."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from publishing.findings import Findings
from publishing.plan import MAIN_PRESETS, varied
from solver.studies.reports.plots import errors
from solver.studies.reports.summary import SettingSummary

_PLAYER = "expert"
_RULES = {"whizz": "draw 1, shuffled redeals", "classic": "draw 3, order kept"}
_BARS = {
    None: ("the ceiling: a solver that sees every card", "#0072B2"),
    _PLAYER: ("a program that sees no hidden card", "#E69F00"),
}


def sentences(findings: Findings) -> str:
    said: list[str] = []
    gains = []
    for preset in MAIN_PRESETS:
        ceiling, player = (_rates_text(*_entries(findings, preset, who)) for who in _BARS)
        program = "that program" if said else "a program that sees no hidden card"
        said.append(
            f"Under `{preset}` ({_RULES[preset]}), the share of deals that can be won is "
            f"{ceiling}, while {program} wins {player}."
        )
        most, real = (100 * (findings.redeals_gain(preset, who).difference or 0) for who in _BARS)
        gain = f"{most:.1f} points for the ceiling and {real:.1f} points for the player"
        gains.append(f"{gain} under `{preset}`")
    said.append(f"On the same deals, unlimited redeals add {', and '.join(gains)}.")
    return textwrap.fill(" ".join(said), 100)


def figure(findings: Findings) -> Figure:
    drawing = Figure((7, 3.6), layout="constrained")
    panels = drawing.subplots(1, len(MAIN_PRESETS), sharey=True)
    for axes, preset in zip(panels, MAIN_PRESETS, strict=True):
        for shift, (who, (label, colour)) in zip((-0.2, 0.2), _BARS.items(), strict=True):
            entries, places = _entries(findings, preset, who), (shift, 1 + shift)
            rates = [entry.rate or 0 for entry in entries]
            bars = axes.bar(places, rates, 0.38, color=colour, label=label, yerr=errors(entries))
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


def _rates_text(two: SettingSummary, unlimited: SettingSummary) -> str:
    return f"{two.rate:.1%} with 2 redeals and {unlimited.rate:.1%} with unlimited redeals"
