"""A whole report: as JSON, as text, and as one HTML page that loads nothing and runs nothing."""

import base64
import textwrap
from collections.abc import Sequence
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any

import solver
from solver.studies.reports.prose import findings, notes, remaking, warnings
from solver.studies.reports.summary import SettingSummary, Summary
from solver.studies.reports.tables import ReportTable, appendix, tables
from solver.wording import table_lines

if TYPE_CHECKING:
    from solver.studies.reports.plots import Plot

_WIDTH = 100
# Thousands of scattered seeds make a longer command, which would bury the text.
_MAX_COMMAND = 10_000
_BAR_WIDTH = 40
_SCORES_PER_BAR = 4
_fill = partial(textwrap.fill, width=_WIDTH, break_long_words=False, break_on_hyphens=False)
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin-bottom: .5rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
.finding { font-size: 1.2rem; }
.warning { background: #fff4d6; border-left: 4px solid #e69f00; padding: .6rem 1rem; }
code { display: block; white-space: pre-wrap; max-height: 16rem; overflow-y: auto; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums;
  border-top: 2px solid; border-bottom: 2px solid; }
th { border-bottom: 1px solid; vertical-align: bottom; }
th, td { padding: .25rem .6rem; text-align: right; overflow-wrap: normal; }
td + td { white-space: nowrap; }
tr > :first-child { text-align: left; }
tbody tr:nth-child(even) { background: #f5f5f5; }
figure { margin: 2rem 0; break-inside: avoid; }
img { width: 100%; max-width: 46rem; }
figcaption, li { color: #444; font-size: .92rem; }
/* A phone has no room for columns, so each row is a block in which every value has its heading. */
@media (max-width: 48rem) {
  table, tbody { display: block; }
  thead { display: none; }
  tr { display: flex; flex-wrap: wrap; padding: .3rem 0; }
  td { padding: 0 .5rem; }
  td:first-child { width: 100%; font-weight: 600; overflow-wrap: anywhere; }
  td + td::before { content: attr(data-heading) " "; color: #555; }
}
"""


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
        "command": summary.command,
        "version": solver.__version__,
    }


def report_text(summary: Summary) -> str:
    # The figure has every histogram. One is enough here.
    scored = [entry for entry in (summary.baseline, *summary.ordered) if entry.score]
    scored = [entry for entry in scored if not entry.setting.player][:1]
    item = partial(_fill, subsequent_indent="  ")
    command = summary.command or ""
    command = command if len(command) < _MAX_COMMAND else "(too long to show; --json has it)"
    parts = [
        *map(_fill, warnings(summary)),
        *map(_table_text, tables(summary)),
        *map(_histogram_text, scored),
        "\n".join(map(item, notes(summary))),
        f"{_fill(remaking(summary))}\n  {command}".rstrip(),
        "\n".join(map(item, findings(summary))),
    ]
    return "\n\n".join(parts)


def _table_text(table: ReportTable) -> str:
    rows = table.texts()
    # The names wrap in the room that the numbers leave, and only between words.
    _, *widths = (max(map(len, column)) + 2 for column in zip(*rows, strict=True))
    fill = partial(_fill, width=max(_WIDTH - 2 - sum(widths), 20), subsequent_indent="  ")
    rows = [[fill(name), *numbers] for name, *numbers in rows]
    lines = table_lines(rows, align="<" + ">" * len(widths), indent=2)
    return "\n".join([_fill(table.title), *lines])


def _histogram_text(entry: SettingSummary) -> str:
    found = entry.tally.scores.found
    bars = {}
    for start in range(0, len(found), _SCORES_PER_BAR):
        counts = found[start : start + _SCORES_PER_BAR]
        label = f"{start}-{start + len(counts) - 1}" if len(counts) > 1 else str(start)
        bars[label] = int(counts.sum())
    tallest = max(bars.values())
    lines = [
        f"  {label:>5}  {count:>{len(f'{tallest:,}')},}  {'#' * -(-_BAR_WIDTH * count // tallest)}"
        for label, count in bars.items()
    ]
    return "\n".join([f"Deals by score, {entry.label}", *map(str.rstrip, lines)])


def report_page(title: str, summary: Summary, plots: Sequence["Plot"]) -> str:
    figures = [*map(_figure_html, plots)]
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en">',
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        f"<title>{title}</title>",
        f"<style>{_STYLE}</style>",
        f"<h1>{title}</h1>",
        *(f'<p class="warning">{escape(warning)}</p>' for warning in warnings(summary)),
        *(f'<p class="finding">{escape(found)}</p>' for found in findings(summary)),
        *figures[:1],
        "<ul>",
        *(f"<li>{escape(note)}</li>" for note in notes(summary)),
        "</ul>",
        f"<p>{escape(remaking(summary))}</p>",
        f"<code>{escape(summary.command or '', quote=False)}</code>",
        *map(_table_html, tables(summary)),
        *figures[1:],
        *map(_table_html, appendix(summary)),
        "</html>\n",
    ]
    return "\n".join(lines)


def _table_html(table: ReportTable) -> str:
    header, *rows = ([*map(escape, cells)] for cells in table.texts())
    cell = '<td data-heading="{}">{}</td>'.format
    head = "".join(f"<th>{heading}</th>" for heading in header)
    body = "\n".join(f"<tr>{''.join(map(cell, header, cells))}</tr>" for cells in rows)
    return (
        f'<h2>{escape(table.title)}</h2>\n<div class="scroll"><table>\n'
        f"<thead><tr>{head}</tr></thead>\n<tbody>\n{body}\n</tbody></table></div>"
    )


def _figure_html(plot: "Plot") -> str:
    image = base64.b64encode(plot.image("svg")).decode()
    caption = escape(plot.caption)
    return (
        f'<figure><img alt="{caption}" src="data:image/svg+xml;base64,{image}">'
        f"<figcaption>{caption}</figcaption></figure>"
    )
