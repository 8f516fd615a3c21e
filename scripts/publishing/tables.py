"""The generated parts of the pages, as Markdown, and the summary CSVs."""

import pandas as pd

from publishing import casino, headline, markdown
from publishing.findings import Findings
from publishing.plan import BY_REDEALS, CHANGES, MAIN_PRESETS, PLAYERS
from solver.game.rules import PRESETS, Rules
from solver.intervals import Interval, wilson
from solver.studies.reports.estimates import PairSummary, SettingSummary
from solver.studies.reports.prose import pair_finding, points, points_span
from solver.studies.reports.tables import score_table
from solver.studies.rows import UNKNOWN, WON

# The per cent winnable, and its 95% margin. The first two are Blake and Gent's (JAIR 85, 2026;
# arXiv 1906.12314). The third is Jan Wolter's, with the margin of his million deals.
PUBLISHED = {"classic": (71.245, 0.031), "strict": (67.562, 0.034), "storehouse": (43.81, 0.097)}
# Wolter's too, but for rules or a search that differ from ours.
WOLTERS_ACME = "3.64%"
_RATE_HEADER = ["winnable", "deals", "undecided"]
# The columns of settings.csv that came after its first release, and so go last.
_LATER = ["network", "goal", "player_hash", "sat_cross_checked", "sat_confirmed", "studies"]


def blocks(findings: Findings) -> dict[str, str]:
    """Each generated part, by the name that marks its place in a page."""
    gains = (findings.redeals_gain(name, who) for name in MAIN_PRESETS for who in (None, *PLAYERS))
    header, *scores = score_table(findings.groups["scores"].settings).texts()
    return {
        "headline": headline.sentences(findings),
        "largest-study": largest_study(findings),
        "players": players(findings),
        "casino": casino.section(findings),
        "confirmed": confirmed(findings),
        "redeal-findings": "\n".join(f"- {pair_finding(pair)}" for pair in gains),
        "redeals": redeals(findings),
        "presets": presets(findings),
        "published": published(findings),
        "changes": changes(findings),
        "last-on-base": last_on_base(findings),
        "scores": markdown.table(header, scores),
    }


def largest_study(findings: Findings) -> str:
    entry, (middle, margin) = findings.rate(PRESETS["classic"]), PUBLISHED["classic"]
    return markdown.paragraph(
        f"Our largest study has {entry.deals:,} `classic` deals. It took",
        f"{entry.seconds / 3600:.1f} CPU-hours of solving, left {entry.unknown or 'none'}",
        f"undecided, and finds {_rate(entry)} winnable. For ten million, Blake and Gent needed",
        f"560 CPU-days and left 520 undecided. They found {middle}% ± {margin}.",
    )


def players(findings: Findings) -> str:
    """A row is on the deals of the strongest player. A figure that is on others says so."""
    best, rows = PLAYERS[-1], []
    for rules in BY_REDEALS:
        deals, lead = findings.rate(rules, best).deals, findings.solvers_lead(rules, best)
        entries = [findings.rate(rules, player) for player in PLAYERS]
        figures = [
            *((_rate(entry), entry.deals) for entry in entries),
            (_ceiling(lead), lead.deals),
            (_estimate(lead.difference or 0, lead.interval, lead.deals, unit=""), lead.deals),
        ]
        cells = (text + f" on {size:,}" * (size != deals) for text, size in figures)
        rows.append([*_redeals_cells(rules), f"{deals:,}", *cells])
    header = ["rules", "redeals", "deals", *(f"`{player}` wins" for player in PLAYERS)]
    header += ["the solver wins", f"its lead over `{best}`, in points"]
    return markdown.table(header, rows, labels=2)


def redeals(findings: Findings) -> str:
    rows = [[*_redeals_cells(rules), *_rate_cells(findings.rate(rules))] for rules in BY_REDEALS]
    return markdown.table(["rules", "redeals", *_RATE_HEADER], rows, labels=2)


def confirmed(findings: Findings) -> str:
    entries = map(findings.rate, dict.fromkeys([*BY_REDEALS, *PRESETS.values()]))
    checked = [entry for entry in entries if entry.cross_checked]
    tried, borne_out, sat_tried, sat_borne_out = (
        sum(getattr(entry, count) for entry in checked)
        for count in ("cross_checked", "confirmed", "sat_cross_checked", "sat_confirmed")
    )
    return markdown.paragraph(
        f"Over {len(checked)} rule sets, the SAT engine confirmed {borne_out - sat_borne_out:,} of",
        f"the search's {tried - sat_tried:,} losses, and the search confirmed {sat_borne_out:,} of",
        f"the SAT engine's {sat_tried:,}.",
    )


def presets(findings: Findings) -> str:
    """A row is on the expert's deals."""
    rows = []
    for name, rules in PRESETS.items():
        lead = findings.solvers_lead(rules, "expert")
        deals, unknown = lead.deals, lead.counts.table[:, UNKNOWN].sum()
        played = [findings.rate(rules, player) for player in PLAYERS]
        assert all(entry.deals == deals for entry in played), name
        rates = *map(_rate, played), _ceiling(lead)
        rows.append([f"`{name}`", f"{deals:,}", *rates, f"{unknown:,}"])
    header = ["rules", "deals", *(f"`{player}` wins" for player in PLAYERS), "the solver wins"]
    return markdown.table([*header, "undecided"], rows)


def published(findings: Findings) -> str:
    theirs = {name: f"{middle}% ± {margin}" for name, (middle, margin) in PUBLISHED.items()}
    rows = [
        [f"`{name}`", *_rate_cells(findings.rate(PRESETS[name])), figure]
        for name, figure in (theirs | {"acme": WOLTERS_ACME}).items()
    ]
    return markdown.table(["rules", *_RATE_HEADER, "published"], rows)


def changes(findings: Findings) -> str:
    rows = []
    for rules in CHANGES["whizz"] + CHANGES["classic"]:
        preset, change = rules.name.split()
        pair = findings.pair(PRESETS[preset], rules)
        deals, rates = pair.deals, _paired_rates(pair)
        gain = points(pair.difference or 0, deals, "+"), points_span(pair.interval, deals, sign="+")
        counts = f"{deals:,}", f"{pair.counts.undecided:,}"
        rows.append([f"`{preset}`", f"`--{change.replace('=', ' ')}`", *rates, *gain, *counts])
    header = ["from", "change", "before", "after", "points gained", "95% interval"]
    return markdown.table([*header, "deals", "undecided"], rows, labels=2)


def last_on_base(findings: Findings) -> str:
    without = PRESETS["whizz"].with_options(last_on_base=False)
    rows = []
    for who, player in (("The solver, which sees every card", None), ("`expert`", "expert")):
        pair = findings.pair(without, PRESETS["whizz"], player)
        deals, rates = pair.deals, _paired_rates(pair)
        gain = _estimate(pair.difference or 0, pair.interval, deals, unit="")
        rows.append([who, f"{deals:,}", *rates, gain])
    header = ["who plays", "deals", "wins with `no`", "with `yes`", "points gained (95% interval)"]
    return markdown.table(header, rows)


def csv_files(findings: Findings) -> dict[str, str]:
    """The text of each summary CSV, by its file name."""
    settings, pairs = [], []
    for group, summary in findings.groups.items():
        source = {"studies": " ".join(folder.name for folder in findings.folders[group])}
        settings += [entry.to_dict() | source for entry in summary.settings]
        pairs += [pair.to_dict() | source for pair in summary.shown]
    nested = ["rules", "hardest", "histogram", "asked", "set_aside", "contradicted"]
    frames = {
        "settings.csv": _later_last(pd.DataFrame(settings).drop(columns=nested)),
        "pairs.csv": _later_last(pd.DataFrame(pairs)),
    }
    return {
        name: frame.convert_dtypes().to_csv(index=False, float_format="%.6g", lineterminator="\n")
        for name, frame in frames.items()
    }


def _later_last(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[sorted(frame.columns, key=lambda name: name in _LATER)]


def _estimate(share: float, interval: Interval, deals: int, unit: str = "%") -> str:
    return f"{points(share, deals)}{unit} ({points_span(interval, deals)})"


def _ceiling(lead: PairSummary) -> str:
    """What the solver wins of a player's own deals."""
    won, _, unknown = lead.counts.table.sum(axis=0)
    return _estimate(won / lead.deals, wilson(won, lead.deals, unknown), lead.deals)


def _paired_rates(pair: PairSummary) -> list[str]:
    deals, won = pair.deals, pair.counts.table[:, WON].sum()
    return [f"{points(wins / deals, deals)}%" for wins in (won - pair.counts.net_wins, won)]


def _rate(entry: SettingSummary) -> str:
    return _estimate(entry.rate or 0, entry.interval, entry.deals)


def _rate_cells(entry: SettingSummary) -> list[str]:
    share = f" ({points(entry.unknown / entry.deals, entry.deals)}%)" if entry.unknown else ""
    return [_rate(entry), f"{entry.deals:,}", f"{entry.unknown:,}{share}"]


def _redeals_cells(rules: Rules) -> list[str]:
    count = f"**{rules.redeals}**" if rules in PRESETS.values() else str(rules.redeals)
    return [f"`{rules.preset_name}`", count]
