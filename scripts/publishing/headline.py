"""The README's answer: the ceiling and the real player, at 2 and unlimited redeals."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from publishing.findings import Findings
from publishing.plan import MAIN_PRESETS, varied
from solver.studies.reports.summary import SettingSummary

_PLAYER = "expert"
_RULES = {"whizz": "draw 1, shuffled redeals", "classic": "draw 3, order kept"}
_BARS = {
    None: ("the ceiling: a solver that sees every card", "#0072B2"),
    _PLAYER: ("a program that sees no hidden card", "#E69F00"),
}


def sentences(findings: Findings) -> str:
    said: list[str] = []
    for preset in MAIN_PRESETS:
        ceiling, player = (_rates_text(_entries(findings, preset, who)) for who in _BARS)
        who = "that program" if said else "a program that sees no hidden card"
        said.append(
            f"Under `{preset}` ({_RULES[preset]}), the share of deals that can be won is "
            f"{ceiling}, while {who} wins {player}."
        )
    gains = []
    for preset in MAIN_PRESETS:
        parts = [
            f"{100 * (pair.difference or 0):.1f} points for the {'player' if who else 'ceiling'}"
            for who in _BARS
            if (pair := findings.redeals_gain(preset, who))
        ]
        if parts:
            gains.append(f"{' and '.join(parts)} under `{preset}`")
    if gains:
        said.append(f"On the same deals, unlimited redeals add {', and '.join(gains)}.")
    return textwrap.fill(" ".join(said), 100)


def figure(findings: Findings) -> Figure:
    drawing = Figure((7, 3.6), layout="constrained")
    panels = drawing.subplots(1, len(MAIN_PRESETS), sharey=True)
    for axes, preset in zip(panels, MAIN_PRESETS, strict=True):
        for shift, (who, (label, colour)) in zip((-0.2, 0.2), _BARS.items(), strict=True):
            # An empty bar puts each kind in the legend just once.
            axes.bar(0, 0, color=colour, label=label if axes is panels[0] else None)
            for place, entry in enumerate(_entries(findings, preset, who)):
                if entry is None:
                    note = "not measured"
                    axes.text(place + shift, 0.03, note, rotation=90, ha="center", color="0.4")
                    continue
                axes.bar(place + shift, entry.rate, 0.38, color=colour)
                axes.vlines(place + shift, *entry.interval, color="0.2", linewidth=1)
                top = entry.interval.high + 0.015
                axes.text(place + shift, top, f"{entry.rate:.1%}", ha="center", fontsize=10)
        axes.set_title(f"{preset}: {_RULES[preset]}", fontsize=11)
        axes.set_xticks([0, 1], ["2 redeals", "unlimited"])
        axes.set(xlim=(-0.55, 1.55), ylim=(0, 1.09))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("deals won, with 95% intervals")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    drawing.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return drawing


def _entries(findings: Findings, preset: str, who: str | None) -> list[SettingSummary | None]:
    return [findings.rate(rules, who) for rules in varied(preset, redeals=[2, "unlimited"])]


def _rates_text(entries: list[SettingSummary | None]) -> str:
    pairs = zip(entries, ("2 redeals", "unlimited redeals"), strict=True)
    texts = [f"{entry.rate:.1%} with {redeals}" for entry, redeals in pairs if entry]
    return " and ".join(texts) or "not measured"
