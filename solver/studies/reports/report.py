"""A report: its tables, which the text and the page share, and its text and JSON."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from solver.formats.quantities import seconds_text
from solver.studies.reports.prose import finding, mean_span, notes, points, points_span, warnings
from solver.studies.reports.summary import PairSummary, SettingSummary, Summary

_WIDTH = 96
_BAR_WIDTH = 40
_SCORES_A_BAR = 4
_NO_VALUE = "-"


class Table(NamedTuple):
    """The first `labels` columns hold names, and the rest hold numbers."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def report_record(summary: Summary) -> dict[str, Any]:
    return {
        "finished": summary.finished,
        "settings": [entry.to_dict() for entry in summary.settings],
        "pairs": [pair.to_dict() for pair in summary.pairs],
        "runs": [run.to_dict() for run in summary.runs],
        "notes": warnings(summary) + notes(summary),
        "finding": finding(summary),
    }


def report_text(summary: Summary) -> str:
    scored = [entry for entry in summary.settings if entry.score]
    parts = [
        *(textwrap.fill(warning, _WIDTH) for warning in warnings(summary)),
        *map(_table_text, tables(summary)),
        *map(_histogram_text, scored),
        "\n".join(textwrap.fill(note, _WIDTH, subsequent_indent="  ") for note in notes(summary)),
        finding(summary),
    ]
    return "\n\n".join(parts)


def tables(summary: Summary) -> list[Table]:
    """Each table of estimates that has a row."""
    solver = [entry for entry in summary.settings if entry.setting.task != "play"]
    players = [entry for entry in summary.settings if entry.setting.task == "play"]
    pairs = [pair for pair in summary.pairs if pair.counts.deals]
    every = [
        _rate_table("Games won without seeing hidden cards", players, ["stuck"]),
        _rate_table("Winnable deals", solver, ["lost", "undecided"]),
        _score_table(summary.settings),
        _pair_table(pairs),
        _score_pair_table(pairs),
    ]
    return [table for table in every if table.rows]


def effort_tables(summary: Summary) -> list[Table]:
    """What the rows cost. A few of the hardest seeds are given for each setting."""
    costs, hardest = [], []
    for entry in summary.settings:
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
        Table("Search effort", header, costs),
        Table("The hardest seeds", ["setting", "seed", "verdict", "nodes", "time"], hardest),
    ]
    return [table for table in every if table.rows]


def _rate_table(title: str, entries: Sequence[SettingSummary], others: list[str]) -> Table:
    rows = []
    for entry in entries:
        tally = entry.tally
        counts = [tally.deals, tally.won, tally.lost, tally.unknown][: 2 + len(others)]
        rate = _NO_VALUE if entry.rate is None else f"{points(entry.rate, tally.deals)}%"
        span = points_span(entry.interval, tally.deals, "%")
        rows.append([entry.label, *(f"{count:,}" for count in counts), rate, span])
    return Table(title, ["setting", "deals", "won", *others, "rate", "95% interval"], rows)


def _score_table(entries: Sequence[SettingSummary]) -> Table:
    rows = []
    for entry in entries:
        if score := entry.score:
            casino = score.casino_return()
            unproved = _NO_VALUE if entry.setting.player else f"{entry.tally.unproved:,}"
            means = f"{score.value:.2f}", mean_span(score), f"{casino.value:+.2f}"
            rows.append([entry.label, unproved, *means, mean_span(casino, "+")])
    header = ["setting", "not proved", "mean", "95% interval", "casino return", "95% interval"]
    return Table("Scores: cards on the foundations", header, rows)


def _pair_table(pairs: Sequence[PairSummary]) -> Table:
    header = ["a", "b", "deals", "only a", "only b", "undecided", "b - a", "95% interval", "p"]
    rows = []
    for pair in pairs:
        counts = pair.counts
        numbers = (counts.deals, counts.won_lost, counts.lost_won, counts.undecided)
        rows.append(
            [
                pair.a.label,
                pair.b.label,
                *(f"{number:,}" for number in numbers),
                points(pair.difference or 0, counts.deals, "+"),
                points_span(pair.interval, counts.deals, sign="+"),
                _p_text(pair.p_value),
            ]
        )
    if all(pair.nested for pair in pairs):
        header, rows = header[:-1], [row[:-1] for row in rows]
    return Table("Wins compared on the same deals, in percentage points", header, rows, 2)


def _score_pair_table(pairs: Sequence[PairSummary]) -> Table:
    rows = [
        [pair.a.label, pair.b.label, f"{pair.score.value:+.2f}", mean_span(pair.score, "+")]
        for pair in pairs
        if pair.score
    ]
    header = ["a", "b", "b - a", "95% interval"]
    return Table("Mean scores compared on the same deals", header, rows, 2)


def _p_text(p_value: float | None) -> str:
    return _NO_VALUE if p_value is None else "<0.0001" if p_value < 0.0001 else f"{p_value:.4f}"


def _table_text(table: Table) -> str:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = "<" * table.labels + ">" * (len(widths) - table.labels)
    line = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    return "\n".join([table.title, *(f"  {line.format(*row)}" for row in rows)])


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
