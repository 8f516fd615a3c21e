"""A report as one HTML page, which loads nothing and runs nothing."""

import base64
from collections.abc import Sequence
from html import escape

from solver.studies.reports.plots import Plot
from solver.studies.reports.prose import findings, notes, warnings
from solver.studies.reports.summary import Summary
from solver.studies.reports.tables import ReportTable, effort_tables, rules_table, tables

_EFFORT_PLOTS = ("effort", "hardest")
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
  max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin-bottom: .5rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
.finding { font-size: 1.2rem; }
.warning { background: #fff4d6; border-left: 4px solid #e69f00; padding: .6rem 1rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums;
  border-top: 2px solid; border-bottom: 2px solid; }
th { border-bottom: 1px solid; vertical-align: bottom; }
th, td { padding: .25rem .6rem; text-align: right; }
td { white-space: nowrap; }
tr > :first-child { text-align: left; }
tbody tr:nth-child(even) { background: #f5f5f5; }
figure { margin: 2rem 0; break-inside: avoid; }
img { width: 100%; max-width: 46rem; }
figcaption, li { color: #444; font-size: .92rem; }
"""


def report_page(title: str, summary: Summary, plots: Sequence[Plot]) -> str:
    figures = {plot.name: _figure(plot) for plot in plots}
    costs = [figures.pop(name) for name in _EFFORT_PLOTS if name in figures]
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
        *(figures.pop(plot.name) for plot in plots if plot.leads),
        "<ul>",
        *(f"<li>{escape(note)}</li>" for note in notes(summary)),
        "</ul>",
        *map(_table, tables(summary)),
        *figures.values(),
        *map(_table, effort_tables(summary)),
        *costs,
        _table(rules_table(summary)),
        "</html>\n",
    ]
    return "\n".join(lines)


def _table(table: ReportTable) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "\n".join(row("td", cells) for cells in table.rows)
    return (
        f'<h2>{escape(table.title)}</h2>\n<div class="scroll"><table>\n'
        f"<thead>{row('th', table.header)}</thead>\n<tbody>\n{body}\n</tbody></table></div>"
    )


def _figure(plot: Plot) -> str:
    image = base64.b64encode(plot.image("svg")).decode()
    caption = escape(plot.caption)
    return (
        f'<figure><img alt="{caption}" src="data:image/svg+xml;base64,{image}">'
        f"<figcaption>{caption}</figcaption></figure>"
    )
