"""A report as text and as JSON."""

import textwrap
from typing import Any

from solver.formats.tables import table_lines
from solver.studies.reports.findings import findings
from solver.studies.reports.prose import notes, warnings
from solver.studies.reports.summary import SettingSummary, Summary
from solver.studies.reports.table import ReportTable
from solver.studies.reports.tables import tables

_WIDTH = 100
_BAR_WIDTH = 40
_SCORES_A_BAR = 4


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
