"""A whole report: as JSON, as text, and as one HTML page that loads nothing and runs nothing."""

import textwrap
from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from html import escape
from typing import Any

import numpy as np

import solver
from solver.studies.reports.estimates import TOP_SCORE, SettingSummary
from solver.studies.reports.prose import findings, notes, remaking, warnings
from solver.studies.reports.summary import Summary
from solver.studies.reports.tables import ReportTable, appendix, tables
from solver.wording import table_lines

_WIDTH = 100
# Thousands of scattered seeds make a longer command, which would bury the text.
_MAX_COMMAND, _TOO_LONG = 10_000, "(too long to show; --json has it)"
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
th, td { padding: .25rem .4rem; text-align: right; overflow-wrap: normal; }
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
  :is(td + td, [data-heading=redeals])::before { content: attr(data-heading) " "; color: #555; }
}
"""


def report_record(summary: Summary) -> dict[str, Any]:
    return {
        "finished": all(entry.deals == entry.asked for entry in summary.settings),
        "settings": [entry.to_dict() for entry in summary.settings],
        "pairs": [pair.to_dict() for pair in summary.pairs],
        "baseline": summary.baseline.name,
        "fewest_redeals": [needed.to_dict() for needed in summary.redeals_needed],
        "runs": [run.to_dict() for run in summary.manifest.runs],
        "notes": warnings(summary) + notes(summary),
        "finding": " ".join(findings(summary)),
        "command": summary.command or None,
        "version": solver.__version__,
    }


def report_text(summary: Summary) -> str:
    # The figure has every histogram. One is enough here.
    scored = [entry for entry in (summary.baseline, *summary.ordered) if entry.score]
    scored = [entry for entry in scored if not entry.setting.player][:1]
    item = partial(_fill, subsequent_indent="  ")
    command = summary.command if len(summary.command) < _MAX_COMMAND else _TOO_LONG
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
    starts = range(0, TOP_SCORE + 1, _SCORES_PER_BAR)
    bars, rows = np.add.reduceat(entry.scores.found, starts), []
    for start, deals in zip(starts, bars, strict=True):
        label = f"{start}-{start + _SCORES_PER_BAR - 1}" if start < TOP_SCORE else str(start)
        rows.append([label, f"{deals:,}", "#" * -(-_BAR_WIDTH * deals // bars.max())])
    return "\n".join([f"Deals by score, {entry.label}", *table_lines(rows, align=">>", indent=2)])


def report_page(title: str, summary: Summary, images: Sequence[tuple[str, bytes]]) -> str:
    """Each image is a caption and an SVG."""
    figures = [_figure_html(escape(caption), svg) for caption, svg in images]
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
        f"<code>{escape(summary.command, quote=False)}</code>",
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


def _figure_html(caption: str, svg: bytes) -> str:
    image = f'<img alt="{caption}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"
