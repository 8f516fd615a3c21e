"""The generated parts of the pages, as Markdown, and the summary CSVs."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from publishing import headline
from publishing.archive import every_try
from publishing.findings import Findings, setting_of
from publishing.plan import CHANGES, MAIN_PRESETS, PLAYERS, REDEALS, STUDIES, planned_deals, varied
from solver.formats.quantities import count_text
from solver.game.rules import PRESETS, Rules
from solver.studies.reports.findings import pair_finding
from solver.studies.reports.prose import mean_span, points, points_span
from solver.studies.reports.summary import PairSummary, SettingSummary
from solver.studies.settings import Setting
from solver.studies.store.folder import manifest_or_new
from solver.studies.store.manifest import Manifest

# The per cent winnable, and its 95% margin. The first two are Blake and Gent's (JAIR 85, 2026;
# arXiv 1906.12314). The third is Jan Wolter's, with the margin of his million deals.
PUBLISHED = {"classic": (71.245, 0.031), "strict": (67.562, 0.034), "storehouse": (43.81, 0.097)}
_CONFIRMED = "losses confirmed"
_RATE_HEADER = ["winnable", "95% interval", "deals", "undecided"]


def blocks(findings: Findings) -> dict[str, str]:
    """Each generated part, by the name that marks its place in a page."""
    makers = (redeals, redeal_findings, published, changes, other_presets, scores, players)
    parts = {maker.__name__.replace("_", "-"): maker(findings) for maker in (*makers, state, costs)}
    return parts | {"headline": headline.sentences(findings)}


def redeals(findings: Findings) -> str:
    rows = [
        [f"`{preset}`", _redeals_text(rules), *_rate_cells(entry), _confirmed(entry)]
        for preset in MAIN_PRESETS
        for rules in varied(preset, redeals=REDEALS)
        if (entry := findings.rate(rules))
    ]
    return _markdown(["rules", "redeals", *_RATE_HEADER, _CONFIRMED], rows, labels=2)


def redeal_findings(findings: Findings) -> str:
    pairs = [findings.redeals_gain(name, who) for name in MAIN_PRESETS for who in (None, *PLAYERS)]
    return "\n".join(f"- {pair_finding(pair)}" for pair in pairs if pair)


def published(findings: Findings) -> str:
    rows = []
    for preset, (middle, margin) in PUBLISHED.items():
        if ours := findings.rate(PRESETS[preset]):
            low, high = (100 * end for end in ours.interval)
            agrees = low <= middle + margin and middle - margin <= high
            figure = f"{middle}% ± {margin}"
            cells = *_rate_cells(ours), _confirmed(ours)
            rows.append([f"`{preset}`", *cells, figure, "yes" if agrees else "**no**"])
    return _markdown(["rules", *_RATE_HEADER, _CONFIRMED, "published", "intervals overlap"], rows)


def changes(findings: Findings) -> str:
    rows = []
    for pair in _from_presets(findings, CHANGES):
        preset, change = pair.b.name.split()
        deals, won = pair.counts.deals, pair.b.tally.won
        # The preset has every seed that its change has, so this is its rate on just those.
        rates = [f"{points(wins / deals, deals)}%" for wins in (won - pair.counts.net_wins, won)]
        counts = f"{deals:,}", f"{pair.counts.undecided:,}"
        option = f"`--{change.replace('=', ' ')}`"
        rows.append([f"`{preset}`", option, *rates, *_difference_cells(pair), *counts])
    header = ["from", "change", "before", "after", "points gained", *_RATE_HEADER[1:]]
    return _markdown(header, rows, labels=2)


def other_presets(findings: Findings) -> str:
    rows = [
        [f"`{name}`", *_rate_cells(entry)]
        for name, rules in PRESETS.items()
        if name not in (*MAIN_PRESETS, *PUBLISHED) and (entry := findings.rate(rules))
    ]
    return _markdown(["rules", *_RATE_HEADER], rows)


def scores(findings: Findings) -> str:
    rows = []
    for entry in findings.entries("scores"):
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
    for rules in (rules for preset in MAIN_PRESETS for rules in varied(preset, redeals=REDEALS)):
        for player in PLAYERS:
            if pair := findings.pair(setting_of(rules, player), Setting(rules)):
                assert pair.a.score
                rate, interval, deals, _ = _rate_cells(pair.a)
                names = f"`{rules.preset_name}`", _redeals_text(rules), f"`{player}`"
                score = f"{pair.a.score.value:.1f}"
                rows.append([*names, rate, interval, *_difference_cells(pair), score, deals])
    header = ["rules", "redeals", "player", "won", "95% interval", "the solver's lead"]
    return _markdown([*header, "95% interval", "mean score", "deals"], rows, labels=3)


def state(findings: Findings) -> str:
    """The settings that have fewer deals than the plan asks for."""
    rows = []
    for name in STUDIES:
        deals = manifest_or_new(findings.studies / name).deals()
        for setting, planned in planned_deals(name).items():
            if (done := deals.get(setting, 0)) < planned:
                rows.append([f"`{name}`", f"`{setting.name}`", f"{done:,}", f"{planned:,}"])
    return _markdown(["study", "setting", "deals", "planned"], rows, labels=2)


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


def _from_presets(findings: Findings, others: Mapping[str, Iterable[Rules]]) -> list[PairSummary]:
    """Each preset against each of its other rule sets."""
    return [
        pair
        for preset, rule_sets in others.items()
        for rules in rule_sets
        if (pair := findings.pair(Setting(PRESETS[preset]), Setting(rules)))
    ]


def csv_files(findings: Findings) -> dict[str, str]:
    """The text of each summary CSV, by its file name."""
    entries = [entry for summary in findings.groups.values() for entry in summary.settings]
    settings = pd.DataFrame(entry.to_dict() for entry in entries)
    nested = ["rules", "hardest", "histogram", "asked", "set_aside", "contradicted"]
    others = {name: varied(name, redeals=REDEALS) + CHANGES[name] for name in MAIN_PRESETS}
    pairs = _from_presets(findings, others)
    pairs += findings.groups["players"].shown if "players" in findings.groups else []
    frames = {
        "settings.csv": settings.drop(columns=nested, errors="ignore"),
        "pairs.csv": pd.DataFrame(pair.to_dict() for pair in pairs),
    }
    return {
        name: frame.convert_dtypes().to_csv(index=False, float_format="%.6g", lineterminator="\n")
        for name, frame in frames.items()
    }


def _redeals_text(rules: Rules) -> str:
    return f"**{rules.redeals}**" if rules in PRESETS.values() else str(rules.redeals)


def _confirmed(entry: SettingSummary) -> str:
    tried = entry.tally.cross_checked
    return f"{entry.tally.confirmed:,} of {tried:,}" if tried else "not tried"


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
