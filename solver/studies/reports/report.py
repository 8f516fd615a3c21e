"""A report: its tables, which the text and the page share, and its text and JSON."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from solver.formats.quantities import seconds_text
from solver.formats.tables import table_lines
from solver.game.rules import option_text
from solver.studies.reports.comparisons import PLAYER, PRESET, one_difference, value_of
from solver.studies.reports.findings import findings
from solver.studies.reports.prose import mean_span, notes, points, points_span, warnings
from solver.studies.reports.summary import PairSummary, SettingSummary, Summary
from solver.studies.reports.tallies import RedealsNeeded

_WIDTH = 100
_BAR_WIDTH = 40
_SCORES_A_BAR = 4
_NO_VALUE = "-"


class ReportTable(NamedTuple):
    """The first column holds names, and the rest hold numbers."""

    title: str
    header: list[str]
    rows: list[list[str]]


def report_record(summary: Summary) -> dict[str, Any]:
    return {
        "finished": summary.finished,
        "settings": [entry.to_dict() for entry in summary.settings],
        "pairs": [pair.to_dict() for pair in summary.pairs],
        "baseline": summary.baseline.name,
        "fewest_redeals": [needed.to_dict() for needed in summary.redeals_needed],
        "runs": [run.to_dict() for run in summary.runs],
        "notes": warnings(summary) + notes(summary),
        "finding": " ".join(findings(summary)),
    }


def report_text(summary: Summary) -> str:
    # The figure has every histogram. One is enough here.
    scored = [entry for entry in (summary.baseline, *summary.ordered) if entry.score]
    scored = [entry for entry in scored if not entry.setting.player][:1]
    parts = [
        *(textwrap.fill(warning, _WIDTH) for warning in warnings(summary)),
        *map(_table_text, tables(summary)),
        *map(_histogram_text, scored),
        "\n".join(textwrap.fill(note, _WIDTH, subsequent_indent="  ") for note in notes(summary)),
        "\n".join(
            textwrap.fill(found, _WIDTH, subsequent_indent="  ") for found in findings(summary)
        ),
    ]
    return "\n\n".join(parts)


def tables(summary: Summary) -> list[ReportTable]:
    """Each table of estimates that has a row."""
    solver = [entry for entry in summary.ordered if entry.setting.task != "play"]
    players = [entry for entry in summary.ordered if entry.setting.task == "play"]
    mixed = bool(players) or len({entry.setting.task for entry in solver}) > 1
    every = [
        _rate_table("Games won without seeing hidden cards", players, ["stuck"]),
        _rate_table("Winnable deals", solver, ["lost", "undecided"]),
        score_table(summary.ordered),
        _pair_table(summary.shown, mixed),
        _score_pair_table(summary.shown, mixed),
        *map(_redeals_table, summary.shown_redeals_needed),
    ]
    return [table for table in every if table.rows]


def effort_tables(summary: Summary) -> list[ReportTable]:
    """What the rows cost. A few of the hardest seeds are given for each setting."""
    costs, hardest = [], []
    for entry in summary.ordered:
        tally = entry.tally
        if searches := int(tally.effort.sum()):
            means = f"{tally.nodes / searches:,.0f}", seconds_text(tally.seconds / searches)
            counts = f"{searches:,}", f"{tally.inferred:,}"
            costs.append([entry.label, *counts, *means, seconds_text(tally.seconds)])
        if entry.setting.player:
            continue
        for deal in tally.hardest[: max(3, 12 // len(summary.settings))]:
            time = _NO_VALUE if deal.seconds is None else seconds_text(deal.seconds)
            verdict = deal.verdict.replace("unknown", "undecided")
            hardest.append([entry.label, str(deal.seed), verdict, f"{deal.nodes:,}", time])
    header = ["setting", "searches", "inferred", "mean nodes", "mean time", "total time"]
    every = [
        ReportTable("Search effort", header, costs),
        ReportTable("The hardest seeds", ["setting", "seed", "verdict", "nodes", "time"], hardest),
    ]
    return [table for table in every if table.rows]


def _rate_table(title: str, entries: Sequence[SettingSummary], others: list[str]) -> ReportTable:
    if any(entry.tally.confirmed for entry in entries):
        others = [*others, "confirmed"]
    rows = []
    for entry in entries:
        tally = entry.tally
        counts = [tally.deals, tally.won, tally.lost, tally.unknown, tally.confirmed][
            : 2 + len(others)
        ]
        rate = _NO_VALUE if entry.rate is None else f"{points(entry.rate, tally.deals)}%"
        span = points_span(entry.interval, tally.deals, "%")
        rows.append([entry.label, *(f"{count:,}" for count in counts), rate, span])
    return ReportTable(title, ["setting", "deals", "won", *others, "rate", "95% interval"], rows)


def score_table(entries: Sequence[SettingSummary]) -> ReportTable:
    rows = []
    for entry in entries:
        if score := entry.score:
            casino = score.casino_return()
            unproved = _NO_VALUE if entry.setting.player else f"{entry.tally.unproved:,}"
            means = f"{score.value:.2f}", mean_span(score), f"{casino.value:+.2f}"
            rows.append([entry.label, unproved, *means, mean_span(casino, "+")])
    header = ["setting", "not proved", "mean", "95% interval", "casino return", "95% interval"]
    return _trimmed(ReportTable("Scores: cards on the foundations", header, rows))


def _pair_table(pairs: Sequence[PairSummary], mixed: bool) -> ReportTable:
    header = ["change", "deals", "gained", "lost", "undecided", "points", "95% interval", "p"]
    rows = []
    for pair in pairs:
        counts = pair.counts
        rows.append(
            [
                _change_text(pair, mixed),
                *(f"{number:,}" for number in (counts.deals, counts.lost_won, counts.won_lost)),
                f"{counts.undecided:,}" if counts.undecided else _NO_VALUE,
                points(pair.difference or 0, counts.deals, "+"),
                points_span(pair.interval, counts.deals, sign="+"),
                _p_text(pair.p_value),
            ]
        )
    same = "same"
    if len({row[1] for row in rows}) == 1:
        same, header = f"same {rows[0][1]}", [header[0], *header[2:]]
        rows = [[row[0], *row[2:]] for row in rows]
    return _trimmed(
        ReportTable(f"Wins compared on the {same} deals, in percentage points", header, rows)
    )


def _score_pair_table(pairs: Sequence[PairSummary], mixed: bool) -> ReportTable:
    rows = [
        [_change_text(pair, mixed), f"{pair.score.value:+.2f}", mean_span(pair.score, "+")]
        for pair in pairs
        if pair.score
    ]
    return ReportTable(
        "Mean scores compared on the same deals", ["change", "cards", "95% interval"], rows
    )


def _redeals_table(needed: RedealsNeeded) -> ReportTable:
    total = needed.deals
    rows = [
        [redeals, f"{deals:,}", f"{points(deals / total, total)}%"]
        for redeals, deals in needed.counts().items()
        if deals
    ]
    title = f"The fewest redeals that win a deal, under {needed.name} ({total:,} deals)"
    return ReportTable(title, ["redeals", "deals", "share"], rows)


def _change_text(pair: PairSummary, mixed: bool) -> str:
    """Such as `whizz, expert: redeals 2 to unlimited`. Only `mixed` studies say who."""
    a, b = pair.a.setting, pair.b.setting
    thing = one_difference(a, b) or ""
    option = thing.replace("_", "-")
    words = [word for word in a.rules.name.split() if not word.startswith(f"{option}=")]
    if thing == PRESET:
        words = list(dict.fromkeys(words[1:] + b.rules.name.split()[1:]))
    who = "best score" if a.task == "best-score" else a.who
    shared = [" ".join(words), who * (mixed and thing != PLAYER)]
    change = " to ".join(option_text(value_of(side, thing)) for side in (a, b))
    if thing not in (PLAYER, PRESET):
        change = f"{option} {change}"
    return ": ".join(filter(None, [", ".join(filter(None, shared)), change]))


def _trimmed(table: ReportTable) -> ReportTable:
    """The table without any column that has no value."""
    columns = zip(table.header, *table.rows, strict=True)
    kept = [column for column in columns if set(column[1:]) != {_NO_VALUE}]
    header, *rows = map(list, zip(*kept, strict=True))
    return table._replace(header=header, rows=rows)


def _p_text(p_value: float | None) -> str:
    return _NO_VALUE if p_value is None else "<0.0001" if p_value < 0.0001 else f"{p_value:.4f}"


def _table_text(table: ReportTable) -> str:
    align = "<" + ">" * len(table.header)
    lines = table_lines([table.header, *table.rows], align=align, indent=2, width=_WIDTH)
    return "\n".join([textwrap.fill(table.title, _WIDTH), *lines])


def _histogram_text(entry: SettingSummary) -> str:
    found = entry.tally.scores.found
    bars = {}
    for start in range(0, len(found), _SCORES_A_BAR):
        counts = found[start : start + _SCORES_A_BAR]
        label = f"{start}-{start + len(counts) - 1}" if len(counts) > 1 else str(start)
        bars[label] = int(counts.sum())
    tallest = max(bars.values())
    lines = [
        f"  {label:>5}  {count:>{len(f'{tallest:,}')},}  {'#' * -(-_BAR_WIDTH * count // tallest)}"
        for label, count in bars.items()
    ]
    return "\n".join([f"Deals by score, {entry.label}", *map(str.rstrip, lines)])
