"""The generated parts of the pages, as Markdown, and the summary CSVs."""

from collections.abc import Iterable, Sequence

import pandas as pd

from publishing import headline
from publishing.findings import Findings
from publishing.plan import BY_REDEALS, CHANGES, MAIN_PRESETS, PLAYERS
from solver.game.rules import PRESETS
from solver.studies.reports.findings import pair_finding
from solver.studies.reports.prose import points, points_span
from solver.studies.reports.report import score_table
from solver.studies.reports.summary import SettingSummary

# The per cent winnable, and its 95% margin. The first two are Blake and Gent's (JAIR 85, 2026;
# arXiv 1906.12314). The third is Jan Wolter's, with the margin of his million deals.
PUBLISHED = {"classic": (71.245, 0.031), "strict": (67.562, 0.034), "storehouse": (43.81, 0.097)}
_RATE_HEADER = ["winnable", "deals", "undecided", "losses confirmed"]


def blocks(findings: Findings) -> dict[str, str]:
    """Each generated part, by the name that marks its place in a page."""
    gains = (findings.redeals_gain(name, who) for name in MAIN_PRESETS for who in (None, *PLAYERS))
    scores = score_table(findings.groups["scores"].settings)
    return {
        "headline": headline.sentences(findings),
        "redeal-findings": "\n".join(f"- {pair_finding(pair)}" for pair in gains),
        "redeals": redeals(findings),
        "presets": presets(findings),
        "changes": changes(findings),
        "scores": _markdown(scores.header, scores.rows),
    }


def redeals(findings: Findings) -> str:
    rows = []
    for rules in BY_REDEALS:
        count = f"**{rules.redeals}**" if rules in PRESETS.values() else str(rules.redeals)
        played = (_rate(findings.rate(rules, player)) for player in PLAYERS)
        rows.append([f"`{rules.preset_name}`", count, *_rate_cells(findings.rate(rules)), *played])
    header = ["rules", "redeals", *_RATE_HEADER, *(f"`{player}` wins" for player in PLAYERS)]
    return _markdown(header, rows, labels=2)


def presets(findings: Findings) -> str:
    published = {name: f"{middle}% ± {margin}" for name, (middle, margin) in PUBLISHED.items()}
    rows = [
        [f"`{name}`", *_rate_cells(findings.rate(rules)), published.get(name, "")]
        for name, rules in PRESETS.items()
    ]
    return _markdown(["rules", *_RATE_HEADER, "published"], rows)


def changes(findings: Findings) -> str:
    rows = []
    for rules in CHANGES["whizz"] + CHANGES["classic"]:
        preset, change = rules.name.split()
        pair = findings.pair(PRESETS[preset], rules)
        deals, won = pair.counts.deals, pair.b.tally.won
        # The preset has every seed that its change has, so this is its rate on just those.
        rates = [f"{points(wins / deals, deals)}%" for wins in (won - pair.counts.net_wins, won)]
        gain = points(pair.difference or 0, deals, "+"), points_span(pair.interval, deals, sign="+")
        counts = f"{deals:,}", f"{pair.counts.undecided:,}"
        rows.append([f"`{preset}`", f"`--{change.replace('=', ' ')}`", *rates, *gain, *counts])
    header = ["from", "change", "before", "after", "points gained", "95% interval"]
    return _markdown([*header, "deals", "undecided"], rows, labels=2)


def csv_files(findings: Findings) -> dict[str, str]:
    """The text of each summary CSV, by its file name."""
    settings = pd.DataFrame(entry.to_dict() for entry in findings.entries)
    nested = ["rules", "hardest", "histogram", "asked", "set_aside", "contradicted"]
    pairs = (pair for summary in findings.groups.values() for pair in summary.shown)
    frames = {
        "settings.csv": settings.drop(columns=nested),
        "pairs.csv": pd.DataFrame(pair.to_dict() for pair in pairs),
    }
    return {
        name: frame.convert_dtypes().to_csv(index=False, float_format="%.6g", lineterminator="\n")
        for name, frame in frames.items()
    }


def _rate(entry: SettingSummary) -> str:
    deals = entry.tally.deals
    return f"{points(entry.rate or 0, deals)}% ({points_span(entry.interval, deals)})"


def _rate_cells(entry: SettingSummary) -> list[str]:
    tally = entry.tally
    share = f" ({points(tally.unknown / tally.deals, tally.deals)}%)" if tally.unknown else ""
    confirmed = f"{tally.confirmed:,} of {tally.cross_checked:,}" if tally.cross_checked else ""
    return [_rate(entry), f"{tally.deals:,}", f"{tally.unknown:,}{share}", confirmed]


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns hold names, and the rest hold numbers."""
    sides = ["---"] * labels + ["---:"] * (len(header) - labels)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, sides, *rows))
