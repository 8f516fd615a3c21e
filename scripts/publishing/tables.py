"""The generated parts of the pages, as Markdown, and the summary CSVs."""

from collections.abc import Iterable, Sequence

import pandas as pd

from publishing.archive import every_try
from publishing.findings import MAIN_PRESETS, REDEALS, Findings
from publishing.plan import CLASSIC_CHANGES, WHIZZ_CHANGES, varied
from solver.formats.quantities import count_text
from solver.game.deals import DEFAULT_DEALER
from solver.game.rules import PRESETS, Rules
from solver.studies.reports.findings import pair_finding
from solver.studies.reports.prose import mean_span, points, points_span
from solver.studies.reports.summary import PairSummary, SettingSummary
from solver.studies.running.request import study_settings
from solver.studies.store.manifest import Manifest

# Blake and Gent, JAIR 85 (2026), arXiv 1906.12314: the per cent winnable, and its 95% margin.
PUBLISHED = {"classic": (71.245, 0.031), "strict": (67.562, 0.034)}
CHANGES = {"whizz": WHIZZ_CHANGES, "classic": CLASSIC_CHANGES}
_RATE_HEADER = ["winnable", "95% interval", "deals", "undecided"]


def blocks(findings: Findings) -> dict[str, str]:
    """Each generated part, by the name that marks its place in a page."""
    makers = (redeals, redeal_findings, published, changes, other_presets, scores, players, costs)
    return {maker.__name__.replace("_", "-"): maker(findings) for maker in makers}


def redeals(findings: Findings) -> str:
    rows = [
        [f"`{preset}`" if count == 0 else "", _redeals_text(preset, count), *_rate_cells(entry)]
        for preset in MAIN_PRESETS
        for count in REDEALS
        for entry in [findings.winnable(Rules.preset(preset, redeals=count))]
    ]
    return _markdown(["rules", "redeals", *_RATE_HEADER], rows, labels=2)


def redeal_findings(findings: Findings) -> str:
    return "\n".join(f"- {pair_finding(pair)}" for pair in _two_against_unlimited(findings))


def published(findings: Findings) -> str:
    rows = []
    for preset, (middle, margin) in PUBLISHED.items():
        ours = findings.winnable(PRESETS[preset])
        low, high = (100 * end for end in ours.interval)
        agrees = low <= middle + margin and middle - margin <= high
        figure = f"{middle}% ± {margin}"
        rows.append([f"`{preset}`", *_rate_cells(ours), figure, "yes" if agrees else "**no**"])
    return _markdown(["rules", *_RATE_HEADER, "published", "intervals overlap"], rows)


def changes(findings: Findings) -> str:
    rows = []
    for pair in rule_changes(findings):
        preset, change = pair.b.name.split()
        rate = _rate_cells(pair.b)[0]
        counts = f"{pair.counts.deals:,}", f"{pair.counts.undecided:,}"
        option = f"`--{change.replace('=', ' ')}`"
        rows.append([f"`{preset}`", option, rate, *_difference_cells(pair), *counts])
    header = ["from", "change", "winnable", "points gained", *_RATE_HEADER[1:]]
    return _markdown(header, rows, labels=2)


def other_presets(findings: Findings) -> str:
    others = [rules for name, rules in PRESETS.items() if name not in (*MAIN_PRESETS, *PUBLISHED)]
    rows = [[f"`{rules.name}`", *_rate_cells(findings.winnable(rules))] for rules in others]
    return _markdown(["rules", *_RATE_HEADER], rows)


def scores(findings: Findings) -> str:
    rows = []
    for entry in findings.groups["scores"].settings:
        assert entry.score
        casino = entry.score.casino_return()
        means = f"{entry.score.value:.2f}", mean_span(entry.score)
        returns = f"{casino.value:+.2f}", mean_span(casino, "+")
        counts = f"{entry.tally.deals:,}", f"{entry.tally.unproved:,}"
        rows.append([f"`{entry.name}`", *means, *returns, *counts])
    means_header = ["mean best score", "95% interval", "casino return", "95% interval"]
    return _markdown(["rules", *means_header, "deals", "not proved"], rows)


def players(findings: Findings) -> str:
    rows = []
    for preset in MAIN_PRESETS:
        rules, before = PRESETS[preset], None
        for setting in study_settings([rules], DEFAULT_DEALER, players=("greedy", "expert")):
            entry = findings.entry("players", setting)
            lead = (
                _difference_cells(findings.pair("players", before, setting)) if before else ["", ""]
            )
            name = f"`{setting.player}`" if setting.player else "the solver"
            score = f"{entry.score.value:.1f}" if entry.score else ""
            rate, interval, deals, _ = _rate_cells(entry)
            rows.append(
                ["" if before else f"`{preset}`", name, rate, interval, *lead, score, deals]
            )
            before = setting
    header = ["rules", "player", "won", "95% interval", "points over the row above", "95% interval"]
    return _markdown([*header, "mean score", "deals"], rows, labels=2)


def costs(findings: Findings) -> str:
    rows, total = [], 0.0
    for name, folder in findings.folders.items():
        tries = every_try(folder).select(["nodes", "seconds"]).to_pandas()
        budgets = sorted({run.budget.max_nodes or 0 for run in Manifest.read(folder).runs})
        minutes = tries["seconds"].sum() / 60
        total += minutes
        spent = f"{tries['nodes'].sum() / 1e6:,.0f}M", f"{minutes:.1f}"
        rows.append([f"`{name}`", ", ".join(map(count_text, budgets)), *spent])
    rows.append(["all", "", "", f"{total:.1f}"])
    return _markdown(["study", "budgets in nodes", "nodes", "minutes of search"], rows, labels=2)


def rule_changes(findings: Findings) -> list[PairSummary]:
    """Each main preset against itself with one rule changed."""
    return [
        findings.change(PRESETS[preset], rules)
        for preset in MAIN_PRESETS
        for rules in (*varied(preset, redeals=REDEALS), *CHANGES[preset])
        if rules != PRESETS[preset]
    ]


def csv_files(findings: Findings) -> dict[str, str]:
    """The text of each summary CSV, by its file name."""
    entries = [entry for summary in findings.groups.values() for entry in summary.settings]
    settings = pd.DataFrame(entry.to_dict() for entry in entries)
    nested = ["rules", "hardest", "histogram", "asked", "set_aside"]
    pairs = [*rule_changes(findings), *findings.groups["players"].pairs]
    frames = {
        "settings.csv": settings.drop(columns=nested),
        "pairs.csv": pd.DataFrame(pair.to_dict() for pair in pairs),
    }
    return {
        name: frame.convert_dtypes().to_csv(index=False, float_format="%.6g", lineterminator="\n")
        for name, frame in frames.items()
    }


def _two_against_unlimited(findings: Findings) -> list[PairSummary]:
    return [findings.change(*varied(preset, redeals=[2, "unlimited"])) for preset in MAIN_PRESETS]


def _redeals_text(preset: str, count: object) -> str:
    return f"**{count}**" if PRESETS[preset].redeals == count else str(count)


def _rate_cells(entry: SettingSummary) -> list[str]:
    deals = entry.tally.deals
    rate, interval = points(entry.rate or 0, deals), points_span(entry.interval, deals)
    return [f"{rate}%", interval, f"{deals:,}", f"{entry.tally.unknown:,}"]


def _difference_cells(pair: PairSummary) -> list[str]:
    deals = pair.counts.deals
    return [points(pair.difference or 0, deals, "+"), points_span(pair.interval, deals, sign="+")]


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns hold names, and the rest hold numbers."""
    sides = ["---"] * labels + ["---:"] * (len(header) - labels)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, sides, *rows))
